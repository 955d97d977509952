"""Resolving a step's or task's references and expanding its loop (`resolveReferences`, `expandStep`, `expandTask`)."""

from collections.abc import Mapping
from typing import NamedTuple

from playground.argo import tags
from playground.argo.controller import conditions
from playground.argo.controller.scope import items
from playground.argo.controller.scope.local_scope import LocalScope
from playground.lang.go import json as go_json
from playground.model.document import Json, Place
from playground.model.errors import ArgoError
from playground.model.reason_codes import ReasonCode
from playground.model.records import Details, Reason, TagUse
from playground.support.work import Work

EMPTY_LOOP = "Skipped, empty params"

_LOOP_FIELDS = ("withItems", "withParam", "withSequence")
_NO_PARENTHESES = str.maketrans("", "", "()")


class ResolvedStep(NamedTuple):
    """A step, or one item of it, with its tags replaced."""

    step: Json
    tags: dict[str, TagUse]
    item: int | None = None
    variables: tuple[Mapping[str, str | None], ...] = ()  # the scopes that its tags saw


def is_loop(step: Json) -> bool:
    return bool(step.get("withItems") or step.get("withParam")) or "withSequence" in step


def resolve(step: Json, scope: LocalScope, place: Place) -> ResolvedStep:
    """Raises `tags.MissingReference` where Argo would wait for a value, and `ArgoError` for an error."""
    state = scope.boundary.state
    log: dict[str, TagUse] = {}
    variables = scope.variables
    seen = (state.globals.values, scope.local.parameters)

    def replaced(part: Json) -> Json:
        text = go_json.marshal(part, False)
        state.budget.spend_on(text)
        if "{{" not in text:
            return part
        result: Json = go_json.read(
            tags.replace_references(text, variables, state.release, now=state.table.now, log=log)
        )
        return result

    def is_skipped(candidate: Json) -> bool:
        return conditions.is_ruled_out(candidate) if is_loop(candidate) else not conditions.proceeds(candidate, place)

    if state.release.resolves_when_first:
        if "when" in step and is_skipped(early := step | replaced({"when": step["when"]})):
            return ResolvedStep(early, log, variables=seen)
        rest = {key: value for key, value in step.items() if key != "hooks"}
        if "arguments" in rest:
            rest["arguments"] = scope.without_absent(rest["arguments"])
        step = step | replaced(rest)
    elif is_skipped(step := replaced(step)):
        return ResolvedStep(step, log, variables=seen)

    if "artifacts" in step.get("arguments", {}):
        prefix = "unable to resolve references: " if scope.boundary.prefix == "steps" else ""
        step = step | {"arguments": scope.with_artifacts(step["arguments"], prefix)}
    return ResolvedStep(step, log, variables=seen)


def expand(resolved: ResolvedStep, scope: LocalScope) -> Work[list[ResolvedStep]]:
    """A loop's items. If `when` is already false, an unreadable list and unresolved tags are no error."""
    step, state = resolved.step, scope.boundary.state
    if not is_loop(step):
        return [resolved]
    is_skipped_anyway = conditions.is_ruled_out(step)
    try:
        raw_items = items.raw_items(step, state.budget)[: state.options.most_items]
    except ArgoError:
        if is_skipped_anyway:
            return []
        raise
    state.budget.check_room(len(raw_items))

    text = go_json.marshal({key: value for key, value in step.items() if key not in _LOOP_FIELDS}, False)
    shared = scope.variables if state.release.item_expressions_see_globals else {}
    if is_skipped_anyway:
        shared = {name: value for name, value in shared.items() if value is not None}
    expanded = []
    for index, raw in enumerate(raw_items):
        state.budget.spend_on(text + raw)
        if state.budget.step():
            yield state.progress
        item, log = items.describe(raw, state.release), dict(resolved.tags)
        variables = {**shared, **item.variables}
        one = go_json.read(
            tags.replace(text, variables, state.release, strict=not is_skipped_anyway, now=state.table.now, log=log)
        )
        one["name"] = f"{step['name']}({index}:{item.label.translate(_NO_PARENTHESES)})"
        if "template" in step:
            one["template"] = step["template"]
        expanded.append(ResolvedStep(one, log, index, (*resolved.variables, item.variables)))
    return expanded


def empty_loop_reason(step: Json, place: Place) -> Reason:
    field = next(name for name in _LOOP_FIELDS if name in step)
    return Reason(ReasonCode.EMPTY_LOOP, f"Skipped, because `{field}` gave no items.", field, place.at(field))


def wait_reason(missing: tags.MissingReference, step: Json, place: Place) -> Reason:
    text = (
        f"`{step['name']}` waits for `{missing.name}`, which will never have a value. "
        "Argo shows no message, and tries again for ever."
    )
    return Reason(ReasonCode.MISSING_VALUE, text, "", place, Details(tag=missing.tag, name=missing.name))
