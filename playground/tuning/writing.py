"""Writing a choice into the manifest. Defaults that other templates share are overridden, and not edited."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from playground.cluster.merge import strategic_merge
from playground.lint.edits import ladder
from playground.lint.edits.changes import Change, FixProposal, Put
from playground.lint.edits.editor import MAX_MANIFEST, Editor
from playground.model.document import Json, Place
from playground.model.errors import ScenarioError
from playground.model.scenario import Scenario
from playground.model.submission import Submission
from playground.support import words
from playground.support.work import Work
from playground.tuning.choices import Choice
from playground.tuning.target import Target
from playground.tuning.time_limits import TimeLimit


def write(target: Target, choice: Choice, raised: Mapping[TimeLimit, int]) -> Work[Scenario]:
    """`raised` gives new seconds for time limits. Raises ScenarioError if the text cannot be edited."""
    fields: Json = {}
    if strategy := _strategy_fields(target, choice):
        fields["retryStrategy"] = strategy
    edited = target.submission
    for limit, seconds in raised.items():
        if limit.is_of_workflow:
            is_default = limit.place.document.kind == "workflowDefaults"
            place = target.workflow.layers[0].at(*limit.path) if is_default else limit.place
            edited = yield from _apply(target, edited, [Put(place, seconds)])
        else:
            fields = strategic_merge(fields, _nested(limit.path, limit.written(seconds)))
    if choice.ladder:
        edited = yield from _with_memory(target, edited, choice.form.text(choice.ladder))
    for name, value in fields.items():
        place = target.place.at(name)
        if name == "retryStrategy":
            value = strategic_merge(_replaced_strategy(target), value)
        whole = strategic_merge(place.value or {}, value) if isinstance(value, dict) else value
        edited = yield from _apply(target, edited, list(_puts(place, value)), [Put(place, whole)])
    return edited.scenario


def with_size(target: Target, size: int) -> Work[Scenario]:
    """Raises ScenarioError if the text cannot be edited."""
    return (yield from _with_memory(target, target.submission, ladder.size_text([size]))).scenario


def _strategy_fields(target: Target, choice: Choice) -> Json:
    if choice.limit + 1 == target.attempts:
        return dict(choice.policy.fields) if choice.limit else {}
    is_number = target.strategy and isinstance(target.strategy.place("limit").value, int)
    return {"limit": choice.limit if is_number else str(choice.limit), **choice.policy.fields}


def _replaced_strategy(target: Target) -> Json:
    """What a strategy on the template would hide: the spec's is not merged with it, as that of the defaults is."""
    hidden: Json = {}
    for layer in reversed(target.strategy.layers if target.strategy else ()):
        if layer.origin and "templateDefaults" not in layer.path:
            hidden = strategic_merge(hidden, layer.value or {})
    return hidden


def _with_memory(target: Target, edited: Submission, size: str) -> Work[Submission]:
    template, patch = target.place, target.setting("podSpecPatch")
    resources = template.at("script" if template.at("script").value else "container", "resources")
    has_patch = patch.value or target.workflow.spec.get("podSpecPatch")
    if "{{" not in size and not has_patch and resources.value:
        plain = list(_puts(resources, {"requests": {"memory": size}, "limits": {"memory": size}}))
        return (yield from _apply(target, edited, plain, ladder.changes(template, size)))
    inherited = patch.value if patch.origin else ""
    return (yield from _apply(target, edited, ladder.changes(template, size, inherited)))


def _puts(place: Place, value: Any) -> Iterator[Put]:
    """The smallest changes that merge a value into a field."""
    if isinstance(value, dict) and place.value:
        for key, field in value.items():
            yield from _puts(place.at(key), field)
    elif place.value != value:
        yield Put(place, value)


def _nested(path: Sequence[str], value: Any) -> Any:
    return {path[0]: _nested(path[1:], value)} if path else value


def _apply(target: Target, base: Submission, *ways: Sequence[Change] | None) -> Work[Submission]:
    """Makes the first of these lists of changes that can be made."""
    for changes in ways:
        edited = None if changes is None else base
        for change in changes or ():
            if edited:
                edited = yield from Editor(target.submission).apply(FixProposal("Tune", [change]), edited)
        if edited:
            return edited
    if len(base.scenario.text_of(target.place.document.file)) > MAX_MANIFEST:
        why = f"its file has more than {MAX_MANIFEST:,} characters"
    elif target.place.span is None:
        why = "it is a stand-in, or comes from the controller's settings"
    elif ways[-1] is None:
        why = "its `podSpecPatch` has no place for the memory of `main`. Write the patch out with that container"
    else:
        why = "the change cannot be made in its text alone. It may be shared through a YAML anchor"
    raise ScenarioError(f"{words.code(target.name)} cannot be edited: {why}.", target.place.location)
