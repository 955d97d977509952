"""A tag or a hook reads an exit code that does not exist.

## Why it matters
Only a pod whose `main` container ended has an exit code. A loop, a steps or DAG template, a skipped step and a deleted
pod have none, and a step's hook does not see that of its step. Depending on the release, Argo waits for the value for
ever or leaves the tag as text.

## Example
```yaml
- name: main
  dag:
    tasks:
    - {name: sync, template: work, withItems: [eu, us], continueOn: {failed: true}}
    - name: revert
      template: work
      dependencies: [sync]
      when: "{{tasks.sync.exitCode}} != 0"
```

## Instead
Branch on how the task ended. For a loop in a DAG, the fix rewrites the tasks with `depends`.
```yaml
- name: main
  dag:
    tasks:
    - {name: sync, template: work, withItems: [eu, us]}
    - name: revert
      template: work
      depends: sync.Failed || sync.Errored
```
"""

import re
from collections.abc import Iterator
from functools import partial

from playground.argo import tags
from playground.argo.controller.scope.expansion import is_loop
from playground.lint.edits.changes import Change, FixProposal, Put, Remove
from playground.lint.engine.run_index import RunIndex, WrittenCall, is_read
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.document import Json, Place
from playground.model.phases import NodeType, Phase
from playground.model.reason_codes import ReasonCode
from playground.model.result import Node
from playground.scenario.outline import each
from playground.support import words
from playground.trials import inspection
from playground.trials.references import strings_in

_SUFFIX = ".exitCode"
_BRANCH = "Branch on how it ended: with `depends` in a DAG, and with its `status` in steps."


def check(run: RunIndex) -> Iterator[Diagnostic]:
    if run.refusal and run.refusal.details.missing_output == "exitCode":
        message = "Only a pod has an exit code. For a steps or DAG template, read the `status` instead."
        yield Diagnostic(RULE, run.refusal.location, message)

    loops = {(call.parent.name, call.data.get("name")) for call in run.calls if is_loop(call.data)}
    for call in run.calls:
        if loops:
            yield from _of_loops(run, call, loops)
        if "hooks" in call.data and call.parent.type == NodeType.STEPS:
            yield from _in_hooks(run, call)

    for node, use in run.tags:
        for name, step in _exit_codes_in(run, use.tag) if use.value is None else ():
            if (place := next(run.fields_with(node, use.tag), None)) and is_read(node, place):
                yield from _missing_at_run_time(run, name, step, place, node)
    for wait in reversed(run.waits):
        if wait.rule == ReasonCode.MISSING_VALUE and wait.place:
            tag = wait.details.tag or ""
            place = next((field for field, value in strings_in(wait.place) if tag in value), wait.place)
            for name, step in _exit_codes_in(run, tag):
                yield from _missing_at_run_time(run, name, step, place, None)


def _exit_codes_in(run: RunIndex, tag: str) -> Iterator[tuple[str, str]]:
    """Each exit code that a tag needs, with its step."""
    for name in inspection.required_names(tag, run.release):
        if name.startswith(("steps.", "tasks.")) and name.endswith(_SUFFIX):
            yield name, name.removesuffix(_SUFFIX).partition(".")[2]


def _consequence(run: RunIndex) -> str:
    if run.release.waits_for_missing_references:
        return f"Argo {run.release.name} waits for it for ever, with no message."
    return f"Argo {run.release.name} leaves the tag as text: it equals no number, and bare it breaks a `when`."


def _of_loops(run: RunIndex, call: WrittenCall, loops: set[tuple[str, str | None]]) -> Iterator[Diagnostic]:
    for place, value in strings_in(call.place):
        for tag in tags.find(value):
            for name, step in _exit_codes_in(run, tag):
                if (call.parent.name, step) in loops:
                    message = f"{words.code(step)} is a loop, and a loop has no exit code. {_consequence(run)}"
                    fixes = partial(_branch_on_depends, call.parent.place, step)
                    yield Diagnostic(RULE, place, message, about=name, fixes=fixes, advice=_BRANCH)


def _in_hooks(run: RunIndex, call: WrittenCall) -> Iterator[Diagnostic]:
    name = f"steps.{call.data.get('name')}{_SUFFIX}"
    for key, hook in call.data["hooks"].items():
        if name in inspection.inspect(hook.get("expression", ""), run.release).variables:
            message = f"A step's hook sees that step's `status` but not its exit code, so {words.code(name)} is nil."
            advice = "Test the `status`, or read the exit code in a later step."
            yield Diagnostic(RULE, call.place.at("hooks", key, "expression"), message, about=name, advice=advice)


def _missing_at_run_time(
    run: RunIndex, name: str, step: str, place: Place, reader: Node | None
) -> Iterator[Diagnostic]:
    if reader and reader.is_hook and "hooks" in place.path:
        message = f"A hook's arguments do not get {words.code(name)}, on any release. The tag stays as text."
        yield Diagnostic(RULE, place, message, about=name)
        return
    own = [node for node in run.result.nodes if node.step == step and node.exit_code is None and not node.is_hook]
    source = next((node for node in reversed(own) if node.type in (NodeType.POD, NodeType.SKIPPED)), None)
    if source is None:
        why = "is no single pod that has ended before this, and so has no exit code here"
    elif source.phase not in (Phase.SKIPPED, Phase.OMITTED):
        why = f"ended with {words.code(source.message)}, and so has no exit code"
    elif run.placeholders:
        return
    else:
        why = f"was {source.phase.lower()}, and so has no exit code"
    message = f"{words.code(step)} {why}. {_consequence(run)}"
    yield Diagnostic(RULE, place, message, about=name, advice=_BRANCH)


def _branch_on_depends(template: Place | None, loop: str) -> Iterator[FixProposal]:
    """Replace each `when` that compares the loop's exit code with 0 by a `depends` on the loop's result.

    Argo refuses `depends` next to `dependencies` or `continueOn`, so every task of the DAG is converted.
    """
    tasks = list(each(template.at("dag", "tasks"))) if template else []
    by_name = {task.value["name"]: task.value for task in tasks}
    if any("continueOn" in task for name, task in by_name.items() if name != loop):
        return
    test = re.compile(
        rf"""\s*(["']?)\{{\{{\s*tasks\.{re.escape(loop)}\.exitCode\s*\}}\}}\1\s*([=!]=|>)\s*(["']?)0\3\s*"""
    )
    changes: list[Change] = []
    for task in tasks:
        branch = test.fullmatch(task.value.get("when", ""))
        awaited = task.value.get("dependencies") or task.value.get("depends", "").split(" && ")
        conditions = {name: _as_dependency(name, by_name.get(name, {})) for name in awaited if name}
        if branch:
            conditions[loop] = f"{loop}.Succeeded" if branch[2] == "==" else f"{loop}.Failed || {loop}.Errored"
        if branch and "depends" in task.value:
            changes.append(Remove(task.at("depends")))
        if branch or "dependencies" in task.value:
            parts = [f"({one})" if "||" in one and len(conditions) > 1 else one for one in conditions.values()]
            changes.append(Put(task.at("depends"), " && ".join(parts)))
        stale = ("dependencies", "continueOn", "when") if branch else ("dependencies", "continueOn")
        changes += [Remove(task.at(key)) for key in stale if key in task.value]
    if any(change.place.path[-1] == "when" for change in changes):
        yield FixProposal("Branch with depends", changes)


def _as_dependency(name: str, task: Json) -> str:
    excused = task.get("continueOn", {})
    results = (result for key, result in (("failed", "Failed"), ("error", "Errored")) if excused.get(key))
    return " || ".join([name, *(f"{name}.{result}" for result in results)])


RULE = Rule(
    code="no-exit-code",
    severity="error",
    category=Category.EXPRESSIONS,
    doc=__doc__,
    check=check,
    fix_may_fail_runs=True,
)
