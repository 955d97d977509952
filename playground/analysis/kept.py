"""The parts of a lesson that must stay as they were at its start."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from playground.argo import workflow
from playground.argo.templates import template_type
from playground.model.document import Place
from playground.model.errors import ArgoError, ScenarioError
from playground.model.scenario import Kept, Scenario
from playground.model.submission import Submission
from playground.scenario.outline import calls_in, each, spec_of
from playground.scenario.prepare import prepare
from playground.support import words

_POLICY_KINDS = ("LimitRange", "ResourceQuota")


class Setting(NamedTuple):
    """A part of a scenario that is outside its manifest, and so can be put back."""

    message: str  # for when it has changed
    fields: tuple[str, ...]  # of Scenario


SETTINGS: Mapping[Kept, Setting] = {
    "failures": Setting(
        "The task is set for the lesson's own failures, and these are others.", ("failures", "actions", "odds")
    ),
    "cluster": Setting("The cluster's nodes must stay as they were.", ("node_memory", "node_count")),
    "controller": Setting("The controller's settings must stay as they were.", ("controller",)),
    "parameters": Setting("The parameters must stay as they were.", ("parameters",)),
    "release": Setting("The task is set for the lesson's own release of Argo.", ("argo",)),
}


class Breach(NamedTuple):
    """A change to something that must stay."""

    part: Kept
    message: str
    is_setting: bool = False  # `restored` can undo it


def breaches(start: Scenario, present: Scenario, parts: frozenset[Kept]) -> list[Breach]:
    """The changes to these parts. Those of the manifest are compared only if both manifests can be read."""
    found = [
        Breach(part, setting.message, is_setting=True)
        for part, setting in SETTINGS.items()
        if part in parts and any(getattr(start, name) != getattr(present, name) for name in setting.fields)
    ]
    try:
        before, after = _Structure.of(prepare(start)), _Structure.of(prepare(present))
    except (ScenarioError, ArgoError):
        return found
    for part in [part for part in _IN_MANIFEST if part in parts - {breach.part for breach in found}]:
        found += [Breach(part, message) for message in _IN_MANIFEST[part](before, after)]
    return found


def restored(start: Scenario, present: Scenario, parts: frozenset[Kept]) -> Scenario:
    """`present`, with those of the parts that are settings put back."""
    names = [name for part in parts & SETTINGS.keys() for name in SETTINGS[part].fields]
    return replace(present, **{name: getattr(start, name) for name in names})


class _Structure(NamedTuple):
    """What a workflow does, apart from how it is retried, sized and wired."""

    entrypoint: str
    work: Mapping[str, object]  # for each pod template that the entrypoint reaches: what it runs
    loops: Counter[str]  # the items of each loop that it reaches, as JSON
    cluster_objects: Mapping[tuple[str, str], object]  # by kind and name
    controller: list[object]  # its settings, also from a ConfigMap in the manifest
    scripted: frozenset[str]  # the templates and steps that it reaches and that a failure rule names

    @classmethod
    def of(cls, submission: Submission) -> "_Structure":
        submitted = workflow.submit(submission)
        entrypoint = submission.scenario.entrypoint or submitted.spec.get("entrypoint", "")
        templates = _reached(submission, [entrypoint, *_handlers(submitted.spec)])
        calls = [call.value for template in templates.values() for call in calls_in(template)]
        selectors = (name for rule in submission.scenario.failures for name in (rule.template, rule.step) if name)
        named = {name.rpartition("/")[2] for name in selectors}
        return cls(
            entrypoint,
            {name: runs for name, template in templates.items() if (runs := _what_it_runs(template))},
            Counter(items for call in calls if (items := _items(call))),
            {
                (document.kind, document.name): document.data
                for document in submission.documents
                if document.kind in (*_POLICY_KINDS, "ConfigMap")
            },
            [one.data for one in (submission.workflow_defaults, *submission.controller_settings) if one],
            frozenset(named & {*templates, *(call.get("name", "") for call in calls)}),
        )


def _reached(submission: Submission, roots: list[str]) -> dict[str, Place]:
    """The templates that these lead to. They are known by name alone, so that one may move to another document."""
    written = {
        template.value.get("name", ""): template
        for document in sorted(submission.documents, key=lambda document: document is submission.main)
        for template in each(spec_of(document).at("templates"))
    }
    reached: dict[str, Place] = {}
    while roots:
        if (name := roots.pop()) in written and name not in reached:
            reached[name] = written[name]
            for call in calls_in(written[name]):
                roots += [_callee(call.value), *_handlers(call.value)]
    return reached


def _callee(call: Mapping[str, object]) -> str:
    reference = call.get("templateRef")
    return str((reference if isinstance(reference, dict) else call).get("template", ""))


def _handlers(holder: Mapping[str, object]) -> list[str]:
    hooks = holder.get("hooks")
    return [str(holder.get("onExit", "")), *map(_callee, hooks.values() if isinstance(hooks, dict) else ())]


def _what_it_runs(template: Place) -> object:
    kind = template_type(template.value)
    if kind in ("container", "script"):
        return [template.at(kind, name).value for name in ("image", "command", "source")]
    return None if kind in ("steps", "dag") else kind


def _items(call: Mapping[str, object]) -> str:
    """The items that are written in a loop, as JSON. Empty for `withParam`, whose items come from the run."""
    if isinstance(sequence := call.get("withSequence"), dict):
        return json.dumps({name: str(value) for name, value in sequence.items()}, sort_keys=True)
    return json.dumps(call["withItems"], sort_keys=True) if call.get("withItems") else ""


def _entrypoint(before: _Structure, after: _Structure) -> Iterator[str]:
    if before.entrypoint != after.entrypoint:
        yield f"The entrypoint must stay {words.code(before.entrypoint)}."


def _steps(before: _Structure, after: _Structure) -> Iterator[str]:
    for name, runs in before.work.items():
        if name not in after.work:
            yield f"The workflow must still call {words.code(name)}."
        elif after.work[name] != runs:
            yield f"{words.code(name)} must keep its image and command."


def _loops(before: _Structure, after: _Structure) -> Iterator[str]:
    for items in before.loops - after.loops:
        shown = words.code(items.replace('"', ""), 60)
        yield f"The loop over {shown} must keep its items."


def _cluster_objects(before: _Structure, after: _Structure) -> Iterator[str]:
    """An answer may add a ConfigMap, as for a semaphore."""
    added = [key for key in after.cluster_objects if key[0] in _POLICY_KINDS]
    for kind, name in dict.fromkeys([*before.cluster_objects, *added]):
        if after.cluster_objects.get((kind, name)) != before.cluster_objects.get((kind, name)):
            yield f"The {kind} {words.code(name)} belongs to the cluster, which must stay as it was."


def _controller(before: _Structure, after: _Structure) -> Iterator[str]:
    if before.controller != after.controller:
        yield SETTINGS["controller"].message


def _scripted(before: _Structure, after: _Structure) -> Iterator[str]:
    for name in sorted(before.scripted - after.scripted):
        yield f"The lesson's failures are those of {words.code(name)}, so the workflow must keep it under that name."


_IN_MANIFEST: Mapping[Kept, Callable[[_Structure, _Structure], Iterator[str]]] = {
    "entrypoint": _entrypoint,
    "steps": _steps,
    "items": _loops,
    "cluster": _cluster_objects,
    "controller": _controller,
    "failures": _scripted,
}
