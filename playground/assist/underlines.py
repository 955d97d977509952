"""Which characters to underline for a finding or an error, given where it starts."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from playground.model.location import Location

_QUOTED = r""" "[^"]*" | '[^']*' """
_UNDERLINED = re.compile(
    rf"""
    \{{\{{.*?\}}\}}                                           # a tag
    | [\w./"-]+ : (?: \ + (?: {_QUOTED} | [^\s|>{{\[\#] (?: [^\s,}}] | \ +(?=[^\s\#}}]) )* ) )?  # a field, any scalar
    | {_QUOTED}
    | [\w.-]+                                                 # a name
    | .
    """,
    re.VERBOSE,
)
_LINE_CONTENT = re.compile(r"\S(?:\S| +(?=[^\s#]))*")
_MAX_LENGTH = 1000


class TextRange(NamedTuple):
    """Characters of one line. Lines count from 1, and columns from 0."""

    line: int
    start: int
    end: int


def underline(lines: Sequence[str], location: Location) -> TextRange:
    """The tag, field or name that starts at `location`; with no column, its line without indentation and comment."""
    number = min(location.line, len(lines))
    line = lines[number - 1]
    start = min((location.column or 1) - 1, len(line))
    found = (_UNDERLINED.match if location.column else _LINE_CONTENT.search)(line, start, start + _MAX_LENGTH)
    return TextRange(number, *(found.span() if found else (start, start)))
