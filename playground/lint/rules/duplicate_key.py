"""A key is given twice in one mapping.

## Why it matters
The later one replaces the whole of the earlier one, so a second `retryStrategy` discards every field of the first.
A strict `argo submit` refuses the manifest instead.

## Example
```yaml
retryStrategy:
  limit: "3"
retryStrategy:
  retryPolicy: Always
```

## Instead
Keep one of the two.
```yaml
retryStrategy:
  limit: "3"
  retryPolicy: Always
```
"""

from collections.abc import Iterator

from playground.lint.common import reading
from playground.lint.engine.run_index import RunIndex
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.reading import DuplicateKey
from playground.support.words import truncate


def check(run: RunIndex) -> Iterator[Diagnostic]:
    for fact in reading.facts(run, DuplicateKey):
        message = (
            f"`{truncate(fact.key)}` is given twice. This later one replaces the whole of the one on line "
            f"{fact.earlier.line}, unless a strict `argo submit` refuses the manifest first. Keep one of the two."
        )
        yield reading.report(RULE, fact, message)


RULE = Rule(
    code="duplicate-key",
    severity="warning",
    category=Category.WORKFLOW,
    doc=__doc__,
    check=check,
    max_per_run=reading.MAX_PER_RUN,
)
