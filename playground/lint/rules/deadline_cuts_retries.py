"""The workflow's `activeDeadlineSeconds` allows fewer retries than `limit`, or kills one while it runs.

## Why it matters
The deadline covers the whole run, with all its attempts and the waits between them.

## Example
```yaml
spec:
  entrypoint: work
  activeDeadlineSeconds: 150
  templates:
  - name: work
    retryStrategy: {limit: "5", backoff: {duration: 1m}}
    container: {image: alpine, command: [run]}
```

## Instead
Raise the deadline, or shorten the backoff.
"""

from collections.abc import Iterator

from playground.lint.common import time_limits
from playground.lint.engine.run_index import Retry, RunIndex, name_of, outcome_kind
from playground.lint.rule import Category, Diagnostic, Rule, TrialPolicy
from playground.model.reason_codes import ReasonCode
from playground.support import words

_ADVICE = "Raise the deadline, or shorten the backoff."


def check(run: RunIndex) -> Iterator[Diagnostic]:
    for retry in run.retries:
        reason = retry.last_decision.reason if retry.last_decision else None
        if reason and reason.rule == ReasonCode.WORKFLOW_DEADLINE and retry.limit != 0 and (effects := _effects(retry)):
            message = (
                f"The workflow's `activeDeadlineSeconds`, {words.duration(reason.details.deadline or 0)}, covers the "
                f"whole run with all its attempts and waits. "
                f"{time_limits.given_duration(retry)} it {words.listing(effects)}."
            )
            yield Diagnostic(RULE, reason.place, message, node=retry.node, advice=_ADVICE)


def _effects(retry: Retry) -> list[str]:
    made, limit, last = len(retry.attempts) - 1, retry.limit, retry.attempts[-1]
    effects = []
    if limit is not None and made < limit:
        effects.append(f"leaves {name_of(retry.node)} room for {time_limits.retries_made(made, limit)}")
    if made and outcome_kind(last) and last.reason and last.reason.rule == ReasonCode.DEADLINE:
        effects.append(f"kills attempt {made + 1} while it runs")
    return effects


RULE = Rule(
    code="deadline-cuts-retries",
    severity="warning",
    category=Category.RETRIES,
    doc=__doc__,
    check=check,
    trials=TrialPolicy(with_assumed_duration="skip"),
)
