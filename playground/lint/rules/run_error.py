"""Argo raises an error while it runs the workflow.

## Why it matters
The step ends in Error through no fault of a pod, and retrying it meets the same error.

## Example
```yaml
- name: scan
  template: work
  withParam: eu, us
```

## Instead
The message gives the cause. Here, `withParam` needs a JSON list.
```yaml
- name: scan
  template: work
  withParam: '["eu", "us"]'
```
"""

from collections.abc import Iterator

from playground.lint.common import controller_errors
from playground.lint.engine.run_index import RunIndex
from playground.lint.rule import Category, Diagnostic, Rule, TrialPolicy
from playground.model.reason_codes import ReasonCode


def check(run: RunIndex) -> Iterator[Diagnostic]:
    for error in controller_errors.find(run, ReasonCode.OUTPUT_BROKEN, ReasonCode.TIMEOUT, ReasonCode.ERROR):
        if run.placeholders and not error.reason.field:
            continue  # without a field to trace, a made-up value cannot be ruled out as the cause
        yield Diagnostic(RULE, error.place, error.message, about=error.tag, node=error.node)


RULE = Rule(
    code="run-error",
    severity="error",
    category=Category.WORKFLOW,
    doc=__doc__,
    check=check,
    trials=TrialPolicy(in_isolation=False, after_infrastructure_failure=False),
)
