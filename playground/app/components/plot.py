"""The memory plot: a Bokeh figure that is built once and then only given new data.

Its colours are named here and set in the browser (static/js/theme.js), from the variables of static/page.css.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from math import ceil, floor, log2, log10, nan, pi
from typing import Any, TypeVar

from bokeh.core.properties import field, value
from bokeh.events import Tap
from bokeh.model import Model
from bokeh.models import (
    CategoricalColorMapper,
    ColumnDataSource,
    FixedTicker,
    Grid,
    HoverTool,
    HSpan,
    LinearAxis,
    MultiLine,
    NoOverlap,
    Plot,
    Range1d,
    Scatter,
    Segment,
    Text,
    VBar,
    VSpan,
    VStrip,
)

from playground.app.components.plot_data import CURVE_COLOURS, PlotData, Point
from playground.support import words

M = TypeVar("M", bound=Model)

# The shape of each ending, as `.mark` draws it in page.css, and the variable that holds its colour.
_MARKS = {
    "success": ("circle", "--success"),
    "oom": ("triangle", "--oom"),
    "exit": ("square", "--exit"),
    "evicted": ("diamond", "--evicted"),
    "preempted": ("inverted_triangle", "--preempted"),
    "deleted": ("plus", "--deleted"),
    "init-error": ("hex", "--init-error"),
    "wait-error": ("plus", "--wait-error"),
    "rejected": ("hex", "--evicted"),
    "lost": ("inverted_triangle", "--deleted"),
    "image-pull": ("diamond", "--init-error"),
    "deadline": ("star", "--deadline"),
    "failed": ("square", "--exit"),
    "no-pod": ("circle_x", "--bad"),
    "pending": ("circle", "--muted"),
    "running": ("circle_dot", "--muted"),
}
_HOLLOW = ("failed", "no-pod", "pending", "running")
_COLOURS = sorted({"--panel", *(name for _, name in _MARKS.values()), *(f"--curve-{n}" for n in range(CURVE_COLOURS))})

_FONT = "-apple-system, BlinkMacSystemFont, Segoe UI, Inter, Roboto, system-ui, sans-serif"
_TEXT_SIZE = "0.9rem"
_BAR = 0.5  # of the distance between attempts
_MAX_NAMED = 9  # the most attempts for which the axis has room to name each outcome
_MAX_LABELLED = 14  # the most bars that have room for their size
_MAX_TICKS = 25
_MAX_GRID_LINES = 5
_MIN_SLOTS = 4
_HEADROOM = 1.22
_RETRY_HEADROOM = 0.16  # more, for the label of an `argo retry`
_LABEL_HEIGHT = 0.22  # of the largest size: what a label and its mark take

# Bokeh puts each field in as text.
_TOOLTIP = """
<div style="max-width: 22rem; padding: 2px 3px; font: 13px/1.4 var(--font); color: var(--ink)">
  <div style="font-weight: 600">@title</div><div>@sizes</div><div style="color: var(--muted)">@sentence</div>
</div>
"""

_BARS = (
    "x left right y height limit outline colour fill marker angle mark_size caption limit_caption caption_offset "
    "text_y title sizes sentence"
)
_DOTS = "x y colour fill marker angle title sizes sentence"


class MemoryPlot:
    def __init__(self, on_select: Callable[[str], None]) -> None:
        self._on_select = on_select
        self._shown = PlotData()
        self._bars, self._dots = _source(_BARS), _source(_DOTS)
        self._bars.name = "bars"
        self._lines, self._needs, self._chosen = _source("xs ys colour"), _source("y"), _source("x0 x1")
        self._retries = _source("x y")  # where an `argo retry` comes between two attempts
        self._x, self._y = Range1d(start=0.5, end=_MIN_SLOTS + 0.5), Range1d(start=0, end=1)
        self._attempt_axis, self._memory_axis = _axis(), _axis()
        self._attempt_axis.major_label_policy = NoOverlap(min_distance=10)
        self._memory_axis.axis_line_alpha = 0

        self.figure = Plot(
            x_range=self._x,
            y_range=self._y,
            sizing_mode="stretch_both",
            toolbar_location=None,
            background_fill_color=None,
            border_fill_color=None,
            outline_line_color=None,
            min_border_left=58,
            min_border_right=0,
            min_border_top=4,
            min_border_bottom=26,
        )
        self.figure.add_layout(self._attempt_axis, "below")
        self.figure.add_layout(self._memory_axis, "left")
        self.figure.add_layout(_with_css_colours(Grid(dimension=1, axis=self._memory_axis), grid_line_color="--line"))
        self.figure.add_tools(
            HoverTool(renderers=self._add_glyphs(), tooltips=_TOOLTIP, point_policy="follow_mouse", show_arrow=False)
        )
        self.figure.on_event(Tap, self._tapped)

    def _add_glyphs(self) -> list[Any]:
        """Returns the renderers that show a tooltip."""
        palette = _with_css_colours(
            CategoricalColorMapper(factors=_COLOURS, palette=["gray"] * len(_COLOURS)), palette=_COLOURS
        )
        colour, fill = field("colour", palette), field("fill", palette)
        marks: dict[str, Any] = {"marker": "marker", "angle": "angle", "line_color": colour, "fill_color": fill}
        text: dict[str, Any] = {"text_font": value(_FONT), "text_font_size": _TEXT_SIZE, "text_align": "center"}
        add = self.figure.add_glyph

        add(
            self._chosen,
            _with_css_colours(VStrip(x0="x0", x1="x1", fill_alpha=0.08, line_color=None), fill_color="--accent"),
        )
        outline = VBar(x="x", top="outline", width=_BAR, fill_color=None, line_dash="dashed")
        add(self._bars, _with_css_colours(outline, line_color="--line-strong"))
        add(self._bars, VBar(x="x", top="limit", width=_BAR, fill_color=None, line_color=colour, line_alpha=0.3))
        add(self._bars, VBar(x="x", top="height", width=_BAR, fill_color=colour, fill_alpha=0.2, line_color=None))
        add(
            self._bars,
            _with_css_colours(Segment(x0="left", x1="right", y0="limit", y1="limit", line_width=2), line_color="--ink"),
        )
        add(self._needs, _with_css_colours(HSpan(y="y", line_dash=[6, 4], line_width=1.5), line_color="--accent"))
        add(self._lines, MultiLine(xs="xs", ys="ys", line_color=colour, line_width=2))
        dots = add(self._dots, Scatter(x="x", y="y", **marks, size=8, line_width=2))
        add(self._bars, Scatter(x="x", y="y", **marks, size="mark_size", line_width=1.5))
        caption = Text(**text, x="x", y="y", text="caption", y_offset="caption_offset", text_font_style="bold")
        add(self._bars, _with_css_colours(caption, text_color="--ink"))
        limit = Text(**text, x="x", y="limit", text="limit_caption", y_offset=-3)
        add(self._bars, _with_css_colours(limit, text_color="--muted"))
        add(self._retries, _with_css_colours(VSpan(x="x", line_dash=[3, 3]), line_color="--muted"))
        text.update(text_align="left", text_baseline="top")
        retry = Text(**text, x="x", y="y", text=value("argo retry"), x_offset=4)
        add(self._retries, _with_css_colours(retry, text_color="--muted"))
        columns = add(self._bars, VBar(x="x", top="text_y", width=_BAR, fill_alpha=0, line_color=None))
        return [columns, dots]

    def show(self, data: PlotData) -> None:
        if data == self._shown:
            return
        self._shown = data
        everything = [*data.points, *(point for curve in data.curves for point in curve.points)]
        sizes = [size for point in everything for size in (point.request, point.limit, point.needs) if size]
        top = _mi(max(sizes, default=words.MI))
        attempts = max((point.number for point in everything), default=0)
        margin = 0.5 + max(_MIN_SLOTS - attempts, 0) / 2
        retries = [after.number - 0.5 for before, after in pairwise(data.points) if after.round != before.round]
        height = top * (_HEADROOM + _RETRY_HEADROOM * bool(retries))
        self._x.start, self._x.end, self._y.end = 1 - margin, attempts + margin, height
        names = {point.number: point.caption + f" · {point.label}" * (attempts <= _MAX_NAMED) for point in data.points}
        numbers = range(1, attempts + 1, attempts // _MAX_TICKS + 1)
        _set_ticks(self._attempt_axis, {number: names.get(number, str(number)) for number in numbers})
        _fill(self._retries, [{"x": x, "y": height} for x in retries])
        _set_ticks(self._memory_axis, {_mi(size): words.memory(size) for size in _round_sizes(sizes)})

        _fill(self._bars, [_bar(point, top, labelled=attempts <= _MAX_LABELLED) for point in data.points])
        _fill(self._needs, [{"y": _mi(size)} for size in sorted({point.needs or 0 for point in data.points} - {0})])
        _fill(self._chosen, [{"x0": data.chosen - 0.5, "x1": data.chosen + 0.5}] if data.chosen else [])
        self._show_curves(data)

    def _show_curves(self, data: PlotData) -> None:
        lines, dots = [], []
        for index, curve in enumerate(data.curves):
            # Curves often agree for a while, so each is set a little to one side.
            shift = _BAR * ((index + 1) / (len(data.curves) + 1) - 0.5) if len(data.curves) > 1 else _BAR / 4
            xs = [point.number + shift for point in curve.points]
            lines.append({"xs": xs, "ys": [_mi(point.request) for point in curve.points], "colour": curve.colour})
            for x, point in zip(xs, curve.points, strict=True):
                fields = {**_mark(point), **_tooltip(point, f"{words.shorten(curve.title, 80)}, attempt")}
                dots.append({**fields, "x": x, "y": _mi(point.request), "colour": curve.colour})
        _fill(self._lines, lines)
        _fill(self._dots, dots)

    def _tapped(self, event: Any) -> None:
        if point := next((point for point in self._shown.points if abs(point.number - event.x) <= 0.5), None):
            self._on_select(point.key)


def _bar(point: Point, top: float, *, labelled: bool) -> dict[str, Any]:
    """An attempt with no memory to show has its mark inside an empty outline, so that it is not read as zero."""
    y = top * 0.4 if point.request is None else _mi(point.request)
    caption = ("not set" if point.has_pod else "no pod") if point.request is None else words.memory(point.request)
    # Each label sits on its own line. A limit just above the request leaves the request's label no room but below.
    has_own_limit = point.limit is not None and point.limit != point.request
    is_crowded = has_own_limit and _mi(point.limit) - y < top * _LABEL_HEIGHT
    limit_caption = f"limit {words.memory(point.limit or 0)}" if has_own_limit else ""
    if is_crowded and y < top * _LABEL_HEIGHT:  # nor is there room below
        caption, limit_caption = "", f"{caption}, {limit_caption}"
    return {
        **_mark(point),
        **_tooltip(point, "Attempt"),
        "x": point.number,
        "left": point.number - _BAR / 2,
        "right": point.number + _BAR / 2,
        "y": y,
        "height": _mi(point.request),
        "limit": _mi(point.limit),
        "outline": top * 1.15 if point.request is None else _mi(None),
        "mark_size": 13 if labelled else 7,
        "caption": caption if labelled else "",
        "caption_offset": 24 if is_crowded else -9,
        "limit_caption": limit_caption if labelled else "",
        "text_y": max(y, _mi(point.limit or 0)),
    }


def _mark(point: Point) -> dict[str, Any]:
    marker, colour = _MARKS[point.mark]
    fill = "--panel" if point.mark in _HOLLOW else colour
    return {"marker": marker, "colour": colour, "fill": fill, "angle": pi / 4 if point.mark == "deleted" else 0}


def _tooltip(point: Point, heading: str) -> dict[str, str]:
    named = (("request", point.request), ("limit", point.limit), ("needs", point.needs))
    sizes = ", ".join(f"{name} {words.memory(size)}" for name, size in named if size is not None)
    return {
        "title": f"{heading} {point.caption}{f', round {point.round + 1}' * bool(point.round)}: {point.label}",
        "sizes": sizes or ("no memory request or limit" if point.has_pod else "no pod"),
        "sentence": words.shorten(words.plain(point.sentence), 300),
    }


def _mi(size: int | None) -> float:
    return nan if size is None else size / words.MI


def _source(columns: str) -> ColumnDataSource:
    return ColumnDataSource({name: [] for name in columns.split()})


def _fill(source: ColumnDataSource, rows: Sequence[dict[str, Any]]) -> None:
    data = {name: [row[name] for row in rows] for name in source.data}
    if data != source.data:
        source.data = data


def _round_sizes(sizes: Sequence[int]) -> range:
    """Where to draw the grid: at hundreds of Mi for a manifest that counts so, else at a power of two."""
    if not sizes:
        return range(0)
    least = max(sizes) / _MAX_GRID_LINES
    step = 2 ** ceil(log2(max(least, 1)))
    if all(size % (10 * words.MI) == 0 for size in sizes) and any(size % (128 * words.MI) for size in sizes):
        decade = 10 ** floor(log10(least / words.MI)) * words.MI
        step = next(decade * times for times in (1, 2, 5, 10) if decade * times >= least)
    return range(0, int(max(sizes) * _HEADROOM * 0.95), step)


def _set_ticks(axis: Any, labels: dict[Any, str]) -> None:
    axis.ticker.ticks, axis.major_label_overrides = list(labels), labels


def _axis() -> LinearAxis:
    ticker: Any = FixedTicker(ticks=[])
    axis = LinearAxis(
        ticker=ticker, major_tick_line_color=None, major_label_text_font=_FONT, major_label_text_font_size=_TEXT_SIZE
    )
    return _with_css_colours(axis, major_label_text_color="--muted", axis_line_color="--line-strong")


def _with_css_colours(model: M, **variables: str | list[str]) -> M:
    """Name the CSS variables from which the browser is to set these properties."""
    model.tags = [[list(pair) for pair in variables.items()]]
    return model
