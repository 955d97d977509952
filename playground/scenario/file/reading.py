"""A scenario of format 1, from a YAML tree. Each field has a reader, and each mapping a table of them."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from playground.cluster import quantity
from playground.lang.go import duration
from playground.model.errors import ArgoError, OverBudget, ScenarioError
from playground.model.location import Location
from playground.model.releases import find_release
from playground.model.scenario import (
    DEFAULT_EXIT_CODES,
    KINDS_WITH_CONTAINER,
    KINDS_WITH_REASON,
    SUCCESS,
    Action,
    Alternative,
    Bounds,
    ControllerSettings,
    Expect,
    FailedPodRestart,
    FailureRule,
    Kind,
    Lesson,
    Outcome,
    Scenario,
)
from playground.support.words import listing, nearest, truncate
from playground.support.yaml.tree import YamlNode

FORMAT = 1

T = TypeVar("T")
Reader = Callable[[YamlNode, str], T]  # takes a value and the name of its field

MAX_NODES = 10_000
MAX_ACTIONS = 20

_RENAMED = {
    "exitCode": "exit_code",
    "peakMemory": "peak_memory",
    "gibHours": "gib_hours",
    "workflowDefaults": "workflow_defaults",
    "transientErrorPattern": "transient_error_pattern",
    "failedPodRestart": "failed_pod_restart",
    "maxRestarts": "max_restarts",
    "mainContainer": "main_container",
    "nodeMemory": "node_memory",
    "nodes": "node_count",
    "from": "source",
    "standIns": "stand_ins",
    "restartSuccessful": "restart_successful",
    "nodeFieldSelector": "node_field_selector",
}
_FIELDS_OF_ACTION = {
    "stop": ("at",),
    "terminate": ("at",),
    "retry": ("after", "parameters", "restartSuccessful", "nodeFieldSelector"),
}
_KINDS: Mapping[str, Kind] = {kind: kind for kind in DEFAULT_EXIT_CODES}
_PHASES = ("Succeeded", "Failed", "Error", "Running")


def read_scenario(node: YamlNode) -> Scenario:
    version = node.at("scenario")
    if version.value is None:
        raise _error(node, f"A scenario must say which format it has. Add `scenario: {FORMAT}`.")
    if type(version.value) is int and version.value > FORMAT:
        raise _error(
            version, f"This scenario has format {version.value}, which is newer than this playground. Upgrade it."
        )
    if _text(version, "scenario") != str(FORMAT):
        raise _wrong(version, "scenario", f"the number of the format, {FORMAT}")
    values = _fields(node, "a scenario", _SCENARIO)
    if "source" in values and "manifest" in values:
        raise _error(node.at("from"), "A scenario has either `manifest` or `from`. Remove one of them.")
    if "source" in values:
        values["manifest"] = ""
    if "manifest" not in values:
        raise _error(node, "A scenario needs a `manifest`. Add `manifest: |`, with the workflow beneath it.")
    del values["scenario"]
    return Scenario(**values.pop("cluster", {}), **values)


def read_outcome(node: YamlNode, name: str) -> Outcome:
    if isinstance(node.value, dict):
        values = _fields(node, "an outcome", _OUTCOME)
        if "kind" not in values:
            raise _error(node, f"An outcome needs a `kind`: one of {', '.join(_KINDS)}.")
        kind = values["kind"]
        if kind in ("evicted", "preempted") and "exitCode" in node.fields:
            values.setdefault("exit_code", None)
        for field, kinds in (("container", KINDS_WITH_CONTAINER), ("reason", KINDS_WITH_REASON)):
            if field in values and kind not in kinds:
                allowed = listing([f"`{each}`" for each in kinds], len(kinds))
                raise _error(node.at(field), f"`{kind}` takes no `{field}`. Only {allowed} do.")
        return replace(Outcome.of(kind), **values)
    if type(node.value) is int or (isinstance(node.value, str) and node.value.removeprefix("-").isdecimal()):
        code = _exit_code(node, "exitCode")
        return Outcome("exit", code) if code else SUCCESS
    return Outcome.of(_kind(node, name))


def _error(node: YamlNode, message: str) -> ScenarioError:
    return ScenarioError(message, Location(node.line, node.column or None) if node.line else None)


def _wrong(node: YamlNode, name: str, wanted: str) -> ScenarioError:
    return _error(node, f"`{name}` must be {wanted}, not {node.describe()}.")


def _suggestion(word: str, known: Iterable[str]) -> str:
    return f"Did you mean `{right}`?" if (right := nearest(word, known)) else f"Choose from {', '.join(known)}."


def _fields(node: YamlNode, what: str, readers: Mapping[str, Reader[Any]]) -> dict[str, Any]:
    """The fields of a mapping that are not null, by the names that the model has for them."""
    if not isinstance(node.value, dict):
        raise _error(node, f"{what[0].upper()}{what[1:]} must be a mapping, not {node.describe()}.")
    values = {}
    for key, child in node.fields.items():
        if key not in readers:
            raise _error(child, f"There is no field `{truncate(key)}` in {what}. {_suggestion(key, readers)}")
        if child.value is not None:
            values[_RENAMED.get(key, key)] = readers[key](child, key)
    return values


def _record(make: Callable[..., T], what: str, readers: Mapping[str, Reader[Any]]) -> Reader[T]:
    return lambda node, _: make(**_fields(node, what, readers))


def _list_of(reader: Reader[T]) -> Reader[tuple[T, ...]]:
    def read(node: YamlNode, name: str) -> tuple[T, ...]:
        if not isinstance(node.value, list):
            raise _wrong(node, name, "a list")
        return tuple(reader(item, name) for item in node.items)

    return read


def _mapping_of(reader: Reader[T]) -> Reader[dict[str, T]]:
    def read(node: YamlNode, name: str) -> dict[str, T]:
        if not isinstance(node.value, dict):
            raise _wrong(node, name, "a mapping")
        return {item.key or key: reader(item, truncate(key)) for key, item in node.fields.items()}

    return read


def _text(node: YamlNode, name: str) -> str:
    """Any scalar as it was written, so that `4.0`, `no` and `1.10` need no quotes."""
    if isinstance(node.value, dict | list):
        raise _wrong(node, name, "text")
    if node.source is not None:
        return node.source
    return node.value if isinstance(node.value, str) else json.dumps(node.value)


def _value(node: YamlNode, name: str) -> str:
    """A parameter's value or a result. A list or mapping stands for its JSON."""
    return json.dumps(node.plain(), separators=(",", ":")) if isinstance(node.value, dict | list) else _text(node, name)


def _manifest(node: YamlNode, name: str) -> str:
    if not isinstance(node.value, str):
        raise _error(node, "`manifest` must be text. Write `manifest: |`, with the workflow beneath it.")
    return node.value


def _file(node: YamlNode, name: str) -> str:
    if not name:
        raise _error(node, "Each entry of `files` needs a path for its key.")
    if not isinstance(node.value, str):
        raise _error(node, f"A file must be text. Write `{name}: |`, with the text beneath it.")
    return node.value


def _flag(node: YamlNode, name: str) -> bool:
    if not isinstance(node.value, bool):
        raise _wrong(node, name, "true or false")
    return node.value


def _whole(least: int, most: int) -> Reader[int]:
    def read(node: YamlNode, name: str) -> int:
        number = duration.whole_number(node.value) if isinstance(node.value, str) else node.value
        if type(number) is not int or not least <= number <= most:
            raise _wrong(node, name, f"a whole number from {least:,} to {most:,}")
        return number

    return read


def _seconds(node: YamlNode, name: str) -> int:
    """A Go duration, or one as the reports write it (`1 min 30 s`). A fraction of a second is rounded up."""
    try:
        if (nanoseconds := duration.parse(_text(node, name).replace(" ", "").replace("min", "m"))) >= 0:
            return -(-nanoseconds // duration.SECOND)
    except ArgoError:
        pass
    raise _wrong(node, name, "a duration such as 40s, 5m or 1h30m")


def _quantity(node: YamlNode, name: str) -> str:
    try:
        if quantity.parse(text := _text(node, name)).nanos >= 0:
            return text
    except OverBudget as limit:
        raise _error(node, f"`{name}` passes a limit of the playground. {limit}") from None
    except ArgoError:
        pass
    raise _wrong(node, name, "a quantity such as 512Mi or 4Gi")


def _amount(node: YamlNode, name: str) -> str:
    if re.fullmatch(r"[0-9]{1,15}(\.[0-9]{1,15})?", text := _text(node, name)):
        return text
    raise _wrong(node, name, "a number such as 140 or 2.5")


def _one_of(node: YamlNode, what: str, known: Iterable[str]) -> str:
    if (word := _text(node, what)) not in known:
        raise _error(node, f"There is no {what} `{truncate(word)}`. {_suggestion(word, known)}")
    return word


def _kind(node: YamlNode, name: str) -> Kind:
    return _KINDS[_one_of(node, "outcome", _KINDS)]


def _release(node: YamlNode, name: str) -> str:
    return find_release(truncate(_text(node, name)), node.line or None).name


def _bounds(check: Reader[Any]) -> Reader[Bounds]:
    def end(node: YamlNode, name: str) -> str:
        check(node, name)
        return _text(node, name)

    def read(node: YamlNode, name: str) -> Bounds:
        if isinstance(node.value, dict):
            return Bounds(**_fields(node, f"`{name}`", {"min": end, "max": end}))
        return Bounds(end(node, name), end(node, name))

    return read


def _defaults(node: YamlNode, name: str) -> Any:
    if not isinstance(node.value, dict):
        raise _wrong(node, name, "a mapping that holds `spec`")
    return node.plain()


def _container(node: YamlNode, name: str) -> Any:
    if not isinstance(node.value, dict):
        raise _wrong(node, name, "a mapping of a container's fields, such as `resources`")
    return node.plain()


def _action(node: YamlNode, name: str) -> Action:
    values = _fields(node, "an action", _ACTION)
    if "do" not in values:
        raise _error(node, f"An action needs `do`: one of {', '.join(_FIELDS_OF_ACTION)}.")
    verb = values["do"]
    for key, child in node.fields.items():
        if key != "do" and key not in _FIELDS_OF_ACTION[verb]:
            timing = "`after`, counted from the run's end" if verb == "retry" else "`at`, counted from the run's start"
            raise _error(child, f"`{verb}` takes no `{key}`. Its time is given by {timing}.")
    if verb != "retry" and "at" not in values:
        raise _error(node, f"`{verb}` needs `at`, the time from the run's start, such as `at: 10m`.")
    return Action(**values)


def _actions(node: YamlNode, name: str) -> tuple[Action, ...]:
    if len(node.items) > MAX_ACTIONS:
        raise _error(node, f"There are more than the playground's limit of {MAX_ACTIONS} `actions`.")
    return _list_of(_action)(node, name)


def _lesson(node: YamlNode, name: str) -> Lesson:
    lesson = Lesson(**_fields(node, "`lesson`", _LESSON))
    if lesson.answer is not None and lesson.answer > len(lesson.choices):
        raise _wrong(node.at("answer"), "answer", f"the number of one of the {len(lesson.choices)} choices")
    return lesson


_count = _whole(0, 2**31 - 1)
_exit_code = _whole(-(2**31), 2**31 - 1)
_values = _mapping_of(_value)

_CONTROLLER: Mapping[str, Reader[Any]] = {
    "workflowDefaults": _defaults,
    "transientErrorPattern": _text,
    "failedPodRestart": _record(FailedPodRestart, "`failedPodRestart`", {"enabled": _flag, "maxRestarts": _count}),
    "mainContainer": _container,
    "executor": _container,
}
_ACTION: Mapping[str, Reader[Any]] = {
    "do": lambda node, _: _one_of(node, "action", _FIELDS_OF_ACTION),
    "at": _seconds,
    "after": _seconds,
    "parameters": _values,
    "restartSuccessful": _flag,
    "nodeFieldSelector": _text,
}
_OUTCOME: Mapping[str, Reader[Any]] = {
    "kind": _kind,
    "exitCode": _exit_code,
    "duration": _seconds,
    "message": _text,
    "result": _value,
    "parameters": _values,
    "pending": _seconds,
    "container": _text,
    "reason": _text,
}
_RULE: Mapping[str, Reader[Any]] = {
    "template": _text,
    "step": _text,
    "item": _count,
    "site": _text,
    "sequence": _list_of(read_outcome),
    "then": read_outcome,
    "needs": _record(dict, "`needs`", {"memory": _quantity, "ephemeral-storage": _quantity}),
    "shared": _flag,
    "resume": _seconds,
    "assumed": _flag,
}
_ALTERNATIVE: Mapping[str, Reader[Any]] = {
    "title": _text,
    "argo": _release,
    "manifest": _manifest,
    "files": _mapping_of(_file),
    "workflow": _text,
    "parameters": _values,
    "controller": _record(ControllerSettings, "`controller`", _CONTROLLER),
}
_EXPECT: Mapping[str, Reader[Any]] = {
    "phase": lambda node, name: _one_of(node, name, _PHASES),
    "pods": _bounds(_count),
    "duration": _bounds(_seconds),
    "peakMemory": _bounds(_quantity),
    "gibHours": _bounds(_amount),
    "memory": _mapping_of(_list_of(_quantity)),
    "findings": _list_of(_text),
}
_LESSON: Mapping[str, Reader[Any]] = {
    "question": _text,
    "choices": _list_of(_text),
    "answer": _whole(1, 100),
    "why": _text,
    "task": _text,
    "hint": _text,
    "solution": _record(Alternative, "`solution`", _ALTERNATIVE),
}
_SCENARIO: Mapping[str, Reader[Any]] = {
    "scenario": _text,
    **_ALTERNATIVE,
    "notes": _text,
    "from": _text,
    "path": _text,
    "entrypoint": _text,
    "standIns": _flag,
    "cluster": _record(dict, "`cluster`", {"nodeMemory": _quantity, "nodes": _whole(1, MAX_NODES)}),
    "failures": _list_of(_record(FailureRule, "a rule of `failures`", _RULE)),
    "actions": _actions,
    "compare": _list_of(_record(Alternative, "an entry of `compare`", _ALTERNATIVE)),
    "expect": _record(Expect, "`expect`", _EXPECT),
    "lesson": _lesson,
    "typed": _mapping_of(_text),
}
