"""The overview of one workflow as text and as JSON."""

from collections.abc import Iterator

from playground.analysis.overview import Figure, Overview, OverviewRow
from playground.analysis.what_if import CauseRow
from playground.cli.terminal import Line, Text, paragraph
from playground.cli.what_if_report import COVERAGE_COLOURS
from playground.model.document import Json
from playground.model.location import Location
from playground.support import words

_INDENT = [Text("  ")]


def lines(overview: Overview) -> Iterator[Line]:
    """For each template its figures, and then the causes grouped by their answer."""
    for row in overview.rows:
        yield [Text(row.label, bold=True), Text(f"  {_summary(row)}")]
        by_answer: dict[tuple[str, str], list[CauseRow]] = {}
        for cell in row.cells:
            by_answer.setdefault((cell.coverage, "" if cell.coverage == "some" else cell.answer), []).append(cell)
        for (coverage, answer), found in by_answer.items():
            causes = (
                "; ".join(map(_describe, found)) if coverage == "some" else ", ".join(one.cause.label for one in found)
            )
            title = Text(f"{answer or 'Only some endings'}: ", COVERAGE_COLOURS[coverage])
            yield from paragraph(Text(causes), [*_INDENT, title], [Text("    ")])
        for note in dict.fromkeys((row.table.note, *(cell.why_unknown for cell in row.cells))):
            yield from paragraph(Text(note, dim=True), _INDENT)
    for note in overview.notes:
        yield from paragraph(Text(note, dim=True))


def _describe(cell: CauseRow) -> str:
    return f"{cell.cause.label} (not {' / '.join(one.label for one in cell.failing if not one.is_covered)})"


def _summary(row: OverviewRow) -> str:
    if row.pods is None or row.strategy is None:
        return ""
    parts = ["no bound on pods" if row.pods.value is None else _bound(row.pods) + words.count(row.pods.value, "pod")]
    if peak := row.peak_memory:
        parts.append("no bound on memory" if peak.value is None else _bound(peak) + words.memory(peak.value))
    sources = ", ".join(source.label for source in row.strategy)
    return f"{', '.join(parts)} for each call; {f'strategy from: {sources}' if sources else 'no strategy'}"


def _bound(figure: Figure) -> str:
    return "up to " if figure.is_bound else "at least "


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
