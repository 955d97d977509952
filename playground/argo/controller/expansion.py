"""From a step or task as it is written to the calls that it makes (`resolveReferences`, `expandStep`, `expandTask`)."""

from typing import NamedTuple

from playground.argo import tags
from playground.argo.controller import conditions, items
from playground.argo.controller.scope import Scope
from playground.lang.go import json as go_json
from playground.model.document import Json, Place
from playground.model.errors import ArgoError
from playground.model.reason_codes import ReasonCode
from playground.model.records import Details, Reason, TagUse
from playground.support.work import Work

EMPTY_LOOP = "Skipped, empty params"

_LOOP_FIELDS = ("withItems", "withParam", "withSequence")
_NO_PARENTHESES = str.maketrans("", "", "()")


class Resolved(NamedTuple):
    """A step, or one item of it, with its tags replaced."""

    step: Json
    tags: dict[str, TagUse]
    item: int | None = None


def is_loop(step: Json) -> bool:
    return bool(step.get("withItems") or step.get("withParam")) or "withSequence" in step


def resolve(step: Json, scope: Scope, place: Place) -> Resolved:
    """Raises `tags.MissingReference` where Argo would wait for a value, and `ArgoError` for a fault."""
    walk = scope.frame.walk
    log: dict[str, TagUse] = {}
    variables = scope.variables

    def replaced(part: Json) -> Json:
        text = go_json.marshal(part, False)
        walk.budget.spend_on(text)
        if "{{" not in text:
            return part
        result: Json = go_json.read(tags.replace_references(text, variables, walk.release, now=walk.table.now, log=log))
        return result

    def is_skipped(candidate: Json) -> bool:
        return conditions.is_ruled_out(candidate) if is_loop(candidate) else not conditions.proceeds(candidate, place)

    if walk.release.resolves_when_first:
        if "when" in step and is_skipped(early := step | replaced({"when": step["when"]})):
            return Resolved(early, log)
        rest = {key: value for key, value in step.items() if key != "hooks"}
        if "arguments" in rest:
            rest["arguments"] = scope.without_absent(rest["arguments"])
        step = step | replaced(rest)
    elif is_skipped(step := replaced(step)):
        return Resolved(step, log)

    if "artifacts" in step.get("arguments", {}):
        prefix = "unable to resolve references: " if scope.frame.prefix == "steps" else ""
        step = step | {"arguments": scope.with_artifacts(step["arguments"], prefix)}
    return Resolved(step, log)


def expand(resolved: Resolved, scope: Scope) -> Work[list[Resolved]]:
    """A loop's items. A `when` that is false already forgives an unreadable list and tags that are left."""
    step, walk = resolved.step, scope.frame.walk
    if not is_loop(step):
        return [resolved]
    forgiven = conditions.is_ruled_out(step)
    try:
        raw_items = items.raw_items(step, walk.budget)[: walk.most_items]
    except ArgoError:
        if forgiven:
            return []
        raise
    walk.budget.make_room(len(raw_items))

    text = go_json.marshal({key: value for key, value in step.items() if key not in _LOOP_FIELDS}, False)
    shared = scope.variables if walk.release.item_expressions_see_globals else {}
    if forgiven:
        shared = {name: value for name, value in shared.items() if value is not None}
    expanded = []
    for index, raw in enumerate(raw_items):
        walk.budget.spend_on(text + raw)
        if walk.budget.step():
            yield walk.progress
        item, log = items.describe(raw, walk.release), dict(resolved.tags)
        variables = {**shared, **item.variables}
        one = go_json.read(
            tags.replace(text, variables, walk.release, strict=not forgiven, now=walk.table.now, log=log)
        )
        one["name"] = f"{step['name']}({index}:{item.label.translate(_NO_PARENTHESES)})"
        if "template" in step:
            one["template"] = step["template"]
        expanded.append(Resolved(one, log, index))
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
