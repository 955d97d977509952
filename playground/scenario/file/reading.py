"""A scenario of format 1, from a YAML tree. Each field has a reader, and each mapping a table of them."""

from collections.abc import Mapping
from typing import Any

from playground.model.releases import find_release
from playground.model.scenario import (
    KEPT,
    Action,
    Alternative,
    Bounds,
    Case,
    ControllerSettings,
    Expect,
    FailedPodRestart,
    FailureRule,
    Lesson,
    PageView,
    ReplayOrigin,
    Scenario,
    StepExpect,
)
from playground.scenario.file.odds import read_odds, read_succeeds
from playground.scenario.file.outcomes import read_outcome
from playground.scenario.file.readers import (
    Reader,
    error_at,
    list_of,
    mapping_of,
    one_of,
    read_amount,
    read_count,
    read_fields,
    read_flag,
    read_quantity,
    read_seconds,
    read_text,
    read_value,
    read_values,
    record,
    whole,
    wrong,
)
from playground.support.words import truncate
from playground.support.yaml.tree import YamlNode

FORMAT = 1


MAX_NODES = 10_000
MAX_ACTIONS = 20

_FIELDS_OF_ACTION = {
    "stop": ("at",),
    "terminate": ("at",),
    "retry": ("after", "parameters", "restartSuccessful", "nodeFieldSelector"),
}
_PHASES = ("Succeeded", "Failed", "Error", "Running")


def read_scenario(node: YamlNode) -> Scenario:
    version = node.at("scenario")
    if version.value is None:
        raise error_at(node, f"A scenario must say which format it has. Add `scenario: {FORMAT}`.")
    if type(version.value) is int and version.value > FORMAT:
        raise error_at(
            version, f"This scenario has format {version.value}, which is newer than this playground. Upgrade it."
        )
    if read_text(version, "scenario") != str(FORMAT):
        raise wrong(version, "scenario", f"the number of the format, {FORMAT}")
    values = read_fields(node, "a scenario", _SCENARIO)
    if "source" in values and "manifest" in values:
        raise error_at(node.at("from"), "A scenario has either `manifest` or `from`. Remove one of them.")
    if "source" in values:
        values["manifest"] = ""
    if "manifest" not in values:
        raise error_at(node, "A scenario needs a `manifest`. Add `manifest: |`, with the workflow beneath it.")
    del values["scenario"]
    return Scenario(**values.pop("cluster", {}), **values)


def _manifest(node: YamlNode, name: str) -> str:
    if not isinstance(node.value, str):
        raise error_at(node, "`manifest` must be text. Write `manifest: |`, with the workflow beneath it.")
    return node.value


def _file(node: YamlNode, name: str) -> str:
    if not name:
        raise error_at(node, "Each entry of `files` needs a path for its key.")
    if not isinstance(node.value, str):
        raise error_at(node, f"A file must be text. Write `{name}: |`, with the text beneath it.")
    return node.value


def _release(node: YamlNode, name: str) -> str:
    return find_release(truncate(read_text(node, name)), node.line or None).name


def _bounds(check: Reader[Any]) -> Reader[Bounds]:
    def end(node: YamlNode, name: str) -> str:
        check(node, name)
        return read_text(node, name)

    def read(node: YamlNode, name: str) -> Bounds:
        if isinstance(node.value, dict):
            return Bounds(**read_fields(node, f"`{name}`", {"min": end, "max": end}))
        return Bounds(end(node, name), end(node, name))

    return read


def _defaults(node: YamlNode, name: str) -> Any:
    if not isinstance(node.value, dict):
        raise wrong(node, name, "a mapping that holds `spec`")
    return node.plain()


def _container(node: YamlNode, name: str) -> Any:
    if not isinstance(node.value, dict):
        raise wrong(node, name, "a mapping of a container's fields, such as `resources`")
    return node.plain()


def _action(node: YamlNode, name: str) -> Action:
    values = read_fields(node, "an action", _ACTION)
    if "do" not in values:
        raise error_at(node, f"An action needs `do`: one of {', '.join(_FIELDS_OF_ACTION)}.")
    verb = values["do"]
    for key, child in node.fields.items():
        if key != "do" and key not in _FIELDS_OF_ACTION[verb]:
            timing = "`after`, counted from the run's end" if verb == "retry" else "`at`, counted from the run's start"
            raise error_at(child, f"`{verb}` takes no `{key}`. Its time is given by {timing}.")
    if verb != "retry" and "at" not in values:
        raise error_at(node, f"`{verb}` needs `at`, the time from the run's start, such as `at: 10m`.")
    return Action(**values)


def _actions(node: YamlNode, name: str) -> tuple[Action, ...]:
    if len(node.items) > MAX_ACTIONS:
        raise error_at(node, f"There are more than the playground's limit of {MAX_ACTIONS} `actions`.")
    return list_of(_action)(node, name)


def _step_expect(node: YamlNode, name: str) -> StepExpect:
    step = StepExpect(**read_fields(node, "an entry of `steps`", {**_STEP_SELECTORS, **_STEP_CONDITIONS}))
    if all(node.at(condition).value is None for condition in _STEP_CONDITIONS):
        raise error_at(node, f"This entry of `steps` expects nothing. Add one of {', '.join(_STEP_CONDITIONS)}.")
    return step


def _case(node: YamlNode, name: str) -> Case:
    values = read_fields(node, "a case", _CASE)
    if not values.get("title"):
        raise error_at(node, "A case needs a `title` that says what kind of run it is.")
    if values.get("expect", Expect()) == Expect():
        raise error_at(node, "A case needs an `expect` of its own, such as `expect: {phase: Succeeded}`.")
    return Case(**values)


def _start(node: YamlNode, name: str) -> Scenario:
    values = read_fields(node, "`start`", _STATE)
    if "manifest" not in values:
        raise error_at(node, "`start` needs a `manifest`. Delete `start` to have the lesson start as the file stands.")
    return Scenario(**values.pop("cluster", {}), **values)


def _lesson(node: YamlNode, name: str) -> Lesson:
    lesson = Lesson(**read_fields(node, "`lesson`", _LESSON))
    if lesson.answer is not None and lesson.answer > len(lesson.choices):
        raise wrong(node.at("answer"), "answer", f"the number of one of the {len(lesson.choices)} choices")
    return lesson


_CONTROLLER: Mapping[str, Reader[Any]] = {
    "workflowDefaults": _defaults,
    "transientErrorPattern": read_text,
    "failedPodRestart": record(
        FailedPodRestart, "`failedPodRestart`", {"enabled": read_flag, "maxRestarts": read_count}
    ),
    "mainContainer": _container,
    "executor": _container,
}
_ACTION: Mapping[str, Reader[Any]] = {
    "do": lambda node, _: one_of(node, "action", _FIELDS_OF_ACTION),
    "at": read_seconds,
    "after": read_seconds,
    "parameters": read_values,
    "restartSuccessful": read_flag,
    "nodeFieldSelector": read_text,
}
_RULE: Mapping[str, Reader[Any]] = {
    "template": read_text,
    "step": read_text,
    "item": read_count,
    "site": read_text,
    "sequence": list_of(read_outcome),
    "then": read_outcome,
    "needs": record(dict, "`needs`", {"memory": read_quantity, "ephemeral-storage": read_quantity}),
    "shared": read_flag,
    "resume": read_seconds,
    "assumed": read_flag,
    "inheritNeeds": read_flag,
}
_ALTERNATIVE: Mapping[str, Reader[Any]] = {
    "title": read_text,
    "argo": _release,
    "manifest": _manifest,
    "files": mapping_of(_file),
    "workflow": read_text,
    "parameters": read_values,
    "controller": record(ControllerSettings, "`controller`", _CONTROLLER),
}
_failures = list_of(record(FailureRule, "a rule of `failures`", _RULE))
_STEP_SELECTORS: Mapping[str, Reader[Any]] = {
    "title": read_text,
    "template": read_text,
    "step": read_text,
    "item": read_count,
    "under": read_text,
}
_STEP_CONDITIONS: Mapping[str, Reader[Any]] = {
    "pods": _bounds(read_count),
    "succeeded": _bounds(read_count),
    "atOnce": _bounds(read_count),
    "waits": list_of(read_seconds),
    "duration": _bounds(read_seconds),
    "finishedAt": _bounds(read_seconds),
    "memory": list_of(read_quantity),
    "lastRequest": _bounds(read_quantity),
    "lastLimit": _bounds(read_quantity),
    "inputs": mapping_of(list_of(read_value)),
}
_EXPECT_OF_RUN: Mapping[str, Reader[Any]] = {
    "phase": lambda node, name: one_of(node, name, _PHASES),
    "pods": _bounds(read_count),
    "duration": _bounds(read_seconds),
    "peakMemory": _bounds(read_quantity),
    "gibHours": _bounds(read_amount),
    "memory": mapping_of(list_of(read_quantity)),
    "steps": list_of(_step_expect),
}
_CASE: Mapping[str, Reader[Any]] = {
    "title": read_text,
    "argo": _release,
    "failures": _failures,
    "actions": _actions,
    "expect": record(Expect, "the `expect` of a case", _EXPECT_OF_RUN),
}
_EXPECT: Mapping[str, Reader[Any]] = {
    **_EXPECT_OF_RUN,
    "findings": list_of(read_text),
    "succeeds": read_succeeds,
    "cases": list_of(_case),
}
read_expect = record(Expect, "`expect`", _EXPECT)
_LESSON: Mapping[str, Reader[Any]] = {
    "question": read_text,
    "choices": list_of(read_text),
    "answer": whole(1, 100),
    "why": read_text,
    "task": read_text,
    "hint": read_text,
    "solution": record(Alternative, "`solution`", _ALTERNATIVE),
    "keep": list_of(lambda node, _: one_of(node, "part to keep", KEPT)),
    "start": _start,
}
_STATE: Mapping[str, Reader[Any]] = {
    **{name: reader for name, reader in _ALTERNATIVE.items() if name != "title"},
    "path": read_text,
    "entrypoint": read_text,
    "standIns": read_flag,
    "cluster": record(dict, "`cluster`", {"nodeMemory": read_quantity, "nodes": whole(1, MAX_NODES)}),
    "failures": _failures,
    "replay": record(ReplayOrigin, "`replay`", {"digest": read_text, "estimatedMemory": read_flag}),
    "actions": _actions,
    "odds": read_odds,
}
_SCENARIO: Mapping[str, Reader[Any]] = {
    "scenario": read_text,
    "title": read_text,
    "notes": read_text,
    "from": read_text,
    **_STATE,
    "compare": list_of(record(Alternative, "an entry of `compare`", _ALTERNATIVE)),
    "expect": read_expect,
    "lesson": _lesson,
    "view": record(PageView, "`view`", dict.fromkeys(("tab", "part", "version"), read_text)),
    "typed": mapping_of(read_text),
}
