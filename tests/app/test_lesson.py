"""The lesson card."""

from dataclasses import replace
from pathlib import Path

import pytest

from playground.app import lessons
from playground.scenario.file import links
from playground.scenario.file.format import to_data
from playground.scenario.reader import read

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

    learner.do("lesson", "restore_failures")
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
