"""Reading a column of sizes or durations, with the units and number formats of spreadsheets and dashboards."""

import math
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from playground.model.errors import ScenarioError
from playground.scenario.evidence.questions import Ambiguous, Topic
from playground.scenario.evidence.table import title_words
from playground.support import words

MAX_MEMORY = 64 * 2**40
MAX_SECONDS = 366 * 86400

_BYTES = {"b": 1, "byte": 1, "bytes": 1} | {
    name: base**power
    for power, prefix in enumerate(("kilo", "mega", "giga", "tera"), 1)
    for base, names in (
        (1000, (prefix[0], f"{prefix[0]}b", f"{prefix}bytes")),
        (1024, (f"{prefix[0]}i", f"{prefix[0]}ib", f"{prefix[:2]}bibytes")),
    )
    for name in names
}
_SECONDS = {
    name: Decimal(size)
    for size, names in (
        ("0.001", "ms msec millis milliseconds"),
        ("1", "s sec secs second seconds"),
        ("60", "m min mins minute minutes"),
        ("3600", "h hr hrs hour hours"),
        ("86400", "d day days"),
    )
    for name in names.split()
}
_NUMBER = r"[0-9.,]{0,30}[0-9](?:e[-+]?[0-9]{1,2})?"
_GROUPING = re.compile(r"(?<=[0-9])[\s'’_](?=[0-9]{3}(?![0-9]))")
_AMOUNT = re.compile(rf"({_NUMBER})\s*([a-z]*)[\s,]*")
_CLOCK = re.compile(rf"(?:([0-9]{{1,3}})(?:-| days?,? ))?([0-9]{{1,5}}):([0-5]?[0-9])(?::({_NUMBER}))?")


class Cell(NamedTuple):
    line: int
    text: str


class Amounts:
    """One column's cells. A bare number has the unit that the user gave, or else the one in the column's title."""

    def __init__(self, title: str, cells: Sequence[Cell], separator: str, answers: Mapping[Topic, str]) -> None:
        self._title = title
        self._cells = [Cell(cell.line, _GROUPING.sub("", cell.text)) for cell in cells]
        self._answers = answers
        self.has_powers_of_ten = False
        """Whether a size that has been read was in a unit such as GB, which some tools take for GiB."""
        self._decimal_mark = answers.get(Topic.DECIMAL_MARK) or _decimal_mark(self._cells, separator)

    def sizes(self) -> list[int]:
        """In bytes."""
        sizes = [self._size(cell) for cell in self._cells]
        if max(sizes) < words.MI:
            message = f"Every size under {words.code(self._title)} is less than 1Mi. Is their unit right?"
            raise ScenarioError(message, self._cells[0].line)
        return sizes

    def durations(self) -> list[int]:
        """In whole seconds, and at least 1."""
        return [self._duration(cell) for cell in self._cells]

    def _size(self, cell: Cell) -> int:
        match = _AMOUNT.fullmatch(cell.text.lower())
        if not match or (match[2] and match[2] not in _BYTES):
            raise self._wrong(cell, "a size such as 512Mi or 1.5 GB")
        unit = match[2] or self._unit(cell, _BYTES, Topic.MEMORY_UNIT, ("B", "KiB", "MiB", "GiB", "MB", "GB"))
        self.has_powers_of_ten |= _BYTES[unit] % 1000 == 0 and bool(match[2] or Topic.MEMORY_UNIT not in self._answers)
        size = math.ceil(self._number(cell, match[1]) * _BYTES[unit])
        if size > MAX_MEMORY:
            raise self._wrong(cell, f"a size within the playground's limit of {MAX_MEMORY // 2**40}Ti")
        return size

    def _duration(self, cell: Cell) -> int:
        text = cell.text.lower()
        if clock := _CLOCK.fullmatch(text):
            seconds = self._clock_time(cell, clock)
        else:
            seconds = self._sum_of_parts(cell, re.sub(r"^p([0-9]+d)?t", r"\1", text))  # ISO 8601's PT1M30S
        if seconds > MAX_SECONDS:
            raise self._wrong(cell, "a duration within the playground's limit of a year")
        return max(1, math.ceil(seconds))

    def _sum_of_parts(self, cell: Cell, text: str) -> Decimal:
        parts = _AMOUNT.findall(text)
        if _AMOUNT.sub("", text) or any(unit not in _SECONDS and (unit or len(parts) > 1) for _, unit in parts):
            raise self._wrong(cell, "a duration such as 90s, 1h 30m or 01:30:00")
        seconds = Decimal()
        for number, unit in parts:
            unit = unit or self._unit(cell, _SECONDS, Topic.DURATION_UNIT, ("ms", "s", "min", "h"))
            seconds += self._number(cell, number) * _SECONDS[unit]
        return seconds

    def _clock_time(self, cell: Cell, clock: re.Match[str]) -> Decimal:
        """With two fields, the unit is that of the first."""
        days, first, second = (int(field or 0) for field in clock.groups()[:3])
        if clock[4] or clock[1]:
            return days * 86400 + first * 3600 + second * 60 + self._number(cell, clock[4] or "0")
        units = {name: size for name, size in _SECONDS.items() if size in (60, 3600)}
        return (first * 60 + second) * units[self._unit(cell, units, Topic.DURATION_UNIT, ("min", "h"))] / 60

    def _unit(self, cell: Cell, units: Mapping[str, object], topic: Topic, choices: Sequence[str]) -> str:
        if (answer := self._answers.get(topic)) is not None:
            if answer.lower() not in units:
                raise ScenarioError(f"{words.code(answer)} is not a unit. Use one of {', '.join(choices)}.")
            return answer.lower()
        if in_title := [word for word in title_words(self._title) if word in units]:
            return in_title[-1]
        question = f"In what unit is {words.code(cell.text)} under {words.code(self._title)}?"
        raise Ambiguous(question, cell.line, topic, choices)

    def _number(self, cell: Cell, text: str) -> Decimal:
        mark = re.escape(self._decimal_mark)
        grouping = "," if self._decimal_mark == "." else "."
        whole = rf"[0-9]*|[0-9]{{1,3}}(?:[{grouping}][0-9]{{2,3}})*[{grouping}][0-9]{{3}}"
        if not re.fullmatch(rf"(?:{whole})(?:{mark}[0-9]+)?(?:e[-+]?[0-9]+)?", text):
            raise self._wrong(cell, f"a number with `{self._decimal_mark}` as its decimal mark, like the others")
        return Decimal(text.replace(grouping, "").replace(",", "."))

    def _wrong(self, cell: Cell, wanted: str) -> ScenarioError:
        said = words.code(words.truncate(cell.text))
        return ScenarioError(f"{said} under {words.code(self._title)} is not {wanted}.", cell.line)


def _decimal_mark(cells: Sequence[Cell], separator: str) -> str:
    """`1,5` and `1,234.5` settle it. `1,234` does not, nor does `1.234` in a file whose separator is not a comma."""
    unclear = None
    for cell in cells:
        for number in re.findall(r"[0-9]*[.,][0-9.,]*[0-9]", cell.text):
            marks = re.findall("[.,]", number)
            if len(marks) > 1 and len(set(marks)) == 1:
                return "," if marks[0] == "." else "."
            if ":" in cell.text or not re.fullmatch("[1-9][0-9]{0,2}[.,][0-9]{3}", number):
                return str(marks[-1])
            if "," in number or separator != ",":
                unclear = unclear or cell
    if unclear:
        question = f"Which is the decimal mark? {words.code(unclear.text)} can be read in two ways."
        raise Ambiguous(question, unclear.line, Topic.DECIMAL_MARK, ".,")
    return "."
