"""YAML or Argo reads a value otherwise than it looks.

## Why it matters
Typographic quotes and invisible characters become part of the value.
A list or mapping given as a parameter's value becomes empty text.
An unquoted `3.10` reaches the workflow as `3.1`, and `no` as `false`; these last are notes, as they are often harmless.

## Example
```yaml
retryStrategy:
  limit: “3”
```

## Instead
Put the value in straight quotes. The fix does that.
```yaml
retryStrategy:
  limit: "3"
```
"""

from collections.abc import Iterator

from playground.lint.common import reading
from playground.lint.engine.run_index import RunIndex
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.reading import Misreading, MisreadValue
from playground.support.words import truncate

_FIX_TITLES = {
    Misreading.TYPOGRAPHIC_QUOTES: "Use straight quotes",
    Misreading.INVISIBLE_CHARACTER: "Remove the character",
}
_LIKELY_HARMLESS = (Misreading.UNQUOTED_SCALAR, Misreading.BOOLEAN_ITEM)


def check(run: RunIndex) -> Iterator[Diagnostic]:
    for fact in reading.facts(run, MisreadValue):
        fix = reading.replace_text(_FIX_TITLES.get(fact.kind, "Put it in quotes"), fact.range, fact.quoted)
        yield reading.report(RULE, fact, _message(fact), fix, "note" if fact.kind in _LIKELY_HARMLESS else None)


def _message(fact: MisreadValue) -> str:
    written, read_as = truncate(fact.written), truncate(fact.read_as)
    match fact.kind:
        case Misreading.COLLECTION_AS_VALUE:
            return f"Argo reads {read_as} given as {fact.label} as empty text. Write it as JSON in quotes."
        case Misreading.UNQUOTED_SCALAR:
            return f'Unquoted, `{written}` reaches the workflow as "{read_as}". Quotes keep it as it is.'
        case Misreading.BOOLEAN_ITEM:
            return f"Unquoted, the item `{written}` is read as {read_as}. Quotes keep it as text."
        case Misreading.INVISIBLE_CHARACTER:
            return f"{fact.label} holds the invisible character {read_as}, which Argo takes for part of the value."
        case Misreading.TYPOGRAPHIC_QUOTES:
            return (
                f"{fact.label} is in typographic quotes, which YAML takes for part of the value: "
                f"Argo gets the text {written}, quotes and all. Use straight quotes."
            )


RULE = Rule(
    code="value-misread",
    severity="warning",
    category=Category.WORKFLOW,
    doc=__doc__,
    check=check,
    max_per_run=reading.MAX_PER_RUN,
)
