"""Extracting one call path as a small workflow, whose trials cost the same however large the original is.

Each steps or DAG template on the path keeps its `retryStrategy` and only the one call, so that inherited strategies and
retries by a parent work as in the whole workflow. Fields keep their positions in the user's text.
"""

import json
from collections import ChainMap
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from playground.argo import tags, workflow
from playground.model.document import Document, Json, Path, Span
from playground.model.scenario import FailedPodRestart, Scenario
from playground.model.submission import Submission
from playground.scenario.file.writing import dump_data
from playground.scenario.outline import spec_of
from playground.trials import inspection
from playground.trials.call_paths import CallPath, Link

STAND_IN = "1"

_CLUSTER_KINDS = ("ConfigMap", "LimitRange", "ResourceQuota")
_ENTRYPOINT = "run-one-template"
_NO_RETRIES = {"limit": "0"}
_PARENT_FIELDS = ("name", "retryStrategy", "timeout")
_UNUSED_SPEC_FIELDS = ("entrypoint", "templates", "onExit", "hooks", "suspend", "metrics", "synchronization")
_PAYLOAD_FIELDS = frozenset(("args", "command", "env", "source", "volumeMounts", "volumes", "outputs", "metrics"))
_KNOWN_WITHOUT_A_RUN = ("workflow.parameters", "inputs.parameters", "sprig", "retries", "lastRetry")


class Extract(NamedTuple):
    submission: Submission
    made_up: tuple[str, ...]  # the inputs that got a stand-in


def extract(submission: Submission, path: CallPath, *, alone: bool = False) -> Extract:
    """The workflow with only this path. With `alone`, no parent is retried and the workflow has no deadline."""
    return _Extractor(submission, alone).extract(path)


class _MovedSpans(Mapping[Path, Span]):
    """A document's spans, after some of its fields have been moved."""

    def __init__(self, spans: Mapping[Path, Span], moves: Mapping[Path, Path]) -> None:
        self._spans = spans
        self._moves = sorted(moves.items(), key=lambda move: -len(move[0]))  # new path to old, the longest first

    def __getitem__(self, path: Path) -> Span:
        return self._spans[next((old + path[len(new) :] for new, old in self._moves if path[: len(new)] == new), path)]

    def __iter__(self) -> Iterator[Path]:
        moved = (new + path[len(old) :] for new, old in self._moves for path in self._spans if path[: len(old)] == old)
        return (path for path in dict.fromkeys((*self._spans, *moved)) if path in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


class _Extractor:
    def __init__(self, submission: Submission, alone: bool) -> None:
        self._submission = submission
        self._alone = alone
        self._templates: dict[Document, list[Json]] = {}
        self._moves: dict[Document, dict[Path, Path]] = {}
        self._made_up: list[str] = []
        specs = [spec_of(one) for one in (*submission.documents, submission.workflow_defaults) if one]
        self._has_default_strategy = any(
            one.at("retryStrategy").value is not None for spec in specs for one in (spec, spec.at("templateDefaults"))
        )
        self._shared_text = json.dumps(
            [spec.at(key).value for spec in specs for key in ("podSpecPatch", "templateDefaults")]
        )

    def extract(self, path: CallPath) -> Extract:
        submission = self._submission
        call: Json | None = None
        for depth in reversed(range(len(path))):
            link = path[depth]
            template = self._template(link, call, is_retried=not any(one.is_hook for one in path[depth + 1 :]))
            call = self._call(link, template)
            if "inline" not in call:
                self._templates.setdefault(link.template.document, []).append(template)
            self._note_move(path[: depth + 1])
        assert call
        entrypoint = call.get("template")
        if path[0].is_hook:
            entrypoint = _ENTRYPOINT
            holder = {"name": entrypoint, "retryStrategy": _NO_RETRIES, "steps": [[call]]}
            self._templates.setdefault(submission.main, []).append(holder)

        defaults = submission.workflow_defaults
        documents = {one: self._document(one, entrypoint) for one in filter(None, (*submission.documents, defaults))}
        extracted = replace(
            submission,
            scenario=replace(submission.scenario, entrypoint=None),
            main=documents[submission.main],
            documents=tuple(documents[one] for one in submission.documents),
            workflow_defaults=defaults and documents[defaults],
        )
        return Extract(extracted, tuple(self._made_up))

    def _template(self, link: Link, call: Json | None, is_retried: bool) -> Json:
        """The template with only `call` in it, or a pod template without its payload, and the inputs that it reads."""
        written = link.template.value
        if call is None:
            template = _without_payload({key: value for key, value in written.items() if key != "inputs"})
        else:
            template = {key: written[key] for key in _PARENT_FIELDS if key in written}
            template |= {"dag": {"tasks": [call]}} if "dag" in written else {"steps": [[call]]}
            # A strategy where there was none would put its own `retries` into the call and an inline template.
            if (self._alone or not is_retried) and ("retryStrategy" in written or self._has_default_strategy):
                template["retryStrategy"] = _NO_RETRIES
        text = json.dumps(template) + self._shared_text
        inputs: list[Json] = []
        for one in reversed(written.get("inputs", {}).get("parameters", ())):  # a default can read an earlier input
            if "inputs" in text and one.get("name", "") in text:
                inputs.insert(0, one)
                text += json.dumps(one)
        return {**template, "inputs": {"parameters": inputs}} if inputs else template

    def _call(self, link: Link, template: Json) -> Json:
        """The step or task, without its conditions, hooks and loop."""
        written, document = link.call_data, link.template.document
        call: Json = {"name": "hook" if link.is_hook else written.get("name", "")}
        if "inline" in written:
            call["inline"] = template
        elif "templateRef" in written:
            call["templateRef"] = {**written["templateRef"], "name": document.name, "template": template["name"]}
        else:
            call["template"] = template["name"]
        if "continueOn" in written:
            call["continueOn"] = written["continueOn"]
        if link.call is None:
            return call
        if link.inputs is None and written.get("withItems"):
            call["withItems"] = written["withItems"][:1]
        given = {one.get("name"): one for one in written.get("arguments", {}).get("parameters", ())}
        declared = template.get("inputs", {}).get("parameters", ())
        arguments = (self._argument(link, one, given.get(one["name"]), "withItems" in call) for one in declared)
        if parameters := list(filter(None, arguments)):
            call["arguments"] = {"parameters": parameters}
        return call

    def _argument(self, link: Link, declared: Json, given: Json | None, has_item: bool) -> Json | None:
        """The argument as written if no other step goes into it, and otherwise as the run gave it, or a stand-in."""
        name, release = declared["name"], self._submission.release
        if given is None and not declared.keys().isdisjoint(("value", "default", "valueFrom")):
            return None
        read = [
            one for tag in tags.find(str((given or {}).get("value", ""))) for one in inspection.names_in(tag, release)
        ]
        known = (*_KNOWN_WITHOUT_A_RUN, "item") if has_item else _KNOWN_WITHOUT_A_RUN
        if given and all(one.startswith(known) for one in read):
            return given
        if link.inputs and name in link.inputs:
            return {"name": name, "value": link.inputs[name]}
        self._made_up.append(name)
        is_patch = link.template.value.get("podSpecPatch", "").replace(" ", "") == f"{{{{inputs.parameters.{name}}}}}"
        return {"name": name, "value": "{}" if is_patch else STAND_IN}

    def _note_move(self, path: CallPath) -> None:
        """Record where the last template of the path will be. Documents list theirs from the innermost outwards."""
        link, document = path[-1], path[-1].template.document
        inside: Path = ()
        while "inline" in path[-1].call_data:
            path = path[:-1]
            inside = (
                *(("dag", "tasks", 0) if "dag" in path[-1].template.value else ("steps", 0, 0)),
                "inline",
                *inside,
            )
        position = len(self._templates.get(document, ())) - (not inside)
        moved = (*spec_of(document).path, "templates", position, *inside)
        self._moves.setdefault(document, {})[moved] = link.template.path

    def _document(self, document: Document, entrypoint: str | None) -> Document:
        spec = spec_of(document)
        if document.kind in _CLUSTER_KINDS or not isinstance(spec.value, dict):
            return document
        unused = (*_UNUSED_SPEC_FIELDS, "activeDeadlineSeconds") if self._alone else _UNUSED_SPEC_FIELDS
        kept = {key: value for key, value in spec.value.items() if key not in unused}
        if document is self._submission.main:
            kept["entrypoint"] = entrypoint
        if document in self._templates:
            kept["templates"] = self._templates[document]
        spans = _MovedSpans(document.spans, self._moves.get(document, {}))
        return replace(document, data=_with_value(document.data, spec.path, kept), spans=spans)


def _without_payload(template: Json) -> Json:
    """Drop what the job runs and writes. It does not affect retries, unless it has tags that change with them."""

    def is_needed(key: str, value: Any) -> bool:
        return key not in _PAYLOAD_FIELDS or any(name in json.dumps(value) for name in ("retries", "lastRetry"))

    kept = {key: value for key, value in template.items() if is_needed(key, value)}
    for kind in kept.keys() & {"container", "script"}:
        kept[kind] = {"command": ["job"]} | {key: value for key, value in kept[kind].items() if is_needed(key, value)}
    return kept


def _with_value(data: Any, path: Path, value: Json) -> Any:
    return {**data, path[0]: _with_value(data.get(path[0], {}), path[1:], value)} if path else value


def as_scenario(extracted: Submission) -> Scenario:
    """An extracted workflow as a scenario of its own, with no further files."""
    original, defaults = extracted.scenario, extracted.workflow_defaults
    documents = sorted(extracted.documents, key=lambda one: one is not extracted.main)
    needed = [
        {"apiVersion": "v1" if one.kind in _CLUSTER_KINDS else "argoproj.io/v1alpha1", "kind": one.kind, **one.data}
        for one in documents
        if one is extracted.main or one.kind in _CLUSTER_KINDS or _is_called(one, extracted.main)
    ]
    settings = ChainMap(*(one.data for one in extracted.controller_settings))
    restarts = workflow.submit(extracted).max_pod_restarts
    controller = replace(
        original.controller,
        workflow_defaults=defaults.data if defaults else None,
        main_container=settings.get("mainContainer"),
        executor=settings.get("executor"),
        failed_pod_restart=FailedPodRestart(True, restarts) if restarts else None,
    )
    return Scenario(
        "---\n".join(map(dump_data, needed)),
        argo=extracted.release.name,
        parameters=original.parameters,
        controller=controller,
        node_memory=original.node_memory,
        node_count=original.node_count,
        workflow=f"{extracted.main.kind}/{extracted.main.name}" if extracted.main.name and needed[1:] else None,
        stand_ins=original.stand_ins,
    )


def _is_called(document: Document, main: Document) -> bool:
    is_referenced = document.name == spec_of(main).at("workflowTemplateRef", "name").value
    return is_referenced or spec_of(document).at("templates").value is not None
