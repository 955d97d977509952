"""What only the user can say about a CSV, such as the unit of a column of bare numbers."""

from collections.abc import Iterable
from enum import StrEnum

from playground.model.errors import ScenarioError


class Topic(StrEnum):
    """What a question is about. The values are the names of the command's flags."""

    MEMORY_COLUMN = "memory-column"
    MEMORY_UNIT = "memory-unit"
    DURATION_COLUMN = "duration-column"
    DURATION_UNIT = "duration-unit"
    DECIMAL_MARK = "decimal-mark"


class Ambiguous(ScenarioError):
    """The text can be read in several ways. Read it again with one of the `choices` as the answer to `topic`."""

    def __init__(self, question: str, line: int, topic: Topic, choices: Iterable[str]) -> None:
        super().__init__(question, line)
        self.topic = topic
        self.choices = tuple(choices)
