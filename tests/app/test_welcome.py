"""A newcomer's first minute."""

import pytest

from playground.app import lessons
from playground.model.scenario import Scenario
from playground.scenario.file.format import to_data

pytestmark = pytest.mark.usefixtures("no_trials")


def test_a_newcomer_sees_a_finished_example_and_the_ways_on(visitor):
    said = visitor.text("brief")
    assert all(way in said for way in ("Paste my workflow", "Start from a recipe", "Take the course"))
    assert "Lesson" not in said
    assert visitor.text("verdict").startswith("Succeeded")


def empty_the_editor(visitor):
    visitor.edit(visitor.store.scenario.manifest, "")


@pytest.mark.parametrize(
    "prepare",
    [
        lambda visitor: None,
        lambda visitor: visitor.do("brief", "blank"),
        lambda visitor: visitor.do("brief", "close"),
        lambda visitor: visitor.do("failures", "add", kind="oom"),
        empty_the_editor,
    ],
)
def test_a_first_paste_starts_clean(visitor, example, prepare):
    mine = example.manifest.replace(visitor.store.run.result.name, "mine")
    visitor.do("header", "release", value="3.7")
    prepare(visitor)
    visitor.paste(mine)
    assert visitor.store.scenario == Scenario(mine, "3.7")
    assert visitor.text("brief") == ""


def test_an_empty_editor_leads_back_to_the_example(visitor):
    visitor.do("brief", "blank")
    assert visitor.last_command("focus") == {"id": "editor"}
    assert "See an example" in visitor.text("brief")
    visitor.do("brief", "example")
    assert visitor.store.scenario == lessons.opening()


def test_the_course_goes_on_at_the_first_unsolved_lesson(visitor):
    visitor.do("lesson", "stored_progress", records={lessons.lessons()[0].name: {"solved": True}})
    visitor.do("brief", "course")
    assert "Lesson 2 of" in visitor.text("brief")


def test_a_returning_visitor_gets_their_draft_and_no_introduction(new_visitor, example):
    visitor = new_visitor().start(latest=to_data(example))
    assert visitor.store.scenario == example
    assert "Paste my workflow" not in visitor.text("brief")
