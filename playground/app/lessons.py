"""The scenarios in examples/, in the order of their file names."""

from functools import cache
from typing import NamedTuple

from playground.app.resources import EXAMPLES
from playground.model.scenario import Scenario
from playground.scenario.reader import read

_OPENING = "memory-that-forgets"


class Example(NamedTuple):
    name: str  # of its file, without the number
    scenario: Scenario


@cache
def lessons() -> tuple[Example, ...]:
    files = sorted(EXAMPLES.glob("*.yaml"))
    return tuple(Example(file.stem.partition("-")[2], read(file.read_text(encoding="utf-8"))) for file in files)


def lesson(name: str) -> Scenario:
    return next(example.scenario for example in lessons() if example.name == name)


def opening() -> Scenario:
    """What a newcomer sees."""
    return lesson(_OPENING)


def original_of(scenario: Scenario) -> Scenario | None:
    """The course's version of a lesson, or the scenario itself for a teacher's own. None if it is not a lesson."""
    if scenario.lesson is None:
        return None
    return next((example.scenario for example in lessons() if example.scenario.lesson == scenario.lesson), scenario)
