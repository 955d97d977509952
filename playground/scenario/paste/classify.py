"""Classification of the documents in a manifest, and the choice of the one that runs. No release is involved yet."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple, NoReturn

from playground.model.errors import ScenarioError
from playground.model.location import Location
from playground.model.reading import (
    AssumptionKind,
    DuplicateKey,
    ExitCodeUnderOutputs,
)
from playground.scenario.log import ReadingLog
from playground.scenario.paste import other_formats, repair, stand_ins
from playground.scenario.paste.fragments import FragmentAssembler, nest_under
from playground.scenario.paste.missing_templates import record_missing
from playground.scenario.references import KubeObject
from playground.scenario.replay import recorded, stored
from playground.scenario.replay.recorded import RecordedRun
from playground.scenario.schema.decoding import KINDS
from playground.scenario.settings import find_defaults
from playground.support.words import nearest, truncate
from playground.support.yaml import tree
from playground.support.yaml.tree import Duplicate, YamlNode

MAX_FRAGMENT_CHARACTERS = 200_000

RUNNABLE = ("Workflow", "CronWorkflow", "WorkflowTemplate", "ClusterWorkflowTemplate")
_OUTPUTS_EXIT_CODE = re.compile(r"\b((?:steps|tasks)\.[\w-]++)\.outputs\.exitCode\b")


class ClassifiedManifest(NamedTuple):
    """The objects of a manifest, not yet decoded. It is shared through a cache: never change it."""

    main: KubeObject
    objects: list[KubeObject]  # `main` included, and the controller's defaults as the kind `workflowDefaults`
    run: RecordedRun | None  # the run that `main`'s status records
    log: ReadingLog


@lru_cache(maxsize=1)
def classify(manifest: str) -> ClassifiedManifest:
    """Raises ScenarioError if there is nothing to run."""
    tree.check_size(manifest)
    log = ReadingLog(manifest)
    try:
        (documents, duplicates), lines, has_ellipses = repair.parse(log)
    except ScenarioError as error:
        raise other_formats.recognise(manifest) or error from None
    documents = [document for document in documents if document.value is not None]
    objects, assembler = [], FragmentAssembler(lines, log)
    fragments, other_kinds = [], []
    for node in unwrap_lists(documents):
        kind = _kind_of(node, log)
        if defaults := find_defaults(node, log) if kind in ("", "ConfigMap") else None:
            objects.append(KubeObject("workflowDefaults", defaults))
        if kind in KINDS and kind != "workflowDefaults":
            objects.append(KubeObject(kind, node))
        elif kind:
            other_kinds.append(node)
        elif not defaults:
            fragments.append(node)

    main = _choose_main(objects)
    if main is None:
        if not objects and (refusal := other_formats.recognise(manifest)):
            raise refusal
        for node in fragments:
            assembler.add(node)
        main = _make_main(objects, assembler, log) or _refuse(other_kinds, documents)
    else:
        for node in fragments:
            log.assume(node, AssumptionKind.FRAGMENT_IGNORED)
    _record_mistakes(duplicates, log)

    if run := recorded.read_run(main.node) if main.kind == "Workflow" else None:
        objects += stored.recover(main, objects, run, log)
    elif has_ellipses or not _is_complete(main):
        _complete(main, objects, log)
    elif not _has_name(main):
        log.assume(main.node.at("metadata"), AssumptionKind.NO_NAME)
    if documents:
        record_missing(main, objects, documents[-1], log)
    return ClassifiedManifest(main, objects, run, log)


def unwrap_lists(nodes: list[YamlNode]) -> Iterator[YamlNode]:
    """The objects in `kubectl`'s List, in the bare list of `argo list -o json`, or in a request to Argo's API."""
    for node in nodes:
        if "items" in node.fields and (node.at("kind").text or "List").endswith("List"):
            yield from unwrap_lists(node.at("items").items)
        elif node.items and all("spec" in item.fields or "kind" in item.fields for item in node.items):
            yield from node.items
        elif "kind" not in node.fields and "spec" in node.at("workflow").fields:
            yield node.at("workflow")
        else:
            yield node


def _kind_of(node: YamlNode, log: ReadingLog) -> str:
    """The kind that a document has or is assumed to have; empty for a fragment."""
    if kind := node.at("kind").text:
        return kind
    if "workflowSpec" in node.fields:
        node.value = nest_under(node.with_value(node.value), "spec").value
    if "spec" not in node.fields:
        return ""
    kind = "CronWorkflow" if "workflowSpec" in node.at("spec").fields else "Workflow"
    log.assume(node, AssumptionKind.KIND, kind)
    return kind


def _choose_main(objects: list[KubeObject]) -> KubeObject | None:
    """The first Workflow, or else the first of what `argo submit --from` can run."""
    workflows = [one for one in objects if one.kind == "Workflow"]
    others = [one for one in objects if one.kind in RUNNABLE and _has_entrypoint(one)]
    return next(iter(workflows + others), None)


def _has_entrypoint(one: KubeObject) -> bool:
    return one.spec.at("entrypoint").value is not None or "workflowTemplateRef" in one.spec.fields


def _has_name(one: KubeObject) -> bool:
    return any(one.node.at("metadata", key).value for key in ("name", "generateName"))


def _is_complete(main: KubeObject) -> bool:
    return {"kind", "metadata"} <= main.node.fields.keys() and (main.kind == "Workflow" or _has_entrypoint(main))


def _make_main(objects: list[KubeObject], assembler: FragmentAssembler, log: ReadingLog) -> KubeObject | None:
    """What to run where nothing is ready to: the fragments, a library, or a pod under the controller's defaults."""
    if not assembler.line:
        if library := next((one for one in objects if one.kind in RUNNABLE), None):
            log.assume(library.node, AssumptionKind.LIBRARY_RUNS, library.kind)
            return library
        if not any(one.kind == "workflowDefaults" for one in objects):
            return None
        log.assume(None, AssumptionKind.DEFAULTS_ALONE)
    objects.insert(0, KubeObject("Workflow", nest_under(assembler.spec(), "spec")))
    return objects[0]


def _complete(main: KubeObject, objects: list[KubeObject], log: ReadingLog) -> None:
    metadata = main.node.fields.setdefault("metadata", YamlNode(None))
    if metadata.value is None:
        metadata.value = {}
    if not _has_name(main):
        metadata.fields["name"] = YamlNode("pasted")
    if main.node.at("spec").value is None:
        main.node.fields["spec"] = YamlNode({})
    if len(log.text) > MAX_FRAGMENT_CHARACTERS:
        log.assume(None, AssumptionKind.FRAGMENT_TOO_LONG, MAX_FRAGMENT_CHARACTERS)
    else:
        stand_ins.complete(main, objects, log)


def _refuse(other_kinds: list[YamlNode], documents: list[YamlNode]) -> NoReturn:
    advice = "Paste a Workflow, a WorkflowTemplate or a CronWorkflow, or a piece of one such as its `retryStrategy`."
    for node in other_kinds:
        kind = node.at("kind").text
        if right := nearest(kind, RUNNABLE):
            raise ScenarioError(f"A `{truncate(kind)}` cannot be run. Did you mean `{right}`?", node.at("kind").line)
    if other_kinds:
        field = other_kinds[0].at("kind")
        raise ScenarioError(f"A `{truncate(field.text)}` cannot be run. {advice}", field.line)
    raise ScenarioError(f"There is no workflow in this text. {advice}", documents[0].line if documents else 1)


def _record_mistakes(duplicates: list[Duplicate], log: ReadingLog) -> None:
    """Record duplicate keys, and tags that look for an exit code under `outputs`."""
    for key, earlier, later in duplicates:
        log.add(DuplicateKey(log.locate(later), key, Location(earlier.line, file=log.file)))
    if ".outputs.exitCode" in log.text:
        for number, line in enumerate(log.lines, 1):
            match = None if line.lstrip().startswith("#") else _OUTPUTS_EXIT_CODE.search(line)
            if match and (tag := log.range_of(match[0], number, match.start() + 1)):
                log.add(ExitCodeUnderOutputs(tag.start, match[1], tag))
