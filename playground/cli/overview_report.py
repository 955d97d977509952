"""The overview of one workflow as text and as JSON."""

from collections.abc import Callable, Iterator

from playground.analysis.overview import Figure, Overview, OverviewRow
from playground.analysis.what_if import Coverage
from playground.cli.terminal import Line, Text, cells, columns, paragraph
from playground.cli.what_if_report import COVERAGE_COLOURS
from playground.model.document import Json
from playground.model.location import Location
from playground.support import words

Answer = tuple[Coverage, str, str]  # with its title and its causes

_INDENT = [Text("  ")]


def lines(overview: Overview) -> Iterator[Line]:
    """A table of figures for each set of templates that are retried alike, and below it their causes by answer."""
    alike: dict[tuple[Answer, ...], list[OverviewRow]] = {}
    for row in overview.rows:
        alike.setdefault(tuple(_answers(row)), []).append(row)
    for answers, rows in alike.items():
        yield from columns(["TEMPLATE", "MOST PODS", "PEAK", "STRATEGY FROM"], [_figures(row) for row in rows])
        for coverage, answer, causes in answers:
            title = Text(f"{answer}: ", COVERAGE_COLOURS[coverage])
            yield from paragraph(Text(causes), [*_INDENT, title], [Text("    ")])
        yield ()
    notes: dict[str, list[str]] = {}
    for row in overview.rows:
        for note in dict.fromkeys(filter(None, (row.table.note, *(cell.why_unknown for cell in row.cells)))):
            notes.setdefault(note, []).append(words.code(row.label))
    for note in (*(f"{', '.join(names)}: {note}" for note, names in notes.items()), *overview.notes):
        yield from paragraph(Text(note, dim=True))


def _answers(row: OverviewRow) -> Iterator[Answer]:
    by_answer: dict[tuple[Coverage, str], list[str]] = {}
    for cell in row.cells:
        if cell.coverage == "some":
            yield "some", cell.answer, f"{cell.cause.label}. {cell.sentence}"
        else:
            by_answer.setdefault((cell.coverage, cell.answer), []).append(cell.cause.label)
    yield from ((coverage, answer, ", ".join(causes)) for (coverage, answer), causes in by_answer.items())


def _figures(row: OverviewRow) -> list[Line]:
    remarks = ["fan-out"] * row.is_looped + ["not reached"] * (not row.calls)
    label = f"{row.label} ({', '.join(remarks)})" if remarks else row.label
    sources = "unknown" if row.strategy is None else ", ".join(source.label for source in row.strategy) or "none"
    return cells(label, _figure(row.pods, "{:,}".format), _figure(row.peak_memory, words.memory), sources)


def _figure(figure: Figure | None, display: Callable[[int], str]) -> str:
    if figure is None:
        return "-"
    return "no bound" if figure.value is None else "at least " * (not figure.is_bound) + display(figure.value)


def to_data(overview: Overview) -> Json:
    return {"templates": [_row_data(row) for row in overview.rows], "notes": list(overview.notes)}


def _row_data(row: OverviewRow) -> Json:
    return {
        "template": row.table.template,
        "steps": list(row.steps),
        **_location_data(row.location),
        "calls": row.calls,
        "mostPods": _figure_data(row.pods),
        "peakMemory": _figure_data(row.peak_memory),
        "strategy": row.strategy and [{"from": one.label, **_location_data(one.location)} for one in row.strategy],
        "causes": {
            cell.cause.key: {
                "retried": cell.coverage,
                "why": cell.sentence,
                "endings": {one.label: one.answer for one in cell.endings},
            }
            for cell in row.cells
        },
        "note": row.table.note,
    }


def _figure_data(figure: Figure | None) -> Json | None:
    return None if figure is None else {"value": figure.value, "complete": figure.is_bound}


def _location_data(location: Location | None) -> Json:
    return {"file": location and location.file, "line": location and location.line}
