"""The geometry of the Odds tab's charts. Positions are percentages of a chart's width and height."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from playground.chance.ladder import Needs, Rung
from playground.tuning.choices import Choice

_LABEL_WIDTH = 13  # the least distance between two labels


class RungMark(NamedTuple):
    x: float
    rung: Rung
    has_label: bool


class NeedsChart(NamedTuple):
    """A job's needs on a logarithmic axis, with a line at each size that its pods get."""

    path: str
    marks: list[RungMark]
    top: float  # the position of the largest size, past which no pod is large enough


def histogram(counts: Sequence[float]) -> str:
    """The outline of the bars, as an SVG path. A bar that is not empty can be seen."""
    most, width = max(counts, default=0) or 1, 100 / max(len(counts), 1)
    heights = (max(100 * count / most, 3) if count > most / 2000 else 0 for count in counts)
    return "M0 100" + "".join(f"V{100 - height:.1f}h{width:.3f}" for height in heights) + "V100z"


def needs_chart(needs: Needs, rungs: Sequence[Rung]) -> NeedsChart:
    """The largest size always has its label, and the others where there is room."""
    marks, labelled = [], math.inf
    for rung in sorted(rungs, reverse=True):
        x = 100 * math.log(max(rung.memory, needs.least) / needs.least) / math.log(needs.most / needs.least)
        if has_label := labelled - x >= _LABEL_WIDTH:
            labelled = x
        marks.append(RungMark(round(x, 2), rung, has_label))
    return NeedsChart(histogram(needs.shares), marks[::-1], marks[0].x if marks else 100)


class CostPoint(NamedTuple):
    x: float
    y: float  # from the top
    choice: Choice


def cost_chart(choices: Sequence[Choice]) -> list[CostPoint]:
    """The choices side by side in their order, with cost from 0 upwards."""
    most = max(choice.cost for choice in choices) or 1
    return [
        CostPoint(round(100 * (place + 0.5) / len(choices), 2), round(100 - 100 * choice.cost / most, 2), choice)
        for place, choice in enumerate(choices)
    ]
