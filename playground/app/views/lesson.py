"""A lesson in three steps: predict the run, read why, then meet the goals of a task."""

from playground.app import lessons
from playground.app.state.goals import GoalChecker
from playground.app.state.store import Store
from playground.app.views.base import View
from playground.model.document import Json
from playground.model.scenario import Lesson, Scenario
from playground.scenario.file.format import with_alternative
from playground.support import diff


class LessonCard(View):
    name = "lesson"
    template = "lesson.html"

    def __init__(self, store: Store) -> None:
        self._original = Scenario("")  # the lesson as its teacher wrote it
        super().__init__(store)
        self._checker = GoalChecker(store, is_needed=lambda: store.scenario.lesson is not None)
        store.param.watch(self._show_run_once_edited, "scenario", precedence=1)  # after `reset`

    def reset(self) -> None:
        scenario = self.store.scenario
        if scenario.lesson and scenario.lesson == self._original.lesson and scenario != self._original:
            return  # the learner has pasted over the manifest
        course = [example.scenario for example in lessons.lessons()] if scenario.lesson else []
        self._index = next((index for index, one in enumerate(course) if one.lesson == scenario.lesson), None)
        self._original = original = scenario if self._index is None else course[self._index]
        lesson = original.lesson or Lesson()
        self._solved = with_alternative(original, lesson.solution) if lesson.solution else None
        self._solution = diff.between(original.manifest, self._solved.manifest) if self._solved else []
        contents = {
            "predict": lesson.question,
            "why": lesson.why or lesson.answer,
            "task": lesson.task or lesson.solution or original.expect,
        }
        self._steps = [step for step, content in contents.items() if content] or ["predict"]
        # A newcomer sees the finished run at once, so there is nothing left to predict.
        if self._index is not None and self.store.opening == 1 and original is lessons.opening():
            self._steps[0] = "example"
        # After a reload, a learner who has changed the manifest is back at the task.
        is_begun = scenario.manifest != original.manifest and self._steps[0] != "example"
        self._step = "task" if is_begun and "task" in self._steps else self._steps[0]
        self._choice: int | None = None
        self._answered = False
        self.hides_run = bool(lesson.question) and self._step == "predict"  # until the learner predicts

    def _show_run_once_edited(self, *_: object) -> None:
        self.hides_run &= self.store.scenario == self._original

    def context(self) -> Json:
        store, course = self.store, lessons.lessons()
        scenario, original = store.scenario, self._original
        checked = self._checker.goals
        # With the failures taken away, nearly any manifest would meet the goals.
        has_own_failures = scenario.failures == original.failures
        is_valid_attempt = has_own_failures and checked.failures == original.failures and not store.error
        index = self._index
        return {
            "lesson": scenario.lesson,
            "number": None if index is None else index + 1,
            "count": len(course),
            "previous": course[index - 1] if index else None,
            "next": course[index + 1] if index is not None and index + 1 < len(course) else None,
            "steps": self._steps,
            "step": self._step,
            "choice": self._choice,
            "answered": self._answered,
            "hides_run": self.hides_run,
            "goals": checked,
            "has_own_failures": has_own_failures,
            "done": is_valid_attempt and bool(checked.checks) and not checked.unmet,
            "solution": self._solution,
        }

    def on_step(self, value: str) -> None:
        self._step = value
        self._answered |= value == "why"
        self.hides_run &= value == "predict"

    def on_answer(self, choice: int | None) -> None:
        if self.hides_run and self.store.run:
            self.store.result_tab = "timeline" if len(self.store.run.series) > 1 else "attempts"
        self._choice, self._answered, self.hides_run = choice, True, False
        if "why" in self._steps:
            self._step = "why"
        self.store.send_command("focus", id="lesson-step")

    def on_task(self) -> None:
        self.on_step("task")
        self.store.send_command("focus", id="lesson-step")

    def on_restore_failures(self) -> None:
        self.store.change_with_undo("The lesson's own failures are back.", failures=self._original.failures)
        self.store.send_command("focus", id="lesson-step")

    def on_solve(self) -> None:
        store = self.store
        if solved := self._solved:
            store.change_with_undo("Applied the solution.", **{**vars(solved), "compare": store.scenario.compare})
            store.source_tab = "manifest"
            if self._solution:
                store.show_lines(*diff.first_span(self._solution))

    def on_open(self, name: str) -> None:
        self.store.open(lessons.lesson(name))
        self.store.send_command("focus", id="lesson-step")

    def on_leave(self) -> None:
        message = "Closed the lesson. Its manifest and failures stay."
        self.store.change_with_undo(message, title="", notes="", lesson=None, expect=None)
        self.store.send_command("focus", id="editor")
