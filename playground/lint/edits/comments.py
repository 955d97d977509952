"""The comments that describe a field in the user's text."""

import re
from collections.abc import Iterable
from itertools import takewhile

from playground.lint.edits.changes import Change, Put
from playground.model.document import Place
from playground.model.scenario import Scenario

_AT_LINE_END = re.compile(r"""(?:"(?:[^"\\]|\\.)*+"|'[^']*+'|[^#]|(?<=\S)#)*+(#.*)""")


def left_behind(changes: Iterable[Change], edited: Scenario) -> tuple[str, ...]:
    """The comments that stay on a field whose value changes, and so may no longer be true."""
    places = (change.place for change in changes if _replaces_a_value(change))
    staying = (one for place in places for one in _on(place) if one in edited.text_of(place.document.file))
    return tuple(dict.fromkeys(staying))


def _replaces_a_value(change: Change) -> bool:
    old = change.place.value
    return old is not None and not (isinstance(change, Put) and str(change.value) == str(old))


def _on(field: Place) -> list[str]:
    """The block of comments just above a field, as its first line, and the comments at the ends of its lines."""
    span, lines = field.document.spans.get(field.path), field.document.lines
    if span is None:
        return []
    above = list(takewhile(lambda line: line.lstrip().startswith("#"), reversed(lines[: span.first - 1])))
    matches = map(_AT_LINE_END.match, [*above[-1:], *lines[span.first - 1 : span.last]])
    return [match[1].rstrip() for match in matches if match]
