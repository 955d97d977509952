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
    """The lesson or opening example that a scenario started as, if any. A teacher's own lesson stands for itself."""
    if scenario.lesson is None:
        return opening() if (scenario.title, scenario.notes) == (opening().title, opening().notes) else None
    return next((example.scenario for example in lessons() if example.scenario.lesson == scenario.lesson), scenario)
