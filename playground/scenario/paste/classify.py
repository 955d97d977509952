"""What a pasted text holds and which part of it runs, before any release is chosen."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple, NoReturn

from playground.model.errors import ScenarioError
from playground.scenario.paste import other_formats, stand_ins
from playground.scenario.paste import repair as tidy
from playground.scenario.paste.fragments import Assembly, around
from playground.scenario.paste.missing_templates import offer_missing
from playground.scenario.references import Object
from playground.scenario.remarks import Remarks
from playground.scenario.replay import recorded, stored
from playground.scenario.replay.recorded import RecordedRun
from playground.scenario.schema.decoding import KINDS
from playground.scenario.settings import find_defaults
from playground.support.words import nearest, truncate
from playground.support.yaml import tree as yaml_text
from playground.support.yaml.tree import Duplicate, YamlNode

MAX_FRAGMENT_CHARACTERS = 200_000

RUNNABLE = ("Workflow", "CronWorkflow", "WorkflowTemplate", "ClusterWorkflowTemplate")
_OUTPUTS_EXIT_CODE = re.compile(r"\b((?:steps|tasks)\.[\w-]++)\.outputs\.exitCode\b")


class Survey(NamedTuple):
    """Shared through a cache: never change it."""

    main: Object
    objects: list[Object]  # `main` included, and the controller's defaults as the kind `workflowDefaults`
    run: RecordedRun | None  # what `main`'s status tells of
    remarks: Remarks


@lru_cache(maxsize=1)
def survey(manifest: str) -> Survey:
    """Raises ScenarioError if there is nothing to run."""
    yaml_text.check_size(manifest)
    remarks = Remarks(manifest)
    try:
        (documents, duplicates), lines, has_gaps = tidy.parse(remarks)
    except ScenarioError as error:
        raise other_formats.recognise(manifest) or error from None
    documents = [document for document in documents if document.value is not None]
    objects, assembly = [], Assembly(lines, remarks)
    loose, passed_over = [], []
    for node in _unlisted(documents):
        kind = _kind_of(node, remarks)
        if defaults := find_defaults(node, remarks) if kind in ("", "ConfigMap") else None:
            objects.append(Object("workflowDefaults", defaults))
        if kind in KINDS and kind != "workflowDefaults":
            objects.append(Object(kind, node))
        elif kind:
            passed_over.append(node)
            if kind == "ResourceQuota":
                message = "A ResourceQuota is not simulated: every pod is taken to fit it."
                remarks.add("not-simulated", "note", node.at("kind").line, message)
        elif not defaults:
            loose.append(node)

    main = _choose(objects)
    if main is None:
        if not objects and (refusal := other_formats.recognise(manifest)):
            raise refusal
        for node in loose:
            assembly.add(node)
        main = _make_main(objects, assembly, remarks) or _refuse(passed_over, documents)
    else:
        for node in loose:
            remarks.assume(node.line, "This has no `kind` and stands beside a whole workflow, so it is passed over.")
    _tell_of_slips(duplicates, remarks)

    if run := recorded.read_run(main.node) if main.kind == "Workflow" else None:
        objects += stored.recover(main, objects, run, remarks)
    elif has_gaps or not _is_whole(main):
        _complete(main, objects, remarks)
    elif not _has_name(main):
        message = "Kubernetes refuses an object with no `name` or `generateName`. Here it runs all the same."
        remarks.assume(main.node.at("metadata").line, message)
    if documents:
        offer_missing(main, objects, documents[-1], remarks)
    return Survey(main, objects, run, remarks)


def _unlisted(nodes: list[YamlNode]) -> Iterator[YamlNode]:
    """The objects in `kubectl`'s List, in the bare list of `argo list -o json`, or in a request to Argo's API."""
    for node in nodes:
        if "items" in node.fields and (node.at("kind").text or "List").endswith("List"):
            yield from _unlisted(node.at("items").items)
        elif node.items and all("spec" in item.fields or "kind" in item.fields for item in node.items):
            yield from node.items
        elif "kind" not in node.fields and "spec" in node.at("workflow").fields:
            yield node.at("workflow")
        else:
            yield node


def _kind_of(node: YamlNode, remarks: Remarks) -> str:
    """The kind that a document has or is assumed to have; empty for a fragment."""
    if kind := node.at("kind").text:
        return kind
    if "workflowSpec" in node.fields:
        node.value = around(node.with_value(node.value), "spec").value
    if "spec" not in node.fields:
        return ""
    kind = "CronWorkflow" if "workflowSpec" in node.at("spec").fields else "Workflow"
    remarks.assume(node.line, f"There is no `kind`, so this is taken for a {kind}.")
    return kind


def _choose(objects: list[Object]) -> Object | None:
    """The first Workflow, or else the first of what `argo submit --from` can run."""
    workflows = [one for one in objects if one.kind == "Workflow"]
    others = [one for one in objects if one.kind in RUNNABLE and _has_entrypoint(one)]
    return next(iter(workflows + others), None)


def _has_entrypoint(one: Object) -> bool:
    return one.spec.at("entrypoint").value is not None or "workflowTemplateRef" in one.spec.fields


def _has_name(one: Object) -> bool:
    return any(one.node.at("metadata", key).value for key in ("name", "generateName"))


def _is_whole(main: Object) -> bool:
    return {"kind", "metadata"} <= main.node.fields.keys() and (main.kind == "Workflow" or _has_entrypoint(main))


def _make_main(objects: list[Object], assembly: Assembly, remarks: Remarks) -> Object | None:
    """What to run where nothing is ready to: the fragments, a library, or a pod under the controller's defaults."""
    if not assembly.line:
        if library := next((one for one in objects if one.kind in RUNNABLE), None):
            remarks.assume(
                library.node.line, f"Nothing here has an `entrypoint`, so one was chosen in this {library.kind}."
            )
            return library
        if not any(one.kind == "workflowDefaults" for one in objects):
            return None
        remarks.assume(None, "There is no workflow here, so the defaults are tried on one with a single pod.")
    objects.insert(0, Object("Workflow", around(assembly.spec(), "spec")))
    return objects[0]


def _complete(main: Object, objects: list[Object], remarks: Remarks) -> None:
    metadata = main.node.fields.setdefault("metadata", YamlNode(None))
    if metadata.value is None:
        metadata.value = {}
    if not _has_name(main):
        metadata.fields["name"] = YamlNode("pasted")
    if main.node.at("spec").value is None:
        main.node.fields["spec"] = YamlNode({})
    if len(remarks.text) > MAX_FRAGMENT_CHARACTERS:
        remarks.assume(
            None, f"Past {MAX_FRAGMENT_CHARACTERS:,} characters, a fragment gets no stand-ins for what it lacks."
        )
    else:
        stand_ins.complete(main, objects, remarks)


def _refuse(passed_over: list[YamlNode], documents: list[YamlNode]) -> NoReturn:
    advice = "Paste a Workflow, a WorkflowTemplate or a CronWorkflow, or a piece of one such as its `retryStrategy`."
    for node in passed_over:
        kind = node.at("kind").text
        if right := nearest(kind, RUNNABLE):
            raise ScenarioError(f"A `{truncate(kind)}` cannot be run. Did you mean `{right}`?", node.at("kind").line)
    if passed_over:
        field = passed_over[0].at("kind")
        raise ScenarioError(f"A `{truncate(field.text)}` cannot be run. {advice}", field.line)
    raise ScenarioError(f"There is no workflow in this text. {advice}", documents[0].line if documents else 1)


def _tell_of_slips(duplicates: list[Duplicate], remarks: Remarks) -> None:
    for key, earlier, later in duplicates:
        message = (
            f"`{truncate(key)}` is given twice. This later one replaces the whole of the one on line {earlier.line}, "
            "unless a strict `argo submit` refuses the manifest first. Keep one of the two."
        )
        remarks.add("duplicate-key", "warning", later.line, message)
    if ".outputs.exitCode" in remarks.text:
        for number, line in enumerate(remarks.lines, 1):
            if (match := _OUTPUTS_EXIT_CODE.search(line)) and not line.lstrip().startswith("#"):
                right = f"{match[1]}.exitCode"
                fix = remarks.edit(f"Change to {truncate(right)}", number, re.escape(match[0]), right)
                message = f"The exit code is not under `outputs`. Did you mean `{truncate(right)}`?"
                remarks.add("unknown-field", "warning", number, message, fix)
