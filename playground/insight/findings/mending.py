"""A fix is offered only once it has been tried: under the same failures its finding must go, and no error may come."""

from collections.abc import Iterable
from dataclasses import replace

from playground.insight import trials
from playground.insight.findings import checks
from playground.insight.findings.casebook import Case
from playground.insight.fixes import strategies
from playground.insight.fixes.editor import Editor
from playground.model.findings import Finding, Fix
from playground.model.slices import Sliced
from playground.model.submission import Submission

MAX_SLICES = 400
"""What the runs that test one manifest's fixes may take in all."""


class Mender:
    def __init__(self, submission: Submission, cases: Iterable[Case]) -> None:
        self._submission = submission
        self._cases = list(cases)
        self._editor = Editor(submission)
        self._allowance = trials.Allowance(MAX_SLICES)
        self._errors = {case.lead.code for case in self._cases if case.lead.severity == "error"}

    def fix(self, case: Case) -> Sliced[Fix | None]:
        """One mistake can have several findings, so those on the same field lend their remedies to a fault."""
        lead = case.lead
        lenders = [other.lead for other in self._cases if other is not case and _explains(other, case)]
        for remedy in (remedy for one in (lead, *lenders) for remedy in one.remedies()):
            if self._allowance.left > 0 and (edited := (yield from self._editor.apply(remedy))):
                failures = self._submission.scenario.failures if case.failures is None else case.failures
                tried = case.solo.of(edited) if case.solo else edited
                if (result := (yield from self._allowance.run(tried, failures))) is None or not result.nodes:
                    continue
                left = checks.examine(tried, result)
                errors = {one.code for one in left.values() if one.severity == "error"}
                if lead.cause not in left and errors <= self._errors and not _has_moved(case, left):
                    return Fix(remedy.title, edited.scenario.manifest)
        return None

    def with_fix(self, finding: Finding) -> Sliced[Finding]:
        """The reader knows that a task takes no strategy, but not which template the task calls."""
        if finding.code != "setting-has-no-effect" or finding.fix or finding.line is None:
            return finding
        for remedy in strategies.move_to_template(self._submission, finding.line):
            edited = yield from self._editor.apply(remedy)
            if edited and _count(edited, finding.code) < _count(self._submission, finding.code):
                return replace(finding, fix=Fix(remedy.title, edited.scenario.manifest))
        return finding


def _explains(other: Case, case: Case) -> bool:
    return (
        case.lead.severity == "error"
        and case.lead.line is not None
        and other.lead.place is not None
        and (other.lead.place == case.lead.place or other.lead.line == case.lead.line)
    )


def _has_moved(case: Case, left: checks.Leads) -> bool:
    """An edit changes the text by which a cause is known, so the same code on the same line is the same mistake."""
    return any(one.code == case.lead.code and one.line == case.lead.line for one in left.values())


def _count(submission: Submission, code: str) -> int:
    return sum(finding.code == code for finding in submission.findings)
