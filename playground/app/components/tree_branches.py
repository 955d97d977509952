"""The lines of the timeline's tree."""

from functools import lru_cache
from typing import NamedTuple

_CELL = 7  # pixels for one character of the branches
_MAX_CELLS = 18
# Each stroke starts at the centre of its cell. `V999` runs off the foot of the row, however tall that is.
_STROKES = {"│": "V0V999", "├": "V0V999M{x} 13h4", "└": "V0M{x} 13h4", "┬": "V999M{x} 13h-4h8", "─": "h-4h8"}


class Branches(NamedTuple):
    """The tree's lines to the left of one row."""

    path: str  # for an SVG
    width: int
    is_cut: bool  # the tree is too deep here to draw all of them


@lru_cache(maxsize=256)
def branches(prefix: str) -> Branches:
    """Box-drawing characters as lines, which join up from row to row in any font."""
    cells = prefix[-_MAX_CELLS:]
    centres = ((index * _CELL + 5.5, cell) for index, cell in enumerate(cells) if cell in _STROKES)
    path = "".join(f"M{x} 13{_STROKES[cell].format(x=x)}" for x, cell in centres)
    return Branches(path, len(cells) * _CELL + 4 * bool(cells), cells != prefix)


def continued(prefix: str) -> str:
    """The vertical lines of a prefix, which continue through a details row above it."""
    return "".join("│" if cell in "│├└" else " " for cell in prefix)
