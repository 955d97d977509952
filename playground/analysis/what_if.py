"""The what-if table: what one failure of each kind would lead to, for one template."""

from dataclasses import dataclass
from typing import Literal

from playground.explain import endings, nodes
from playground.explain.endings import Mark
from playground.model.location import Location
from playground.model.phases import FAILED_OR_ERROR
from playground.model.result import Node, Result
from playground.model.scenario import FailureRule, Outcome, Scenario
from playground.support import words
from playground.support.work import Work
from playground.trials import failure_kinds
from playground.trials import setup as trials
from playground.trials.failure_kinds import Failure
from playground.trials.setup import Trial, TrialBudget

MAX_SLICES = 2_000
"""The budget for setting up the trials, and again for running them."""

Retried = Literal["own", "parent", "recursion", "no"]

_ANSWERS: dict[Retried, str] = {
    "own": "Retried",
    "parent": "Retried by a parent",
    "recursion": "Called again",
    "no": "Not retried",
}


@dataclass(frozen=True)
class WhatIfRow:
    """One trial, in which the template's first pod fails in one way and any later one succeeds."""

    outcome: Outcome
    mark: Mark
    label: str  # `OOM`, `exit 3`, `runs too long`
    phase: str  # the pod's, as Argo has it
    exit_code: str | None
    message: str
    retried: Retried  # by its own strategy, by that of a steps or DAG template around it, by a new call, or not
    answer: str  # the same in a few words
    sentence: str  # why
    location: Location | None  # of the field that decided
    wait: int | None  # seconds until the next attempt; None if there is none
    request: int | None  # the next attempt's memory in bytes; None if it has no pod, or sets none
    limit: int | None
    obstacle: str  # what keeps the next attempt from running, or nothing
    run_phase: str  # how the workflow ends
    failures: tuple[FailureRule, ...]  # the rules that reproduce this row

    @property
    def line(self) -> int | None:
        return self.location.line if self.location else None


@dataclass(frozen=True)
class WhatIfTable:
    """A row for each kind of failure that was tried on one template."""

    template: str
    rows: tuple[WhatIfRow, ...] = ()
    request: int | None = None  # the first attempt's memory in bytes
    limit: int | None = None
    note: str = ""  # why rows are missing, or nothing


def table(scenario: Scenario, result: Result, template: str) -> Work[WhatIfTable]:
    """Try each kind of failure on `template`. `result` is the scenario's own run."""
    budget = TrialBudget(MAX_SLICES)
    setup = yield from trials.set_up(scenario, result, template, budget)
    if setup is None or not setup.baseline.started:
        return WhatIfTable(template, note=trials.why_no_trials(template, setup, budget))
    budget.left = MAX_SLICES
    setup = yield from setup.with_short_loops()
    rows: list[WhatIfRow] = []
    note = ""
    failures = failure_kinds.worth_trying(setup)
    for failure in failures:
        if (trial := (yield from setup.run([failure.outcome]))) is None:
            note = f"The workflow is large, so only {len(rows)} of {len(failures)} failures were tried."
            break
        rows.append(_row(failure, trial))
    pod = setup.baseline.started[0].pod
    request, limit = (pod.memory_request, pod.memory_limit) if pod else (None, None)
    return WhatIfTable(template, tuple(rows), request=request, limit=limit, note=note)


def _row(failure: Failure, trial: Trial) -> WhatIfRow:
    failed = trial.started[0]
    next_pod = next((pod for before, pod in zip(trial.pods, trial.pods[1:], strict=False) if before is failed), None)
    attempts = _failed_attempts(trial.result, failed)
    retried = _retried(failed, attempts, next_pod)
    deciding = endings.deciding_reason(attempts[-1] if retried == "parent" else next(iter(attempts), failed))
    pod = next_pod.pod if next_pod else None
    return WhatIfRow(
        outcome=failure.outcome,
        mark="deadline" if failure.outcome.kind == "success" else failure.outcome.kind,
        label=failure.label,
        phase=failed.phase,
        exit_code=failed.exit_code,
        message=failed.message,
        retried=retried,
        answer=_ANSWERS[retried],
        sentence=_sentence(trial.result, failed, attempts, retried),
        location=deciding.location if deciding else None,
        wait=None if next_pod is None else _wait(failed, next_pod),
        request=pod.memory_request if pod else None,
        limit=pod.memory_limit if pod else None,
        obstacle=_obstacle(next_pod),
        run_phase=trial.result.phase,
        failures=trial.failures,
    )


def _failed_attempts(result: Result, pod: Node) -> list[Node]:
    """The attempts that failed with the pod, innermost first, up to the one that is retried."""
    attempts = []
    for node in (pod, *nodes.ancestors(result, pod)):
        if nodes.decision_after(node) and node.phase in FAILED_OR_ERROR:
            attempts.append(node)
            if _is_retried(node):
                break
    return attempts


def _is_retried(node: Node) -> bool:
    decision = nodes.decision_after(node)
    return decision is not None and decision.action == "retry"


def _retried(pod: Node, attempts: list[Node], next_pod: Node | None) -> Retried:
    if attempts and _is_retried(attempts[-1]):
        return "own" if attempts[-1] is pod else "parent"
    return "no" if next_pod is None else "recursion"


def _sentence(result: Result, pod: Node, attempts: list[Node], retried: Retried) -> str:
    parts = [endings.explanation(pod)]
    if not pod.attempt:
        parts.append("The template has no `retryStrategy`.")
    if attempts and (outer := attempts[-1]) is not pod and (retried == "parent" or not pod.attempt):
        name = words.code(nodes.title(result, outer), 80)
        parts.append(f"But {name} fails with it and runs again." if retried == "parent" else f"{name} fails with it.")
        parts.append(endings.explanation(outer))
    if retried == "recursion":
        parts.append("The workflow calls it again.")
    return " ".join(filter(None, parts)) or "Argo never comes back to decide on this attempt."


def _wait(failed: Node, next_pod: Node) -> int:
    """An evicted pod may have no finish time, so its end is worked out from its outcome's duration."""
    ran = failed.played.outcome.duration if failed.played and failed.played.outcome else 0
    return max((next_pod.started_at or 0) - (failed.started_at or 0) - ran, 0)


def _obstacle(attempt: Node | None) -> str:
    if attempt is None or (attempt.played and attempt.played.outcome):
        return ""
    return (
        words.sentence(attempt.reason.text) if attempt.reason else f"The next attempt {endings.verb_phrase(attempt)}."
    )
