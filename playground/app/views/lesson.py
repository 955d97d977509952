"""A lesson in three steps: predict the run, read why, then meet the goals of a task."""

from functools import lru_cache

from playground.analysis import kept
from playground.analysis import lesson as task
from playground.analysis.lesson import Assessment
from playground.app import lessons
from playground.app.state.derived import PLOT_PAUSE
from playground.app.state.progress import Progress, Record
from playground.app.state.run import Run
from playground.app.state.store import Store
from playground.app.views.base import View
from playground.app.views.lesson_form import LessonForm
from playground.model.document import Json
from playground.model.scenario import Lesson, Scenario
from playground.support import diff
from playground.support.diff import DiffLine
from playground.support.work import Work


class LessonCard(View):
    name = "lesson"
    template = "lesson.html"

    def __init__(self, store: Store) -> None:
        self.progress = Progress(store)
        self.form = LessonForm(store, on_close=self.reset)  # takes the card's place while a teacher writes
        super().__init__(store)
        self._assessment = store.derive(_assess, lambda: () if self._is_shown else None, PLOT_PAUSE)
        store.param.watch(self._show_run_once_edited, "scenario", precedence=1)  # after `reset`
        store.param.watch(self._record_if_solved, "inputs_changed")

    def reset(self) -> None:
        scenario = self.store.scenario
        self._step, predicted = self._steps[0], self._record.predicted
        if "task" in self._steps and task.is_begun(scenario):
            self._step = "task"
        elif "why" in self._steps and predicted:
            self._step = "why"
        self._awaits_prediction = self._step == "predict" and not predicted and not task.is_begun(scenario)

    @property
    def hides_run(self) -> bool:
        """Whether the run is kept from the pupil, who has yet to predict it."""
        return self._awaits_prediction and self._is_shown and bool(self._lesson.question)

    @property
    def _is_shown(self) -> bool:
        return self.store.scenario.lesson is not None and not self.form.is_open

    @property
    def _lesson(self) -> Lesson:
        return self.store.scenario.lesson or Lesson()

    @property
    def _steps(self) -> list[str]:
        lesson = self._lesson
        contents = {
            "predict": lesson.question,
            "why": lesson.why or lesson.answer,
            "task": lesson.task or lesson.solution or self.store.scenario.expect,
        }
        return [step for step, content in contents.items() if content] or ["predict"]

    @property
    def _record(self) -> Record:
        return self.progress.of(lessons.progress_key(self.store.scenario))

    def _set_record(self, record: Record) -> None:
        self.progress.set(lessons.progress_key(self.store.scenario), record)

    def _show_run_once_edited(self, *_: object) -> None:
        self._awaits_prediction = self._awaits_prediction and not task.is_begun(self.store.scenario)

    def _record_if_solved(self, *_: object) -> None:
        job = self._assessment
        if self._is_shown and job.fresh and job.value and job.value.is_solved:
            self._set_record(self._record._replace(solved=True))

    def context(self) -> Json:
        scenario, course, steps = self.store.scenario, lessons.lessons(), self._steps
        index, solved = lessons.position(scenario), task.solved(scenario)
        assessment = self._assessment.value or Assessment()
        return {
            "lesson": scenario.lesson,
            "number": None if index is None else index + 1,
            "count": len(course),
            "previous": course[index - 1] if index else None,
            "next": course[index + 1] if index is not None and index + 1 < len(course) else None,
            "steps": steps,
            "step": self._step if self._step in steps else steps[0],
            "record": self._record,
            "hides_run": self.hides_run,
            "assessment": assessment,
            "is_fresh": self._assessment.fresh,
            "is_begun": task.is_begun(scenario),
            "done": assessment.is_solved and not self.store.error,
            "solution": _changes(task.start_of(scenario).manifest, solved.manifest) if solved else [],
        }

    def on_step(self, value: str) -> None:
        self._step = value
        self._awaits_prediction &= value == "predict"
        if value == "why":
            self._set_record(self._record._replace(predicted=True))

    def on_answer(self, choice: int | None) -> None:
        """The first prediction is the one that counts."""
        if self.hides_run and self.store.run:
            self.store.result_tab = "timeline" if len(self.store.run.series) > 1 else "attempts"
        if not self._record.predicted:
            self._set_record(self._record._replace(predicted=True, choice=choice))
        self._awaits_prediction = False
        if "why" in self._steps:
            self._step = "why"
        self._focus()

    def on_task(self) -> None:
        self.on_step("task")
        self._focus()

    def on_restore(self) -> None:
        """Put back the settings that must stay, or the lesson's own run in place of a further one."""
        scenario = self.store.scenario
        if case := task.shown_case(scenario):
            self._become(task.without_case(scenario, case), "This is the lesson's own run again.")
        else:
            restored = kept.restored(task.start_of(scenario), scenario, task.parts_to_keep(scenario))
            self._become(restored, "The lesson's own settings are back.")

    def on_show_case(self) -> None:
        if (found := self._assessment.value) and found.missed:
            self._become(found.missed.case.applied_to(self.store.scenario), "Loaded the further run.")

    def on_restart(self) -> None:
        self._become(task.unsolved(self.store.scenario), "The lesson is back at its start.")

    def on_solve(self) -> None:
        store = self.store
        if solved := task.solved(store.scenario):
            store.change_with_undo("Applied the solution.", **vars(solved))
            # After the toast, which offers Undo only while the browser has sent nothing newer.
            if not self._record.solved:
                self._set_record(self._record._replace(applied_solution=True))
            store.source_tab = "manifest"
            if changes := _changes(task.start_of(solved).manifest, solved.manifest):
                store.show_lines(*diff.first_span(changes))

    def on_open(self, name: str) -> None:
        self.store.open(lessons.lesson(name))
        self._focus()

    def on_leave(self) -> None:
        message = "Closed the lesson. Its manifest and failures stay."
        self.store.change_in_new_draft(message, title="", notes="", lesson=None, expect=None)
        self.store.send_command("focus", id="editor")

    def on_stored_progress(self, records: Json, answered: str | None = None) -> None:
        self.progress.take_stored(records, answered)

    def on_forget_progress(self) -> None:
        self.progress.forget()
        self.reset()

    def _become(self, scenario: Scenario, message: str) -> None:
        self.store.change_with_undo(message, **vars(scenario))
        self._focus()

    def _focus(self) -> None:
        self.store.send_command("focus", id="lesson-step")


class LessonShareNote(View):
    """In the Share popover: what a link to a lesson gives away."""

    name = "lesson-share"
    template = "lesson_share.html"

    def context(self) -> Json:
        scenario = self.store.scenario
        return {"lesson": scenario.lesson, "is_begun": task.is_begun(scenario)}


def _assess(run: Run) -> Work[Assessment]:
    return task.assess(run.scenario, run.result)


@lru_cache(maxsize=64)
def _changes(start: str, solved: str) -> list[DiffLine]:
    return diff.between(start, solved)
