"""Remedies inside expressions, tags and `when`."""

import re
from collections.abc import Iterable, Iterator, Sequence

from playground.lint.edits.changes import FixProposal, Splice
from playground.model.document import Place
from playground.trials.inspection import Edit

_WHOLE_TAG = re.compile(r"\s*(\{\{=\s*).*?(\s*\}\})\s*", re.DOTALL)
_RETRY_TAG = re.compile(r"""(["']?)\{\{\s*(retries|lastRetry\.\w+)\s*\}\}\1""")
_QUOTED_SIDE = r"""(?P<quote>["'])(?:\{\{.*?\}\}|-?\d+)(?P=quote)"""
_BARE_SIDE = r"""(?P<bare>-?\d+(?:\.\d+)?|\{\{[^{}]*\}\})"""
_MIXED_TESTS = (
    re.compile(rf"{_QUOTED_SIDE}\s*[=!]=\s*{_BARE_SIDE}"),
    re.compile(rf"(?<![\w'\"]){_BARE_SIDE}\s*[=!]=\s*{_QUOTED_SIDE}"),
)


def edit(title: str, place: Place, source: str, edits: Sequence[Edit]) -> Iterator[FixProposal]:
    """Make the edits wherever the field holds the expression."""
    written = place.value
    if not edits or not isinstance(written, str):
        return
    if source in written:
        starts = [found.start() for found in re.finditer(re.escape(source), written)]
        splices = [Splice(place, at + one.start, at + one.end, one.new) for at in starts for one in edits]
    else:  # parameters were replaced in it, so each part is found by how many like it come before
        splices = []
        for one in edits:
            old = source[one.start : one.end]
            for found in list(re.finditer(re.escape(old), written))[source.count(old, 0, one.start) :][:1]:
                splices.append(Splice(place, *found.span(), one.new))
    yield from last_first(title, splices)


def last_first(title: str, splices: Iterable[Splice]) -> Iterator[FixProposal]:
    """So that no splice moves the ones that are still to be made."""
    if ordered := sorted(set(splices), key=lambda splice: -splice.start):
        yield FixProposal(title, ordered)


def repair(place: Place, source: str, casts: Sequence[Edit]) -> Iterator[FixProposal]:
    """For an expression that cannot be evaluated."""
    if place.path[-1] == "expression":
        yield from untag(place)
    yield from edit("Turn the text into a number", place, source, casts)
    # The controller's own clock gives the duration of a deleted pod a fraction.
    whole = re.finditer(r"\b(asInt|int)\(lastRetry\.duration\)", source)
    yield from edit("Read the duration with asFloat", place, source, [Edit(*one.span(1), "asFloat") for one in whole])


def untag(place: Place) -> Iterator[FixProposal]:
    written = str(place.value)
    if (whole := _WHOLE_TAG.fullmatch(written)) and written.count("{{") == 1:
        splices = [Splice(place, *whole.span(part), "") for part in (1, 2)]
    else:
        tags = _RETRY_TAG.finditer(written)
        splices = [Splice(place, *tag.span(), tag[2] if tag[1] else f"asInt({tag[2]})") for tag in tags]
    yield from last_first("Write the expression without braces", splices)


def rename(place: Place, old: str, new: str) -> Iterator[FixProposal]:
    found = re.finditer(rf"{re.escape(old)}\b", str(place.value))
    yield from last_first(f"Rename to {new}", (Splice(place, *one.span(), new) for one in found))


def quote_both_sides(place: Place) -> Iterator[FixProposal]:
    tests = (test for pattern in _MIXED_TESTS for test in pattern.finditer(place.value))
    splices = (Splice(place, *test.span("bare"), test["quote"] + test["bare"] + test["quote"]) for test in tests)
    yield from last_first("Quote both sides", splices)
