"""Argo's validation refuses the workflow.

## Why it matters
The workflow fails at submission, before any pod starts.

## Example
```yaml
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {name: demo}
spec:
  entrypoint: mian
  templates:
  - name: main
    container: {image: alpine, command: [run]}
```

## Instead
Follow the message, which says what Argo objects to. Here, write `entrypoint: main`.
"""

from collections.abc import Iterator

from playground.lint.common import controller_errors
from playground.lint.engine.run_index import RunIndex
from playground.lint.rule import Category, Diagnostic, Rule, TrialPolicy
from playground.model.reason_codes import ReasonCode


def check(run: RunIndex) -> Iterator[Diagnostic]:
    if (reason := run.refusal) and reason.rule == ReasonCode.INVALID_SPEC and not run.is_valid_library:
        why = controller_errors.shorten(reason.text).rstrip(".")
        message = f"Argo turns the workflow down{'.' if why[:1].isupper() else ':'} {why}."
        yield Diagnostic(RULE, reason.location, message)


RULE = Rule(
    code="invalid-spec",
    severity="error",
    category=Category.WORKFLOW,
    doc=__doc__,
    check=check,
    trials=TrialPolicy(in_isolation=False),
)
