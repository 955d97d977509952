"""What `run` prints."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import TypeVar

from playground.cli.source import Source
from playground.cli.terminal import Line, Text, cells, columns, paragraph
from playground.explain import attempts, endings, tree
from playground.explain.attempts import Row, Series
from playground.explain.summary import summarise
from playground.explain.tree import TreeRow
from playground.explain.verdict import verdict
from playground.lang.go.fmt import quote
from playground.model.findings import Finding
from playground.model.releases import find_release
from playground.model.result import Result
from playground.model.scenario import FailureRule, Scenario
from playground.scenario.replay import rules as replay
from playground.support import words

MOST_TREE_ROWS = 200
MOST_SERIES = 8
MOST_ATTEMPTS = 12

SEVERITY_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}
TONES = {"good": ("✔", "green"), "bad": ("✖", "red"), "stuck": ("●", "yellow"), "unknown": ("?", "cyan")}
_PHASES = {
    "Succeeded": Text("✔", "green"),
    "Failed": Text("✖", "red"),
    "Error": Text("⚠", "red"),
    "Running": Text("●", "cyan"),
    "Pending": Text("◷", "yellow"),
}
_SAID_BY_THE_ROW = ("succeeded", "when-false")
_RUNNING_ON = str.maketrans("├┬└─", "││  ")
_BLANK: Line = ()

T = TypeVar("T")


def lines(source: Source, scenario: Scenario, result: Result, is_edited: bool) -> list[Line]:
    """`is_edited` says that options changed the scenario, which is then no replay of a finished run."""
    sections = [
        [*_verdict(scenario, result), *([] if is_edited else _replay(source, result))],
        list(_tree(source, result)),
        *_all_attempts(result),
        list(_questions(source, result)),
        list(_findings(source, result.findings)),
    ]
    return [line for section in sections if section for line in (_BLANK, *section)][1:]


def _verdict(scenario: Scenario, result: Result) -> Iterator[Line]:
    found, summary, release = verdict(result), summarise(result), find_release(result.argo)
    icon, colour = TONES[found.tone]
    if scenario.title:
        yield from [*paragraph(Text(scenario.title, bold=True)), _BLANK]
    yield from paragraph(Text(found.headline, bold=True), [Text(icon + " ", colour)])
    yield from paragraph(Text(found.detail), [Text("  ")])
    facts = [f"Argo {release.version}" + ("" if release.released else " with a proposal that is in no release")]
    if summary.waited:
        facts.append(f"{words.duration(summary.waited)} of backoff")
    if summary.gib_hours >= 0.01:
        wasted = f", {summary.wasted_gib_hours / summary.gib_hours:.0%} of it by pods that failed"
        facts.append(f"{words.decimal(summary.gib_hours)} GiB-hours reserved{wasted * bool(summary.wasted_gib_hours)}")
    if not scenario.failures and summary.pods:
        facts.append("no failures are scripted: try --fail oom,1,oom")
    yield from paragraph(Text(" · ".join(facts), dim=True), [Text("  ")])


def _replay(source: Source, result: Result) -> list[Line]:
    if not replay.is_finished_run(source.text):
        return []
    departure = replay.departure(source.text, result)
    if departure is None:
        return paragraph(Text("This replay matches the real run.", "green"), [Text("  ")])
    return paragraph(
        Text(f"This replay departs from the real run. {words.sentence(departure)}", "yellow"), [Text("  ")]
    )


def _tree(source: Source, result: Result) -> Iterator[Line]:
    if not result.nodes:
        return
    rows, left_out = _ends(tree.rows(result), MOST_TREE_ROWS)
    header, *table = columns(["STEP", "TEMPLATE", "START", "TOOK", "MESSAGE"], [_tree_row(row) for row in rows])
    yield header
    for index, (row, line, following) in enumerate(zip_longest(rows, table, rows[1:])):
        yield line
        if row.sentence and row.reason and row.reason.rule not in _SAID_BY_THE_ROW:
            stem = "│ " if following and following.depth > row.depth else "  "
            margin = [Text(row.prefix.translate(_RUNNING_ON) + stem, dim=True)]
            yield from paragraph(Text(with_line(source, row.sentence, row.reason.line), dim=True), margin, margin)
        if left_out and index == MOST_TREE_ROWS // 2 - 1:
            yield [Text(f"… {left_out:,} more rows; --json has them all", dim=True)]


def _tree_row(row: TreeRow) -> list[Line]:
    node, start, end = row.node, row.started_at, row.finished_at
    name = [Text(row.prefix, dim=True), _PHASES.get(node.phase, Text("○")), Text(" " + words.shorten(row.name, 40))]
    if row.count > 1:
        name.append(Text(f" and {row.count - 1:,} more", bold=True))
    took = words.duration(end - start) if start is not None and end is not None else ""
    began = "" if start is None else words.duration(start)
    return [name, *cells(words.shorten(node.template, 30), began, took, words.shorten(node.message))]


def _all_attempts(result: Result) -> Iterator[list[Line]]:
    """A table for each step that did more than succeed at once. With none such, the main one."""
    every = attempts.series(result)
    shown = [one for one in every if one.rows[-1].number > 1 or one.rows[0].mark != "success"]
    if not shown and (main := attempts.main_series(every)):
        shown = [main]
    shown = [one for one in shown if any(row.request or row.limit or row.body_variables for row in one.rows)]
    for one in shown[:MOST_SERIES]:
        yield list(_attempts(result, one))
    if len(shown) > MOST_SERIES:
        yield [[Text(f"… and the attempts of {len(shown) - MOST_SERIES:,} more; --json has them all", dim=True)]]


def _attempts(result: Result, series: Series) -> Iterator[Line]:
    rows, left_out = _ends(series.rows, MOST_ATTEMPTS)
    strategy = result.by_name[series.key].strategy
    has_expression = bool(strategy and strategy.data.get("expression"))
    has_memory = any(row.request or row.limit for row in rows)
    views = [_views(row, has_expression) for row in rows]
    seen = dict.fromkeys(name for view in views for variables in view.values() for name in variables)
    names = [name for name in seen if name != "lastRetry.message"]  # it is long, and stands in the tree

    titles = [name.removeprefix("lastRetry") if index > 1 else name for index, name in enumerate(names)]
    header = ["#", *["REQUEST", "LIMIT"] * has_memory, "OUTCOME", *["SEEN BY"] * bool(names), *titles]
    table = []
    for index, (row, view) in enumerate(zip(rows, views, strict=True)):
        sizes = [memory_cell(row.request), memory_cell(row.limit)] * has_memory
        colour = "green" if row.mark == "success" else "yellow" if row.mark in ("pending", "running") else "red"
        lead = [*cells(str(row.number), *sizes), [Text(row.label, colour)]]
        for reader, variables in view.items():
            values = [quote(words.shorten(variables[name], 40)) if name in variables else "-" for name in names]
            table.append([*lead, [Text(reader, dim=True)], *cells(*values)])
            lead = [_BLANK] * len(lead)
        if not view:
            table.append([*lead, *[_BLANK] * (len(header) - len(lead))])
        if left_out and index == MOST_ATTEMPTS // 2 - 1:
            table.append(cells("…", *[""] * (len(header) - 1)))
    yield from paragraph(Text(f"Attempts of {series.title}", bold=True))
    yield from columns(header, table)


def _views(row: Row, has_expression: bool) -> dict[str, Mapping[str, str]]:
    """The attempt's variables, by who saw them."""
    views = {"template": row.body_variables}
    if has_expression and row.mark != "success":
        views["expression"] = row.expression_variables
    return {reader: variables for reader, variables in views.items() if variables}


def _questions(source: Source, result: Result) -> Iterator[Line]:
    if result.questions:
        yield [Text("Outputs to script", bold=True)]
    for question in result.questions:
        field = "result" if question.parameter is None else "parameters"
        text = f"{words.sentence(endings.unscripted(question))} Give it as `{field}` of an outcome under `failures`."
        yield from paragraph(Text(with_line(source, text, question.line)), [Text("? ", "cyan")])


def _findings(source: Source, findings: Sequence[Finding]) -> Iterator[Line]:
    if findings:
        yield [Text("Findings", bold=True)]
    for finding in sorted(findings, key=lambda one: (list(SEVERITY_COLOURS).index(one.severity), one.line or 0)):
        where = f"Line {source.line(finding.line)}: " if finding.line else ""
        label = [Text(f"{finding.severity:9}", SEVERITY_COLOURS[finding.severity])]
        yield from paragraph(Text(f"{where}{finding.message} [{finding.code}]"), label)
        for text in advice(finding):
            yield from paragraph(Text(text, dim=True), [Text(" " * 9)])


def advice(finding: Finding) -> Iterator[str]:
    """How to see a finding happen, and how to mend it."""
    if finding.failures and (proof := _proof(finding.failures)):
        yield proof
    if finding.fix:
        yield f"Fix: {words.sentence(finding.fix.title)}"


def _proof(rules: Sequence[FailureRule]) -> str:
    told = []
    for rule in rules:
        turns = [words.outcome(outcome) for outcome in rule.sequence]
        if rule.then.kind != "success":
            turns.append(f"{'then ' * bool(turns)}{words.outcome(rule.then)} every time")
        if turns:
            subject = rule.step or rule.template
            told.append(", ".join(turns) + (f" (in {words.code(subject)})" if subject else ""))
    return f"Failures that show it: {'; '.join(told)}." if told else ""


def with_line(source: Source, text: str, line: int | None) -> str:
    return text if line is None else f"{text} [line {source.line(line)}]"


def memory_cell(size: int | None) -> str:
    return "-" if size is None else words.memory(size)


def _ends(items: Sequence[T], most: int) -> tuple[Sequence[T], int]:
    """At most `most` items, from both ends, and how many were left out between them."""
    if len(items) <= most:
        return items, 0
    return [*items[: most // 2], *items[-(most // 2) :]], len(items) - most
