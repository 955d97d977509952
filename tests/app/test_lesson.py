"""The lesson card."""

from dataclasses import replace
from pathlib import Path

import pytest

from playground.app import lessons
from playground.model.scenario import FailureRule, Outcome
from playground.scenario.file import links
from playground.scenario.file.format import dump, to_data
from playground.scenario.reader import read

pytestmark = pytest.mark.usefixtures("no_trials")

INDEX = (Path(__file__).parent / "index.yaml").read_text()
OWN_LESSON = f"""{INDEX}
expect: {{phase: Succeeded, peakMemory: {{max: 3Gi}}}}
lesson:
  question: How many <b>pods</b>?
  choices: [Four, Five]
  answer: 2
  why: One for each failure, and one more.
  task: Stay within 3Gi.
"""


def hides_run(visitor):
    return "hides-run" in visitor.html["brief"]


def is_solved(visitor):
    return visitor.renderer.views["lesson"].context()["done"]


@pytest.fixture
def learner(new_visitor):
    """Has opened a teacher's link."""
    return new_visitor().start(link=links.encode(read(OWN_LESSON)))


def test_the_opening_run_shows_at_once_but_a_picked_lesson_waits_for_a_prediction(visitor):
    assert not hides_run(visitor)
    visitor.do("header", "lesson", name=lessons.lessons()[0].name)
    assert hides_run(visitor)
    assert "Lesson 1 of" in visitor.text("brief")
    visitor.do("lesson", "answer", choice=None)
    assert not hides_run(visitor)


def test_the_editor_s_markers_wait_for_the_prediction(learner):
    assert learner.last_command("markers")["markers"] == []
    learner.do("lesson", "answer", choice=1)
    assert learner.last_command("markers")["markers"]


def test_a_learner_who_has_changed_the_manifest_comes_back_to_the_task(new_visitor):
    lesson = lessons.lessons()[0].scenario
    visitor = new_visitor().start(own=to_data(replace(lesson, manifest=f"{lesson.manifest}# mine\n")))
    assert 'data-key="task"' in visitor.html["brief"]


def test_the_answer_to_a_lesson_with_several_steps_is_shown_in_the_timeline(visitor):
    visitor.do("header", "lesson", name="retry-nobody-asked-for")
    visitor.do("lesson", "answer", choice=1)
    assert visitor.store.result_tab == "timeline"


def test_a_link_to_an_edited_lesson_shows_its_run(new_visitor):
    edited = replace(lessons.lessons()[0].scenario, argo="3.7")
    assert not hides_run(new_visitor().start(link=links.encode(edited)))


def test_the_answer_is_kept_back_until_a_choice_is_made(learner):
    assert hides_run(learner)
    assert learner.text("brief").endswith(
        "How many <b>pods</b>? Four Five Show me Read the manifest and its failures, and predict. "
        "The run appears when you have."
    )
    assert "good" not in learner.html["brief"]
    learner.do("lesson", "answer", choice=1)
    assert "Not quite. The answer: Five. One for each failure" in learner.text("brief")


def test_a_task_is_solved_by_the_manifest_and_not_by_dropping_the_failures(learner):
    learner.do("lesson", "task")
    assert "Met: Phase: Succeeded Not met: Peak memory: at most 3Gi (now 4Gi)" in learner.text("brief")
    learner.paste(learner.store.scenario.manifest + "\n")
    learner.do("results", "tab", name="what-if")
    learner.do("what-if", "once", cause="code-fails")
    assert "the lesson's own failures" in learner.text("brief")
    assert not is_solved(learner)

    learner.do("lesson", "restore")
    learner.edit("? 4", "? 3")
    assert "Solved." in learner.text("brief")
    learner.edit("limit: 5", "limit: [")
    assert not is_solved(learner)


@pytest.mark.parametrize("name", ["memory-that-forgets", "five-ways-to-grow"])
def test_a_solution_is_applied_and_undone(visitor, name):
    visitor.do("header", "lesson", name=name)
    visitor.do("lesson", "task")
    assert not is_solved(visitor)
    visitor.do("lesson", "solve")
    assert "Solved." in visitor.text("brief")
    visitor.undo()
    assert visitor.store.scenario == lessons.lesson(name)


def test_a_lesson_with_only_goals_opens_on_its_task(visitor):
    visitor.open(f"{INDEX}expect: {{pods: 4}}\nlesson: {{hint: Count again.}}")
    assert not hides_run(visitor)
    assert "Not met: Pods: 4 (now 5)" in visitor.text("brief")


def test_closing_a_lesson_keeps_its_manifest_and_failures(learner):
    learner.do("lesson", "leave")
    assert learner.text("brief") == ""
    assert learner.store.scenario == replace(read(INDEX), title="", notes="")


def reloaded(visitor, new_visitor):
    return new_visitor().start(own=to_data(visitor.store.scenario))


def test_a_further_run_that_misses_is_named_and_can_be_shown_and_worked_on(visitor):
    visitor.do("header", "lesson", name="137-is-not-always-oom")
    visitor.do("lesson", "task")
    assert "The OOM comes first" not in visitor.text("brief")
    visitor.edit("lastRetry.exitCode == '137'", "retries == '2'")
    assert "another would not: The OOM comes first Not met: Memory of sort: 4Gi, 16Gi (now 4Gi, 4Gi)" in visitor.text(
        "brief"
    )
    assert not is_solved(visitor)

    visitor.do("lesson", "show_case")
    assert visitor.plotted == [(4096, "OOM"), (4096, "success")]
    visitor.edit("retries == '2'", "lastRetry.message contains 'OOM'")
    assert "A further run: The OOM comes first Met: Phase: Succeeded Met: Memory" in visitor.text("brief")
    assert not is_solved(visitor)
    visitor.do("lesson", "restore")
    assert "Solved. Also in 2 further runs." in visitor.text("brief")


def test_a_reload_does_not_take_the_pupils_state_for_the_lesson(new_visitor):
    visitor = new_visitor().start(link=links.encode(replace(read(OWN_LESSON), node_memory="3Gi")))
    original = visitor.store.scenario
    visitor.edit("? 4", "? 3")
    visitor.do("source", "node_memory", value="")
    again = reloaded(visitor, new_visitor)
    assert "The cluster's nodes must stay as they were. Put back" in again.text("brief")
    again.do("lesson", "restore")
    assert is_solved(again)
    again.do("lesson", "restart")
    assert again.store.scenario == original


def test_renaming_a_template_does_not_escape_its_failures(learner):
    name = learner.store.scenario.failures[0].template
    learner.do("lesson", "task")
    learner.edit(name, "renamed")
    assert f"failures are those of {name}" in learner.text("brief")


def test_an_adapted_lesson_is_held_to_its_own_failures(visitor):
    course = lessons.lesson("limit-counts-retries")
    visitor.do("header", "lesson", name="limit-counts-retries")
    failures = (FailureRule(then=replace(course.failures[0].then, exit_code=7)),)
    visitor.open(dump(replace(course, failures=failures, lesson=replace(course.lesson, start=None))))
    visitor.do("lesson", "task")
    visitor.edit("limit: 2", "limit: 4")
    assert is_solved(visitor)
    assert "Lesson 1 of" not in visitor.text("brief")


def test_a_draft_that_records_no_start_is_work_on_the_courses_lesson(new_visitor):
    course = lessons.lesson("memory-that-forgets")
    draft = replace(
        course, manifest=f"{course.manifest}# mine\n", lesson=replace(course.lesson, start=None, hint="Old")
    )
    visitor = new_visitor().start(own=to_data(draft))
    assert (visitor.store.scenario.manifest, hides_run(visitor)) == (draft.manifest, False)


def test_a_scenario_file_typed_by_hand_is_read(visitor):
    visitor.edit(visitor.store.scenario.manifest, OWN_LESSON)
    visitor.do("source", "open_scenario_file")
    assert "How many <b>pods</b>?" in visitor.text("brief")


def answer_from_storage(visitor, stored, *, is_full=False):
    """Do as static/js/progress.js does."""
    for args in [args for name, args in visitor.commands if name == "progress"]:
        if not is_full:
            stored[args["key"]] = args["record"]
        visitor.do("lesson", "stored_progress", records=stored, answered=args["key"])


def test_progress_and_predictions_come_back_after_a_reload(visitor, new_visitor):
    visitor.do("header", "lesson", name="limit-counts-retries")
    visitor.do("lesson", "answer", choice=1)
    visitor.do("lesson", "answer", choice=2)
    visitor.edit("limit: 2", "limit: 4")
    assert "Kept" not in visitor.text("header")
    answer_from_storage(visitor, stored := {"damaged": None, "odd": {"choice": "x", "solved": 1}})

    again = new_visitor()
    again.do("lesson", "stored_progress", records=stored)
    again.start().do("header", "lesson", name="limit-counts-retries")
    assert "What the limit counts predicted wrong , Solved 2" in again.text("header")
    assert f"1 of {len(lessons.lessons())} solved. Kept in this browser." in again.text("header")
    assert "Not quite. The answer: 3 pods." in again.text("brief")
    again.do("lesson", "forget_progress")
    assert (hides_run(again), "solved" in again.text("header").lower()) == (True, False)


def test_progress_that_the_browser_refuses_is_shown_but_not_called_kept(visitor):
    visitor.do("header", "lesson", name="memory-that-forgets")
    visitor.do("lesson", "solve")
    answer_from_storage(visitor, {}, is_full=True)
    assert "Solved with the solution" in visitor.text("header")
    assert "This browser has not stored your progress" in visitor.text("header")
    assert "Kept" not in visitor.text("header")


def test_a_teacher_writes_a_lesson_and_shares_it_unsolved(visitor, new_visitor):
    def write(action, **args):
        visitor.do("lesson-form", action, **args)

    visitor.open('scenario: 1\nmanifest: "retryStrategy: {limit: 1}"\nfailures: [{sequence: [1, 1]}]')
    write("open")
    write("text", name="question", value="How many pods?")
    write("choices", value="One\nTwo\n")
    assert "No choice is marked as right. There are no goals" in visitor.text("brief")
    write("answer", value="2")
    write("choices", value="None\nOne\nTwo")
    write("take_goals")
    assert "The start already meets the goals." in visitor.text("brief")

    visitor.edit("limit: 1", "limit: 2")
    write("set_solution")
    assert "The solution misses a goal. Phase: Succeeded, not Failed." in visitor.text("brief")
    write("take_goals")
    visitor.run(_change(visitor, failures=(FailureRule(then=Outcome.of("oom")),)))
    write("add_case")
    assert "The start misses the goals, and the solution meets them." in visitor.text("brief")
    assert "Copy the lesson unsolved Every link to this lesson has its solution" in visitor.text("lesson-share")
    for action in ("share_link", "share_markdown"):
        visitor.do("session", action, base="")
        assert "may give the answer away" in visitor.last_command("share")["warning"]

    visitor.do("session", "share_unsolved", base="")
    assert visitor.last_command("share")["warning"] == ""
    pupil = new_visitor().start(link=visitor.last_command("share")["text"])
    assert (pupil.store.scenario.manifest, hides_run(pupil)) == ("retryStrategy: {limit: 1}", True)
    pupil.do("lesson", "answer", choice=3)
    assert "Right: Two." in pupil.text("brief")
    pupil.do("lesson", "task")
    pupil.edit("limit: 1", "limit: 9")
    assert "another would not: The pods end in OOM, OOM and OOM" in pupil.text("brief")


def test_a_teacher_revises_a_lessons_start_and_goals(learner, new_visitor):
    learner.do("lesson-form", "open")
    learner.do("lesson-form", "page", value="goals")
    learner.do("lesson-form", "goals", value="phase: Succeeded\nstep: []")
    assert "line 2: There is no field step in expect. Did you mean steps?" in learner.text("brief").replace(
        "Line", "line"
    )
    learner.do("lesson-form", "goals", value="pods: 1  # mine")
    learner.run(_change(learner, failures=()))
    learner.do("lesson-form", "set_solution")
    assert "cannot change the failures" in learner.last_command("toast")["text"]
    learner.do("lesson-form", "set_start")
    learner.do("lesson-form", "close")
    again = reloaded(learner, new_visitor)
    again.do("lesson", "task")
    assert is_solved(again)
    again.do("session", "save")
    assert "start:" not in again.last_command("download")["text"]


async def _change(visitor, **fields):
    visitor.store.change(**fields)
