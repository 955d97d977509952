"""One visitor's state, as `param` parameters, and the actions that change it.

Every action that changes the scenario is one step of the `history`. Watchers keep the rest up to date: a new `scenario`
starts a simulation, and a new `run` starts the derived jobs that the visible views need. Views only read the store
while they render.
"""

import asyncio
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from typing import Any, TypeVar

import param

from playground import lint
from playground.analysis import compare, pasting
from playground.analysis.pasting import PasteResult
from playground.app import lessons
from playground.app.state.derived import TYPING_PAUSE, DerivedJob
from playground.app.state.editor_sync import EditorSync
from playground.app.state.folder import Folder
from playground.app.state.history import History, Paste, Step
from playground.app.state.jobs import Job, JobContext
from playground.app.state.run import Run, run_scenario
from playground.app.state.working_copy import Origin, WorkingCopy
from playground.explain import attempts
from playground.explain.attempts import Series
from playground.model.document import Json
from playground.model.errors import ScenarioError
from playground.model.findings import Finding
from playground.model.phases import NodeType
from playground.model.result import Node
from playground.model.scenario import Alternative, FailureRule, Scenario
from playground.scenario.file.format import from_data, to_data
from playground.support import diff, words
from playground.support.diff import DiffLine
from playground.support.work import Work

T = TypeVar("T")

_EDITOR = object()  # stands for the editor among the fields that can be typed in


class Store(param.Parameterized):
    """The state that the views of one page share."""

    scenario = param.ClassSelector(
        class_=Scenario, default=Scenario(""), instantiate=False, doc="The scenario of the history's current step."
    )
    run = param.ClassSelector(
        class_=Run, doc="The last good run. It is of an older scenario unless `simulation.fresh` is true."
    )
    error = param.ClassSelector(class_=ScenarioError, doc="Why the scenario cannot be run, if it cannot.")
    selected_name = param.String(default=None, allow_None=True, doc="The name of the node that the visitor selected.")
    series = param.ClassSelector(
        class_=Series, doc="The attempts in the plot and the table. Derived from `run` and `selected_name`."
    )
    folder = param.ClassSelector(class_=Folder, doc="The latest state of the folder that is open, if one is.")
    source_tab = param.String(default="manifest", doc="The name of the selected tab above the editor.")
    result_tab = param.String(default="attempts", doc="The name of the selected tab under the plot.")
    tab_parts = param.Dict(default={}, doc="The chosen part of each tab that has parts, by the tab's name.")
    opening = param.Integer(default=0, doc="Which opened scenario this is, from 1. Views reset when it changes.")
    restore_count = param.Integer(
        default=0, doc="Counts undos, redos and openings, which may overwrite a focused field."
    )
    inputs_changed = param.Event(  # type: ignore[no-untyped-call]
        doc="Triggered when a view has handled an action or a derived job has ended."
    )

    def __init__(self, context: JobContext) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.simulation: Job[Run] = Job(context)
        self.reading: Job[Scenario] = Job(context)  # parses a text that is about to be opened
        self.reading_folder: Job[Folder] = Job(context)
        self.history = History(Step(self.scenario))
        self.editor = EditorSync()
        self._pasting: Job[PasteResult] = Job(context)
        self._opening_numbers = count(1)
        self._field: tuple[str, str | None] | None = None  # see `typing_in`
        self._context = context
        self._commands: list[tuple[str, Json]] = []
        self._derived_jobs: list[DerivedJob[Any]] = []
        self.findings: DerivedJob[tuple[Finding, ...]] = self.derive(_all_findings, lambda: (self.ignored_codes,))
        self.comparison = self.derive(_compare, lambda: (self.scenario.compare,) if self.scenario.compare else None)
        self._completing = self.derive(_with_needed_files, lambda: (copy,) if (copy := self.working_copy) else None)

        self.param.watch(self._simulate, "scenario", onlychanged=False)
        self.param.watch(self._select_series, ["run", "selected_name"])
        self.param.watch(self._update_derived_jobs, ["selected_name", "result_tab", "inputs_changed"])
        self.param.watch(self._take_needed_files, "inputs_changed")

    # What views read

    @property
    def node(self) -> Node | None:
        """The selected node, if this run has it."""
        return self.run.result.by_name.get(self.selected_name or "") if self.run else None

    @property
    def working_copy(self) -> WorkingCopy | None:
        """The scenario as a part of the open folder, if it was chosen from that."""
        return self._working_copy_of(self.history.current)

    @property
    def last_working_copy(self) -> WorkingCopy | None:
        """Likewise, but it may be from before another scenario was opened."""
        return self._working_copy_of(self.history.last_where(self._working_copy_of))

    def _working_copy_of(self, step: Step) -> WorkingCopy | None:
        if step.origin and self.folder and step.origin.folder is self.folder.identity:
            return WorkingCopy(step.scenario, step.origin, self.folder)
        return None

    @property
    def busy(self) -> bool:
        """Whether a newer run is being computed."""
        return self.simulation.running or self.reading.running or self._pasting.running

    @property
    def progress(self) -> str:
        """What the newer run is doing, once it has taken long enough to notice."""
        return (
            self.reading_folder.progress or self.reading.progress or self._pasting.progress or self.simulation.progress
        )

    @property
    def known_findings(self) -> tuple[Finding, ...]:
        """The latest complete findings. They stay while newer ones are computed, so that nothing blinks."""
        if (found := self.findings.value) is not None:
            return found
        return self.findings_of_run

    @property
    def findings_of_run(self) -> tuple[Finding, ...]:
        """Those that are known without trial runs."""
        return _without(self.ignored_codes, self.run.result.findings) if self.run else ()

    @property
    def ignored_codes(self) -> frozenset[str]:
        """The `ignore` of the settings file, for a scenario that was chosen from a folder."""
        return copy.scope.settings.ignore if (copy := self.working_copy) else frozenset()

    def typed_without(self, prefix: str) -> dict[str, str]:
        """The fields as typed, less those whose keys will stand for other values."""
        return {key: text for key, text in self.scenario.typed.items() if not key.startswith(prefix)}

    def with_view(self, scenario: Scenario) -> Scenario:
        """The scenario for a link, which opens on the tab and the part that are selected now."""
        tab = "" if self.result_tab == self.param.result_tab.default else self.result_tab
        return replace(scenario, view=replace(scenario.view, tab=tab, part=self.tab_parts.get(tab, "")))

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
        jobs: list[Job[Any]] = [self.reading_folder, self.reading, self._pasting, self.simulation, *self._derived_jobs]
        for job in jobs:
            job.cancel()

    def _simulate(self, *_: object) -> None:
        if paste := self.history.current.paste:
            self.simulation.cancel()
            self._pasting.start(_resolve_paste(self.scenario, paste), on_done=lambda: self._take_paste(paste))
        else:
            self._pasting.cancel()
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
            if not job.is_kept_for(self.scenario):
                job.update(self.run if self.simulation.fresh else None)

    # Changing the scenario

    def change(self, **fields: Any) -> bool:
        """Set fields of the scenario, as one step of the history. Returns whether anything has changed.

        Raises ScenarioError for a value that a scenario file could not hold.
        """
        scenario, key = replace(self.scenario, **fields), None
        if self._field:
            key, text = self._field
            others = {name: typed for name, typed in scenario.typed.items() if name != key}
            scenario = replace(scenario, typed=others if text is None else {**scenario.typed, key: text})
        if scenario == self.scenario:
            return False
        from_data(to_data(replace(scenario, manifest="", files={})))
        self._record(replace(self.history.current, scenario=scenario, linked=False), typed_in=key)
        return True

    def change_with_undo(self, message: str, **fields: Any) -> None:
        """`change`, with a toast that shows `message` and offers Undo."""
        if self.change(**fields):
            self.toast(message, undo=True)

    def change_in_new_draft(self, message: str, **fields: Any) -> None:
        """As `change_with_undo`, for a change that drops so much that the old draft had better stay whole."""
        scenario, draft = replace(self.scenario, **fields), f"opened-{next(self._opening_numbers)}"
        self._record(replace(self.history.current, scenario=scenario, draft=draft, linked=False))
        self.toast(message, undo=True)

    def load_failures(
        self, failures: Sequence[FailureRule], message: str = "Loaded the failures that show it."
    ) -> None:
        """Repeat a trial. That ran without the scenario's actions, which could hide what it shows."""
        if self.scenario.actions:
            message += " It was tried without argo stop and argo retry, so those are taken off the timeline."
        self.change_with_undo(message, failures=tuple(failures), actions=())

    @contextmanager
    def typing_in(self, key: str, text: str | None) -> Iterator[None]:
        """Count a `change` as typing in the field `key`, and set that field's entry in `scenario.typed` with it."""
        self._field = (key, text)
        try:
            yield
        finally:
            self._field = None

    def open(self, scenario: Scenario, *, linked: bool = False, draft: str = "", origin: Origin | None = None) -> None:
        """Replace the scenario with an unrelated one. It gets a new draft, unless `draft` is the key of its own."""
        self.reading.cancel()
        scenario, message = pasting.without_source(scenario)
        scenario = lessons.as_opened(scenario, is_draft=bool(draft))
        opening = next(self._opening_numbers)
        step = Step(scenario, draft or f"opened-{opening}", opening, linked, origin=origin)
        if self.opening:
            self._record(step)
        else:
            old, self.history = self.history.current, History(step)
            self._show_current_step(old)
        self.restore_count += 1
        if message:
            self.toast(message)

    def edit(self, text: str, revision: int, *, typing: bool = True, draft: str = "", pasted: bool = False) -> None:
        """Take the editor's text. `draft` is the key of a new draft, and `pasted` means that all text was replaced."""
        crossed = self.editor.accept_edit(revision)
        old = self.history.current
        file = self.editor.file
        # A change to another file, or only of the file on show, is no obstacle to the edit.
        overruled = crossed if crossed and not _has_same_text(crossed, old, file) else None
        step = overruled or old
        if not (crossed or draft) and text == step.scenario.text_of(file):
            return
        if pasted and file is None and not step.paste:
            replaced = overruled or self.history.last_where(lambda one: one.scenario.manifest.strip())
            replaced = replaced if replaced.opening == step.opening else step
            step = replace(step, paste=Paste(replaced.scenario.manifest, replaced.draft))
        step = replace(step, scenario=step.scenario.with_text(file, text), draft=draft or step.draft, linked=False)
        self.history.record(step, (_EDITOR, file) if typing and not (crossed or draft) else None, _now())
        self._show_current_step(crossed or old, is_in_editor=True)
        if overruled:  # with no Undo button, since the next key would then take the toast away
            self.toast("Your typing overtook the last change, so that is not applied. Undo goes back to it.")

    def move_in_history(self, by: int) -> None:
        """Undo with -1, and redo with 1. An undo that comes while a text is being opened cancels that instead."""
        if self.reading.running and self.opening:
            self.reading.cancel()
            return
        old = self.history.current
        self.history.move(by)
        if self.history.current is not old:
            self._show_current_step(old)
            self.restore_count += 1

    def _take_paste(self, paste: Paste) -> None:
        """Complete the step of a paste, now that its text has been read."""
        old, result, self.error = self.history.current, self._pasting.value, self._pasting.error
        if self.error or result is None:
            return
        step = replace(old, scenario=lessons.as_opened(result.scenario), paste=None)
        if result.is_revision:
            step = replace(step, draft=paste.draft)
        if not result.is_same_workflow:
            step = replace(step, opening=next(self._opening_numbers), origin=None)
        self.history.amend(step)
        is_in_editor = self.editor.file is None and step.scenario.manifest == old.scenario.manifest
        self._show_current_step(old, is_in_editor)
        if result.message:
            self.toast(result.message, undo=True)

    def take_folder(self, folder: Folder) -> None:
        """Make this the open folder. If it is a later state of that, the scenario follows it, as one step."""
        self.folder = folder
        if copy := self.working_copy:
            updated = copy.updated()
            self.take_working_copy(updated, is_by_hand=False)
            before, after = copy.scenario.texts, updated.scenario.texts
            if changed := [file or copy.scenario.path or "" for file in before if before[file] != after.get(file)]:
                self.toast(f"Took the folder's change to {words.listing(changed)}.", undo=True)
        self.param.trigger("inputs_changed")

    def take_working_copy(self, copy: WorkingCopy, *, is_by_hand: bool = True, is_step: bool = True) -> None:
        """Unless `is_by_hand` the editor stays on its file, since the visitor may be typing there."""
        old = self.history.current
        step = replace(old, scenario=copy.scenario, origin=copy.origin)
        if step.scenario == old.scenario:
            self.history.replace_current(step)
            return
        if is_step:
            self.history.record(step)
        else:
            self.history.replace_current(step)
        self._show_current_step(old, keeps_file=not is_by_hand)

    def _take_needed_files(self, *_: object) -> None:
        """They join the step that made them needed."""
        job = self._completing
        if job.fresh and job.value and job.value[0] == self.working_copy:
            completed, job.value = job.value[1], None
            self.take_working_copy(completed, is_by_hand=False, is_step=False)

    def _record(self, step: Step, typed_in: Hashable | None = None) -> None:
        old = self.history.current
        self.history.record(step, typed_in, _now())
        self._show_current_step(old)

    def _show_current_step(self, old: Step, is_in_editor: bool = False, keeps_file: bool = False) -> None:
        """Set the parameters from the history. `is_in_editor` means that the editor already has the step's text."""
        step = self.history.current
        file = self.editor.file
        if not (is_in_editor or (keeps_file and file in step.scenario.texts)):
            file = _file_to_show(step, old, file)
        self.editor.show(step, old, file, is_in_editor)
        self._commands = [command for command in self._commands if not command[1].get("undo")]  # now out of date
        if step.opening == self.opening:
            self.scenario = step.scenario
            return
        for job in self._derived_jobs:
            job.clear()
        self.param.update(
            scenario=step.scenario,
            run=None,
            error=None,
            selected_name=None,
            source_tab="manifest",
            opening=step.opening,
        )

    # Selecting

    def select(self, node_name: str | None, *, show_lines: bool = True) -> None:
        """Show a node's attempts in the plot and the table, and its lines in the editor."""
        self.selected_name = node_name
        if show_lines and (node := self.node):
            is_skipped = node.type == NodeType.SKIPPED
            places = (node.call_place, node.place) if is_skipped else (node.place, node.call_place)
            place = next((place for place in places if place and place.span), None)
            if place and place.span:
                self.show_lines(place.span.first, place.span.last, file=place.document.file)

    def show_file(self, file: str | None) -> None:
        """Put one of the scenario's `files` in the editor, or with None the manifest. It is no step of the history."""
        step = self.history.current
        if file != self.editor.file and file in step.scenario.texts:
            self.editor.show(step, step, file, is_in_editor=False)

    def show_lines(self, first: int, last: int | None = None, *, file: str | None = None) -> None:
        """Highlight lines of the manifest or of `file`, leaving the focus where it is."""
        self.show_file(file)
        self.send_command("reveal", file=file, first=first, last=last or first, focus=False)

    def show_change(self, lines: list[DiffLine], file: str | None) -> None:
        """Bring the editor to the front, and highlight the first lines that an edit has changed in `file`."""
        self.source_tab = "manifest"
        self.show_lines(*diff.first_span(lines), file=file)

    def go_to_line(self, line: int, file: str | None = None) -> None:
        self.source_tab = "manifest"
        self.show_file(file)
        self.send_command("reveal", file=file, first=line, last=line, focus=True)

    # Commands for the browser

    def send_command(self, command: str, /, **args: Any) -> None:
        """Queue one of the `commands` of static/js/page.js. The browser runs it after applying the next update."""
        self._commands.append((command, args))

    def toast(self, text: str, *, error: bool = False, undo: bool = False) -> None:
        """Show a short message. With `undo` it has an Undo button, and is hidden at the next change."""
        self.send_command("toast", text=text, error=error, undo=undo)

    def take_commands(self) -> list[tuple[str, Json]]:
        """Empty the queue of commands, and return what it held."""
        commands, self._commands = self._commands, []
        return commands


def _now() -> float:
    return asyncio.get_running_loop().time()


def _has_same_text(step: Step, other: Step, file: str | None) -> bool:
    return step.draft == other.draft and step.scenario.texts.get(file) == other.scenario.texts.get(file)


def _file_to_show(step: Step, old: Step, shown: str | None) -> str | None:
    """The file that a move from `old` to `step` has changed. The one on show stays if it is among them, or none is."""
    if step.opening != old.opening:
        return None
    before, after = old.scenario.texts, step.scenario.texts
    changed = [file for file, text in after.items() if before.get(file, text) != text]
    if changed and shown not in changed:
        return changed[0]
    return shown if shown in after else None


def _all_findings(run: Run, ignored: frozenset[str]) -> Work[tuple[Finding, ...]]:
    """The run's own findings, and those of the trial runs."""
    return _without(ignored, (yield from lint.complete(run.scenario, run.result)))


def _without(codes: frozenset[str], findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
    return tuple(one for one in findings if one.code not in codes)


def _with_needed_files(_: Run, copy: WorkingCopy) -> Work[tuple[WorkingCopy, WorkingCopy]]:
    yield "Looking for libraries"
    return copy, copy.completed()


def _compare(run: Run, alternatives: Sequence[Alternative]) -> Work[compare.Comparison]:
    return compare.compare(run.scenario, alternatives)


def _resolve_paste(scenario: Scenario, paste: Paste) -> Work[PasteResult]:
    yield "Reading the text"
    return pasting.resolve(scenario, paste.text, lessons.original_of(scenario))
