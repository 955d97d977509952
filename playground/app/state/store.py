"""One visitor's state, and every way to change it.

Views read the store and call its actions. After each action, and whenever a job ends or makes progress, the page draws
whatever is in view again and sends what has changed. So no view subscribes to anything.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from playground import lint
from playground.app.state.jobs import Job, JobContext
from playground.app.state.run import Run, run_scenario
from playground.explain import attempts
from playground.explain.attempts import Series
from playground.model.document import Json
from playground.model.errors import ScenarioError
from playground.model.findings import Finding
from playground.model.result import Node
from playground.model.scenario import FailureRule, Scenario
from playground.scenario.file.format import from_data, to_data
from playground.support.work import Work

T = TypeVar("T")

_PAUSE = 0.3  # seconds without an edit before the slower work starts


class Store:
    def __init__(self, context: JobContext) -> None:
        self.scenario = Scenario("")
        self.openings = 0  # how many scenarios have been opened; a view can tell by it that its own state is old
        self.revision = 0  # how many texts have been put in the editor from here
        self.source_tab = "manifest"
        self.result_tab = "attempts"
        self.commands: list[tuple[str, Json]] = []  # for static/js/page.js, not yet sent
        self.main: Job[Run] = Job(context)
        self.reading: Job[Any] = Job(context)  # of a text that is to be opened
        self._context = context
        self._series: tuple[object, Series | None] = (None, None)
        self._node_name: str | None = None
        self._before: Scenario | None = None
        self._jobs: dict[str, tuple[object, Job[Any]]] = {}
        self._wanted: set[str] = set()

    # What views read

    @property
    def run(self) -> Run | None:
        """The last good run. It is of an older scenario while there is an `error`, or a newer run is under way."""
        return self.main.value

    @property
    def error(self) -> ScenarioError | None:
        return self.main.error

    @property
    def node(self) -> Node | None:
        """The node that the visitor has chosen, if this run has it."""
        return self.run.result.by_name.get(self._node_name or "") if self.run else None

    @property
    def series(self) -> Series | None:
        """The attempts that the plot and the table show."""
        run, name = self.run, self._node_name
        if self._series[0] != (run, name):
            chosen = run and name and attempts.series_of(run.series, run.result, name)
            self._series = ((run, name), chosen or (run.main_series if run else None))
        return self._series[1]

    @property
    def busy(self) -> bool:
        """Whether a newer run is on its way."""
        return self.main.running or self.reading.running

    @property
    def progress(self) -> str:
        """What the newer run is doing, once it has taken long enough to notice."""
        return self.reading.progress or self.main.progress

    @property
    def findings(self) -> Job[tuple[Finding, ...]]:
        """All findings, those that take trial runs included."""
        return self.later("findings", lambda run: lint.complete(run.scenario, run.result))

    @property
    def known_findings(self) -> tuple[Finding, ...]:
        """Until the trial runs are done the last ones' findings stay, so that nothing blinks with each key."""
        if (found := self.findings.value) is not None:
            return found
        return self.run.result.findings if self.run else ()

    def later(
        self, name: str, work: Callable[[Run], Work[T]], key: object = None, pause: float | None = None
    ) -> Job[T]:
        """Slower work on the current run, started after a short pause, and again when the run or `key` changes.

        Ask for it each time that the view is drawn: a job that nothing in view asks for is stopped.
        """
        self._wanted.add(name)
        started_on, job = self._jobs.get(name) or (None, Job(self._context))
        if self.run and self.main.fresh and started_on != (self.run, key):
            usual = _PAUSE if started_on else _PAUSE / 6  # a tab that has just been chosen should not wait
            job.start(work(self.run), usual if pause is None else pause)
            started_on = (self.run, key)
        self._jobs[name] = (started_on, job)
        return job

    # Changing the scenario

    def open(self, scenario: Scenario, *, pasted: bool = False, linked: bool = False) -> None:
        """Start on another scenario. The browser keeps the last one among its drafts."""
        self.send_command("opened", scenario=_settings(scenario), text=scenario.manifest, pasted=pasted, linked=linked)
        if not pasted or scenario.manifest != self.scenario.manifest:
            self._show_manifest(scenario.manifest, undoable=False)
        self.openings += 1
        self.source_tab = "manifest"
        self._node_name = self._before = None
        self.stop_work()
        self._jobs.clear()
        self.main.value = self.main.error = None
        self._start(scenario)

    def edit(self, manifest: str, *, run: bool = True) -> None:
        """Take the text that is already in the editor."""
        self._start(replace(self.scenario, manifest=manifest), run=run)

    def reject(self, error: ScenarioError) -> None:
        """Show why the text in the editor cannot run."""
        self.main.error = error

    def change(self, **fields: Any) -> None:
        """Set fields of the scenario. Raises ScenarioError for what a scenario file could not hold."""
        scenario = replace(self.scenario, **fields)
        settings = _settings(scenario)
        from_data(settings)
        self.send_command("settings", scenario=settings)
        if scenario.manifest != self.scenario.manifest:
            self._show_manifest(scenario.manifest, undoable=True)
        self._start(scenario)

    def change_with_undo(self, message: str, **fields: Any) -> None:
        """Set fields of the scenario, such as `manifest` for a fix, and say so in a message that offers Undo."""
        before = self.scenario
        self.change(**fields)
        self._before = before
        self.send_command("toast", text=message, undo=True)

    def load_failures(self, failures: Sequence[FailureRule]) -> None:
        self.change_with_undo("Loaded the failures that show it.", failures=tuple(failures))

    def undo(self) -> None:
        if self._before is None:
            self.toast("There have been changes since. Ctrl+Z in the editor steps back through the manifest's.")
        else:
            self.change(**vars(self._before))

    # Pointing at things

    def select(self, node_name: str | None, *, show_lines: bool = True) -> None:
        """Show a node's attempts in the plot and the table, and its lines in the editor."""
        self._node_name = node_name
        if show_lines and (node := self.node):
            places = (node.call_place, node.place) if node.type == "Skipped" else (node.place, node.call_place)
            if span := next((place.span for place in places if place and place.span), None):
                self.show_lines(span.first, span.last)

    def show_lines(self, first: int, last: int | None = None) -> None:
        """Highlight lines of the manifest, leaving the focus where it is."""
        self.send_command("reveal", first=first, last=last or first, focus=False)

    def go_to_line(self, line: int) -> None:
        self.source_tab = "manifest"
        self.send_command("reveal", first=line, last=line, focus=True)

    # The browser

    def send_command(self, command: str, /, **args: Any) -> None:
        """Have the browser run one of the `commands` of static/js/page.js, after it has drawn the next update."""
        self.commands.append((command, args))

    def toast(self, text: str, *, error: bool = False) -> None:
        self.send_command("toast", text=text, error=error)

    # For the page

    def stop_unwanted_jobs(self) -> None:
        """Stop the jobs that nobody has asked for since the last call."""
        for name in self._jobs.keys() - self._wanted:
            if self._jobs[name][1].running:
                self._jobs.pop(name)[1].cancel()
        self._wanted.clear()

    def stop_work(self) -> None:
        self.reading.cancel()
        self.main.cancel()
        self._stop_later_jobs()

    def _stop_later_jobs(self) -> None:
        for _, job in self._jobs.values():
            job.cancel()

    def _show_manifest(self, text: str, *, undoable: bool) -> None:
        self.revision += 1
        self.send_command("manifest", text=text, undoable=undoable, revision=self.revision)

    def _start(self, scenario: Scenario, *, run: bool = True) -> None:
        self.scenario, self._before = scenario, None
        self._stop_later_jobs()
        if run:
            self.main.start(run_scenario(scenario))
        else:
            self.main.cancel()


def _settings(scenario: Scenario) -> Json:
    """A scenario as data, but for its manifest, which the browser already has."""
    return to_data(replace(scenario, manifest="#"))
