"""A test of `lastRetry.message` misses a known message by its case or by an anchor.

## Why it matters
The failure that the test was written for is not recognised. Messages also differ between releases: newer ones start
with the container's name.

## Example
```yaml
retryStrategy:
  limit: "3"
  expression: lastRetry.message contains 'Pod deleted'
```

## Instead
Match the message as Argo writes it. The fix does that.
```yaml
retryStrategy:
  limit: "3"
  expression: lastRetry.message contains 'pod deleted'
```
"""

from collections.abc import Iterator
from functools import partial

from playground.lint.common import conditions, message_patterns
from playground.lint.common.message_patterns import NearMiss
from playground.lint.edits import expressions, formulas
from playground.lint.engine.run_index import RunIndex
from playground.lint.rule import Category, Diagnostic, Rule
from playground.support import words
from playground.trials.inspection import Edit, MessageTest


def check(run: RunIndex) -> Iterator[Diagnostic]:
    for source, place, node in conditions.find(run):
        for test, miss in message_patterns.near_misses(source, run.release):
            seen = {attempt.message for retry in run.retries for attempt in retry.attempts}
            if any(message_patterns.passes(test._replace(pattern=miss.pattern), message) for message in seen):
                continue
            by_case = "its case differs" if test.transform is str else "the expression changes the message's case first"
            causes = [by_case] * miss.by_case + ["it is held to the message's start or end"] * miss.by_anchor
            message = (
                f"{words.code(miss.pattern)} never matches {words.code(miss.message)}, the message on Argo "
                f"{run.release.name}, because {words.listing(causes)}."
            )
            edits = _edits(source, test, miss)
            fixes = partial(expressions.apply_edits, "Match the real message", place, source, edits)
            yield Diagnostic(
                RULE,
                place,
                message,
                about=miss.pattern,
                fixes=fixes,
                node=node,
                occurred=miss.message in seen,
                advice=f"Write {words.code(formulas.apply(source, edits).strip(), 200)}.",
            )


def _edits(source: str, test: MessageTest, miss: NearMiss) -> list[Edit]:
    start, end, _ = test.literal
    written = source[start + 1 : end - 1]
    if test.operator == "matches":
        pattern = message_patterns.unanchored(written) if miss.by_anchor else written
        if miss.by_case:
            phrase = message_patterns.unanchored(miss.pattern)
            real = _as_cased(phrase, test.transform(miss.message))
            pattern = pattern.replace(phrase, real) if real else f"(?i){pattern}"
        return [Edit(start + 1, end - 1, pattern)]
    edits = []
    if miss.by_anchor and test.operator_at is not None:
        operator = " contains " if test.operator == "==" and source[test.operator_at - 1] != " " else "contains"
        edits.append(Edit(test.operator_at, test.operator_at + len(test.operator), operator))
    if miss.by_case:
        edits.append(Edit(start + 1, end - 1, _as_cased(miss.pattern, test.transform(miss.message))))
    return edits


def _as_cased(phrase: str, message: str) -> str:
    """The phrase as the message spells it, or nothing if it is not in there."""
    at = message.lower().find(phrase.lower())
    return message[at : at + len(phrase)] if at >= 0 else ""


RULE = Rule(
    code="message-never-matches",
    severity="warning",
    category=Category.EXPRESSIONS,
    doc=__doc__,
    check=check,
    fix_may_fail_runs=True,
)
