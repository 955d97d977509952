"""A whole run: submit the workflow, make passes until it ends or nothing more can happen, and report."""

from dataclasses import replace
from typing import NamedTuple

from playground.argo import unmodelled, validation, workflow
from playground.argo.actions import Actions
from playground.argo.controller import snapshot, stalls
from playground.argo.controller.operate import Operator, WorkflowEnding
from playground.argo.controller.retry.endless import EndlessRetry
from playground.argo.controller.state.nodes import LiveNode
from playground.argo.controller.state.run_state import RunOptions, RunState
from playground.argo.templates import Library
from playground.model.errors import ArgoError, NotSimulated, OverBudget
from playground.model.phases import COMPLETED, Phase
from playground.model.reason_codes import ReasonCode
from playground.model.records import Reason
from playground.model.result import Result, Unfinished
from playground.model.scenario import Scenario
from playground.model.submission import Submission
from playground.support.work import Work


class Accepted(NamedTuple):
    """A workflow that has passed validation, and can be played any number of times."""

    scenario: Scenario
    workflow: workflow.Workflow
    library: Library
    unstarted: Result


def run(submission: Submission, thorough: bool = False, most_items: int | None = None) -> Work[Result]:
    """`thorough` visits every node in every pass, as Argo does; tests compare the usual passes with it.

    `most_items` cuts every loop short. That is no longer Argo's run, but a cheap approximation to search in.
    """
    accepted = yield from accept(submission)
    return accepted if isinstance(accepted, Result) else (yield from play(accepted, RunOptions(thorough, most_items)))


def accept(submission: Submission) -> Work[Accepted | Result]:
    """Submit and validate. For a workflow that never starts, the answer is its result."""
    name = workflow.run_name(submission)
    unstarted = Result(submission.release.name, name, Phase.RUNNING, "", 0, (), cache_entry=submission.cache_entry)
    phase, prefix = Phase.ERROR, ""
    try:
        submitted = workflow.submit(submission)
        library = Library(submitted)
        phase, prefix = Phase.FAILED, "invalid spec: "
        yield from validation.validate_in_slices(submitted, library)
    except ArgoError as error:
        reason = validation.invalid_spec_reason(error)
        return replace(unstarted, phase=phase, message=prefix + error.message, reason=reason)
    except (OverBudget, NotSimulated) as limit:
        return replace(unstarted, unfinished=_not_finished(limit))

    unstarted = replace(unstarted, unsimulated=unmodelled.unsimulated_fields(submission, submitted, library))
    return Accepted(submission.scenario, submitted, library, unstarted)


def play(accepted: Accepted, options: RunOptions) -> Work[Result]:
    state = RunState(accepted.scenario, accepted.workflow, accepted.library, options)
    return (yield from state.budget.meter(_run_rounds(state, accepted.unstarted)))


def _run_rounds(state: RunState, unstarted: Result) -> Work[Result]:
    """Run the workflow to its end, and again after each `argo retry`."""
    actions = Actions(state)
    while True:
        actions.schedule_shutdowns()
        result = yield from _run_round(state, unstarted)
        result = replace(result, actions=tuple(actions.applied))
        if not actions.retry(result):
            return replace(result, actions=tuple(actions.applied))


def _run_round(state: RunState, unstarted: Result) -> Work[Result]:
    ending, unfinished, waits = WorkflowEnding(Phase.RUNNING), None, []
    try:
        ending = yield from _make_passes(state)
        if ending.phase not in COMPLETED:
            waits = stalls.waits(state)
            unfinished = _stalled(waits)
    except EndlessRetry as endless:
        reason = endless.reason
        unfinished = Unfinished("endless", reason.text, reason.location, endless.node.name, reason)
    except (OverBudget, NotSimulated) as limit:
        unfinished = _not_finished(limit)

    pod_runs = snapshot.pod_runs(state)
    return replace(
        unstarted,
        phase=ending.phase,
        message=ending.message,
        duration=state.table.last_change_at if unfinished else state.table.now,
        nodes=(yield from snapshot.nodes(state, pod_runs, state.notes.stalls | dict(waits) if waits else {})),
        unfinished=unfinished,
        reason=ending.reason,
        waits=tuple(reason for _, reason in waits),
        questions=tuple(state.notes.unscripted.values()),
        pod_runs=tuple(pod_runs.values()),
        locks=tuple(lock.snapshot() for lock in state.locks.values()),
        held=None if unfinished else snapshot.held_reason(state),
    )


def _make_passes(state: RunState) -> Work[WorkflowEnding]:
    """A pass that changes anything is followed by another at the same time."""
    operator, table = Operator(state), state.table
    is_first, has_stalled = True, False
    while True:
        changes = table.changes
        if ending := (yield from operator.operate()):
            return ending
        if table.changes == changes and not is_first:
            if (time := state.events.advance()) is not None:
                table.now = max(table.now, time)
            elif has_stalled or not (state.locks or state.pods.quotas):
                return WorkflowEnding(Phase.RUNNING)
            else:  # one more pass over everything brings the messages of the waiting nodes up to date
                has_stalled = True
                state.globals.outdate_all()
        is_first = False


def _stalled(waits: list[tuple[LiveNode, Reason]]) -> Unfinished:
    """Waiting for a person is not an error, so anything else that waits comes first."""
    node, reason = next((wait for wait in waits if wait[1].rule != ReasonCode.SUSPENDED), waits[0])
    shown = node if node.phase or node.parent is None else node.parent
    return Unfinished(
        "suspended" if reason.rule == ReasonCode.SUSPENDED else "hangs",
        reason.text,
        reason.location,
        shown.name,
        reason,
    )


def _not_finished(limit: OverBudget | NotSimulated) -> Unfinished:
    return Unfinished("budget" if isinstance(limit, OverBudget) else "not-simulated", str(limit))
