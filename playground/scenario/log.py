"""The log in which the reader records its facts about one file."""

import copy

from playground.model.location import Location
from playground.model.reading import Assumption, AssumptionKind, ReadingFact, TextRange
from playground.support.lines import split_lines
from playground.support.yaml.tree import YamlNode

MAX_FACTS = 100


class ReadingLog:
    """A file's text, and the facts recorded about it. A fact that an alias brings up again is kept once."""

    def __init__(self, text: str, file: str | None = None) -> None:
        self.text = text
        self.file = file
        self.lines = split_lines(text)
        self._facts: dict[ReadingFact, None] = {}

    def copy(self) -> "ReadingLog":
        other = copy.copy(self)
        other._facts = dict(self._facts)
        return other

    @property
    def is_full(self) -> bool:
        return len(self._facts) >= MAX_FACTS

    def add(self, fact: ReadingFact) -> None:
        if not self.is_full:
            self._facts[fact] = None

    def assume(self, at: YamlNode | int | None, kind: AssumptionKind, *subjects: str | int) -> None:
        self.add(Assumption(self.locate(at), kind, subjects))

    def facts(self) -> tuple[ReadingFact, ...]:
        """The facts in the order of their lines."""
        facts = sorted(self._facts, key=lambda fact: fact.location.line if fact.location else 0)
        if self.is_full:
            facts.append(Assumption(None, AssumptionKind.TOO_MANY_FACTS, (MAX_FACTS,)))
        return tuple(facts)

    def line(self, number: int) -> str:
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""

    def locate(self, at: YamlNode | int | None) -> Location | None:
        """The location of a node or a line number. A made-up node has none."""
        line, column = (at.line, at.column) if isinstance(at, YamlNode) else (at, 0)
        return Location(line, column or None, self.file) if line else None

    def find(self, text: str, within: YamlNode | None = None) -> Location | None:
        """The first occurrence of `text` in the file, or in the lines of a node."""
        numbers = range(within.line, within.last + 1) if within else range(1, len(self.lines) + 1)
        for number in () if self.is_full else numbers:
            if (index := self.line(number).find(text)) >= 0:
                return Location(number, index + 1, self.file)
        return None

    def range_of(self, text: str, line: int, column: int) -> TextRange | None:
        """The first `text` on a line from `column` on. If the column is unknown (0), it must occur only once."""
        written = self.line(line)
        index = written.find(text, max(column - 1, 0))
        if index < 0 or (not column and written.count(text) > 1):
            return None
        return TextRange(Location(line, index + 1, self.file), Location(line, index + 1 + len(text), self.file))
