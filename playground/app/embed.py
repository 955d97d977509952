"""The views of the compact page for an iframe: a link's verdict, its plot, and its failures to change."""

from playground.app.regions import RegionRenderer
from playground.app.state.jobs import JobContext
from playground.app.views.embed import AttemptList, EmbedBar
from playground.app.views.failures import Failures
from playground.app.views.legend import Legend
from playground.app.views.verdict import VerdictBanner


class EmbedRenderer(RegionRenderer):
    def __init__(self, context: JobContext) -> None:
        super().__init__(context)
        store = self.store
        self._legend = Legend(store)
        self._regions = (EmbedBar(store), VerdictBanner(store), self._legend, AttemptList(store), Failures(store))
        self.views = {view.name: view for view in self._regions}
