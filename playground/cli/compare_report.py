"""The table that `run` prints for a scenario with `compare`."""

from collections.abc import Iterator

from playground.analysis import compare
from playground.cli.run_report import MOST_ATTEMPTS, TONES, memory_cell
from playground.cli.terminal import Line, Text, cells, columns, paragraph
from playground.model.scenario import Scenario
from playground.support import words
from playground.support.work import run_to_end


def lines(scenario: Scenario) -> Iterator[Line]:
    comparison = run_to_end(compare.compare(scenario))
    titles = ["RUN", "OUTCOME", "PODS", "TIME"]
    if any(entry.run and entry.run.summary.peak_memory for entry in comparison.entries):
        titles += ["PEAK", "GIB-HOURS", "EACH ATTEMPT"]
    header, *table = columns(titles, [_row(entry)[: len(titles)] for entry in comparison.entries])
    yield ()
    yield [Text(comparison.headline, bold=True)]
    yield header
    for entry, line in zip(comparison.entries, table, strict=True):
        yield line
        yield from paragraph(Text(entry.error or entry.difference, dim=True), [Text("  ")])


def _row(entry: compare.ComparisonEntry) -> list[Line]:
    title = [Text(words.shorten(entry.title, 40))]
    if entry.run is None:
        return [title, [Text("Cannot be read", "red")], *cells(*[""] * 5)]
    summary, curve = entry.run.summary, entry.run.curve
    figures = cells(
        f"{summary.pods:,}",
        words.duration(summary.duration),
        memory_cell(summary.peak_memory),
        words.decimal(summary.gib_hours),
        " ".join(memory_cell(row.request) for row in curve.rows[: MOST_ATTEMPTS * 2])
        if curve and summary.peak_memory
        else "",
    )
    return [title, [Text(entry.run.outcome, TONES[entry.run.verdict.tone][1])], *figures]
