"""`backoff.maxDuration` allows fewer retries than `limit`, or kills one while it runs.

## Why it matters
`maxDuration` is one window that opens when the first attempt starts. It is not a cap on each wait. This is only a note
if it depends on a pod's duration that you did not give. It is not reported if the template's
`activeDeadlineSeconds` is the same time: that is how one time limit over all attempts is written.

## Example
```yaml
retryStrategy:
  limit: "5"
  backoff: {duration: 30s, factor: 2, maxDuration: 2m}
```

## Instead
To bound each wait, use `cap`. The fix does that from Argo 3.7, and removes `maxDuration` on older releases.
```yaml
retryStrategy:
  limit: "5"
  backoff: {duration: 30s, factor: 2, cap: 2m}
```
"""

from collections.abc import Iterator
from functools import partial

from playground.lint.common import time_limits
from playground.lint.edits.changes import FixProposal, Remove, Rename
from playground.lint.engine.run_index import Retry, RunIndex
from playground.lint.rule import Category, Diagnostic, Rule, TrialPolicy
from playground.model.document import Json, Place
from playground.model.reason_codes import ReasonCode
from playground.model.releases import Release
from playground.support import words

_OUT_OF_TIME = (ReasonCode.MAX_DURATION, ReasonCode.BACKOFF_EXCEEDS_MAX)
_ADVICE = "Raise or remove `maxDuration`. From Argo 3.7, `cap` bounds each wait."


def check(run: RunIndex) -> Iterator[Diagnostic]:
    for retry in run.retries:
        backoff = retry.strategy.data.get("backoff", {})
        if "maxDuration" in backoff and retry.limit != 0 and not _is_meant(retry) and (effects := _effects(retry)):
            message = (
                f"`maxDuration: {backoff['maxDuration']}` is one window from the first attempt's start, not a cap on "
                f"each wait. {time_limits.given_duration(retry)} it {words.listing(effects)}."
            )
            place = retry.strategy.place("backoff", "maxDuration")
            fixes = partial(_cap_each_wait, place, backoff, run.release)
            yield Diagnostic(RULE, place, message, fixes=fixes, node=retry.node, advice=_ADVICE)


def _is_meant(retry: Retry) -> bool:
    """Whether the template gives its first attempt, which `maxDuration` never ends, that very time too."""
    deadline = retry.node.place.at("activeDeadlineSeconds").value if retry.node.place else None
    window = time_limits.seconds(retry.strategy.data["backoff"]["maxDuration"])
    return window is not None and window == time_limits.seconds(deadline)


def _effects(retry: Retry) -> list[str]:
    made, limit, decision = len(retry.attempts) - 1, retry.limit, retry.last_decision
    effects = []
    if decision and decision.reason.rule in _OUT_OF_TIME and limit is not None and made < limit:
        effects.append(f"leaves room for {time_limits.retries_made(made, limit)}")
    killed = next((node for node in retry.attempts if node.reason and node.reason.rule == ReasonCode.CUT_OFF), None)
    if killed and killed.attempt:
        effects.append(f"kills attempt {killed.attempt.index + 1} while it runs")
    return effects


def _cap_each_wait(max_duration: Place, backoff: Json, release: Release) -> Iterator[FixProposal]:
    if release.honours_backoff_cap and "cap" not in backoff:
        yield FixProposal("Change maxDuration to cap", [Rename(max_duration, "cap")])
    else:
        yield FixProposal("Remove maxDuration", [Remove(max_duration)])


RULE = Rule(
    code="max-duration-cuts-retries",
    severity="warning",
    category=Category.RETRIES,
    doc=__doc__,
    check=check,
    trials=TrialPolicy(with_assumed_duration="note"),
)
