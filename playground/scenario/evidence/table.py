"""Finding the memory and duration columns in a table that a spreadsheet or a dashboard exported."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from playground.model.errors import ScenarioError
from playground.scenario.evidence.questions import Ambiguous, Topic
from playground.support import words

_HEADER_ROWS = 50  # how far down the header may be
_SEPARATORS = "\t;,| "
_MEMORY = {"memory", "mem", "ram", "rss", "maxrss"}
_DURATION = {"duration", "runtime", "realtime", "walltime", "elapsed", "time", "seconds", "minutes", "hours"}
_NOT_MEASURED = {"request", "requests", "requested", "req", "limit", "limits", "reserved", "allocated", "percent"}
_NOT_A_DURATION = {"start", "end", "finish", "creation", "submit", "date", "stamp", "cpu", "queue", "wait"}
_SUMMARY = re.compile(r"(grand |sub)?(totals?|sum|average|avg|mean|median|max(imum)?|min(imum)?)\W*", re.IGNORECASE)


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""


class Column(NamedTuple):
    position: int
    title: str


class Table(NamedTuple):
    """The rows under a header that names a memory column, a duration column or both."""

    separator: str
    header: Row
    rows: list[Row]
    summaries: list[Row]  # such as "Total" and "Average", which are no runs
    memory: Column | None
    duration: Column | None


def title_words(title: str) -> list[str]:
    """`peakRSS (MiB)` gives peak, rss and mib."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", title).lower()
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<![a-z])([kmgt]i?)[ _-]b(?![a-z])", r"\1b", spaced))


def read_table(text: str, answers: Mapping[Topic, str]) -> Table:
    """Raises ScenarioError if there is no such header, and Ambiguous if several columns could be meant."""
    text = text.removeprefix("\ufeff")
    separator, header = _find_header(text, answers)
    rows: list[Row] = []
    summaries: list[Row] = []
    for row in _rows(text, separator):
        if row.line <= header.line or row.cells == header.cells or _is_decoration(row):
            continue
        if any(row.cells[len(header.cells) :]):
            advice = " Put a value that has a comma in quotes." if separator == "," else ""
            raise ScenarioError(f"This row has more cells than the header's {len(header.cells)}.{advice}", row.line)
        (summaries if _SUMMARY.fullmatch(next(filter(None, row.cells))) else rows).append(row)
    memory = _choose(_memory_columns(header), header, Topic.MEMORY_COLUMN, answers)
    duration = _choose(_duration_columns(header, rows), header, Topic.DURATION_COLUMN, answers)
    return Table(separator, header, rows, summaries, memory, duration)


def _rows(text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            yield Row(reader.line_num, [cell.strip() for cell in cells])
    except csv.Error:
        raise ScenarioError("This cannot be read as CSV. Is a closing quote missing?", reader.line_num) from None


def _is_decoration(row: Row) -> bool:
    """An empty row, a comment, or the rule under a header."""
    joined = "".join(row.cells)
    return not joined.strip("-=:+") or joined.startswith("#")


def _find_header(text: str, answers: Mapping[Topic, str]) -> tuple[str, Row]:
    """Of all rows and separators, the one that names most. A title such as "Memory use" has no values under it."""
    named = {answers[topic].lower() for topic in (Topic.MEMORY_COLUMN, Topic.DURATION_COLUMN) if topic in answers}
    candidates: list[tuple[tuple[bool, ...], str, Row]] = []
    for separator in _SEPARATORS:
        rows = [row for row in islice(_rows(text, separator), _HEADER_ROWS) if not _is_decoration(row)]
        for row, below in zip(rows, [*rows[1:], Row(0, [])], strict=False):
            memory, duration = set(_memory_columns(row)), set(_duration_columns(row, []))
            chosen = {Column(*each) for each in enumerate(row.cells) if each[1].lower() in named}
            if columns := memory | duration | chosen:
                has_values = any(below.cell(column.position)[:1].isdigit() for column in columns)
                has_both = bool(memory - duration and duration - memory)
                is_split = len(row.cells) > 1 and separator != " "
                candidates.append(((has_values, has_both, is_split), separator, row))
    if not candidates:
        raise ScenarioError("No row names a `memory` or a `duration` column. Add a header: `memory,duration`.", 1)
    _, separator, header = max(candidates, key=lambda candidate: candidate[0])
    return separator, header


def _columns(header: Row, wanted: set[str], unwanted: set[str]) -> list[Column]:
    named = ((Column(*each), set(title_words(each[1]))) for each in enumerate(header.cells))
    return [column for column, said in named if said & wanted and not said & unwanted and "%" not in column.title]


def _memory_columns(header: Row) -> list[Column]:
    """Beside `peak_rss`, as in a Nextflow trace, plain `memory` is what was requested."""
    columns = _columns(header, _MEMORY, _NOT_MEASURED)
    return [each for each in columns if {"peak", "max", "maxrss"} & set(title_words(each.title))] or columns


def _duration_columns(header: Row, rows: list[Row]) -> list[Column]:
    """A column that is called just `Time` gives way to a better one, and is none if it holds dates."""
    columns = _columns(header, _DURATION, _NOT_MEASURED | _NOT_A_DURATION)
    columns = [each for each in columns if not (rows and _is_date(rows[0].cell(each.position)))]
    return [each for each in columns if title_words(each.title) != ["time"]] or columns


def _is_date(cell: str) -> bool:
    return bool(re.match(r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}(?!\d)|1\d{9}(\d{3})?$", cell))


def _choose(columns: list[Column], header: Row, topic: Topic, answers: Mapping[Topic, str]) -> Column | None:
    if (title := answers.get(topic)) is not None:
        for position, cell in enumerate(header.cells):
            if cell.lower() == title.lower():
                return Column(position, cell)
        known = words.listing([words.code(cell) for cell in header.cells if cell])
        raise ScenarioError(f"There is no column {words.code(title)}. The header has {known}.", header.line)
    if len({column.title.lower() for column in columns}) < len(columns):
        raise ScenarioError(f"Two columns are called {words.code(columns[0].title)}. Rename one.", header.line)
    if len(columns) > 1:
        what = "the peak memory" if topic == Topic.MEMORY_COLUMN else "the running time"
        raise Ambiguous(f"Which column has {what}?", header.line, topic, (column.title for column in columns))
    return columns[0] if columns else None
