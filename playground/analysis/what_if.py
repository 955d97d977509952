"""The what-if table: what each cause of failure would lead to, for one call of a template."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Literal

from playground.explain import endings, nodes
from playground.explain.endings import Mark
from playground.model.causes import OUT_OF_MEMORY, Cause, Ending
from playground.model.location import Location
from playground.model.phases import FAILED_OR_ERROR, Phase
from playground.model.reason_codes import ReasonCode
from playground.model.records import Pod, Reason
from playground.model.result import Node, Result
from playground.model.scenario import FailureRule, Outcome, Scenario
from playground.model.submission import Submission
from playground.support import words
from playground.support.work import Work
from playground.trials import call_groups, extraction, failure_kinds
from playground.trials.call_groups import CallGroup, GroupSetup
from playground.trials.setup import Trial, TrialBudget, takes_outcome

MAX_SLICES = 2_000
"""The budget for one table."""

Retried = Literal["own", "parent", "recursion", "same-attempt", "no", "waits", "succeeds"]
Coverage = Literal["all", "some", "none", "waits", "unknown"]

_ANSWERS: dict[Retried, str] = {
    "own": "Retried",
    "parent": "Retried by a parent",
    "recursion": "Called again",
    "same-attempt": "Runs again",
    "no": "Not retried",
    "waits": "Waits for ever",
    "succeeds": "Counts as a success",
}
_RUNS_AGAIN: tuple[Retried, ...] = ("own", "parent", "recursion", "same-attempt")
_NO_ATTEMPT_TO_STRIKE = "Not tried: causes are tried on an attempt that gets what the job needs, and none does."
_NOT_TRIED = "The workflow is too large for this cause to be tried."


@dataclass(frozen=True)
class WhatIfRow:
    """One trial, in which the call's first pod has one ending and any later one succeeds."""

    outcome: Outcome
    mark: Mark
    label: str  # the ending's
    condition: str  # when the cause ends a pod in this way
    phase: str  # the pod's, as Argo has it
    exit_code: str | None
    message: str
    retried: Retried
    sentence: str  # why
    location: Location | None  # of the field that decided
    wait: int | None  # seconds until the next pod; None if there is none
    request: int | None  # the next attempt's memory in bytes; None if it has no pod, or sets none
    limit: int | None
    obstacle: str  # what keeps the next attempt from succeeding, or nothing
    run_phase: str | None  # how the workflow ends; None if only the path to the call was run
    failures: tuple[FailureRule, ...]  # the rules that reproduce this row

    @property
    def answer(self) -> str:
        return "Retried in vain" if self.obstacle else _ANSWERS[self.retried]

    @property
    def is_covered(self) -> bool:
        """Whether the job gets another try that can succeed."""
        return self.retried in _RUNS_AGAIN and not self.obstacle


@dataclass(frozen=True)
class CauseRow:
    """One cause, with a trial of each of its endings."""

    cause: Cause
    endings: tuple[WhatIfRow, ...] = ()  # empty if they could not all be tried
    why_unknown: str = ""

    @property
    def failing(self) -> list[WhatIfRow]:
        return [row for row in self.endings if row.retried != "succeeds"] or list(self.endings)

    @property
    def coverage(self) -> Coverage:
        covered = [row.is_covered for row in self.failing]
        if not covered:
            return "unknown"
        if any(covered):
            return "all" if all(covered) else "some"
        return "waits" if all(row.retried == "waits" for row in self.failing) else "none"

    @property
    def covers_usual(self) -> bool:
        """Whether the cause's usual ending is covered."""
        return bool(self.endings) and self.failing[0].is_covered

    @property
    def example(self) -> WhatIfRow | None:
        """The ending that shows the answer best: the first that is not covered, or else the usual one."""
        return min(self.failing, key=lambda row: row.is_covered, default=None)

    @property
    def answer(self) -> str:
        if self.coverage == "some":
            return f"Only {sum(row.is_covered for row in self.failing)} of {len(self.failing)} endings"
        return self.example.answer if self.example else "Unknown"

    @property
    def sentence(self) -> str:
        if self.example is None:
            return self.why_unknown
        if self.coverage != "some":
            return f"{self.example.sentence} {self.example.obstacle}".strip()
        return f"Not covered: {'; '.join(row.label for row in self.failing if not row.is_covered)}."


@dataclass(frozen=True)
class WhatIfTable:
    """A row for each cause that was tried on one call."""

    template: str
    causes: tuple[CauseRow, ...] = ()
    request: int | None = None  # the memory of the pod that fails, in bytes
    limit: int | None = None
    note: str = ""  # why there are no rows, or how they were made
    extracted: Submission | None = None  # if the scenario does not reach the call: the workflow that the rows are for

    def scenario_of(self, row: WhatIfRow, scenario: Scenario) -> Scenario:
        """The scenario that plays a row."""
        if self.extracted is None:
            return replace(scenario, failures=row.failures)
        title = f"{self.template or 'An inline template'}, run without the other steps"
        return replace(extraction.as_scenario(self.extracted), title=title, failures=row.failures)


def table(submission: Submission, group: CallGroup) -> Work[WhatIfTable]:
    """Try each cause on the group's first call: in the whole workflow if that is small."""
    is_small = group.reach is not None and len(group.reach.result.nodes) <= call_groups.SMALL_RUN
    prepared = yield from call_groups.set_up(submission, group, TrialBudget(MAX_SLICES), prefer_whole=is_small)
    return (yield from tabulate(group, prepared))


def tabulate(group: CallGroup, prepared: GroupSetup | str, *, merge_alike: bool = False) -> Work[WhatIfTable]:
    """With `merge_alike`, endings that the manifest cannot tell apart share one trial, and so its sentence."""
    if isinstance(prepared, str):
        return WhatIfTable(group.template, note=prepared)
    setup = prepared.setup
    key = failure_kinds.appearance(setup) if merge_alike else repr
    known: dict[Hashable, Trial | None] = {}
    causes = []
    for cause in failure_kinds.by_cause(setup):
        if not setup.baseline.started:
            causes.append(_never_enough(cause, prepared))
            continue
        rows = []
        for ending in cause.endings:
            if (alike := key(ending.outcome)) not in known:
                known[alike] = yield from setup.run([ending.outcome])
            if (trial := known[alike]) and trial.started:
                rule = replace(trial.failures[0], sequence=(ending.outcome,))
                rows.append(_row(ending, trial._replace(failures=(rule, *trial.failures[1:])), prepared))
        is_tried = len(rows) == len(cause.endings)
        causes.append(CauseRow(cause, tuple(rows)) if is_tried else CauseRow(cause, (), _NOT_TRIED))
    pod = (setup.baseline.started or setup.baseline.pods)[0].pod
    request, limit = (pod.memory_request, pod.memory_limit) if pod else (None, None)
    extracted = setup.submission if prepared.in_workflow is None else None
    return WhatIfTable(group.template, tuple(causes), request, limit, _note(prepared), extracted)


def _never_enough(cause: Cause, prepared: GroupSetup) -> CauseRow:
    """The row for a call whose pods all have less than the job needs, so that no other failure gets its turn."""
    baseline = prepared.setup.baseline
    if cause.key != OUT_OF_MEMORY.key or endings.mark(baseline.pods[0])[0] != "oom":
        return CauseRow(cause, (), _NO_ATTEMPT_TO_STRIKE)
    row = _row(cause.usual, baseline, prepared)
    if row.retried != "no":
        row = replace(row, obstacle="No attempt gets that much.")
    return CauseRow(cause, (row,))


def _note(prepared: GroupSetup) -> str:
    baseline, notes = prepared.setup.baseline, []
    if prepared.in_workflow is None:
        notes.append(
            "The run does not reach this template, so it was run without the other steps and their conditions."
        )
    if prepared.made_up:
        names = words.listing([words.code(name) for name in dict.fromkeys(prepared.made_up)], len(prepared.made_up))
        notes.append(f"The value {words.code(extraction.STAND_IN)} was made up for {names}.")
    if baseline.started and (earlier := baseline.pods.index(baseline.started[0])):
        notes.append(f"These failures strike attempt {earlier + 1}, the first that gets what the job needs.")
    return " ".join(notes)


def _row(ending: Ending, trial: Trial, prepared: GroupSetup) -> WhatIfRow:
    failed = (trial.started or trial.pods)[0]
    following = trial.pods[trial.pods.index(failed) + 1 :]
    next_attempt = following[0] if following else None
    attempts = _failed_attempts(trial.result, failed)
    retried = _retried(failed, attempts, next_attempt)
    pod: Pod | None
    wait: int | None
    if retried == "same-attempt":
        first, second = failed.pod_runs[:2]
        deciding, pod, wait = first.replaced, second.pod, second.created_at - (first.finished_at or 0)
        sentence, next_attempt = words.sentence(deciding.text if deciding else ""), None
    elif retried == "no" and (deciding := _fail_fast_before_decision(trial.result, failed)):
        pod, wait, sentence, next_attempt = None, None, deciding.text, None
    else:
        deciding = endings.deciding_reason(attempts[-1] if retried == "parent" else next(iter(attempts), failed))
        next_attempt = next_attempt if retried in _RUNS_AGAIN else None
        pod, wait = (next_attempt.pod, _wait(failed, next_attempt)) if next_attempt else (None, None)
        sentence = _sentence(trial.result, failed, attempts, retried)
    return WhatIfRow(
        outcome=ending.outcome,
        mark="deadline" if ending.outcome.kind == "success" else ending.outcome.kind,
        label=ending.label,
        condition=ending.condition,
        phase="" if retried == "same-attempt" else failed.phase,
        exit_code=None if retried == "same-attempt" else failed.exit_code,
        message="" if retried == "same-attempt" else failed.message,
        retried=retried,
        sentence=sentence,
        location=deciding.location if deciding else None,
        wait=wait,
        request=pod.memory_request if pod else None,
        limit=pod.memory_limit if pod else None,
        obstacle=_obstacle(following) if next_attempt else "",
        run_phase=None if prepared.is_extracted else trial.result.phase,
        failures=prepared.failures(trial),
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


def _fail_fast_before_decision(result: Result, pod: Node) -> Reason | None:
    """The reason of a template that `failFast` ended before Argo had decided on the pod's retry."""
    if not pod.attempt or nodes.decision_after(pod):
        return None
    reasons = (node.reason for node in nodes.ancestors(result, pod))
    return next((reason for reason in reasons if reason and reason.rule == ReasonCode.FAIL_FAST), None)


def _is_retried(node: Node) -> bool:
    decision = nodes.decision_after(node)
    return decision is not None and decision.action == "retry"


def _retried(pod: Node, attempts: list[Node], next_attempt: Node | None) -> Retried:
    if len(pod.pod_runs) > 1:
        return "same-attempt"
    if pod.phase == Phase.SUCCEEDED:
        return "succeeds"
    if pod.phase == Phase.PENDING:
        return "waits"
    if attempts and _is_retried(attempts[-1]):
        return "own" if attempts[-1] is pod else "parent"
    return "no" if next_attempt is None else "recursion"


def _sentence(result: Result, pod: Node, attempts: list[Node], retried: Retried) -> str:
    if retried == "succeeds":
        return "Argo counts the pod as a success, so there is nothing to retry."
    parts = [endings.explanation(pod)]
    if not pod.attempt and retried != "waits":
        parts.append("The template has no `retryStrategy`.")
    if attempts and (outer := attempts[-1]) is not pod and (retried == "parent" or not pod.attempt):
        name = words.code(outer.step or outer.template)
        parts.append(f"But {name} fails with it and runs again." if retried == "parent" else f"{name} fails with it.")
        parts.append(endings.explanation(outer))
    if retried == "recursion":
        parts.append("The workflow calls it again.")
    return " ".join(filter(None, parts)) or "Argo never comes back to decide on this attempt."


def _wait(failed: Node, next_attempt: Node) -> int:
    """An evicted pod may have no finish time on its node, so this counts from the end of the pod itself."""
    ended = failed.pod_runs[-1].finished_at if failed.pod_runs else failed.finished_at
    return max((next_attempt.started_at or 0) - (ended or 0), 0)


def _obstacle(following: tuple[Node, ...]) -> str:
    """Why none of the attempts after the failure gets to do the job."""
    if any(map(takes_outcome, following)):
        return ""
    attempt = following[0]
    if attempt.played and attempt.played.override == "needs":
        return "No later attempt gets what the job needs."
    return words.sentence(attempt.reason.text if attempt.reason else f"The next attempt {endings.verb_phrase(attempt)}")
