"""What the user should know about a manifest.

`checks` reads what the core recorded of one run. `search` makes the same checks on trial runs, and `mending` tries
out a fix for each finding.
"""

from collections.abc import Hashable, Iterable
from dataclasses import replace

from playground.lint.engine import checks
from playground.lint.engine.diagnostic import RANKS, Diagnostic
from playground.lint.engine.fix_verifier import FixVerifier
from playground.lint.engine.search import Search
from playground.model.findings import Finding
from playground.model.result import Result
from playground.model.scenario import Scenario
from playground.model.submission import Submission
from playground.scenario.prepare import prepare
from playground.support import words
from playground.support.work import Work


def of_run(submission: Submission, result: Result) -> tuple[Finding, ...]:
    """The findings of one run, those that it came with included. They have no proofs or fixes of ours."""
    notes = (
        Finding("not-simulated", "note", field.place.line, f"`{field.path}` is not simulated: {field.instead}.")
        for field in result.unsimulated
    )
    leads = checks.examine(submission, result).values()
    return _in_order((*result.findings, *notes, *(lead.finding() for lead in leads)))


def complete(scenario: Scenario, result: Result) -> Work[tuple[Finding, ...]]:
    """Those and the ones that take trial runs, with the failures that show them and their fixes."""
    yield "Looking for mistakes"
    submission = prepare(scenario, result.argo)
    search = Search(submission, result)
    cases = search.casebook.cases
    own = {case.lead.finding() for case in cases.values()}
    untried = yield from search.run()

    mender, findings = FixVerifier(submission, result, cases.values()), []
    for finding in result.findings:
        if finding not in own:
            findings.append((yield from mender.with_fix(finding)))
    for case in sorted(cases.values(), key=lambda case: RANKS[case.lead.severity]):
        findings.append(replace(case.finding(scenario), fix=(yield from mender.fix(case))))
    if untried:
        names = words.listing([words.code(name or "inline") for name in untried])
        message = (
            f"It takes too much work to try every failure of {names} in this workflow, so there may be more to find."
        )
        findings.append(Diagnostic("search-stopped", None, message).finding())
    return _in_order(findings)


def _in_order(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Errors, warnings, notes, each by line. An alias can bring one line up for several templates."""
    distinct: dict[Hashable, Finding] = {}
    for finding in findings:
        distinct.setdefault((finding.code, finding.line, finding.message), finding)
    return tuple(sorted(distinct.values(), key=lambda finding: (RANKS[finding.severity], finding.line or 0)))
