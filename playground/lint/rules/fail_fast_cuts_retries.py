"""`failFast` ends a steps or DAG template at the first failed attempt.

## Why it matters
Argo counts a failed attempt as a failed step, so the step never gets its retries.

## Example
```yaml
spec:
  entrypoint: main
  templates:
  - name: main
    failFast: true
    steps:
    - - {name: first, template: work}
    - - {name: second, template: work}
  - name: work
    retryStrategy: {limit: "2"}
    container: {image: alpine, command: [run]}
```

## Instead
Remove `failFast`. The fix does that.
"""

from collections.abc import Iterator
from functools import partial

from playground.explain import nodes
from playground.lint.edits.changes import FixProposal, Remove
from playground.lint.engine.run_index import RunIndex, name_of
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.document import Place
from playground.model.reason_codes import ReasonCode

_ADVICE = "Remove `failFast` from the template."


def check(run: RunIndex) -> Iterator[Diagnostic]:
    for _, reason in run.reasons:
        if reason.rule != ReasonCode.FAIL_FAST:
            continue
        child = run.result.by_name[reason.details.child or ""]
        if child.attempt and child.attempt.index + 1 != nodes.allowed_attempts(nodes.call_of(run.result, child)):
            message = (
                "`failFast` counts a failed attempt as a failed step, so it ends the template before "
                f"{name_of(child)} has had its retries."
            )
            yield Diagnostic(
                RULE, reason.place, message, fixes=partial(_remove_fail_fast, reason.place), advice=_ADVICE
            )


def _remove_fail_fast(place: Place | None) -> Iterator[FixProposal]:
    if place:
        yield FixProposal("Remove failFast", [Remove(place)])


RULE = Rule(code="fail-fast-cuts-retries", severity="warning", category=Category.RETRIES, doc=__doc__, check=check)
