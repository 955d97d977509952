"""A last task that depends on every outcome of another turns a failed run into a success.

## Why it matters
A DAG takes its phase from its last tasks only. If the clean-up runs whatever happened, and succeeds, so does the DAG.

## Example
```yaml
- name: main
  dag:
    tasks:
    - {name: train, template: work}
    - {name: tidy, template: work, depends: train.Succeeded || train.Failed || train.Errored}
```

## Instead
Clean up in an `onExit` handler, or make every task a `target`, as the fix does.
```yaml
- name: main
  dag:
    target: train tidy
    tasks:
    - {name: train, template: work}
    - {name: tidy, template: work, depends: train.Succeeded || train.Failed || train.Errored}
```
"""

from collections.abc import Iterator
from functools import partial

from playground.argo import depends
from playground.lint.edits import dags
from playground.lint.engine.run_index import RunIndex
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.document import Place
from playground.model.phases import FAILED_OR_ERROR, NodeType, Phase
from playground.scenario.outline import each
from playground.support import words

_ADVICE = "Clean up in an `onExit` handler, which runs after any outcome and leaves a failure as it is."


def check(run: RunIndex) -> Iterator[Diagnostic]:
    if run.result.phase != Phase.SUCCEEDED:
        return
    using_depends = {call.parent.place for call in run.calls if "depends" in call.data}
    for dag in run.result.nodes if using_depends else ():
        if dag.type != NodeType.DAG or dag.phase != Phase.SUCCEEDED or not dag.place or dag.place not in using_depends:
            continue
        tasks = run.result.children.get(dag.name, ())
        for name in dict.fromkeys(task.step for task in tasks if task.phase in FAILED_OR_ERROR and not task.is_hook):
            if name and (cleanup := _cleanup_after(dag.place, name)):
                message = (
                    f"{words.code(name)} fails, and the run still succeeds. A DAG takes its phase from its last tasks, "
                    f"and {words.code(cleanup.value['name'])} runs after any outcome."
                )
                fixes = partial(dags.target_every_task, dag.place)
                yield Diagnostic(RULE, cleanup.at("depends"), message, fixes=fixes, advice=_ADVICE)


def _cleanup_after(template: Place, name: str) -> Place | None:
    """A last task that accepts both the success and the failure of the named one.

    None if the failure is handled on purpose: another task runs only after it, or the DAG goes on beyond it.
    """
    tasks = list(each(template.at("dag", "tasks")))
    awaited = {other for task in tasks for other in depends.dependencies(task.value)}
    cleanup = None
    for task in tasks:
        results = {result or "Succeeded" for other, result in depends.mentions(task.value) if other == name}
        if not results.isdisjoint(("Failed", "Errored", "AllFailed")):
            if "Succeeded" not in results or task.value["name"] in awaited or "when" in task.value:
                return None
            cleanup = task
    return cleanup


RULE = Rule(
    code="cleanup-hides-failure",
    severity="warning",
    category=Category.WORKFLOW,
    doc=__doc__,
    check=check,
    fix_may_fail_runs=True,
)
