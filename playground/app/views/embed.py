"""The regions that only the embedded page has."""

from dataclasses import replace

from playground.app import lessons
from playground.app.components.plot_data import points
from playground.app.state.store import Store
from playground.app.views.base import View
from playground.model.document import Json
from playground.model.errors import ScenarioError
from playground.model.scenario import Scenario
from playground.scenario.file import links
from playground.support.work import Work


class EmbedBar(View):
    """The title, the manifest to read, and the link to the full page. It also opens the iframe's own link."""

    name = "bar"
    template = "embed_bar.html"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._start = store.scenario
        self._problem = ""  # why the link was not opened

    def context(self) -> Json:
        scenario = self.store.scenario
        try:
            link = links.encode(scenario, "./")
        except ScenarioError:  # the reader's changes have taken it past what a link holds
            link = ""
        return {"problem": self._problem, "link": link, "is_changed": scenario != self._start}

    def on_start(self, link: str) -> None:
        job = self.store.reading

        def on_done() -> None:
            scenario = job.value if job.fresh and job.value else Scenario("")
            self._problem = job.error.message if job.error else ""
            if not (self._problem or scenario.manifest.strip()):
                self._problem = "Its link holds no manifest."
            self.store.open(replace(scenario, source=None))
            self._start = self.store.scenario

        job.start(_read(link), on_done=on_done)

    def on_reset(self) -> None:
        self.store.open(self._start)
        self.store.send_command("focus", id="target")


class AttemptList(View):
    """The plot in words: for a screen reader, for the bar that was clicked, and where there is no memory to plot."""

    name = "attempts"
    template = "embed_attempts.html"

    def context(self) -> Json:
        series = self.store.series
        return {"points": points(series.rows) if series else (), "total": len(series.rows) if series else 0}

    def on_show(self, name: str) -> None:
        self.store.select(None if name == self.store.selected_name else name, show_lines=False)


def _read(link: str) -> Work[Scenario]:
    yield "Reading the link"
    return links.decode(link) if link else lessons.opening()
