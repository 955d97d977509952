"""The fix verifier. Under the same failures, a fix must remove its finding and bring no new error.

Where the workflow is too large to be run again, it is enough that the edited text decodes as intended.
"""

from collections.abc import Hashable, Iterable

from playground.lint.edits.editor import Editor
from playground.lint.engine import checks
from playground.lint.engine.collector import Observation
from playground.lint.engine.run_index import RunIndex
from playground.lint.engine.search import MAX_TRIAL_NODES
from playground.lint.rule import Diagnostic
from playground.model.findings import Fix
from playground.model.result import Result
from playground.model.submission import Submission
from playground.support.work import Work
from playground.trials.setup import TrialBudget

MAX_SLICES = 400
"""The budget for all the runs that verify one manifest's fixes."""


class FixVerifier:
    def __init__(
        self, submission: Submission, result: Result, editor: Editor, observations: Iterable[Observation]
    ) -> None:
        self._submission = submission
        self._is_large = len(result.nodes) > MAX_TRIAL_NODES
        self._diagnostics = [observation.diagnostic for observation in observations]
        self._editor = editor
        self._budget = TrialBudget(MAX_SLICES)

    def first_working_fix(self, observation: Observation) -> Work[Fix | None]:
        """The first proposal that passes. An error also tries those of other findings on its field or line."""
        diagnostic = observation.diagnostic
        can_run = bool(observation.isolated or observation.max_items) or not self._is_large
        related = [other for other in self._diagnostics if can_run and _may_cause(other, diagnostic)]
        proposals = (fix for one in (diagnostic, *related) for fix in one.fixes())
        for proposal in proposals:
            if self._budget.left <= 0:
                break
            edited = yield from self._editor.apply(proposal)
            if edited and (not can_run or (yield from self._resolves(observation, edited))):
                return Fix.between(proposal.title, self._submission.scenario, edited.scenario)
        return None

    def _resolves(self, observation: Observation, edited: Submission) -> Work[bool]:
        diagnostic, failures, isolated, max_items = observation
        submission = isolated.as_entrypoint(edited) if isolated else edited
        failures = self._submission.scenario.failures if failures is None else failures
        result = yield from self._budget.run(submission, failures, max_items)
        if result is None or (not result.nodes and diagnostic.place):  # with no nodes, few rules have anything to check
            return False
        remaining = checks.check_run(RunIndex(submission, result))
        before, after = self._diagnostics, remaining.values()
        # An edit can change the text or the line in a diagnostic's key, so similar diagnostics are counted as well.
        is_gone = diagnostic.key not in remaining and _similar(diagnostic, after) < _similar(diagnostic, before)
        return is_gone and _error_codes(after) <= _error_codes(before)


def _may_cause(other: Diagnostic, error: Diagnostic) -> bool:
    """Whether `error` is an error that may follow from `other`."""
    if other is error or error.severity != "error" or error.location is None:
        return False
    at = other.location
    is_on_same_line = at is not None and (at.file, at.line) == (error.location.file, error.location.line)
    return is_on_same_line or (error.place is not None and _field(other) == _field(error))


def _field(diagnostic: Diagnostic) -> Hashable:
    return diagnostic.place and (diagnostic.place.document.name, diagnostic.place.path)


def _similar(diagnostic: Diagnostic, others: Iterable[Diagnostic]) -> int:
    """How many of `others` have the same code and field."""
    return sum(other.code == diagnostic.code and _field(other) == _field(diagnostic) for other in others)


def _error_codes(diagnostics: Iterable[Diagnostic]) -> set[str]:
    return {diagnostic.code for diagnostic in diagnostics if diagnostic.severity == "error"}
