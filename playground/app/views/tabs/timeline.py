"""The node tree beside bars on a time axis."""

from playground.app.components import timeline_chart
from playground.app.components.timeline_chart import Chart, Line
from playground.app.state.jobs import Job
from playground.app.views.base import Tab
from playground.model.document import Json

_PAGE = 60
_PAUSE = 0.05  # enough for the plot to go first


class Timeline(Tab):
    name = "timeline"
    title = "Timeline"
    template = "tabs/timeline.html"

    def reset(self) -> None:
        self.grouped = True
        self.search = ""
        self._page = 0

    def context(self) -> Json:
        job, lines, node = self._job(), self._lines(), self.store.node
        self._page = max(0, min(self._page, (len(lines) - 1) // _PAGE))
        first = self._page * _PAGE
        shown = lines[first : first + _PAGE]
        return {
            "job": job,
            "chart": job.value,
            "lines": shown,
            "first": first,
            "total": len(lines),
            "is_long": job.value is not None and len(job.value.lines) > _PAGE,
            "chosen": next((line for line in shown if node and line.row.node.name == node.name), None),
            "branches": timeline_chart.branches,
            "passing": timeline_chart.passing,
        }

    def _job(self) -> Job[Chart]:
        grouped = self.grouped and not self.search.strip()  # a search must find the members of a group too
        return self.store.later("timeline", lambda run: timeline_chart.draw(run.result, grouped), grouped, pause=_PAUSE)

    def _lines(self) -> list[Line]:
        drawn, wanted = self._job().value, self.search.strip().lower()
        lines = drawn.lines if drawn else []
        return [line for line in lines if wanted in line.words] if wanted else lines

    def on_choose(self, name: str) -> None:
        self.store.source_tab = "manifest"
        self.store.select(name)
        self.store.send_command("scroll", id="node-details")

    def on_step(self, place: int) -> None:
        """Choose the row at `place`, for the arrow keys."""
        lines = self._lines()
        if 0 <= place < len(lines):
            self._page = place // _PAGE
            self.on_choose(lines[place].row.node.name)
            self.store.send_command("focus", id=f"node-{place}")

    def on_attempts(self) -> None:
        self.store.result_tab = "attempts"
        self.store.send_command("focus", id="results-tab-attempts")
        self.store.send_command("scroll", id="attempt-details")

    def on_turn(self, by: int) -> None:
        self._page += by
        self.store.send_command("scroll", id="timeline-top")

    def on_search(self, value: str) -> None:
        self.search, self._page = value, 0

    def on_group(self, value: bool) -> None:
        self.grouped, self._page = value, 0
