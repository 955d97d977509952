"""`dag.failFast` does not stop the other tasks when one fails.

## Why it matters
It is on by default, and decides only which failure the DAG reports. Tasks that do not depend on the failed one run to
their end, and hold their nodes until then.

## Example
```yaml
scenario: 1
manifest: |
  - name: main
    dag:
      failFast: true
      tasks:
      - {name: leader, template: work}
      - {name: peer, template: work}
failures:
- {step: leader, then: {kind: exit, duration: 5s}}
- {step: peer, then: {kind: success, duration: 1h}}
```

## Instead
Nothing in a DAG stops a running pod. Bound each with `activeDeadlineSeconds`, or have an exit hook of the task run
`argo stop`. `failFast: true` on the template, outside `dag`, keeps further tasks from starting.
"""

from collections.abc import Iterator

from playground.lint.engine.run_index import RunIndex
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.phases import FAILED_OR_ERROR, NodeType
from playground.support import words

_ADVICE = (
    "Bound each pod with `activeDeadlineSeconds`, or run `argo stop` from an exit hook. `failFast: true` on the "
    "template, outside `dag`, keeps further tasks from starting."
)


def check(run: RunIndex) -> Iterator[Diagnostic]:
    settings = {place: place.at("dag", "failFast") for place in run.parents if place.at("dag", "failFast").value}
    for dag in run.result.nodes if settings else ():
        if dag.type != NodeType.DAG or dag.phase not in FAILED_OR_ERROR or dag.place not in settings:
            continue
        tasks = [task for task in run.result.children.get(dag.name, ()) if not task.is_hook]
        failed = [task for task in tasks if task.phase in FAILED_OR_ERROR and task.finished_at is not None]
        if (first := min(failed, key=lambda task: task.finished_at or 0, default=None)) is None:
            continue
        failed_at = first.finished_at or 0
        if running := [task for task in tasks if (task.started_at or 0) < failed_at < (task.finished_at or 0)]:
            names = words.listing([words.code(task.display_name) for task in running], 4)
            longest = max(task.finished_at or 0 for task in running) - failed_at
            message = (
                f"`dag.failFast` stops nothing that is running: after {words.code(first.display_name)} has failed, "
                f"{names} {'runs' if len(running) == 1 else 'run'} on for {words.duration(longest)}."
            )
            yield Diagnostic(RULE, settings[dag.place], message, advice=_ADVICE, node=dag)


RULE = Rule(code="siblings-outlive-fail-fast", severity="note", category=Category.WORKFLOW, doc=__doc__, check=check)
