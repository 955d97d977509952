"""A whole run: submit the workflow, make passes until it ends or nothing more can happen, and report."""

from dataclasses import replace

from playground.argo import unmodelled, validation, workflow
from playground.argo.controller import stalls
from playground.argo.controller.operate import Operator, WorkflowEnding
from playground.argo.controller.retry.endless import EndlessRetry
from playground.argo.controller.state.nodes import LiveNode, NodeOutputs
from playground.argo.controller.state.run_state import RunOptions, RunState
from playground.argo.controller.state.table import NodeTable
from playground.argo.templates import Library
from playground.model.errors import ArgoError, NotSimulated, OverBudget
from playground.model.phases import NodeType, Phase
from playground.model.reason_codes import ReasonCode
from playground.model.records import Reason
from playground.model.result import Node, Result, Unfinished
from playground.model.submission import Submission
from playground.support.work import Work

_NO_OUTPUTS = NodeOutputs()
_PASS_TAGS_DOWN = (
    NodeType.RETRY,
    NodeType.STEPS,
    NodeType.DAG,
)  # what these leave as text is still to be replaced further down


def run(submission: Submission, thorough: bool = False, most_items: int | None = None) -> Work[Result]:
    """`thorough` visits every node in every pass, as Argo does; tests compare the usual passes with it.

    `most_items` cuts every loop short. That is no longer Argo's run, but a cheap approximation to search in.
    """
    name = workflow.run_name(submission)
    unstarted = Result(submission.release.name, name, Phase.RUNNING, "", 0, ())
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

    state = RunState(submission.scenario, submitted, library, RunOptions(thorough, most_items))
    ending, unfinished, waits = WorkflowEnding(Phase.RUNNING), None, []
    try:
        ending = yield from state.budget.meter(_make_passes(state))
        if ending.phase == Phase.RUNNING:
            waits = stalls.waits(state)
            unfinished = _stalled(waits)
    except EndlessRetry as endless:
        unfinished = Unfinished(
            "endless", endless.reason.text, endless.reason.location, endless.node.name, endless.reason
        )
    except (OverBudget, NotSimulated) as limit:
        unfinished = _not_finished(limit)

    nodes = yield from state.budget.meter(_snapshots(state, bool(waits)))
    return replace(
        unstarted,
        phase=ending.phase,
        message=ending.message,
        duration=state.table.last_change_at,
        nodes=nodes,
        unfinished=unfinished,
        reason=ending.reason,
        waits=tuple(reason for _, reason in waits),
        questions=tuple(state.notes.unscripted.values()),
        unsimulated=unmodelled.unsimulated_fields(submitted, library),
    )


def _make_passes(state: RunState) -> Work[WorkflowEnding]:
    """A pass that changes anything is followed by another at the same time."""
    controller, table = Operator(state), state.table
    while True:
        changes = table.changes
        if ending := (yield from controller.operate()):
            return ending
        if table.changes == changes and table.pass_number > 1:
            if state.events.next_time is None:
                return WorkflowEnding(Phase.RUNNING)
            table.now = max(table.now, state.events.next_time)


def _snapshots(state: RunState, is_stalled: bool) -> Work[tuple[Node, ...]]:
    nodes = []
    for live in state.table.nodes:
        nodes.append(_snapshot(state.table, live, state.notes.stalls.get(live) if is_stalled else None))
        if len(nodes) % 1000 == 0:
            yield state.progress
    return tuple(nodes)


def _stalled(waits: list[tuple[LiveNode, Reason]]) -> Unfinished:
    """Waiting for a person is not an error, so anything else that waits comes first."""
    node, reason = next((wait for wait in waits if wait[1].rule != ReasonCode.SUSPENDED), waits[0])
    returned = node if node.phase or node.parent is None else node.parent
    return Unfinished(
        "suspended" if reason.rule == ReasonCode.SUSPENDED else "hangs",
        reason.text,
        reason.location,
        returned.name,
        reason,
    )


def _not_finished(limit: OverBudget | NotSimulated) -> Unfinished:
    return Unfinished("budget" if isinstance(limit, OverBudget) else "not-simulated", str(limit))


def _snapshot(table: NodeTable, node: LiveNode, wait: Reason | None) -> Node:
    outputs = node.outputs or _NO_OUTPUTS
    parameters, tags = outputs.parameters, tuple(node.record.tags.values())
    if node.type in _PASS_TAGS_DOWN:
        tags = tuple([use for use in tags if use.value is not None])
    return Node(
        name=node.name,
        id=table.id_of(node),
        display_name=node.display_name,
        type=node.type,
        phase=node.phase,
        message=node.message,
        exit_code=outputs.exit_code,
        started_at=node.started_at,
        finished_at=node.finished_at,
        inputs=node.inputs,
        outputs={name: value for name, (value, _) in parameters.items() if value is not None},
        result=outputs.result,
        pod=node.pod,
        parent=node.parent.name if node.parent else None,
        is_hook=node.call.is_hook,
        template=node.template,
        step=node.call.step,
        item=node.call.item,
        site=node.call.site,
        place=node.record.place,
        call_place=node.call.place,
        played=node.record.played,
        strategy=node.record.strategy,
        attempt=node.record.attempt,
        reason=node.record.reason or wait,
        tags=tags,
        patches=node.record.patches,
        variables=node.record.variables,
        resolution=node.record.resolution,
    )
