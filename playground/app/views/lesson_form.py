"""The form in which a teacher writes or revises a lesson. The rest of the page sets its start and its solution."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from playground.analysis import authoring
from playground.analysis import lesson as task
from playground.analysis.authoring import LessonReview
from playground.app.state.run import Run
from playground.app.state.store import Store
from playground.app.views import fields
from playground.app.views.base import View, scenario_field
from playground.app.views.fields import FieldType
from playground.model.document import Json
from playground.model.errors import ScenarioError
from playground.model.scenario import KEPT, Expect, Kept, Lesson, Scenario
from playground.scenario.file.reading import read_expect
from playground.scenario.file.writing import dump_data, expect_data
from playground.support.work import Work
from playground.support.yaml import tree


def _parse_goals(text: str) -> Expect | None:
    try:
        written = [document for document in tree.parse(text)[0] if document.value is not None]
        if len(written) > 1:
            raise ScenarioError("Give one mapping, with no `---`.")
        return read_expect(written[0], "expect") if written else None
    except ScenarioError as error:
        raise ScenarioError(str(error)) from None  # its line is the field's, not the manifest's


_GOALS_KEY = "lesson.goals"
_GOALS = FieldType(_parse_goals, lambda goal: "" if goal is None else dump_data(expect_data(goal)))
_CHOICES: FieldType[tuple[str, ...]] = FieldType(
    lambda text: tuple(filter(None, map(str.strip, text.splitlines()))), "\n".join
)


class LessonForm(View):
    name = "lesson-form"
    template = "lesson_form.html"

    def __init__(self, store: Store, on_close: Callable[[], None]) -> None:
        super().__init__(store)
        self._on_close = on_close
        self._review = store.derive(_review, lambda: () if self.is_open else None)

    def reset(self) -> None:
        self._is_open = False
        self._page = "question"

    @property
    def is_open(self) -> bool:
        return self._is_open and self.store.scenario.lesson is not None

    @property
    def _lesson(self) -> Lesson:
        return self.store.scenario.lesson or Lesson()

    def context(self) -> Json:
        review, keep = self._review.value, self._lesson.keep
        return {
            "lesson": self._lesson,
            "page": self._page,
            "showing": authoring.showing(self.store.scenario),
            "review": review,
            "is_fresh": self._review.fresh,
            "parts": [part for part in KEPT if part != "failures"],
            "kept": keep if keep is not None else review.kept if review else (),
        }

    def on_open(self) -> None:
        scenario = self.store.scenario
        if scenario.lesson is None:
            self.store.change(lesson=Lesson(keep=KEPT, start=task.state_of(scenario)))
        self._is_open = True
        self.store.send_command("focus", id="lesson-title")

    def on_close(self) -> None:
        if authoring.showing(self.store.scenario) == "solution":
            self.on_show("start")
        self._is_open = False
        self._on_close()
        self.store.send_command("focus", id="lesson-step")

    def on_page(self, value: str) -> None:
        self._page = value

    @scenario_field(fields.TEXT, "lesson.{name}")
    def on_heading(self, name: str, value: str) -> None:
        """`title` or `notes`."""
        self.store.change(**{name: value})

    @scenario_field(fields.TEXT, "lesson.{name}")
    def on_text(self, name: str, value: str) -> None:
        self._change(**{name: value})

    @scenario_field(_CHOICES, "lesson.choices")
    def on_choices(self, value: tuple[str, ...]) -> None:
        """The right answer follows its text to another line, and else stays on its line while that is there."""
        old, answer = self._lesson.choices, self._lesson.answer
        if answer and old[answer - 1] in value:
            answer = value.index(old[answer - 1]) + 1
        elif len(value) != len(old):
            answer = None
        self._change(choices=value, answer=answer)

    def on_answer(self, value: str) -> None:
        self._change(answer=int(value) if value else None)

    @scenario_field(_GOALS, _GOALS_KEY)
    def on_goals(self, value: Expect | None) -> None:
        self.store.change(expect=value)

    def on_keep(self, part: Kept, value: bool) -> None:
        parts = task.parts_to_keep(self.store.scenario)
        self._change(keep=tuple(one for one in KEPT if (value if one == part else one in parts)))

    def on_take_goals(self) -> None:
        self._set_goals(authoring.with_goals_of(self.store.scenario, self._run.result), "Took the goals from this run.")

    def on_add_case(self) -> None:
        message = "Added this run to the goals' cases, and put the lesson's own failures back."
        self._set_goals(authoring.with_case_of(self.store.scenario, self._run.result), message)

    def on_set_start(self) -> None:
        self._become(authoring.as_start(self.store.scenario), "Pupils now start from this.")

    def on_set_solution(self) -> None:
        self._become(authoring.as_solution(self.store.scenario), "This is now the lesson's solution.")

    def on_drop_solution(self) -> None:
        self.store.change_with_undo("Removed the solution.", lesson=replace(self._lesson, solution=None))

    def on_show(self, what: str) -> None:
        scenario = self.store.scenario
        solved = task.solved(scenario) if what == "solution" else None
        self._become(solved or task.unsolved(scenario), f"Loaded the lesson's {what}.")

    @property
    def _run(self) -> Run:
        if self.store.run is None or not self.store.simulation.fresh:
            raise ScenarioError("There is no run of this text to take goals from.")
        return self.store.run

    def _change(self, **parts: Any) -> None:
        self.store.change(lesson=replace(self._lesson, **parts))

    def _set_goals(self, scenario: Scenario, message: str) -> None:
        typed = {key: text for key, text in scenario.typed.items() if key != _GOALS_KEY}
        self._become(replace(scenario, typed=typed), message)

    def _become(self, scenario: Scenario, message: str) -> None:
        self.store.change_with_undo(message, **vars(scenario))


def _review(run: Run) -> Work[LessonReview]:
    return authoring.review(run.scenario)
