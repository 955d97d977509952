"""The findings of many runs, each cause once, with the first failures that showed it."""

from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

from playground.lint.engine import checks
from playground.lint.engine.diagnostic import Diagnostic
from playground.lint.engine.isolation import Solo
from playground.model.findings import Finding
from playground.model.result import Result
from playground.model.scenario import DEFAULT_DURATION, FailureRule, Scenario
from playground.model.submission import Submission
from playground.trials.setup import Trial

_TIMED = ("max-duration-cuts-retries", "deadline-cuts-retries")
# A lost pod has no outputs, and few manifests provide for that. These are told only if a plain failure shows them.
_ONLY_FOR_PLAIN_FAILURES = ("never-ends", "run-error", "tag-left-as-text")
# Out of its place in the workflow, a template may lack much that it would have there.
_NOT_FOR_A_SOLO = ("invalid-spec", "run-error", "never-ends", "tag-left-as-text", "waits-for-a-person")


class Case(NamedTuple):
    lead: Diagnostic
    failures: tuple[FailureRule, ...] | None = None  # None if it comes from the scenario's own run
    solo: Solo | None = None  # the template that was run alone to find it
    most_items: int | None = None  # of each loop, if it was found on a sketch

    def finding(self, scenario: Scenario) -> Finding:
        """With failures that can be loaded, if the scenario's workflow would meet them."""
        finding, failures = self.lead.finding(), self.failures
        if self.solo and not self.solo.is_reached:
            return replace(finding, message=f"{finding.message} This run does not reach `{self.solo.name}`.")
        if self.solo and failures:
            failures = (failures[0], *scenario.failures)
        return replace(finding, failures=failures)


class Collector:
    def __init__(self, submission: Submission, result: Result) -> None:
        self.cases: dict[Hashable, Case] = {
            cause: Case(lead) for cause, lead in checks.examine(submission, result).items()
        }

    def add(self, submission: Submission, trial: Trial, solo: Solo | None, most_items: int | None = None) -> bool:
        """Keep what a trial shows. True if time ran out for pods whose length nobody gave: that is no warning yet."""
        result, is_in_doubt = trial.result, False
        outcomes = [node.played.outcome for node in result.nodes if node.played and node.played.outcome]
        is_plain = all(outcome.kind in ("success", "exit", "oom") for outcome in outcomes)
        is_length_assumed = any(outcome.duration == DEFAULT_DURATION for outcome in (trial.failures[0].then, *outcomes))
        for cause, lead in checks.examine(submission, result).items():
            if _is_beside_the_point(lead, result, is_plain) or (solo and lead.code in _NOT_FOR_A_SOLO):
                continue
            known = self.cases.get(cause)
            if lead.code in _TIMED and is_length_assumed:
                is_in_doubt = is_in_doubt or known is None or known.lead.severity == "note"
                if lead.code == "deadline-cuts-retries":
                    continue
                lead = lead._replace(other_severity="note")
            if known and not known.lead.shown and lead.code == "retries-multiply":
                lead = lead._replace(message=known.lead.message)  # a run that succeeds has counted every step
            if known is None or checks.outweighs(lead, known.lead):
                self.cases[cause] = Case(lead, trial.failures, solo, most_items)
        return is_in_doubt


def _is_beside_the_point(lead: Diagnostic, result: Result, is_plain: bool) -> bool:
    if lead.code == "policy-skips-failure":  # an expression that turns a failure down was written to do so
        return lead.place is not None and lead.place.path[-1] == "expression"
    cause = result.unfinished and result.unfinished.cause
    if lead.code == "never-ends" and cause and cause.rule in ("endless", "no-room"):
        return True  # `no-limit` and `outgrows-nodes` say so
    return not is_plain and lead.code in _ONLY_FOR_PLAIN_FAILURES
