"""Fixes inside expressions and tags that several rules offer."""

import re
from collections.abc import Iterator, Sequence

from playground.lint.edits.changes import FixProposal, Splice, splice_fix
from playground.model.document import Place
from playground.model.releases import Release
from playground.trials import inspection
from playground.trials.inspection import Edit

_WHOLE_TAG = re.compile(r"\s*(\{\{=\s*).*?(\s*\}\})\s*", re.DOTALL)
_RETRY_TAG = re.compile(r"""(["']?)\{\{\s*(retries|lastRetry\.\w+)\s*\}\}\1""")


def apply_edits(title: str, place: Place, source: str, edits: Sequence[Edit]) -> Iterator[FixProposal]:
    """Make the edits wherever the field holds the expression."""
    written = place.value
    if not edits or not isinstance(written, str):
        return
    if source in written:
        starts = [found.start() for found in re.finditer(re.escape(source), written)]
        splices = [Splice(place, at + one.start, at + one.end, one.new) for at in starts for one in edits]
    else:  # parameters were replaced in it, so find each part by its number of earlier occurrences
        splices = []
        for one in edits:
            old = source[one.start : one.end]
            for found in list(re.finditer(re.escape(old), written))[source.count(old, 0, one.start) :][:1]:
                splices.append(Splice(place, *found.span(), one.new))
    yield from splice_fix(title, splices)


def repair(place: Place, source: str, release: Release) -> Iterator[FixProposal]:
    """The fixes to try on an expression that cannot be evaluated."""
    if place.path[-1] == "expression":
        yield from remove_braces(place)
    yield from apply_edits("Turn the text into a number", place, source, inspection.inspect(source, release).casts)
    # The controller's own clock gives the duration of a deleted pod a fraction.
    whole = re.finditer(r"\b(asInt|int)\(lastRetry\.duration\)", source)
    yield from apply_edits(
        "Read the duration with asFloat", place, source, [Edit(*one.span(1), "asFloat") for one in whole]
    )


def remove_braces(place: Place) -> Iterator[FixProposal]:
    """Turn the tags in a retry expression into bare variables."""
    written = str(place.value)
    if (whole := _WHOLE_TAG.fullmatch(written)) and written.count("{{") == 1:
        splices = [Splice(place, *whole.span(part), "") for part in (1, 2)]
    else:
        tags = _RETRY_TAG.finditer(written)
        splices = [Splice(place, *tag.span(), tag[2] if tag[1] else f"asInt({tag[2]})") for tag in tags]
    yield from splice_fix("Write the expression without braces", splices)
