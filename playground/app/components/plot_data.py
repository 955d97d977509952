"""What the memory plot shows, as plain values."""

from collections.abc import Sequence
from typing import NamedTuple

from playground.explain.attempts import AttemptRow

CURVE_COLOURS = 6  # page.css has --curve-0 to --curve-5
MOST_ATTEMPTS = 200


class Point(NamedTuple):
    """One attempt. Sizes are in bytes."""

    number: int
    caption: str
    round: int
    key: str  # selects its row
    mark: str
    label: str
    request: int | None
    limit: int | None
    needs: int | None
    has_pod: bool
    sentence: str


class Curve(NamedTuple):
    """The attempts of an alternative."""

    title: str
    colour: str  # the name of a CSS variable
    points: tuple[Point, ...]


class PlotData(NamedTuple):
    points: tuple[Point, ...] = ()
    curves: tuple[Curve, ...] = ()
    chosen: int | None = None  # the number of the attempt whose row is open


def points(rows: Sequence[AttemptRow]) -> tuple[Point, ...]:
    return tuple(
        Point(
            row.number,
            row.caption,
            row.round.number,
            row.key,
            row.mark,
            row.label,
            row.request,
            row.limit,
            row.needs,
            row.pod is not None,
            row.sentence,
        )
        for row in rows[:MOST_ATTEMPTS]
    )
