"""The heading and legend of the memory plot, and the data that the plot shows."""

from collections.abc import Callable, Sequence

from playground.analysis.compare import ComparisonEntry
from playground.app.components.plot_data import CURVE_COLOURS, Curve, PlotData, points
from playground.app.state.store import Store
from playground.app.views.base import View
from playground.explain.attempts import Series
from playground.model.document import Json

_MAX_LISTED = 200


class Legend(View):
    name = "legend"
    template = "legend.html"

    def __init__(self, store: Store, plotted: Callable[[], Sequence[ComparisonEntry] | None] = lambda: None) -> None:
        """`plotted` is `Tab.plotted` of the selected tab."""
        super().__init__(store)
        self._plotted = plotted

    @property
    def plot_data(self) -> PlotData:
        series = self.store.series
        if series is None:
            return PlotData()
        selected = next((row.number for row in series.rows if row.key == self.store.selected_name), None)
        return PlotData(points(series.rows), self._curves(series), selected)

    def context(self) -> Json:
        run, series = self.store.run, self.store.series
        if run is None or series is None:
            return {"series": None}
        listed, plot = run.series[:_MAX_LISTED], self.plot_data
        return {
            "series": series,
            "listed": listed if any(one.key == series.key for one in listed) else [*listed, series],
            "unlisted": len(run.series) - len(listed),
            "plot": plot,
            "is_flat": run.sets_no_memory and not plot.curves,
        }

    def _curves(self, series: Series) -> tuple[Curve, ...]:
        store, entries = self.store, self._plotted()
        if entries is None:
            entries = store.comparison.value.entries[1:] if store.scenario.compare and store.comparison.value else ()
        main = store.run.main_series if store.run else None
        is_main = main is not None and series.key == main.key
        return tuple(
            Curve(entry.title, f"--curve-{index % CURVE_COLOURS}", points(curve.rows))
            for index, entry in enumerate(entries)
            if entry.run and (curve := entry.run.curve_beside(series, is_main))
        )

    def on_series(self, value: str) -> None:
        self.store.select(value)
