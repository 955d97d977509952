"""The linter: findings about a manifest, with the failures that reproduce them and their fixes.

`rules/` has one file per finding code, and `registry` lists them. `engine/` runs the rules, and `edits/` applies
their fixes to the user's text.
"""

from collections.abc import Hashable, Iterable
from dataclasses import replace

from playground.lint.edits.editor import Editor
from playground.lint.engine import checks
from playground.lint.engine.collector import Observation
from playground.lint.engine.fix_verifier import FixVerifier
from playground.lint.engine.run_index import RunIndex
from playground.lint.engine.search import Search
from playground.lint.rule import Diagnostic
from playground.lint.rules import search_stopped
from playground.model.findings import SEVERITY_RANK, Finding, Fix
from playground.model.result import Result
from playground.model.scenario import Scenario
from playground.model.submission import Submission
from playground.scenario.prepare import prepare
from playground.support.work import Work


def of_run(submission: Submission, result: Result) -> tuple[Finding, ...]:
    """The findings of one run. This makes no further run, so their only fixes are text fixes."""
    editor = Editor(submission)
    diagnostics = checks.check_run(RunIndex(submission, result)).values()
    return _sorted(_finding(one, _text_fix(one, editor)) for one in diagnostics)


def complete(scenario: Scenario, result: Result) -> Work[tuple[Finding, ...]]:
    """The findings of the scenario's own run, `result`, and of trial runs, with verified fixes."""
    yield "Looking for mistakes"
    submission = prepare(scenario, result.argo)
    search = Search(submission, result)
    untried = yield from search.run()

    observations = sorted(
        search.collector.observations.values(), key=lambda one: SEVERITY_RANK[one.diagnostic.severity]
    )
    verifier = FixVerifier(submission, result, search.collector)
    findings = []
    for observation in observations:
        fix, refusal = yield from verifier.fix(observation)
        finding = _with_failures(_finding(observation.diagnostic, fix), observation, scenario)
        sentences = (finding.message, refusal, "" if fix else observation.diagnostic.advice)
        findings.append(replace(finding, message=" ".join(filter(None, sentences))))
    if untried:
        findings.append(_finding(search_stopped.for_untried(untried), None))
    return _sorted(findings)


def _finding(diagnostic: Diagnostic, fix: Fix | None) -> Finding:
    return Finding(diagnostic.code, diagnostic.severity, diagnostic.location, diagnostic.message, fix=fix)


def _text_fix(diagnostic: Diagnostic, editor: Editor) -> Fix | None:
    return editor.apply_text_fix(diagnostic.text_fix) if diagnostic.text_fix else None


def _with_failures(finding: Finding, observation: Observation, scenario: Scenario) -> Finding:
    """Add the failures that reproduce the finding, if the scenario's workflow would meet them."""
    failures, isolated = observation.failures, observation.isolated
    if isolated and not isolated.is_reached:
        return replace(finding, message=f"{finding.message} This run does not reach `{isolated.name}`.")
    if isolated and failures:
        failures = (failures[0], *scenario.failures)
    return replace(finding, failures=failures)


def _sorted(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """By severity, file and line, without the repeats that a YAML alias gives."""
    distinct: dict[Hashable, Finding] = {}
    for finding in findings:
        distinct.setdefault((finding.code, finding.file, finding.line, finding.message), finding)
    return tuple(
        sorted(distinct.values(), key=lambda one: (SEVERITY_RANK[one.severity], one.file or "", one.line or 0))
    )
