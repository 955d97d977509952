"""The collector, which merges the diagnostics of many runs and keeps each problem once."""

from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

from playground.lint.engine import checks
from playground.lint.engine.isolation import IsolatedTemplate
from playground.lint.engine.run_index import RunIndex
from playground.lint.rule import Diagnostic
from playground.model.result import Result
from playground.model.scenario import DEFAULT_DURATION, FailureRule
from playground.model.submission import Submission
from playground.trials.setup import Trial, without_actions

_PROGRAM_OUTCOMES = ("success", "exit", "oom")  # the others are failures of the infrastructure


class Observation(NamedTuple):
    """A diagnostic, with what it takes to repeat the run that gave it."""

    diagnostic: Diagnostic
    failures: tuple[FailureRule, ...] | None = None  # None for the scenario's own run
    isolated: IsolatedTemplate | None = None  # if a template was run alone
    max_items: int | None = None  # if the loops were cut short


class CheckedRun(NamedTuple):
    """A run that the rules have checked, with what it takes to repeat it."""

    failures: tuple[FailureRule, ...]
    result: Result
    isolated: IsolatedTemplate | None = None
    max_items: int | None = None
    has_actions: bool = False  # only the scenario's own run has them

    def submission_for(self, submission: Submission) -> Submission:
        """The submission, or an edited copy of it, set up as for this run."""
        submission = submission if self.has_actions else without_actions(submission)
        return self.isolated.as_entrypoint(submission) if self.isolated else submission


class Collector:
    """Keeps all diagnostics of the scenario's own run, and those of trials by each rule's `TrialPolicy`."""

    def __init__(self) -> None:
        self.observations: dict[Hashable, Observation] = {}
        self.runs: list[CheckedRun] = []  # the trials

    def add_own_run(self, submission: Submission, result: Result) -> None:
        own = checks.check_run(RunIndex(submission, result))
        self.observations.update({key: Observation(one) for key, one in own.items()})

    def add(
        self, submission: Submission, trial: Trial, isolated: IsolatedTemplate | None, max_items: int | None = None
    ) -> bool:
        """Add a trial's diagnostics. Returns whether the trial should be repeated with shorter pods."""
        self.runs.append(CheckedRun(trial.failures, trial.result, isolated, max_items))
        outcomes = [node.played.outcome for node in trial.result.nodes if node.played and node.played.outcome]
        infrastructure_failed = any(outcome.kind not in _PROGRAM_OUTCOMES for outcome in outcomes)
        is_duration_assumed = any(one.duration == DEFAULT_DURATION for one in (trial.failures[0].then, *outcomes))
        should_repeat = False
        for key, diagnostic in checks.check_trial(submission, trial.result).items():
            policy = diagnostic.rule.trials
            if (
                not diagnostic.in_trials
                or (isolated and not policy.in_isolation)
                or (infrastructure_failed and not policy.after_infrastructure_failure)
            ):
                continue
            known = self.observations[key].diagnostic if key in self.observations else None
            if is_duration_assumed and policy.with_assumed_duration != "report":
                should_repeat = should_repeat or known is None or known.severity == "note"
                if policy.with_assumed_duration == "skip":
                    continue
                diagnostic = replace(diagnostic, severity_override="note")
            if known and not known.occurred and policy.keeps_first_message:
                diagnostic = replace(diagnostic, message=known.message)
            if known is None or checks.supersedes(diagnostic, known):
                self.observations[key] = Observation(diagnostic, trial.failures, isolated, max_items)
        return should_repeat
