"""The log in which the reader records its facts about one file."""

import copy
from collections.abc import Iterable

from playground.model.location import Location
from playground.model.reading import Assumption, AssumptionKind, ReadingFact, StandIn, TextRange
from playground.support.lines import split_lines
from playground.support.yaml.tree import YamlNode

MAX_FACTS = 100


def listed(facts: Iterable[ReadingFact]) -> tuple[ReadingFact, ...]:
    """The facts by file and line, within the limit. Stand-ins, of which there can be many, are the first to go."""
    kept = sorted(dict.fromkeys(facts), key=lambda fact: isinstance(fact, StandIn))[:MAX_FACTS]
    kept.sort(key=lambda fact: (fact.location.file or "", fact.location.line) if fact.location else ("", 0))
    if len(kept) == MAX_FACTS:
        kept.append(Assumption(None, AssumptionKind.TOO_MANY_FACTS, (MAX_FACTS,)))
    return tuple(kept)


class ReadingLog:
    """A text, and the facts recorded about it. A fact that an alias brings up again is kept once."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.lines = split_lines(text)
        self.facts: dict[ReadingFact, None] = {}

    def blank(self) -> "ReadingLog":
        """A log of the same text with no facts."""
        other = copy.copy(self)
        other.facts = {}
        return other

    def copy(self) -> "ReadingLog":
        other = self.blank()
        other.facts.update(self.facts)
        return other

    @property
    def is_full(self) -> bool:
        return len(self.facts) >= MAX_FACTS

    def add(self, fact: ReadingFact) -> None:
        if not self.is_full:
            self.facts[fact] = None

    def assume(self, at: YamlNode | int | None, kind: AssumptionKind, *subjects: str | int) -> None:
        self.add(Assumption(self.locate(at), kind, subjects))

    def line(self, number: int) -> str:
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""

    def locate(self, at: YamlNode | int | None) -> Location | None:
        """The location of a node or a line number. A made-up node has none."""
        line, column = (at.line, at.column) if isinstance(at, YamlNode) else (at, 0)
        return Location(line, column or None) if line else None

    def find(self, text: str, within: YamlNode | None = None) -> Location | None:
        """The first occurrence of `text` in the file, or in the lines of a node."""
        numbers = range(within.line, within.last + 1) if within else range(1, len(self.lines) + 1)
        for number in () if self.is_full else numbers:
            if (index := self.line(number).find(text)) >= 0:
                return Location(number, index + 1)
        return None

    def range_of(self, text: str, line: int, column: int) -> TextRange | None:
        """The first `text` on a line from `column` on. If the column is unknown (0), it must occur only once."""
        written = self.line(line)
        index = written.find(text, max(column - 1, 0))
        if index < 0 or (not column and written.count(text) > 1):
            return None
        return TextRange(Location(line, index + 1), Location(line, index + 1 + len(text)))
