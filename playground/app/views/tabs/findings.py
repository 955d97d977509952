"""What is wrong with the manifest, each with its proof and its fix; and how the run meets the scenario's `expect`."""

from typing import NamedTuple

from playground.app.components import fix_curves
from playground.app.components.fix_curves import CurveChart
from playground.app.state.goals import GoalChecker
from playground.app.state.store import Store
from playground.app.views.base import Badge, Tab
from playground.model.document import Json
from playground.model.errors import ScenarioError
from playground.model.findings import Finding, Fix
from playground.model.scenario import Scenario
from playground.support import diff, words
from playground.support.diff import DiffLine

_PAGE_SIZE = 40


class Preview(NamedTuple):
    """What a fix would change. It is applied only from here."""

    finding: Finding
    changes: dict[str | None, list[DiffLine]]  # by file; None is the manifest
    charts: list[CurveChart]


class Findings(Tab):
    name = "findings"
    title = "Findings"
    template = "tabs/findings.html"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        # A lesson shows its `expect` itself, as the goals of its task.
        self._checker = GoalChecker(store, is_needed=lambda: store.scenario.lesson is None)

    def reset(self) -> None:
        self._shown = _PAGE_SIZE
        self._preview: Preview | None = None

    def badge(self) -> Badge | None:
        found, unmet = self._found(), self._checker.goals.unmet
        if not (found or unmet):
            return None
        return Badge(f"{len(found) + unmet:,}", "error" if unmet else found[0].severity)

    def context(self) -> Json:
        found = self._found()
        return {
            "job": self.store.findings,
            "found": found[: self._shown],
            "left_out": len(found[self._shown :]),
            "goals": self._checker.goals,
            "preview": self._preview,
        }

    def _found(self) -> tuple[Finding, ...]:
        """The run's own findings stand in until the first trial runs are done, or if those fail."""
        job = self.store.findings
        return self.store.findings_of_run if job.value is None or job.error else job.value

    def _current(self, place: int, code: str) -> Finding:
        """The finding at this index, if it is up to date. A fix for an older text would undo the edits made since."""
        found = self._found()
        if not (self.store.findings.fresh and place < len(found) and found[place].code == code):
            raise ScenarioError("The manifest has changed since that was found. Try again once it has been checked.")
        return found[place]

    def on_prove(self, place: int, code: str) -> None:
        if (failures := self._current(place, code).failures) is not None:
            self.store.select(None)
            self.store.load_failures(failures)
            self.store.send_command("focus", id=self.name)

    def on_preview(self, place: int, code: str) -> None:
        finding = self._current(place, code)
        if finding.fix:
            charts = [fix_curves.chart(curves) for curves in finding.fix.curves if curves.before != curves.after]
            self._preview = Preview(finding, _changes(self.store.scenario, finding.fix), charts)
            self._shown = max(self._shown, place + 1)
            self.store.send_command("scroll", id="fix-preview")
            self.store.send_command("focus", id="apply-fix")

    def on_close_preview(self) -> None:
        self._preview = None

    def on_fix(self, place: int, code: str) -> None:
        """Apply the fix that is previewed. A repeat does nothing, even if another finding has moved to its place."""
        store, preview = self.store, self._preview
        if preview is None or self._current(place, code) is not preview.finding or not (fix := preview.finding.fix):
            return
        self._preview = None
        fixed = fix.apply(store.scenario)
        message = f"Applied: {words.sentence(words.plain(fix.title))}"
        store.change_with_undo(message, manifest=fixed.manifest, files=fixed.files)
        if changed := preview.changes.get(fix.file):
            store.show_change(changed, fix.file)
        store.send_command("focus", id=self.name)

    def on_more(self) -> None:
        self._shown += 4 * _PAGE_SIZE


def _changes(scenario: Scenario, fix: Fix) -> dict[str | None, list[DiffLine]]:
    return diff.by_file(scenario.text_of, dict([(None, fix.manifest), *fix.files.items()]))
