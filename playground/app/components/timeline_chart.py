"""The geometry of the timeline: the tree's branches, the time axis, and each row's bar."""

from functools import lru_cache
from typing import NamedTuple

from playground.explain import endings, tree
from playground.explain.tree import TreeRow
from playground.model.phases import Phase
from playground.model.result import Node, Result
from playground.support.work import Work

_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200, 86400)
_MAX_STEPS = 4
_UNITS = ((86400, "d"), (3600, "h"), (60, "min"), (1, "s"))

_CELL = 7  # pixels for one character of the branches
_MAX_CELLS = 18
# Each stroke starts at the centre of its cell. `V999` runs off the foot of the row, however tall that is.
_STROKES = {"│": "V0V999", "├": "V0V999M{x} 13h4", "└": "V0M{x} 13h4", "┬": "V999M{x} 13h-4h8", "─": "h-4h8"}


class Branches(NamedTuple):
    """The tree's lines to the left of one row."""

    path: str  # for an SVG
    width: int
    is_cut: bool  # the tree is too deep here to draw all of them


class ChartRow(NamedTuple):
    """One row of the tree, with its bar."""

    row: TreeRow
    mark: str
    label: str
    end: int | None  # of its bar; None while it goes on
    search_text: str


class Chart(NamedTuple):
    lines: list[ChartRow]
    span: int  # seconds along the axis
    step: int  # seconds between ticks
    has_groups: bool

    def percent(self, seconds: int) -> str:
        """A time as a CSS percentage of the axis."""
        return f"{100 * min(seconds, self.span) / self.span:.2f}%"

    def ticks(self) -> list[tuple[int, str]]:
        """The ticks whose label has room, all in one unit to keep the labels short."""
        size, unit = next((size, unit) for size, unit in _UNITS if self.step % size == 0)
        later = range(self.step, self.span * 9 // 10 + 1, self.step)
        return [(0, "0"), *((tick, f"{tick // size:,} {unit}") for tick in later)]


def build(result: Result, grouped: bool) -> Work[Chart]:
    yield "Drawing the tree"
    lines = []
    for row in tree.rows(result, grouped):
        lines.append(_line(row))
        yield ""
    span = max(result.duration, 1)
    step = next((step for step in _STEPS if span <= step * _MAX_STEPS), _STEPS[-1])
    while span > step * _MAX_STEPS:
        step *= 2
    return Chart(lines, span, step, any(line.row.count > 1 for line in lines))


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


def _line(row: TreeRow) -> ChartRow:
    node = row.node
    mark, label = (
        ("skipped", node.phase.lower()) if node.phase in (Phase.SKIPPED, Phase.OMITTED) else endings.mark(node)
    )
    end = _unreported_end(node) if row.finished_at is None else row.finished_at
    return ChartRow(row, mark, label, end, f"{node.name} {node.phase} {label}".lower())


def _unreported_end(node: Node) -> int | None:
    """A pod that was lost has no finish time, but it did end."""
    if node.phase in (Phase.PENDING, Phase.RUNNING):
        return None
    return (node.started_at or 0) + (node.played.outcome.duration if node.played and node.played.outcome else 0)
