"""A retry `expression` accepts the usual ending of a cause, such as a drained node, and misses its other endings.

## Why it matters
One cause ends pods in several ways. A drained node usually leaves `pod deleted`, but sometimes a plain exit 143 or
137. A strategy that passes a test can then still fail now and again in production.

## Example
```yaml
retryStrategy:
  limit: "3"
  expression: lastRetry.message == 'pod deleted'
```

## Instead
Accept every ending: a pod that is gone, one that never started, and one that was killed. That takes in OOMs too.
```yaml
retryStrategy:
  limit: "3"
  expression: lastRetry.status == 'Error' || lastRetry.exitCode in ['-1', '137', '143']
```
"""

from collections.abc import Iterator

from playground.lint.common import coverage
from playground.lint.engine.run_index import RunIndex
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.scenario import Outcome
from playground.support import words


def check(run: RunIndex) -> Iterator[Diagnostic]:
    for retry in run.strategies:
        data, place = retry.strategy.data, retry.strategy.place("expression")
        if "expression" not in data or retry.limit == 0 or not retry.attempts or not retry.attempts[0].pod:
            continue
        # A test for OOMs accepts an eviction's exit code 137 by accident.
        is_for_ooms = coverage.runs_again(data, Outcome("exit", 137), run.submission)
        gaps = [
            f"“{cause.label}” can also end as {words.listing([words.code(ending.label) for ending in missed])}"
            for cause, missed in coverage.of_node_causes(data, run.submission)
            if missed and cause.usual not in missed and not (is_for_ooms and cause.usual.outcome.exit_code == 137)
        ]
        if gaps and not run.placeholders.reach(retry.node, place):
            message = f"The strategy covers only some endings of a cause: {'; '.join(gaps)}. Those are not retried."
            yield Diagnostic(RULE, place, message, advice=coverage.ADVICE, node=retry.node)


RULE = Rule(code="cause-partly-covered", severity="note", category=Category.RETRIES, doc=__doc__, check=check)
