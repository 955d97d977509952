"""A comparison between text and a number always gives the same answer.

## Why it matters
Every one of Argo's variables is text, and text never equals a number. Argo gives no error, so the step is simply never
retried, or always.

## Example
```yaml
retryStrategy:
  limit: "3"
  expression: lastRetry.exitCode == 137
```

## Instead
Convert the variable with `asInt`. In a `when`, quote both sides or neither. There is a fix for each.
```yaml
retryStrategy:
  limit: "3"
  expression: asInt(lastRetry.exitCode) == 137
```
"""

import re
from collections.abc import Iterator
from functools import lru_cache, partial

from playground.argo import tags
from playground.lang.when import lexer
from playground.lint.common import conditions
from playground.lint.common.conditions import Condition
from playground.lint.edits import expressions
from playground.lint.edits.changes import FixProposal, Splice, splice_fix
from playground.lint.engine.run_index import RunIndex
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.document import Place
from playground.model.errors import ArgoError, NotSimulated, OverBudget
from playground.model.releases import Release
from playground.support import words
from playground.trials import inspection

_QUOTED_SIDE = r"""(?P<quote>["'])(?:\{\{.*?\}\}|-?\d+)(?P=quote)"""
_BARE_SIDE = r"""(?P<bare>-?\d+(?:\.\d+)?|\{\{[^{}]*\}\})"""
_MIXED_TESTS = (
    re.compile(rf"{_QUOTED_SIDE}\s*[=!]=\s*{_BARE_SIDE}"),
    re.compile(rf"(?<![\w'\"]){_BARE_SIDE}\s*[=!]=\s*{_QUOTED_SIDE}"),
)


def check(run: RunIndex) -> Iterator[Diagnostic]:
    for condition in conditions.find(run):
        yield from _in_expression(condition, run.release)
    for call in run.calls:
        if "when" in call.data and (found := _when_mismatch(call.data["when"])):
            number, outcome = found
            message = (
                f"This `when` holds quoted text against the number {number}, so that test is {_always(outcome)}: "
                f"`'{number}' == {number}` is false. Quote both sides, or neither."
            )
            place = call.place.at("when")
            yield Diagnostic(RULE, place, message, fixes=partial(_quote_both_sides, place))


def _in_expression(condition: Condition, release: Release) -> Iterator[Diagnostic]:
    mismatches = inspection.inspect(condition.source, release).mismatches
    # The type of `retries` is known to the compiler, so there the mistake is an error and not a constant.
    if first := next((one for one in mismatches if one.variable != "retries"), None):
        test = f"{words.code(first.text)} is {_always(first.outcome)}"
        if first.variable:
            message = f"{test}: `{first.variable}` is text, and text never equals a number. Argo gives no error."
        else:
            message = f"{test}: one side is a number and the other is quoted text, and these are never equal."
        edits = [edit for one in mismatches for edit in one.edits]
        title, advice = "Compare numbers with numbers", "Quote both sides, or convert the text with `asInt`."
        fixes = partial(expressions.apply_edits, title, condition.place, condition.source, edits)
        yield Diagnostic(
            RULE, condition.place, message, about=first.text, fixes=fixes, advice=advice, node=condition.node
        )


@lru_cache(maxsize=4096)
def _when_mismatch(condition: str) -> tuple[str, bool] | None:
    """The number that a `when` compares with quoted text, and the constant result of that comparison.

    An exit code is sure to be read as a number when it is bare. Any other bare tag could be either.
    """
    for tag in tags.find(condition):
        condition = condition.replace(tag, "0" if tag.endswith(".exitCode}}") else "tag")
    try:
        tokens = [lexer.START, *lexer.read(condition), lexer.START]
    except (ArgoError, NotSimulated, OverBudget):
        return None
    for before, left, operator, right, after in zip(*(tokens[start:] for start in range(5)), strict=False):
        is_whole = {before.kind, after.kind}.isdisjoint(("MODIFIER", "PREFIX"))
        if is_whole and operator.value in ("==", "!=") and {left.kind, right.kind} == {"STRING", "NUMERIC"}:
            number = left.value if left.kind == "NUMERIC" else right.value
            return f"{number:g}", operator.value == "!="
    return None


def _always(outcome: bool) -> str:
    return "always true" if outcome else "never true"


def _quote_both_sides(place: Place) -> Iterator[FixProposal]:
    tests = (test for pattern in _MIXED_TESTS for test in pattern.finditer(place.value))
    splices = (Splice(place, *test.span("bare"), test["quote"] + test["bare"] + test["quote"]) for test in tests)
    yield from splice_fix("Quote both sides", splices)


RULE = Rule(
    code="string-vs-number",
    severity="warning",
    category=Category.EXPRESSIONS,
    doc=__doc__,
    check=check,
    fix_may_fail_runs=True,
)
