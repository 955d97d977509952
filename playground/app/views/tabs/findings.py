"""What is wrong with the manifest, each with its proof and its fix; and how the run meets the scenario's `expect`."""

from playground.app.state.goals import GoalChecker
from playground.app.state.store import Store
from playground.app.views.base import Badge, Tab
from playground.model.document import Json
from playground.model.errors import ScenarioError
from playground.model.findings import Finding
from playground.support import diff, words
from playground.support.diff import DiffLine

_PAGE_SIZE = 40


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
        self._preview: tuple[Finding | None, list[DiffLine]] = (None, [])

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
            "previewed": self._preview[0],
            "preview": self._preview[1],
        }

    def _found(self) -> tuple[Finding, ...]:
        """The run's own findings stand in until the first trial runs are done, or if those fail."""
        job, run = self.store.findings, self.store.run
        if job.value is None or job.error:
            return run.result.findings if run else ()
        return job.value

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
        if finding.fix is None or finding is self._preview[0]:
            self._preview = (None, [])
        else:
            self._preview = (finding, diff.between(self.store.scenario.manifest, finding.fix.manifest))
            self.store.send_command("scroll", id="fix-preview")

    def on_fix(self, place: int, code: str) -> None:
        store = self.store
        if fix := self._current(place, code).fix:
            changed = diff.between(store.scenario.manifest, fix.manifest)
            store.change_with_undo(f"Applied: {words.sentence(words.plain(fix.title))}", manifest=fix.manifest)
            store.source_tab = "manifest"
            store.show_lines(*diff.first_span(changed))
            store.send_command("focus", id=self.name)

    def on_more(self) -> None:
        self._shown += 4 * _PAGE_SIZE
