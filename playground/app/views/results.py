"""The right-hand column around the verdict: the title and notes, the heading of the plot, and the tabs under it."""

from playground.analysis import compare
from playground.app.components import plot_data as picture
from playground.app.components.plot_data import CURVE_COLOURS, Curve, PlotData
from playground.app.state.store import Store
from playground.app.views.base import Tab, View
from playground.app.views.lesson import LessonCard
from playground.app.views.tabs import TABS
from playground.app.views.tabs.attempts import Attempts
from playground.explain.attempts import Series
from playground.model.document import Json

_MOST_LISTED = 200


class Intro(View):
    name = "brief"
    template = "intro.html"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.card = LessonCard(store)  # in place of the title and notes, if the scenario has a `lesson`


class Legend(View):
    """Chooses what the plot shows, and names its parts."""

    name = "legend"
    template = "legend.html"

    def __init__(self, store: Store, results: "Results") -> None:
        super().__init__(store)
        self._results = results

    def reset(self) -> None:
        self.picture = PlotData()

    def context(self) -> Json:
        run, series, node = self.store.run, self.store.series, self.store.node
        if run is None or series is None:
            self.picture = PlotData()
            return {"series": None}
        chosen = next((row.number for row in series.rows if row.node is node), None)
        self.picture = PlotData(picture.points(series.rows), self._curves(series), chosen)
        listed = run.series[:_MOST_LISTED]
        return {
            "series": series,
            "listed": listed if any(one is series for one in listed) else [*listed, series],
            "unlisted": len(run.series) - len(listed),
            "picture": self.picture,
            "is_flat": run.sets_no_memory and not self.picture.curves,
        }

    def _curves(self, series: Series) -> tuple[Curve, ...]:
        store = self.store
        plotted = self._results.chosen.plotted()
        alternatives = store.scenario.compare if plotted is None else plotted
        if not alternatives:
            return ()
        comparison = store.later("curves", lambda run: compare.compare(run.scenario, alternatives), alternatives).value
        if comparison is None:
            return ()
        is_main = store.run is not None and series is store.run.main_series
        return tuple(
            Curve(entry.title, f"--curve-{index % CURVE_COLOURS}", picture.points(curve.rows))
            for index, entry in enumerate(comparison.entries[1:])
            if entry.run and (curve := entry.run.curve_beside(series, is_main))
        )

    def on_series(self, value: str) -> None:
        self.store.select(value)


class Results(View):
    name = "results"
    template = "results.html"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.tabs: list[Tab] = [Attempts(store), *(tab(store) for tab in TABS)]

    @property
    def chosen(self) -> Tab:
        return next(tab for tab in self.tabs if tab.name == self.store.result_tab)

    def context(self) -> Json:
        return {"chosen": self.chosen}

    def on_tab(self, name: str) -> None:
        if any(tab.name == name for tab in self.tabs):
            self.store.result_tab = name
