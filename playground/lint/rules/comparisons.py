"""Conditions that run without an error and cannot mean what they say."""

from collections.abc import Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from playground.argo import tags
from playground.lint.edits import expressions
from playground.lint.engine.diagnostic import Diagnostic
from playground.lint.engine.run_index import RunIndex
from playground.lint.rules import messages
from playground.model.document import Place
from playground.model.errors import ArgoError, NotSimulated, OverBudget
from playground.model.releases import Release
from playground.support import words
from playground.trials import inspection


class Source(NamedTuple):
    text: str
    place: Place
    near: int | None


def check(evidence: RunIndex) -> Iterator[Diagnostic]:
    for source in _suspects(evidence):
        yield from _mismatches(source, evidence.release)
        yield from messages.check(evidence, *source)
    for call in evidence.calls:
        if "when" in call.data and (found := _when_mismatch(call.data["when"])):
            number, outcome = found
            message = (
                f"This `when` holds quoted text against the number {number}, so that test is {_always(outcome)}: "
                f"`'{number}' == {number}` is false. Quote both sides, or neither."
            )
            place = call.place.at("when")
            yield Diagnostic("string-vs-number", place, message, remedies=partial(expressions.quote_both_sides, place))


def _suspects(evidence: RunIndex) -> Iterator[Source]:
    """Retry expressions, the conditions of hooks, and the tags whose trees are worth a look."""
    for retry in evidence.strategies:
        if text := retry.strategy.data.get("expression"):
            yield Source(text, retry.strategy.place("expression"), retry.line)
    for holder in (*evidence.layers, *(call.place for call in evidence.calls if "hooks" in call.data)):
        for name, hook in (holder.at("hooks").value or {}).items():
            if text := hook.get("expression"):
                yield Source(text, holder.at("hooks", name, "expression"), None)
    for node, use in evidence.tags:
        if use.tag[2] == "=":
            shape = inspection.shape_of(use.tag[3:-2], evidence.release)
            if (shape.mismatches or shape.message_tests) and (place := next(evidence.locate(node, use.tag), None)):
                yield Source(use.tag[3:-2], place, node.place and node.place.line)


def _mismatches(source: Source, release: Release) -> Iterator[Diagnostic]:
    mismatches = inspection.shape_of(source.text, release).mismatches
    # The type of `retries` is known to the compiler, so there the mistake is an error and not a constant.
    if first := next((one for one in mismatches if one.variable != "retries"), None):
        test = f"{words.code(first.text)} is {_always(first.outcome)}"
        if first.variable:
            message = f"{test}: `{first.variable}` is text, and text never equals a number. Argo gives no error."
        else:
            message = f"{test}: one side is a number and the other is quoted text, and these are never equal."
        edits = [edit for one in mismatches for edit in one.edits]
        title = "Compare numbers with numbers"
        remedies = partial(expressions.edit, title, source.place, source.text, edits)
        yield Diagnostic("string-vs-number", source.place, message, first.text, remedies, near=source.near)


@lru_cache(maxsize=4096)
def _when_mismatch(condition: str) -> tuple[str, bool] | None:
    """The number that is held against text, and what the test then gives.

    An exit code is sure to be read as a number when it is bare. Any other bare tag could be either.
    """
    from playground.lang.when import lexer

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
