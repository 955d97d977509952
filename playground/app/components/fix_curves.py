"""The geometry of the small chart in a fix's preview: one call's memory by attempt, before and after the fix."""

from typing import NamedTuple

from playground.model.findings import MemoryCurves

WIDTH, HEIGHT = 132, 48
_MARGIN = 4


class CurveChart(NamedTuple):
    """Two SVG paths on one scale, which starts at zero. Each attempt is a level step."""

    curves: MemoryCurves
    before: str
    after: str
    width: int = WIDTH
    height: int = HEIGHT


def chart(curves: MemoryCurves) -> CurveChart:
    step = WIDTH / max(len(curves.before), len(curves.after))
    scale = (HEIGHT - _MARGIN) / max(*curves.before, *curves.after)

    def path(sizes: tuple[int, ...]) -> str:
        heights = [HEIGHT - size * scale for size in sizes]
        return "".join(f"{'V' if index else 'M0 '}{y:.1f}h{step:.1f}" for index, y in enumerate(heights))

    return CurveChart(curves, path(curves.before), path(curves.after))
