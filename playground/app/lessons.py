"""The course: the scenarios in examples/, in the order of their file names."""

import zlib
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from playground.analysis.lesson import start_of, unsolved, with_start
from playground.app.resources import EXAMPLES
from playground.model.scenario import Scenario
from playground.scenario.reader import read

_OPENING = "memory-that-forgets"


class Example(NamedTuple):
    name: str  # of its file, without the number
    scenario: Scenario


@cache
def lessons() -> tuple[Example, ...]:
    return tuple(
        Example(file.stem.partition("-")[2], with_start(read(file.read_text(encoding="utf-8"))))
        for file in sorted(EXAMPLES.glob("*.yaml"))
    )


def lesson(name: str) -> Scenario:
    return next(example.scenario for example in lessons() if example.name == name)


@cache
def opening() -> Scenario:
    """What a newcomer sees: one lesson's run as a finished example, with no question and no task."""
    example = lesson(_OPENING)
    return replace(example, title=f"Example: {example.title}", lesson=None, expect=None)


def is_opening(scenario: Scenario) -> bool:
    """Whether this is the opening example, edited or not."""
    return scenario.lesson is None and (scenario.title, scenario.notes) == (opening().title, opening().notes)


def position(scenario: Scenario) -> int | None:
    """The index of the scenario's lesson in the course. A lesson that a teacher has revised is not in it."""
    task = (scenario.lesson, scenario.expect)
    return next((index for index, (_, one) in enumerate(lessons()) if (one.lesson, one.expect) == task), None)


def progress_key(scenario: Scenario) -> str:
    """The name under which a browser stores the progress in this lesson."""
    if (index := position(scenario)) is not None:
        return lessons()[index].name
    content = (scenario.title, scenario.lesson and replace(scenario.lesson, start=None), start_of(scenario).manifest)
    return f"#{zlib.crc32(ascii(content).encode()):08x}"


def original_of(scenario: Scenario) -> Scenario | None:
    """The lesson or opening example that a scenario started as, if any."""
    if scenario.lesson is None:
        return opening() if is_opening(scenario) or scenario.failures == opening().failures else None
    return unsolved(scenario)


def as_opened(scenario: Scenario, *, is_draft: bool = False) -> Scenario:
    """The scenario with its lesson's start recorded.

    A file or link that records none is at its start. A draft that records none is work on one of the course's lessons,
    if it has that one's title and question.
    """
    if is_draft and (own := scenario.lesson) and not own.start:
        for _, one in lessons():
            if one.lesson and (one.title, one.lesson.question) == (scenario.title, own.question):
                return replace(scenario, lesson=replace(own, start=one.lesson.start))
    return with_start(scenario)
