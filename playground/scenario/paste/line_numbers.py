"""Removal of the line numbers that come with text copied from `cat -n`, `grep -n`, `bat`, an editor or a web page."""

import re
from collections.abc import Sequence
from itertools import pairwise

_NUMBER = re.compile(r" *+(\d{1,6})(?!\d)(?:\t| *+[|│┃]|[:.)→])?")
_FIELD = re.compile(r"""[\s{\[-]*+"?[A-Za-z]\w*+"?:""")


def without_line_numbers(lines: Sequence[str]) -> list[str] | None:
    """The same number of lines without their numbers, or None if they are not numbered."""
    gutters = {
        index: match
        for index, line in enumerate(lines)
        if line[:8].strip()[:1].isdigit() and (match := _NUMBER.match(line))
    }
    numbers = [int(match[1]) for match in gutters.values()]
    if len(numbers) < 2 or any(later != number + 1 for number, later in pairwise(numbers)):
        return None
    contents = {index: lines[index][match.end() :] for index, match in gutters.items()}
    if not any(map(str.strip, contents.values())):  # each number is on a line of its own
        is_gutter = all(lines[index][0] != " " for index in gutters)
        return ["" if index in gutters else line for index, line in enumerate(lines)] if is_gutter else None
    others = (line for index, line in enumerate(lines) if index not in gutters)
    if any(map(_FIELD.match, others)) or not any(map(_FIELD.match, contents.values())):
        return None
    # Numbers that are aligned left may be padded to one width. YAML is nearly always indented by an even amount.
    width = max(match.end() for match in gutters.values())
    padded = {index: lines[index][width:] for index in gutters}
    is_padding = not any(lines[index][match.end() : width].strip() for index, match in gutters.items())
    best = min(map(_dedented, (contents, padded) if is_padding else (contents,)), key=_odd_indents)
    return [best.get(index, line) for index, line in enumerate(lines)]


def _indents(lines: dict[int, str]) -> list[int]:
    return [len(line) - len(line.lstrip(" ")) for line in lines.values() if line.strip()]


def _dedented(lines: dict[int, str]) -> dict[int, str]:
    margin = min(_indents(lines), default=0)
    return {index: line[margin:] for index, line in lines.items()}


def _odd_indents(lines: dict[int, str]) -> int:
    return sum(indent % 2 for indent in _indents(lines))
