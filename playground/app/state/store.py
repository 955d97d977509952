"""One visitor's state, as `param` parameters, and the actions that change it.

Watchers keep everything else up to date: setting `scenario` starts a simulation, and a new `run` starts the derived
jobs that the visible views need. Views only read the store while they render.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import param

from playground import lint
from playground.analysis import compare
from playground.app.state.derived import TYPING_PAUSE, DerivedJob
from playground.app.state.jobs import Job, JobContext
from playground.app.state.run import Run, run_scenario
from playground.explain import attempts
from playground.explain.attempts import Series
from playground.model.document import Json
from playground.model.errors import ScenarioError
from playground.model.findings import Finding
from playground.model.phases import NodeType
from playground.model.result import Node
from playground.model.scenario import Alternative, FailureRule, Scenario
from playground.scenario.file.format import from_data, to_data
from playground.support.work import Work

T = TypeVar("T")


class Store(param.Parameterized):
    """The state that the views of one page share."""

    scenario = param.ClassSelector(
        class_=Scenario, default=Scenario(""), instantiate=False, doc="The scenario that the visitor is editing."
    )
    run = param.ClassSelector(
        class_=Run, doc="The last good run. It is of an older scenario unless `simulation.fresh` is true."
    )
    error = param.ClassSelector(class_=ScenarioError, doc="Why the scenario cannot be run, if it cannot.")
    selected_name = param.String(default=None, allow_None=True, doc="The name of the node that the visitor selected.")
    series = param.ClassSelector(
        class_=Series, doc="The attempts in the plot and the table. Derived from `run` and `selected_name`."
    )
    source_tab = param.String(default="manifest", doc="The name of the selected tab above the editor.")
    result_tab = param.String(default="attempts", doc="The name of the selected tab under the plot.")
    open_count = param.Integer(default=0, doc="How many scenarios have been opened. Views reset when it changes.")
    revision = param.Integer(default=0, doc="How many texts Python has put in the editor. Older edits are dropped.")
    inputs_changed = param.Event(  # type: ignore[no-untyped-call]
        doc="Triggered when a view has handled an action or a derived job has ended."
    )

    def __init__(self, context: JobContext) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.simulation: Job[Run] = Job(context)
        self.reading: Job[Any] = Job(context)  # parses a text that is about to be opened
        self._context = context
        self._commands: list[tuple[str, Json]] = []
        self._derived_jobs: list[DerivedJob[Any]] = []
        self._undo_target: Scenario | None = None
        self.findings: DerivedJob[tuple[Finding, ...]] = self.derive(_all_findings, inputs=lambda: ())
        self.comparison = self.derive(_compare, lambda: (self.scenario.compare,) if self.scenario.compare else None)

        self.param.watch(self._simulate, "scenario", onlychanged=False)
        self.param.watch(self._select_series, ["run", "selected_name"])
        self.param.watch(self._update_derived_jobs, ["selected_name", "result_tab", "inputs_changed"])

    # What views read

    @property
    def node(self) -> Node | None:
        """The selected node, if this run has it."""
        return self.run.result.by_name.get(self.selected_name or "") if self.run else None

    @property
    def busy(self) -> bool:
        """Whether a newer run is being computed."""
        return self.simulation.running or self.reading.running

    @property
    def progress(self) -> str:
        """What the newer run is doing, once it has taken long enough to notice."""
        return self.reading.progress or self.simulation.progress

    @property
    def known_findings(self) -> tuple[Finding, ...]:
        """The latest complete findings. They stay while newer ones are computed, so that nothing blinks."""
        if (found := self.findings.value) is not None:
            return found
        return self.run.result.findings if self.run else ()

    # Derived work

    def derive(
        self,
        work: Callable[..., Work[T]],
        inputs: Callable[[], tuple[Any, ...] | None],
        pause: float = TYPING_PAUSE,
    ) -> DerivedJob[T]:
        """Register a job that computes `work(run, *inputs())`, again whenever the run or the inputs change.

        `inputs` returns None while the result is not needed, for example while its tab is hidden.
        """
        job = DerivedJob(self._context, work, inputs, pause, on_done=lambda: self.param.trigger("inputs_changed"))
        self._derived_jobs.append(job)
        return job

    def stop_jobs(self) -> None:
        for job in (self.reading, self.simulation, *self._derived_jobs):
            job.cancel()

    def _simulate(self, *_: object) -> None:
        self._undo_target = None
        self.simulation.start(run_scenario(self.scenario), on_done=self._take_run)
        self._update_derived_jobs()

    def _take_run(self) -> None:
        self.error = self.simulation.error
        if self.simulation.fresh:
            self.run = self.simulation.value
            self._update_derived_jobs()

    def _select_series(self, *_: object) -> None:
        run, name = self.run, self.selected_name
        selected = attempts.series_of(run.series, run.result, name) if run and name else None
        self.series = selected or (run.main_series if run else None)

    def _update_derived_jobs(self, *_: object) -> None:
        for job in self._derived_jobs:
            job.update(self.run if self.simulation.fresh else None)

    # Changing the scenario

    def open(self, scenario: Scenario, *, pasted: bool = False, linked: bool = False) -> None:
        """Replace the scenario with an unrelated one. The browser keeps the previous one among its drafts."""
        self.send_command("opened", scenario=_settings(scenario), text=scenario.manifest, pasted=pasted, linked=linked)
        if not pasted or scenario.manifest != self.scenario.manifest:
            self._show_manifest(scenario.manifest, undoable=False)
        self.stop_jobs()
        for job in self._derived_jobs:
            job.clear()
        self.param.update(
            scenario=scenario,
            run=None,
            error=None,
            selected_name=None,
            source_tab="manifest",
            open_count=self.open_count + 1,
        )

    def edit(self, manifest: str, *, run: bool = True) -> None:
        """Take the text that is already in the editor."""
        self.scenario = replace(self.scenario, manifest=manifest)
        if not run:
            self.simulation.cancel()

    def change(self, **fields: Any) -> None:
        """Set fields of the scenario. Raises ScenarioError for a value that a scenario file could not hold."""
        scenario = replace(self.scenario, **fields)
        settings = _settings(scenario)
        from_data(settings)
        self.send_command("settings", scenario=settings)
        if scenario.manifest != self.scenario.manifest:
            self._show_manifest(scenario.manifest, undoable=True)
        self.scenario = scenario

    def change_with_undo(self, message: str, **fields: Any) -> None:
        """Set fields of the scenario, and show `message` in a toast that offers Undo."""
        before = self.scenario
        self.change(**fields)
        self._undo_target = before
        self.send_command("toast", text=message, undo=True)

    def load_failures(self, failures: Sequence[FailureRule]) -> None:
        self.change_with_undo("Loaded the failures that show it.", failures=tuple(failures))

    def undo(self) -> None:
        if self._undo_target is None:
            self.toast("There have been changes since. Ctrl+Z in the editor steps back through the manifest's.")
        else:
            self.change(**vars(self._undo_target))

    def _show_manifest(self, text: str, *, undoable: bool) -> None:
        self.revision += 1
        self.send_command("manifest", text=text, undoable=undoable, revision=self.revision)

    # Selecting

    def select(self, node_name: str | None, *, show_lines: bool = True) -> None:
        """Show a node's attempts in the plot and the table, and its lines in the editor."""
        self.selected_name = node_name
        if show_lines and (node := self.node):
            is_skipped = node.type == NodeType.SKIPPED
            places = (node.call_place, node.place) if is_skipped else (node.place, node.call_place)
            if span := next((place.span for place in places if place and place.span), None):
                self.show_lines(span.first, span.last)

    def show_lines(self, first: int, last: int | None = None) -> None:
        """Highlight lines of the manifest, leaving the focus where it is."""
        self.send_command("reveal", first=first, last=last or first, focus=False)

    def go_to_line(self, line: int) -> None:
        self.source_tab = "manifest"
        self.send_command("reveal", first=line, last=line, focus=True)

    # Commands for the browser

    def send_command(self, command: str, /, **args: Any) -> None:
        """Queue one of the `commands` of static/js/page.js. The browser runs it after applying the next update."""
        self._commands.append((command, args))

    def toast(self, text: str, *, error: bool = False) -> None:
        self.send_command("toast", text=text, error=error)

    def take_commands(self) -> list[tuple[str, Json]]:
        """Empty the queue of commands, and return what it held."""
        commands, self._commands = self._commands, []
        return commands


def _all_findings(run: Run) -> Work[tuple[Finding, ...]]:
    """The run's own findings, and those of the trial runs."""
    return lint.complete(run.scenario, run.result)


def _compare(run: Run, alternatives: Sequence[Alternative]) -> Work[compare.Comparison]:
    return compare.compare(run.scenario, alternatives)


def _settings(scenario: Scenario) -> Json:
    """A scenario as plain data without its manifest, which the browser already has."""
    return to_data(replace(scenario, manifest="#"))
