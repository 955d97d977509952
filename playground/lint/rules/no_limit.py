"""A `retryStrategy` has no `limit`.

## Why it matters
Nothing counts the retries, so a pod that always fails is retried for ever. Without a `limit`, Argo also does not wait
out the `backoff`.

## Example
```yaml
retryStrategy:
  retryPolicy: Always
```

## Instead
Add a `limit`. The fix does that.
```yaml
retryStrategy:
  retryPolicy: Always
  limit: "3"
```
"""

from collections.abc import Iterator
from functools import partial

from playground.lint.edits import strategies
from playground.lint.engine.run_index import RunIndex, name_of
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.phases import Phase
from playground.trials import inspection

_ADVICE = "Add a `limit`."


def check(run: RunIndex) -> Iterator[Diagnostic]:
    for retry in run.retries:
        data = retry.strategy.data
        # An expression may never be true, as in the usual opt-out `expression: "false"`. The trials show if it can be.
        if "limit" in data or (data.get("expression") and len(retry.attempts) < 2):
            continue
        if "retries" not in inspection.inspect(data.get("expression", ""), run.release).variables:
            has_window = "maxDuration" in data.get("backoff", ())
            end = "until `maxDuration` runs out" if has_window else "for as long as it fails"
            message = f"There is no `limit`, so nothing counts the retries: {name_of(retry.node)} is retried {end}."
            message += " Without one the `backoff` is not waited either." if "backoff" in data else ""
        elif "backoff" in data:
            message = "With no `limit` Argo does not wait out the `backoff`: each retry starts at once."
        else:
            continue
        place = retry.strategy.place()
        occurred = len(retry.attempts) > 1 and retry.node.phase != Phase.SUCCEEDED
        yield Diagnostic(
            RULE,
            place,
            message,
            fixes=partial(strategies.add_limit, place, run.submission.scenario),
            node=retry.node,
            occurred=occurred,
            advice=_ADVICE,
        )


RULE = Rule(
    code="no-limit", severity="warning", category=Category.RETRIES, doc=__doc__, check=check, fix_may_fail_runs=True
)
