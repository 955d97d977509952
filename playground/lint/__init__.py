"""The linter: findings about a manifest, with the failures that reproduce them and their fixes.

`rules/` has one file per finding code, and `registry` lists them. `engine/` runs the rules, and `edits/` applies
their fixes to the user's text.
"""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace

from playground.lint.edits.editor import Editor
from playground.lint.engine import checks, omissions
from playground.lint.engine.collector import Observation
from playground.lint.engine.fix_verifier import FixVerifier
from playground.lint.engine.run_index import RunIndex
from playground.lint.engine.search import Search
from playground.lint.ignore_comments import is_ignored
from playground.lint.rule import Diagnostic
from playground.lint.rules import never_ends, search_stopped
from playground.model.document import Place
from playground.model.findings import SEVERITY_RANK, Finding, Fix
from playground.model.omissions import Omission
from playground.model.result import Result
from playground.model.scenario import Scenario
from playground.model.submission import Submission
from playground.scenario.prepare import prepare
from playground.support.work import Work


@dataclass(frozen=True, kw_only=True)
class LintOptions:
    """How a caller that checks many workflows can save work."""

    tried: set[Hashable] | None = None
    """The signatures of the calls that have had their trials, under the same settings. The search adds to it."""

    tries_unreached: bool = True
    """Try the pod templates that no run reaches, each alone."""

    reports: Callable[[Diagnostic], bool] = lambda _: True
    fixes: Callable[[Diagnostic], bool] = lambda _: True


@dataclass(frozen=True)
class LintReport:
    """What a search found, and what it did not cover."""

    findings: tuple[Finding, ...]
    omissions: tuple[Omission, ...]
    ignored: tuple[Finding, ...]  # silenced by a comment
    entered: frozenset[Place]  # the templates that some run called


def of_run(submission: Submission, result: Result) -> tuple[Finding, ...]:
    """The findings of one run. This makes no further run, so their only fixes are text fixes."""
    editor = Editor(submission)
    diagnostics = checks.check_run(RunIndex(submission, result)).values()
    reported = [one for one in diagnostics if not is_ignored(submission.scenario, one.code, one.location)]
    kept = filter(None, (never_ends.said_once(one, reported) for one in reported))
    return _sorted(_advised(_finding(one, _text_fix(one, editor)), "" if one.has_fixes else one.advice) for one in kept)


def complete(scenario: Scenario, result: Result) -> Work[tuple[Finding, ...]]:
    """The findings of the scenario's own run, `result`, and of trial runs, with verified fixes."""
    return (yield from examine(scenario, result, LintOptions())).findings


def examine(scenario: Scenario, result: Result, options: LintOptions) -> Work[LintReport]:
    """As `complete`, with a record of what the search covered and what it left out."""
    yield "Looking for mistakes"
    submission = prepare(scenario, result.argo)
    search = Search(submission, result, options.tried)
    yield from search.try_reached()
    if options.tries_unreached:
        yield from search.try_unreached()

    observations = sorted(
        search.collector.observations.values(), key=lambda one: SEVERITY_RANK[one.diagnostic.severity]
    )
    verifier = FixVerifier(submission, result, search.collector)
    findings, ignored, wanted = [], [], []
    for observation in observations:
        diagnostic = observation.diagnostic
        if is_ignored(scenario, diagnostic.code, diagnostic.location):
            ignored.append(_finding(diagnostic, None))
        elif options.reports(diagnostic):
            wanted.append(observation)
    reported = [observation.diagnostic for observation in wanted]
    for observation in wanted:
        if shown := never_ends.said_once(observation.diagnostic, reported):
            fix, refusal = (yield from verifier.fix(observation)) if options.fixes(shown) else (None, "")
            finding = _with_failures(_finding(shown, fix), observation, scenario)
            findings.append(finding if fix else _advised(finding, refusal, shown.advice))
    if search.untried:
        findings.append(_finding(search_stopped.for_untried(search.untried), None))
    left_out = (
        *omissions.of_ending(submission, result, findings),
        *omissions.of_search(search),
        *omissions.of_reading(submission),
    )
    return LintReport(_sorted(findings), left_out, tuple(ignored), frozenset(search.entered))


def _finding(diagnostic: Diagnostic, fix: Fix | None) -> Finding:
    return Finding(diagnostic.code, diagnostic.severity, diagnostic.location, diagnostic.message, fix=fix)


def _advised(finding: Finding, *sentences: str) -> Finding:
    return replace(finding, message=" ".join(filter(None, (finding.message, *sentences))))


def _text_fix(diagnostic: Diagnostic, editor: Editor) -> Fix | None:
    return editor.apply_text_fix(diagnostic.text_fix) if diagnostic.text_fix else None


def _with_failures(finding: Finding, observation: Observation, scenario: Scenario) -> Finding:
    """Add the failures that reproduce the finding, if the scenario's workflow would meet them."""
    failures, isolated = observation.failures, observation.isolated
    if isolated and isolated.pod is None:
        return replace(finding, message=f"{finding.message} This run does not reach `{isolated.name}`.")
    if isolated and failures:
        failures = (isolated.in_workflow(failures[0]), *scenario.failures)
    return replace(finding, failures=failures)


def _sorted(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """By severity, file and line, without the repeats that a YAML alias gives."""
    distinct: dict[Hashable, Finding] = {}
    for finding in findings:
        distinct.setdefault((finding.code, finding.file, finding.line, finding.message), finding)
    return tuple(
        sorted(distinct.values(), key=lambda one: (SEVERITY_RANK[one.severity], one.file or "", one.line or 0))
    )
