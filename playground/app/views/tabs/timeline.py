"""The node tree beside bars on a time axis, with its waits, its locks and what a person does."""

from playground.app.components import timeline_chart, tree_branches
from playground.app.components.timeline_chart import ChartRow
from playground.app.state.derived import PLOT_PAUSE
from playground.app.state.store import Store
from playground.app.views.tabs.timeline_actions import ActionEditor
from playground.explain import evaluations, rounds
from playground.model.document import Json

_PAGE_SIZE = 60


class Timeline(ActionEditor):
    name = "timeline"
    title = "Timeline"
    template = "tabs/timeline.html"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._chart = self.derive(
            lambda run, grouped: timeline_chart.build(run.result, grouped),
            inputs=lambda: (self.grouped and not self.search.strip(),),  # a search must find a group's members too
            pause=PLOT_PAUSE,
        )

    def reset(self) -> None:
        self.grouped = True
        self.search = ""
        self._page = 0
        self._clicked_round = 0  # a node that `argo retry` kept has a row in each round

    def context(self) -> Json:
        job, lines = self._chart, self._lines()
        first = self._existing_page() * _PAGE_SIZE
        shown = lines[first : first + _PAGE_SIZE]
        selected = [line for line in shown if line.key == self.store.selected_name]
        chosen = min(selected, key=lambda line: line.section.round.number != self._clicked_round, default=None)
        waits = self.store.run.result.waits if self.store.run else ()
        return {
            "job": job,
            "chart": job.value,
            "lines": shown,
            "first": first,
            "total": len(lines),
            "is_long": job.value is not None and len(job.value.lines) > _PAGE_SIZE,
            "chosen": chosen,
            "conditions": evaluations.conditions(chosen.section.round.result, chosen.row.node) if chosen else (),
            "following": lines[first + len(shown)] if first + len(shown) < len(lines) else None,
            "other_waits": [wait for wait in waits if not any(wait is line.row.reason for line in shown)],
            "heading": rounds.heading,
            "branches": tree_branches.branches,
            "continued": tree_branches.continued,
        }

    def _lines(self) -> list[ChartRow]:
        """The rows that match the search."""
        chart, wanted = self._chart.value, self.search.strip().lower()
        lines = chart.lines if chart else []
        return [line for line in lines if wanted in line.search_text] if wanted else lines

    def _existing_page(self) -> int:
        """The selected page, or the nearest one if an edit has made the list shorter."""
        return max(0, min(self._page, (len(self._lines()) - 1) // _PAGE_SIZE))

    def on_choose(self, name: str, in_round: int = 0) -> None:
        self._clicked_round = in_round
        self.store.source_tab = "manifest"
        self.store.select(name)
        earlier = None if self.store.node else next((line for line in self._lines() if line.key == name), None)
        if earlier and (place := earlier.row.node.place) and place.span:  # the store knows only the last round
            self.store.show_lines(place.span.first, place.span.last, file=place.document.file)
        self.store.send_command("scroll", id="node-details")

    def on_step(self, place: int) -> None:
        """Choose the row at `place`, for the arrow keys."""
        lines = self._lines()
        if 0 <= place < len(lines):
            self._page = place // _PAGE_SIZE
            self.on_choose(lines[place].key, lines[place].section.round.number)
            self.store.send_command("focus", id=f"node-{place}")

    def on_attempts(self) -> None:
        self.store.result_tab = "attempts"
        self.store.send_command("focus", id="results-tab-attempts")
        self.store.send_command("scroll", id="attempt-details")

    def on_turn(self, by: int) -> None:
        self._page = self._existing_page() + by
        self.store.send_command("scroll", id="timeline-top")

    def on_search(self, value: str) -> None:
        self.search, self._page = value, 0

    def on_group(self, value: bool) -> None:
        self.grouped, self._page = value, 0
