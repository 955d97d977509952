"""The text report of `run`: the verdict, the node tree, the attempts and the findings."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import TypeVar

from playground.cli.source import SourceText
from playground.cli.terminal import Line, Text, cells, columns, paragraph
from playground.explain import attempts, endings, replay, rounds, tree
from playground.explain.attempts import AttemptRow, Series
from playground.explain.rounds import Round
from playground.explain.summary import summarise
from playground.explain.tree import TreeRow
from playground.explain.verdict import verdict
from playground.lang.go.fmt import quote
from playground.model.findings import Finding
from playground.model.phases import Phase
from playground.model.reason_codes import ReasonCode
from playground.model.releases import find_release
from playground.model.result import Result
from playground.model.scenario import FailureRule, Scenario
from playground.support import words

MOST_TREE_ROWS = 200
MOST_SERIES = 8
MOST_ATTEMPTS = 12

SEVERITY_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}
TONES = {"good": ("✔", "green"), "bad": ("✖", "red"), "stuck": ("●", "yellow"), "unknown": ("?", "cyan")}
_PHASES = {
    Phase.SUCCEEDED: Text("✔", "green"),
    Phase.FAILED: Text("✖", "red"),
    Phase.ERROR: Text("⚠", "red"),
    Phase.RUNNING: Text("●", "cyan"),
    Phase.PENDING: Text("◷", "yellow"),
}
_SELF_EXPLANATORY = (ReasonCode.SUCCEEDED, ReasonCode.WHEN_FALSE)  # the row's icon or message says it already
_CONTINUED_BRANCHES = str.maketrans("├┬└─", "││  ")  # a row's branches, for the lines below it
_BLANK: Line = ()

T = TypeVar("T")


def lines(source: SourceText, scenario: Scenario, result: Result) -> list[Line]:
    sections = [
        [*_verdict(scenario, result), *_replay(result)],
        *_rounds(source, result),
        *_all_attempts(result),
        list(_unscripted_outputs(source, result)),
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


def _replay(result: Result) -> Iterator[Line]:
    if not (report := result.replay):
        return
    notice, margin = replay.notice(report), [Text("  ")]
    colour = "green" if notice.tone == "good" else "yellow"
    yield from paragraph(Text(f"{notice.title} {notice.detail}".strip(), colour), margin)
    parts = {
        "Known": notice.known,
        "Not known": notice.unknown,
        "Depends": [notice.depends],
        "With `argo retry`": replay.retry_sentences(report.retry) if report.retry else [],
    }
    for title, sentences in parts.items():
        if any(sentences):
            yield from paragraph(Text(f"{title}: {' '.join(sentences)}"), margin)


def _rounds(source: SourceText, result: Result) -> Iterator[list[Line]]:
    """The tree of each round. A run with no `argo retry` has one, and no heading."""
    every_round = rounds.of(result)
    for this in every_round:
        heading = paragraph(Text(rounds.heading(this), bold=True)) if len(every_round) > 1 else []
        if account := rounds.account(this):
            heading += paragraph(Text(account))
        yield [*heading, *_tree(source, this)]


def _tree(source: SourceText, this: Round) -> Iterator[Line]:
    if not this.result.nodes:
        return
    rows, left_out = _head_and_tail(tree.rows(this), MOST_TREE_ROWS)
    header, *table = columns(["STEP", "TEMPLATE", "START", "TOOK", "MESSAGE"], [_tree_row(row) for row in rows])
    yield header
    for index, (row, line, following) in enumerate(zip_longest(rows, table, rows[1:])):
        yield line
        reason = row.reason if row.reason and row.reason.rule not in _SELF_EXPLANATORY else None
        if not row.is_kept and (text := f"{row.lead} {row.sentence if reason else ''}".strip()):
            stem = "│ " if following and following.depth > row.depth else "  "
            margin = [Text(row.prefix.translate(_CONTINUED_BRANCHES) + stem, dim=True)]
            yield from paragraph(
                Text(text, dim=True), margin, margin, where=source.where(reason.location if reason else None)
            )
        if left_out and index == MOST_TREE_ROWS // 2 - 1:
            yield [Text(f"… {left_out:,} more rows; --json has them all", dim=True)]


def _tree_row(row: TreeRow) -> list[Line]:
    node, start = row.node, row.started_at
    name = [Text(row.prefix, dim=True), _PHASES.get(node.phase, Text("○")), Text(" " + words.shorten(row.name, 40))]
    if row.count > 1:
        name.append(Text(f" and {row.count - 1:,} more", bold=True))
    began = "" if start is None else words.duration(start)
    return [
        name,
        *cells(
            words.shorten(node.template, 30), began, row.took, "(kept)" if row.is_kept else words.shorten(node.message)
        ),
    ]


def _all_attempts(result: Result) -> Iterator[list[Line]]:
    """A table for each step that did more than succeed at once. If none did, the main one."""
    all_series = attempts.series(result)
    shown = [one for one in all_series if one.rows[-1].number > 1 or one.rows[0].mark != "success"]
    if not shown and (main := attempts.main_series(all_series)):
        shown = [main]
    shown = [one for one in shown if any(row.request or row.limit or row.body_variables for row in one.rows)]
    for one in shown[:MOST_SERIES]:
        yield list(_attempts(one))
    if len(shown) > MOST_SERIES:
        yield [[Text(f"… and the attempts of {len(shown) - MOST_SERIES:,} more; --json has them all", dim=True)]]


def _attempts(series: Series) -> Iterator[Line]:
    rows, left_out = _head_and_tail(series.rows, MOST_ATTEMPTS)
    strategy = series.shown.head.strategy
    has_expression = bool(strategy and strategy.data.get("expression"))
    has_memory = any(row.request or row.limit for row in rows)
    views = [_variables_by_reader(row, has_expression) for row in rows]
    seen = dict.fromkeys(name for view in views for variables in view.values() for name in variables)
    names = [name for name in seen if name != "lastRetry.message"]  # it is long, and the tree shows it

    titles = [name.removeprefix("lastRetry") if index > 1 else name for index, name in enumerate(names)]
    header = ["#", *["REQUEST", "LIMIT"] * has_memory, "OUTCOME", *["SEEN BY"] * bool(names), *titles]
    table = []
    for index, (row, view) in enumerate(zip(rows, views, strict=True)):
        sizes = [memory_cell(row.request), memory_cell(row.limit)] * has_memory
        colour = "green" if row.mark == "success" else "yellow" if row.mark in ("pending", "running") else "red"
        leading = [*cells(attempts.caption_with_round(row), *sizes), [Text(row.label, colour)]]
        for reader, variables in view.items():
            values = [quote(words.shorten(variables[name], 40)) if name in variables else "-" for name in names]
            table.append([*leading, [Text(reader, dim=True)], *cells(*values)])
            leading = [_BLANK] * len(leading)
        if not view:
            table.append([*leading, *[_BLANK] * (len(header) - len(leading))])
        if left_out and index == MOST_ATTEMPTS // 2 - 1:
            table.append(cells("…", *[""] * (len(header) - 1)))
    yield from paragraph(Text(f"Attempts of {series.title}", bold=True))
    yield from columns(header, table)


def _variables_by_reader(row: AttemptRow, has_expression: bool) -> dict[str, Mapping[str, str]]:
    """The attempt's variables, as its template and its retry expression saw them."""
    views = {"template": row.body_variables}
    if has_expression and row.mark != "success":
        views["expression"] = row.expression_variables
    return {reader: variables for reader, variables in views.items() if variables}


def _unscripted_outputs(source: SourceText, result: Result) -> Iterator[Line]:
    if result.questions:
        yield [Text("Outputs to script", bold=True)]
    for output in result.questions:
        field = "result" if output.parameter is None else "parameters"
        text = (
            f"{words.sentence(endings.unscripted_clause(output))} Give it as `{field}` of an outcome under `failures`."
        )
        yield from paragraph(Text(text), [Text("? ", "cyan")], where=source.where(output.location))


def _findings(source: SourceText, findings: Sequence[Finding]) -> Iterator[Line]:
    if findings:
        yield [Text("Findings", bold=True)]
    for finding in findings:
        where = f"{source.where(finding.location)}: ".replace("line ", "Line ", 1) if finding.location else ""
        label = [Text(f"{finding.severity:9}", SEVERITY_COLOURS[finding.severity])]
        yield from paragraph(Text(f"{where}{finding.message} [{finding.code}]"), label)
        for text in advice(finding):
            yield from paragraph(Text(text, dim=True), [Text(" " * 9)])


def advice(finding: Finding) -> Iterator[str]:
    """Sentences on how to reproduce a finding, and how to fix it."""
    if finding.failures and (sentence := _reproduction(finding.failures)):
        yield sentence
    if finding.fix:
        yield f"Fix: {words.sentence(finding.fix.title)}"


def _reproduction(rules: Sequence[FailureRule]) -> str:
    clauses = []
    for rule in rules:
        outcomes = [words.outcome(outcome) for outcome in rule.sequence]
        if rule.then.kind != "success":
            outcomes.append(f"{'then ' * bool(outcomes)}{words.outcome(rule.then)} every time")
        if outcomes:
            subject = rule.step or rule.template
            clauses.append(", ".join(outcomes) + (f" (in {words.code(subject)})" if subject else ""))
    return f"Failures that show it: {'; '.join(clauses)}." if clauses else ""


def memory_cell(size: int | None) -> str:
    return "-" if size is None else words.memory(size)


def _head_and_tail(items: Sequence[T], most: int) -> tuple[Sequence[T], int]:
    """At most `most` items, from both ends, and how many were left out between them."""
    if len(items) <= most:
        return items, 0
    return [*items[: most // 2], *items[-(most // 2) :]], len(items) - most
