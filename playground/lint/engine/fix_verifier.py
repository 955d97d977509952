"""A fix is tried before it is offered: under the same failures its finding must go, and no new error may come.

Only where the workflow is too large to be run again does a fix rest on the edit alone.
"""

from collections.abc import Iterable
from dataclasses import replace

from playground.lint.edits import strategies
from playground.lint.edits.editor import Editor
from playground.lint.engine import checks
from playground.lint.engine.collector import Case
from playground.lint.engine.diagnostic import Diagnostic
from playground.lint.engine.search import LARGEST_RUN
from playground.model.findings import Finding, Fix
from playground.model.result import Result
from playground.model.submission import Submission
from playground.support.work import Work
from playground.trials import setup as trials

MAX_SLICES = 400
"""What the runs that test one manifest's fixes may take in all."""


class FixVerifier:
    def __init__(self, submission: Submission, result: Result, cases: Iterable[Case]) -> None:
        self._submission = submission
        self._is_large = len(result.nodes) > LARGEST_RUN
        self._leads = [case.lead for case in cases]
        self._editor = Editor(submission)
        self._allowance = trials.TrialBudget(MAX_SLICES)

    def fix(self, case: Case) -> Work[Fix | None]:
        """An error can follow from another finding on the same field, so it tries the remedies of those too."""
        lead, is_tested = case.lead, bool(case.solo or case.most_items) or not self._is_large
        lenders = [other for other in self._leads if is_tested and _may_explain(other, lead)]
        for remedy in (remedy for one in (lead, *lenders) for remedy in one.remedies()):
            if self._allowance.left <= 0:
                break
            edited = yield from self._editor.apply(remedy)
            if edited and (not is_tested or (yield from self._is_mended(case, edited))):
                return Fix(remedy.title, edited.scenario.manifest)
        return None

    def with_fix(self, finding: Finding) -> Work[Finding]:
        """The reader knows that a task takes no strategy, but not which template the task calls."""
        if finding.code != "setting-has-no-effect" or finding.fix or finding.line is None:
            return finding
        for remedy in strategies.move_to_template(self._submission, finding.line):
            edited = yield from self._editor.apply(remedy)
            if edited and len(edited.findings) < len(self._submission.findings):
                return replace(finding, fix=Fix(remedy.title, edited.scenario.manifest))
        return finding

    def _is_mended(self, case: Case, edited: Submission) -> Work[bool]:
        failures = self._submission.scenario.failures if case.failures is None else case.failures
        tried = case.solo.of(edited) if case.solo else edited
        result = yield from self._allowance.run(tried, failures, case.most_items)
        if result is None or not result.nodes:
            return False
        left = checks.examine(tried, result)
        # An edit can change the text by which a cause is known, so the field's like findings are counted as well.
        has_gone = case.lead.cause not in left and _alike(case.lead, left.values()) < _alike(case.lead, self._leads)
        return has_gone and _errors(left.values()) <= _errors(self._leads)


def _may_explain(other: Diagnostic, lead: Diagnostic) -> bool:
    is_beside = lead.line is not None and (other.line == lead.line or _field(other) == _field(lead))
    return other is not lead and lead.severity == "error" and is_beside


def _field(lead: Diagnostic) -> object:
    return lead.place and (lead.place.document.name, lead.place.path)


def _alike(lead: Diagnostic, leads: Iterable[Diagnostic]) -> int:
    return sum(other.code == lead.code and _field(other) == _field(lead) for other in leads)


def _errors(leads: Iterable[Diagnostic]) -> set[str]:
    return {lead.code for lead in leads if lead.severity == "error"}
