"""Argo cannot read the `limit`, the `retryPolicy` or a `backoff` field.

## Why it matters
Argo reads these only after a failure. The workflow passes every test in which nothing fails, and then ends in Error
when it should retry.

## Example
```yaml
retryStrategy:
  limit: "3"
  backoff: {duration: 1d}
```

## Instead
Use whole numbers and Go's durations, which have no days. The fix writes days as hours.
```yaml
retryStrategy:
  limit: "3"
  backoff: {duration: 24h}
```
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from playground.lint.common import controller_errors
from playground.lint.edits.changes import FixProposal, Splice
from playground.lint.engine.run_index import RunIndex
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.document import Place
from playground.model.reason_codes import ReasonCode

_ADVICE = {
    "limit": 'Write a whole number, such as `limit: "3"`.',
    "factor": "Write a whole number, such as `factor: 2`.",
    "retryPolicy": "Write `Always`, `OnFailure`, `OnError` or `OnTransientError`.",
    "backoff": "Add one, such as `duration: 30s`.",
}
_ADVICE_ON_DURATION = "Write a time in seconds, minutes or hours, such as `30s`, `5m` or `24h`."


def check(run: RunIndex) -> Iterator[Diagnostic]:
    for error in controller_errors.find(run, ReasonCode.STRATEGY_BROKEN):
        diagnostic = Diagnostic(RULE, error.place, error.message, about=error.tag, node=error.node)
        if error.place:
            message = f"{error.message} Argo reads the strategy only after a failure, so a run with none hides this."
            advice = _ADVICE.get(error.reason.field.rpartition(".")[2], _ADVICE_ON_DURATION)
            diagnostic = replace(diagnostic, message=message, fixes=partial(_days_to_hours, error.place), advice=advice)
        yield diagnostic


def _days_to_hours(place: Place) -> Iterator[FixProposal]:
    if days := re.fullmatch(r"(\d{1,6})d", str(place.value)):
        hours = f"{int(days[1]) * 24}h"
        yield FixProposal(f"Write {hours}", [Splice(place, *days.span(), hours)])


RULE = Rule(
    code="strategy-broken",
    severity="error",
    category=Category.RETRIES,
    doc=__doc__,
    check=check,
    risk="The strategy cannot be read",
)
