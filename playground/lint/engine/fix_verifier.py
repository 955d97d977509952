"""The fix verifier. It repeats the runs of the search on the edited manifest, and fails every call of what changed.

A fix must remove its finding, and in none of those runs may it bring a new warning or error, leave an attempt with
less memory after an OOM, or fail a run that succeeded. A rule with `fix_may_fail_runs` is excused from the last.
"""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from playground.lint.edits import comments
from playground.lint.edits.changes import FixProposal, TextFix
from playground.lint.edits.editor import Editor
from playground.lint.engine import checks, fix_effects
from playground.lint.engine.collector import CheckedRun, Collector, Observation
from playground.lint.engine.run_index import RunIndex
from playground.lint.engine.search import MAX_TRIAL_NODES
from playground.lint.rule import Diagnostic
from playground.model.findings import SEVERITY_RANK, Fix, MemoryCurves
from playground.model.result import Result
from playground.model.submission import Submission
from playground.support.work import Work
from playground.trials import every_call, inspection
from playground.trials.setup import Trial, TrialBudget

MAX_SLICES = 1_200
"""The budget for all the runs that verify one manifest's fixes."""

_MAX_CURVES = 3


@dataclass
class _Report:
    """What the runs of one edited manifest have shown."""

    fixed: Diagnostic
    may_fail_runs: bool
    runs: list[tuple[Result, Result]] = field(default_factory=list)  # before and after
    is_complete: bool = True
    is_resolved: bool = True
    harm: str | None = None  # a clause on why the fix cannot be offered
    new: list[Diagnostic] = field(default_factory=list)
    lost_success: str | None = None

    @property
    def unacceptable(self) -> list[Diagnostic]:
        """The new warnings and errors, except warnings in other templates that the fixed error was hiding."""
        is_error, own_scope = self.fixed.severity == "error", _identity(self.fixed)[1]
        return [
            one
            for one in self.new
            if one.severity == "error"
            or (one.severity == "warning" and (not is_error or _identity(one)[1] == own_scope))
        ]


class FixVerifier:
    """Finds a safe fix for each observation of one search."""

    def __init__(self, submission: Submission, result: Result, collector: Collector) -> None:
        self._submission = submission
        self._own_run = CheckedRun(submission.scenario.failures, result, has_actions=True)
        self._is_large = len(result.nodes) > MAX_TRIAL_NODES
        self._trial_runs = collector.runs
        self._diagnostics = [observation.diagnostic for observation in collector.observations.values()]
        self._known = {_identity(diagnostic) for diagnostic in self._diagnostics}
        self._editor = Editor(submission)
        self._budget = TrialBudget(MAX_SLICES)

    def fix(self, observation: Observation) -> Work[tuple[Fix | None, str]]:
        """The first proposal that passes, or else a sentence on why the best one did not, if it did harm."""
        refusal = ""
        for owner, proposal in self._proposals(observation.diagnostic):
            edited = (yield from self._editor.apply(proposal)) if self._budget.left > 0 else None
            if edited is None:
                if isinstance(proposal, TextFix) and (self._budget.left <= 0 or self._editor.is_spent):
                    return self._editor.apply_text_fix(proposal), ""
                continue
            title, may_fail_runs = proposal.title, owner.rule.fix_may_fail_runs
            caveat, changes = (proposal.caveat, proposal.changes) if isinstance(proposal, FixProposal) else ("", ())
            report = yield from self._verify(observation, edited, may_fail_runs)
            if report.harm and not refusal and owner is observation.diagnostic:
                refusal = f"The fix “{title}” is not offered: with it, {report.harm}."

            # An edit can uncover a mistake that the first one hid. Then the two fixes are offered as one.
            uncovered = report.unacceptable
            if len(uncovered) == 1 and (second := next(iter(uncovered[0].fixes()), None)):
                if (edited := (yield from self._editor.apply(second, edited))) is None:
                    continue
                title = f"{title}, and {second.title[0].lower()}{second.title[1:]}"
                caveat, changes = caveat or second.caveat, (*changes, *second.changes)
                report = yield from self._verify(observation, edited, may_fail_runs)
            if report.is_resolved and not report.harm:
                fix = self._offer(title, caveat, observation.diagnostic, edited, report)
                return replace(fix, comments=comments.left_behind(changes, edited.scenario)), ""
        return None, refusal

    def _proposals(self, diagnostic: Diagnostic) -> Iterator[tuple[Diagnostic, FixProposal | TextFix]]:
        """The diagnostic's own. An error also tries those of other findings on its field or line."""
        if diagnostic.text_fix:
            yield diagnostic, diagnostic.text_fix
        related = (other for other in self._diagnostics if _may_cause(other, diagnostic))
        for owner in (diagnostic, *related):
            yield from ((owner, proposal) for proposal in owner.fixes())

    def _verify(self, observation: Observation, edited: Submission, may_fail_runs: bool) -> Work[_Report]:
        report = _Report(observation.diagnostic, may_fail_runs)
        changed = fix_effects.changed_templates(self._submission, edited)
        if changed == set():  # only the way in which it is written
            return report
        shown_by = next((run for run in self._trial_runs if run.failures is observation.failures), self._own_run)
        is_relevant = (run for run in self._trial_runs if changed is None or _failing_template(run) in changed)
        runs = [shown_by, *(run for run in (self._own_run, *is_relevant) if run is not shown_by)]
        if self._is_large:
            runs, report.is_complete = [run for run in runs if run is not self._own_run], False

        after = Collector()
        for run in runs:
            result = yield from self._repeat(run, edited, after, report)
            if run is shown_by and result:
                report.is_resolved = self._is_gone(observation.diagnostic, run.submission_for(edited), result)
            if report.harm or not report.is_resolved or result is None:
                return report
        for template in sorted(self._varying_templates() if changed is None else changed):
            for run in (yield from self._runs_of_every_call(template, edited, report)):
                if not report.harm:
                    yield from self._repeat(run, edited, after, report)
        # The finding must not come back under other failures, or in another call.
        remaining = [one.diagnostic for one in after.observations.values()]
        report.is_resolved = _is_among_fewer(observation.diagnostic, remaining, self._diagnostics)
        return report

    def _repeat(self, run: CheckedRun, edited: Submission, after: Collector, report: _Report) -> Work[Result | None]:
        """Make a run again with the edited manifest, and add what differs to the report."""
        submission = run.submission_for(edited)
        if (result := (yield from self._budget.run(submission, run.failures, run.max_items))) is None:
            report.is_complete = False
            return None
        report.runs.append((run.result, result))
        if run is self._own_run:
            after.add_own_run(submission, result)
        else:
            after.add(submission, Trial(run.failures, result, ()), run.isolated, run.max_items)
        found = (observation.diagnostic for observation in after.observations.values())
        report.new = [one for one in found if not self._is_known(one)]
        report.lost_success = report.lost_success or fix_effects.lost_success(run.result, result)

        serious = next(iter(report.unacceptable), None)
        report.harm = (
            (f"the manifest gets the finding `{serious.code}`" if serious else None)
            or fix_effects.lost_memory(run.result, result)
            or (None if report.may_fail_runs else report.lost_success)
        )
        return result

    def _is_known(self, diagnostic: Diagnostic) -> bool:
        code, scope, rank = _identity(diagnostic)
        return any((code, scope, worse) in self._known for worse in range(rank + 1))

    def _is_gone(self, diagnostic: Diagnostic, edited: Submission, result: Result) -> bool:
        if not result.nodes and diagnostic.place:  # with no nodes, few rules have anything to check
            return False
        remaining = checks.check_run(RunIndex(edited, result), [diagnostic.rule])
        return _is_among_fewer(diagnostic, remaining.values(), self._diagnostics)

    def _varying_templates(self) -> set[str]:
        """The templates whose pods change from one attempt to the next."""
        pods = (node for node in self._own_run.result.nodes if node.pod and node.attempt)
        release = self._submission.release
        return {pod.template for pod in pods if any(inspection.varies(use.tag, release) for use in pod.tags)}

    def _runs_of_every_call(self, template: str, edited: Submission, report: _Report) -> Work[list[CheckedRun]]:
        """Runs of the unedited manifest in which each call of a template uses all the retries that the edit allows."""
        earlier = next((run for run in self._trial_runs if _failing_template(run) == template), self._own_run)
        rules = every_call.without_failures_of(template, earlier.failures)
        submission, max_items = earlier.submission_for(edited), earlier.max_items if self._is_large else None
        if self._is_large and earlier is self._own_run:
            return []
        if (baseline := (yield from self._budget.run(submission, rules, max_items))) is None:
            report.is_complete = False
            return []
        if not (calls := every_call.distinct_calls(baseline, template)):
            return []
        if earlier.max_items and all((call.item or 0) < earlier.max_items for call in calls):
            max_items = earlier.max_items

        runs = []
        original = earlier.submission_for(self._submission)
        for own in (*every_call.memory_trials(baseline, calls), every_call.failing(baseline, calls, "exit")):
            if (result := (yield from self._budget.run(original, (*own, *rules), max_items))) is None:
                report.is_complete = False
                break
            self._known.update(map(_identity, checks.check_run(RunIndex(original, result)).values()))
            runs.append(CheckedRun((*own, *rules), result, earlier.isolated, max_items, earlier.has_actions))
        return runs

    def _offer(self, title: str, caveat: str, diagnostic: Diagnostic, edited: Submission, report: _Report) -> Fix:
        caveats = [f"With it, {report.lost_success}."] if report.lost_success else []
        caveats += [
            f"It brings a {new.severity}: {new.message}" for new in {one.code: one for one in report.new}.values()
        ]
        return replace(
            Fix.between(title, self._submission.scenario, edited.scenario),
            is_verified=report.is_complete,
            runs=len(report.runs),
            caveats=tuple(filter(None, (caveat, *caveats))),
            curves=_curves(report, diagnostic.node.template) if diagnostic.node else (),
        )


def _failing_template(trial: CheckedRun) -> str:
    return every_call.plain_name(trial.failures[0].template or "")


def _curves(report: _Report, template: str) -> tuple[MemoryCurves, ...]:
    """Those of the run that shows the finding, then those of each call under OOMs. None if the memory is the same."""
    by_run = [list(fix_effects.curves(before, after, template)) for before, after in report.runs]
    if all(one.before[: len(one.after)] == one.after[: len(one.before)] for found in by_run for one in found):
        return ()
    only_ooms = [
        found for found, (_, after) in zip(by_run, report.runs, strict=True) if fix_effects.has_only_ooms(after)
    ]
    distinct = {(one.before, one.after): one for one in (*by_run[0][:1], *(only_ooms[-1] if only_ooms else ()))}
    return tuple(distinct.values())[:_MAX_CURVES]


def _may_cause(other: Diagnostic, error: Diagnostic) -> bool:
    """Whether `error` is an error that may follow from `other`."""
    if other is error or error.severity != "error" or error.location is None:
        return False
    at = other.location
    is_on_same_line = at is not None and (at.file, at.line) == (error.location.file, error.location.line)
    return is_on_same_line or (error.place is not None and _field(other) == _field(error))


def _field(diagnostic: Diagnostic) -> Hashable:
    return diagnostic.place and (diagnostic.place.document.name, diagnostic.place.path)


def _identity(diagnostic: Diagnostic) -> tuple[str, Hashable, int]:
    """The code, the template and the severity's rank. An edit can move a finding within its template."""
    path = diagnostic.place.path if diagnostic.place else ()
    template = path[: path.index("templates") + 2] if "templates" in path else ()
    return (
        diagnostic.code,
        (diagnostic.place and diagnostic.place.document.name, template),
        SEVERITY_RANK[diagnostic.severity],
    )


def _is_among_fewer(diagnostic: Diagnostic, after: Iterable[Diagnostic], before: Iterable[Diagnostic]) -> bool:
    """Whether fewer diagnostics have its code and field than before. Its key will not do: an edit can change that."""

    def count(others: Iterable[Diagnostic]) -> int:
        return sum(other.code == diagnostic.code and _field(other) == _field(diagnostic) for other in others)

    return count(after) < count(before)
