"""The workflow is too large for all the trial runs, or a run meets one of the playground's [limits](limits.md).

## Why it matters
There may be more to find than is listed.

## Example
```yaml
retryStrategy:
  limit: "3"
  expression: len(sprig.until(1000000000)) > 0
```

## Instead
Try it with fewer items, or a cheaper expression.
"""

from collections.abc import Iterator, Sequence

from playground.lint.engine.run_index import RunIndex
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.document import Place
from playground.support import words

_MAX_NAMES = 30


def check(run: RunIndex) -> Iterator[Diagnostic]:
    unfinished = run.result.unfinished
    if unfinished and unfinished.reason == "budget":
        message = f"{unfinished.message} The run stops there, so there may be more to find."
        yield Diagnostic(RULE, unfinished.location, message)


def for_untried(templates: Sequence[Place]) -> Diagnostic:
    """The diagnostic for the templates that the budget of trial runs did not last for."""
    names = dict.fromkeys(place.document.qualified(place.at("name").value or "inline") for place in templates)
    listed = words.listing([words.code(name, 60) for name in names], _MAX_NAMES)
    message = f"Not every failure of {listed} could be tried in this workflow, so there may be more to find."
    return Diagnostic(RULE, templates[0], message)


RULE = Rule(code="search-stopped", severity="note", category=Category.WORKFLOW, doc=__doc__, check=check)
