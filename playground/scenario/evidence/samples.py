"""A job's `samples` from a CSV of peak memory and duration."""

from collections.abc import Mapping
from typing import NamedTuple

from playground.model.errors import ScenarioError
from playground.model.scenario import Sample
from playground.scenario.evidence.amounts import Amounts, Cell
from playground.scenario.evidence.questions import Topic
from playground.scenario.evidence.table import Column, Row, Table, read_table
from playground.scenario.file.odds import MAX_SAMPLES
from playground.support import words
from playground.support.words import MI
from playground.support.yaml.tree import check_size

_NO_VALUE = {"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none", "undefined"}


class Samples(NamedTuple):
    """The runs in a CSV, with sentences on what was read and what was left out."""

    samples: tuple[Sample, ...]
    notes: tuple[str, ...]


def read_samples(text: str, template: str | None = None, answers: Mapping[Topic, str] | None = None) -> Samples:
    """Of a file with a `template` column, only that template's rows are read.

    Raises ScenarioError, which is an `Ambiguous` if an entry in `answers` would settle it.
    """
    check_size(text)
    answers = answers or {}
    table = read_table(text, answers)
    columns = [column for column in (table.memory, table.duration) if column]
    if not columns:
        raise ScenarioError("This has no column of peak memory, and none of durations.", table.header.line)
    rows = _rows_of(template, table)
    complete = [row for row in rows if not any(row.cell(each.position).lower() in _NO_VALUE for each in columns)]
    if not complete:
        raise ScenarioError(f"No row has a value under {_titles(columns)}.", table.header.line)
    if len(complete) > MAX_SAMPLES:
        raise ScenarioError(f"This has more than the playground's limit of {MAX_SAMPLES:,} rows.")

    def amounts(column: Column) -> Amounts:
        cells = [Cell(row.line, row.cell(column.position)) for row in complete]
        return Amounts(column.title, cells, table.separator, answers)

    absent = [None] * len(complete)
    memory = amounts(table.memory) if table.memory else None
    sizes = [memory_text(size) for size in memory.sizes()] if memory else absent
    durations = amounts(table.duration).durations() if table.duration else absent
    notes = [f"Read {words.count(len(complete), 'run')} from {_titles(columns)}."]
    if memory and memory.has_powers_of_ten:
        notes.append("K, M and G were read as powers of 1,000. Slurm and Nextflow mean 1,024, up to 7% more.")
    if len(columns) == 1:
        notes.append(f"The file has no column of {'durations' if table.memory else 'peak memory'}.")
    if lacking := len(rows) - len(complete):
        notes.append(f"Left out {words.count(lacking, 'row')} with a value missing.")
    if table.summaries:
        lines = words.listing([str(row.line) for row in table.summaries])
        notes.append(f"Left out the totals or averages on line {lines}.")
    return Samples(tuple(map(Sample, sizes, durations)), tuple(notes))


def memory_text(size: int) -> str:
    """A quantity in whole mebibytes, rounded up, unless the size is whole megabytes."""
    return f"{size // 10**6}M" if size % MI and not size % 10**6 else f"{-(-size // MI)}Mi"


def _rows_of(template: str | None, table: Table) -> list[Row]:
    titles = [cell.lower() for cell in table.header.cells]
    if template is None or "template" not in titles:
        return table.rows
    position = titles.index("template")
    if rows := [row for row in table.rows if row.cell(position) == template]:
        return rows
    found = words.listing([words.code(name) for name in dict.fromkeys(row.cell(position) for row in table.rows)])
    raise ScenarioError(f"No row is of the template {words.code(template)}. The file has {found}.", table.header.line)


def _titles(columns: list[Column]) -> str:
    return words.listing([words.code(column.title) for column in columns])
