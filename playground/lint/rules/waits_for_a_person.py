"""A `suspend` template has no `duration`.

## Why it matters
The run waits there until someone resumes it, so nothing after it is simulated.

## Example
```yaml
- name: approve
  suspend: {}
```

## Instead
Script a `resume` for it in the scenario's `failures`, or give it a duration.
```yaml
- name: approve
  suspend: {duration: 1h}
```
"""

from collections.abc import Iterator

from playground.lint.engine.run_index import RunIndex
from playground.lint.rule import Category, Diagnostic, Rule, TrialPolicy
from playground.model.reason_codes import ReasonCode


def check(run: RunIndex) -> Iterator[Diagnostic]:
    for wait in run.waits:
        if wait.rule == ReasonCode.SUSPENDED:
            yield Diagnostic(RULE, wait.place, wait.text)


RULE = Rule(
    code="waits-for-a-person",
    severity="note",
    category=Category.WORKFLOW,
    doc=__doc__,
    check=check,
    trials=TrialPolicy(in_isolation=False),
)
