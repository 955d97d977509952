"""The report of `run --what-if`: the what-if table and the worst case for one template."""

from collections.abc import Callable, Iterator

from playground.analysis import what_if, worst_case
from playground.cli.run_report import memory_cell
from playground.cli.source import BadInput, SourceText
from playground.cli.terminal import Line, Text, cells, columns, paragraph
from playground.explain import attempts, nodes
from playground.model.result import Result
from playground.model.scenario import Scenario
from playground.support import words
from playground.support.work import run_to_end

_INDENT = [Text("  ")]


def lines(source: SourceText, scenario: Scenario, result: Result, template: str | None) -> list[Line]:
    """The report for `template`, by default that of the main series. Raises BadInput if the run has no pod of it."""
    with_pods = list(dict.fromkeys(node.qualified_template for node in result.nodes if node.type in nodes.WORK_TYPES))
    if template is None:
        main = attempts.main_series([one for one in attempts.series(result) if one.template in with_pods])
        if main is None:
            return [(), [Text("The run has no pod, so there is no failure to try.")]]
        template = main.template
    elif not any(node.has_template(template) for node in result.nodes if node.type in nodes.WORK_TYPES):
        others = f" It has pods of {words.listing([words.code(name) for name in with_pods], 12)}." * bool(with_pods)
        raise BadInput(f"The run has no pod of a template named {words.code(template)}.{others}", "--template")
    table = run_to_end(what_if.table(scenario, result, template))
    worst = run_to_end(worst_case.search(scenario, result, template))
    return [(), *_table(source, table), (), *_worst_case(source, worst)]


def _table(source: SourceText, table: what_if.WhatIfTable) -> Iterator[Line]:
    yield from paragraph(Text(f"What if the first pod of {words.code(table.template)} fails", bold=True))
    if table.rows:
        titles = ["FAILURE", "PHASE", "EXIT CODE", "THEN", "WAIT", "NEXT REQUEST", "NEXT LIMIT"]
        header, *body = columns(titles, [_row(row) for row in table.rows])
        yield header
        for row, line in zip(table.rows, body, strict=True):
            yield line
            if row.retried != "own" or row.obstacle:
                why = f"{row.sentence} {row.obstacle}".strip()
                yield from paragraph(Text(why, dim=True), _INDENT, line=source.line(row.line))
    yield from paragraph(Text(table.note))


def _row(row: what_if.WhatIfRow) -> list[Line]:
    answer = Text(row.answer, "red" if row.retried == "no" else "green")
    sizes = map(memory_cell, (row.request, row.limit))
    wait = "-" if row.wait is None else words.duration(row.wait)
    return [*cells(row.label, row.phase, row.exit_code or "none"), [answer], *cells(wait, *sizes)]


def _worst_case(source: SourceText, worst: worst_case.WorstCase) -> Iterator[Line]:
    yield from paragraph(Text(f"The worst case for {words.code(worst.template)}", bold=True))
    measures: list[tuple[str, worst_case.Extreme | None, Callable[[int], str]]] = [
        ("Most pods", worst.pods, "{:,}".format),
        ("Longest time", worst.duration, words.duration),
        ("Peak memory", worst.peak_memory, words.memory),
    ]
    if found := [cells(title, display(one.value), one.witness.story) for title, one, display in measures if one]:
        yield from columns(["MEASURE", "WORST", "FAILURES"], found)
    for hazard in worst.hazards:
        text = f"{words.sentence(hazard.title)} {hazard.sentence} Failures that show it: {hazard.witness.story}."
        yield from paragraph(Text(text), [Text("! ", "yellow")], line=source.line(hazard.line))
    yield from paragraph(Text(worst.coverage, dim=True))
