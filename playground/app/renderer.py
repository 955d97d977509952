"""All the views of one visitor, and what the browser must be sent to show them. It needs no Panel and no browser."""

from playground.app.components.plot_data import PlotData
from playground.app.state.jobs import JobContext
from playground.app.state.store import Store
from playground.app.views.failures import Failures
from playground.app.views.header import Header
from playground.app.views.results import Intro, Legend, Results
from playground.app.views.session import Session
from playground.app.views.source import Source
from playground.app.views.verdict import Verdict
from playground.model.document import Json
from playground.model.scenario import Scenario
from playground.support import words

_MOST_MARKERS = 200


class Renderer:
    def __init__(self, context: JobContext, given: Scenario | None = None) -> None:
        """`context.notify` is called whenever `update` may have something new."""
        self.store = store = Store(context)
        self._notify = context.notify
        brief, results = Intro(store), Results(store)
        self._card = brief.card
        self._legend = Legend(store, results)
        self._regions = (Header(store), Source(store), Failures(store), brief, Verdict(store), self._legend, results)
        views = (*self._regions, *results.tabs, brief.card, Session(store, given))
        self._views = {view.name: view for view in views}
        self._sent: Json = {}

    @property
    def picture(self) -> PlotData:
        return self._legend.picture

    def handle(self, view: str, action: str, args: Json) -> None:
        self._views[view].handle(action, args)
        if (view, action) != ("session", "edit"):  # which shows nothing until its run ends or reports progress
            self._notify()

    def update(self) -> Json | None:
        """What has changed since the last call."""
        store = self.store
        if not store.openings:
            return None
        drawn = {view.name: str(view.render()) for view in self._regions}
        regions = {name: html for name, html in drawn.items() if self._is_new(name, html)}
        if self._is_new("markers", (store.revision, markers := self._markers())):
            store.send_command("markers", markers=markers)
        if store.run and self._is_new("name", (store.openings, store.run.result.name)):
            store.send_command("named", name=store.run.result.name)
        store.stop_unwanted_jobs()
        state = "busy" if store.progress else "broken" if store.error else "ready"
        commands, store.commands = store.commands, []
        if self._is_new("state", state) or regions or commands:
            return {"regions": regions, "commands": commands, "state": state}
        return None

    def _is_new(self, name: str, value: object) -> bool:
        old, self._sent[name] = self._sent.get(name), value
        return bool(old != value)

    def _markers(self) -> list[Json]:
        store = self.store
        if error := store.error:
            found = [(error.line, "error", error.message)]
        elif store.scenario.lesson and self._card.veiled:
            found = []  # they would give the answer away
        else:
            found = [(one.line, one.severity, one.message) for one in store.known_findings]
        return [
            {"line": line, "severity": severity, "message": words.plain(message)}
            for line, severity, message in found[:_MOST_MARKERS]
            if line
        ]
