"""The report of `run --what-if`: the what-if table and the risks of one template, and the workflow's worst case."""

from collections.abc import Callable, Iterator, Mapping

from playground.analysis import risks, what_if, worst_case
from playground.analysis.bound_gaps import Measure
from playground.cli.run_report import memory_cell
from playground.cli.source import SourceText
from playground.cli.terminal import Line, Text, cells, columns, paragraph
from playground.disk.folders import BadInput
from playground.explain import attempts
from playground.model.result import Result
from playground.model.scenario import Scenario
from playground.support import words
from playground.support.work import run_to_end
from playground.trials import call_groups
from playground.trials.call_groups import CallGroup

COVERAGE_COLOURS = {"all": "green", "some": "yellow", "none": "red", "waits": "red", "unknown": None}

_INDENT = [Text("  ")]
_MEASURES: Mapping[Measure, tuple[str, Callable[[int], str]]] = {
    "pods": ("Most pods", "{:,}".format),
    "duration": ("Longest time", words.duration),
    "memory": ("Peak memory", words.memory),
}


def lines(source: SourceText, scenario: Scenario, result: Result, template: str | None) -> list[Line]:
    """The report for `template`, by default that of the main series. Raises BadInput if there is no such template."""
    survey = run_to_end(call_groups.survey(scenario, result))
    if (group := _chosen(survey.groups, result, template)) is None:
        return [(), [Text("The run has no pod, so there is no failure to try.")]]
    table = run_to_end(what_if.table(survey.submission, group))
    searched = run_to_end(risks.search(survey.submission, group))
    worst = run_to_end(worst_case.search(scenario, result))
    return [(), *_table(source, table), *_risks(source, searched), (), *_worst_case(worst)]


def _chosen(groups: list[CallGroup], result: Result, template: str | None) -> CallGroup | None:
    if template is None:
        reached = {group.template: group for group in reversed(groups) if group.reach}
        main = attempts.main_series([one for one in attempts.series(result) if one.template in reached])
        return reached[main.template] if main else None
    if group := next((group for group in groups if group.has_template(template)), None):
        return group
    names = [words.code(name) for name in dict.fromkeys(group.template for group in groups) if name]
    others = f" It has pods of {words.listing(names, 12)}." * bool(names)
    raise BadInput(f"The run has no pod of a template named {words.code(template)}.{others}", "--template")


def _table(source: SourceText, table: what_if.WhatIfTable) -> Iterator[Line]:
    yield from paragraph(Text(f"What if the first pod of {words.code(table.template)} fails", bold=True))
    if table.causes:
        titles = ["CAUSE", "THEN", "WAIT", "NEXT REQUEST", "NEXT LIMIT"]
        header, *body = columns(titles, [_row(row) for row in table.causes])
        yield header
        for row, line in zip(table.causes, body, strict=True):
            yield line
            if not all(one.retried == "own" and one.is_covered for one in row.failing) or not row.example:
                location = row.example.location if row.example else None
                yield from paragraph(Text(row.sentence, dim=True), _INDENT, where=source.where(location))
    yield from paragraph(Text(table.note))


def _row(row: what_if.CauseRow) -> list[Line]:
    retried = next((one for one in row.endings if one.wait is not None), None)
    figures = ["-"] * 3
    if retried:
        figures = [words.duration(retried.wait or 0), memory_cell(retried.request), memory_cell(retried.limit)]
    return [*cells(row.cause.label), [Text(row.answer, COVERAGE_COLOURS[row.coverage])], *cells(*figures)]


def _risks(source: SourceText, searched: risks.RiskSearch) -> Iterator[Line]:
    for risk in searched.found:
        text = f"{words.sentence(risk.title)} {risk.sentence} Failures that show it: {risk.witness.story}."
        yield from paragraph(Text(text), [Text("! ", "yellow")], where=source.where(risk.location))
    yield from paragraph(Text(searched.gap, dim=True))


def _worst_case(worst: worst_case.WorstCase) -> Iterator[Line]:
    yield from paragraph(Text("The worst case of the workflow", bold=True))
    rows = []
    for measure, extreme in worst.extremes.items():
        title, display = _MEASURES[measure]
        value = "no bound" if extreme.value is None else "at least " * (not extreme.is_bound) + display(extreme.value)
        rows.append(cells(title, f"{value} {extreme.if_lost}".strip(), extreme.witness.story))
    if rows:
        yield from columns(["MEASURE", "WORST", "FAILURES"], rows)
    yield from paragraph(Text(f"{worst.coverage} {worst.assumptions}".strip(), dim=True))
