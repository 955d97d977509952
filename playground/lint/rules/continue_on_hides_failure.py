"""The run succeeds although a task without `continueOn` failed.

## Why it matters
A DAG takes its phase from its last tasks only. `continueOn` on one of those also covers whatever failed before it.

## Example
```yaml
- name: main
  dag:
    tasks:
    - {name: backup, template: work}
    - {name: announce, template: work, dependencies: [backup], continueOn: {failed: true}}
```

## Instead
Use `depends`, or make every task a `target`, as the fix does.
```yaml
- name: main
  dag:
    target: backup announce
    tasks:
    - {name: backup, template: work}
    - {name: announce, template: work, dependencies: [backup], continueOn: {failed: true}}
```
"""

from collections.abc import Iterator
from functools import partial

from playground.argo.controller.child_call import is_excused
from playground.lint.edits import dags
from playground.lint.engine.run_index import RunIndex
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.document import Place
from playground.model.phases import FAILED_OR_ERROR, NodeType, Phase
from playground.scenario.outline import each
from playground.support import words

_ADVICE = "Branch with `depends` in place of `continueOn`."


def check(run: RunIndex) -> Iterator[Diagnostic]:
    if run.result.phase != Phase.SUCCEEDED:
        return
    excusing = {call.parent.place for call in run.calls if "continueOn" in call.data}
    result = run.result
    for dag in result.nodes if excusing else ():
        if dag.type != NodeType.DAG or dag.phase != Phase.SUCCEEDED or not dag.place or dag.place not in excusing:
            continue
        for task in result.children.get(dag.name, ()):
            written = task.call_place and task.call_place.value
            if task.phase in FAILED_OR_ERROR and not task.is_hook and written and not is_excused(written, task.phase):
                place = _downstream_continue_on(dag.place, written["name"]) or task.call_place
                message = (
                    f"{words.code(written['name'])} fails with nothing to excuse it, and the run still succeeds. A DAG "
                    "takes its phase from its last tasks, and `continueOn` on one of those also covers what failed "
                    "before it."
                )
                fixes = partial(dags.target_every_task, dag.place)
                yield Diagnostic(RULE, place, message, fixes=fixes, advice=_ADVICE)
                break


def _downstream_continue_on(template: Place, name: str) -> Place | None:
    """The `continueOn` of the last task that waits for the named one, directly or not."""
    tasks = list(each(template.at("dag", "tasks")))
    dependants: dict[str, list[str]] = {}
    for task in tasks:
        for dependency in task.value.get("dependencies", ()):
            dependants.setdefault(dependency, []).append(task.value["name"])
    below, pending = set(), [name]
    while pending:
        found = dependants.pop(pending.pop(), [])
        below.update(found)
        pending += found
    excusing = (task for task in reversed(tasks) if task.value["name"] in below and "continueOn" in task.value)
    return next((task.at("continueOn") for task in excusing), None)


RULE = Rule(
    code="continue-on-hides-failure",
    severity="warning",
    category=Category.WORKFLOW,
    doc=__doc__,
    check=check,
    fix_may_fail_runs=True,
)
