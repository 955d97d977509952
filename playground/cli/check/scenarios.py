"""Checking a file that is no plain manifest: a scenario against its `expect`, or a pasted fragment."""

from collections.abc import Sequence
from dataclasses import replace

from playground import lint
from playground.analysis import expect, expect_odds, kept, lesson, upgrade
from playground.analysis.simulation import simulate
from playground.cli.check.batches import Batch
from playground.cli.check.jobs import JobResult, ManifestChecker
from playground.cli.check.overviews import render_overviews
from playground.cli.source import SourceText
from playground.disk.folders import BadInput
from playground.explain.verdict import verdict
from playground.lint.engine.omissions import of_reading
from playground.lint.registry import HANG_CODES
from playground.model.errors import ScenarioError
from playground.model.findings import Finding
from playground.model.location import Location
from playground.model.omissions import Omission, OmissionKind
from playground.model.result import Result
from playground.model.scenario import Expect, Scenario
from playground.scenario.prepare import prepare
from playground.support import words
from playground.support.work import run_to_end


def check_file(batch: Batch, key: str, manifests: ManifestChecker) -> JobResult:
    project, found = batch.project, JobResult(key)
    source = SourceText(key, project.texts[key], project.path(key).parent)
    try:
        scenario = source.scenario()
        if source.is_scenario:
            return _ScenarioCheck(batch, source, scenario).run()
        scenario = replace(scenario, path=key, stand_ins=True)
        scenario = project.configured(scenario, has_release=bool(scenario.failures))
        checked = manifests.check(scenario, found, tries_unreached=True)
        if batch.options.with_overview:
            found.overviews += render_overviews(batch, key, [(checked.scenario, checked.result)])
    except BadInput as error:
        found.findings.append(Finding("unreadable", "error", _at(key, error.line), error.message))
    except ScenarioError as error:
        location = error.location and error.location._replace(file=error.location.file or key)
        found.findings.append(Finding("unreadable", "error", location, error.message))
    return found


class _ScenarioCheck:
    def __init__(self, batch: Batch, source: SourceText, written: Scenario) -> None:
        self._batch = batch
        self._source = source
        self._scenario = source.followed(written, batch.project)
        self._found = JobResult(source.name, is_scenario=True)
        self._solution = written.lesson.solution if written.lesson and written.expect else None

    def run(self) -> JobResult:
        """A lesson's `expect` is the goal of its task, so it is checked on the solution."""
        found, options, scenario = self._found, self._batch.options, self._scenario
        if self._solution:
            scenario = lesson.solved(scenario) or scenario
        parameters = {**scenario.parameters, **options.parameters}
        scenario = replace(scenario, argo=options.argo or scenario.argo, parameters=parameters)
        try:
            result = run_to_end(simulate(scenario))
        except ScenarioError as error:
            message = f"The solution cannot be read. {error.message}" if self._solution else error.message
            found.findings.append(Finding("unreadable", "error", self._in_file(error.location), message))
            return found

        found.release = scenario.argo
        if options.with_overview:
            found.overviews += render_overviews(self._batch, found.key, [(scenario, result)], self._in_file)
        goal, omissions = scenario.expect, list[Omission]()
        if (goal and goal.findings is not None) or result.unfinished or result.unsimulated:
            report = run_to_end(lint.examine(scenario, result, lint.LintOptions(fixes=lambda _: False)))
            result, omissions = replace(result, findings=report.findings), list(report.omissions)
        elif scenario.stand_ins:
            omissions = list(of_reading(prepare(scenario)))
        warnings = [self._placed(one) for one in result.findings if one.severity != "note"]
        if goal:
            self._hold_to(goal, scenario, result, warnings)
        else:
            found.summary, found.verdict = "It has no `expect` to be held to.", verdict(result).headline
        if goal and (goal.phase or goal.findings is not None):  # the author has said how the run is to end
            omissions = [one for one in omissions if one.kind is not OmissionKind.RUN_STOPPED]
        else:
            found.findings += _why_nothing_ends(result, warnings)
        problems: list[Finding | Omission] = [*omissions]
        if options.upgrade_to and options.upgrade_to != scenario.argo:
            problems += run_to_end(upgrade.changes(scenario, options.upgrade_to))
        for problem in problems:
            if isinstance(problem, Omission):
                found.omissions.append(replace(problem, location=self._in_file(problem.location)))
            else:
                found.findings.append(self._placed(problem))
        return found

    def _hold_to(self, goal: Expect, scenario: Scenario, result: Result, warnings: Sequence[Finding]) -> None:
        found = self._found
        found.checks = [*expect.check(goal, result), *run_to_end(expect.check_cases(goal, scenario))]
        found.checks += run_to_end(expect_odds.check(goal, scenario))
        if self._solution and (solved := lesson.solved(scenario)):
            for breach in kept.breaches(lesson.start_of(solved), solved, lesson.parts_to_keep(solved)):
                message = f"The solution is refused. {breach.message}"
                found.findings.append(Finding("expect", "error", self._in_file(None), message))
        for check in found.checks:
            if not check.passed:
                message = f"{check.label}: expected {check.expected}, got {check.actual}."
                location = _at(found.key, self._source.line_of("expect", *check.field))
                found.findings.append(Finding("expect", "error", location, message))
                if check.field == ("findings",):
                    found.findings += [one for one in warnings if one.code not in (goal.findings or ())]
        met = sum(check.passed for check in found.checks)
        prefix = "With the lesson's solution: " if self._solution else ""
        found.summary = f"{prefix}{met} of {words.count(len(found.checks), 'expectation')} met."
        unmatched = [one.message for one in result.findings if one.code == "names-nothing" and not self._solution]
        found.verdict = " ".join([verdict(result).headline if found.findings else "", *unmatched]).strip()

    def _placed(self, finding: Finding) -> Finding:
        return replace(finding, location=self._in_file(finding.location), fix=None)

    def _in_file(self, location: Location | None) -> Location | None:
        """A location in the scenario's texts, as one in the scenario file or in a file that it took from disk."""
        if self._solution:
            return _at(self._source.name, self._source.line_of("lesson", "solution"))
        return location and self._source.locate(location, self._scenario)


def _why_nothing_ends(result: Result, warnings: Sequence[Finding]) -> list[Finding]:
    """The errors of a run that Argo refuses, or that never ends."""
    is_stuck = result.unfinished is not None and result.unfinished.reason in ("hangs", "endless")
    if result.nodes and not is_stuck:
        return []
    return [one for one in warnings if one.severity == "error" and (not result.nodes or one.code in HANG_CODES)]


def _at(key: str, line: int | None) -> Location | None:
    return None if line is None else Location(line, file=key)
