"""Argo takes the result of a hook for that of the step or task.

## Why it matters
A hook that has a `retryStrategy` is taken for the step's latest attempt. In a DAG, the exit hook of a retried task is
taken for the task's result. Either can turn a failure into a success.

## Example
```yaml
- name: main
  dag:
    tasks:
    - {name: build, template: work, hooks: {exit: {template: tell}}}
    - {name: publish, template: tell, depends: build}
- name: work
  retryStrategy: {limit: "2"}
  container: {image: alpine, command: [run]}
- name: tell
  container: {image: alpine, command: [notify]}
```

## Instead
Give the hook's template no strategy, and put a retried task with its exit hook in a steps template of its own.
"""

from collections.abc import Iterator

from playground.argo import depends
from playground.argo.controller.child_call import is_excused
from playground.lint.engine.run_index import RunIndex, name_of
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.phases import FAILED_OR_ERROR, NodeType, Phase
from playground.model.reason_codes import ReasonCode
from playground.model.result import Node, Result
from playground.support import words


def check(run: RunIndex) -> Iterator[Diagnostic]:
    if run.result.phase == Phase.SUCCEEDED:
        yield from _covered_by_exit_hooks(run)
    for node, reason in run.reasons:
        if reason.rule == ReasonCode.HOOK_TAKEN_FOR_ATTEMPT:
            message = f"{reason.text} So the hook's result stands for that of {name_of(node)}, even if that fails."
            yield Diagnostic(RULE, reason.place, message, advice="Give the hook's template no `retryStrategy`.")


def _covered_by_exit_hooks(run: RunIndex) -> Iterator[Diagnostic]:
    """A DAG follows a Retry node to its last child, and that can be the exit hook."""
    result = run.result
    for task in (retry.node for retry in run.retries if retry.node.phase in FAILED_OR_ERROR):
        call, last = task.call_place, result.children.get(task.name, (task,))[-1]
        if not (call and last.is_hook and last.phase == Phase.SUCCEEDED) or is_excused(call.value, task.phase):
            continue
        dag = result.by_name.get(task.parent or "")
        if (
            dag
            and (dag.type, dag.phase) == (NodeType.DAG, Phase.SUCCEEDED)
            and not _is_handled(result, dag, call.value["name"])
        ):
            message = (
                f"{words.code(call.value['name'])} fails for good, and the run still succeeds. For a task with a "
                "`retryStrategy`, the DAG takes the result of its exit hook for the task's."
            )
            advice = "Put the task, with its hook, in a steps template of its own."
            yield Diagnostic(RULE, call.at("onExit" if "onExit" in call.value else "hooks"), message, advice=advice)


def _is_handled(result: Result, dag: Node, name: str) -> bool:
    """Whether a task ran that depends on the failed one."""
    ran = (task.call_place for task in result.children[dag.name] if task.phase != Phase.OMITTED)
    return any(name in depends.dependencies(place.value) for place in ran if place)


RULE = Rule(code="hook-taken-for-attempt", severity="warning", category=Category.RETRIES, doc=__doc__, check=check)
