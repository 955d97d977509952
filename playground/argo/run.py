"""A whole run: submit the workflow, make passes until it ends or nothing more can happen, and report."""

from dataclasses import replace

from playground.argo import unmodelled, validation, workflow
from playground.argo.controller import stalls
from playground.argo.controller.endless import Endless
from playground.argo.controller.nodes import LiveNode, Outputs, Table
from playground.argo.controller.passes import Controller, Ending
from playground.argo.controller.walk import Walk
from playground.argo.templates import Library
from playground.model.errors import ArgoError, NotSimulated, OverBudget
from playground.model.phases import NodeType, Phase
from playground.model.reason_codes import ReasonCode
from playground.model.records import Reason
from playground.model.result import Node, Result, Unfinished
from playground.model.submission import Submission
from playground.support.work import Work

_NO_OUTPUTS = Outputs()
_HAND_TAGS_DOWN = (
    NodeType.RETRY,
    NodeType.STEPS,
    NodeType.DAG,
)  # what these leave as text is still to be replaced further down


def run(submission: Submission, thorough: bool = False, most_items: int | None = None) -> Work[Result]:
    """`thorough` visits every node in every pass, as Argo does; tests hold the quick walk to it.

    `most_items` cuts every loop short. That is no longer Argo's run, but a cheap sketch of it to search in.
    """
    name = workflow.run_name(submission)
    unstarted = Result(submission.release.name, name, Phase.RUNNING, "", 0, (), findings=submission.findings)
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
        return replace(unstarted, unfinished=_gave_up(limit))

    walk = Walk(submission.scenario, submitted, library)
    walk.is_thorough, walk.most_items = thorough, most_items
    ending, unfinished, waits = Ending(Phase.RUNNING), None, []
    try:
        ending = yield from walk.budget.meter(_make_passes(walk))
        if ending.phase == Phase.RUNNING:
            waits = stalls.waits(walk)
            unfinished = _stalled(waits)
    except Endless as endless:
        unfinished = Unfinished(
            "endless", endless.reason.text, endless.reason.location, endless.node.name, endless.reason
        )
    except (OverBudget, NotSimulated) as limit:
        unfinished = _gave_up(limit)

    nodes = yield from walk.budget.meter(_snapshots(walk, bool(waits)))
    return replace(
        unstarted,
        phase=ending.phase,
        message=ending.message,
        duration=walk.table.last_change_at,
        nodes=nodes,
        unfinished=unfinished,
        reason=ending.reason,
        waits=tuple(reason for _, reason in waits),
        questions=tuple(walk.questions.values()),
        unsimulated=unmodelled.unsimulated_fields(submitted, library),
    )


def _make_passes(walk: Walk) -> Work[Ending]:
    """A pass that changes anything is followed by another at the same time."""
    controller, table = Controller(walk), walk.table
    while True:
        changes = table.changes
        if ending := (yield from controller.operate()):
            return ending
        if table.changes == changes and table.pass_number > 1:
            if walk.next_event_at is None:
                return Ending(Phase.RUNNING)
            table.now = max(table.now, walk.next_event_at)


def _snapshots(walk: Walk, is_stalled: bool) -> Work[tuple[Node, ...]]:
    nodes = []
    for live in walk.table.nodes:
        nodes.append(_snapshot(walk.table, live, walk.waits.get(live) if is_stalled else None))
        live.let_go()
        if len(nodes) % 1000 == 0:
            yield walk.progress
    return tuple(nodes)


def _stalled(waits: list[tuple[LiveNode, Reason]]) -> Unfinished:
    """Waiting for a person is no fault, so anything else that waits comes first."""
    node, reason = next((wait for wait in waits if wait[1].rule != ReasonCode.SUSPENDED), waits[0])
    shown = node if node.phase or node.parent is None else node.parent
    return Unfinished(
        "suspended" if reason.rule == ReasonCode.SUSPENDED else "hangs",
        reason.text,
        reason.location,
        shown.name,
        reason,
    )


def _gave_up(limit: OverBudget | NotSimulated) -> Unfinished:
    return Unfinished("budget" if isinstance(limit, OverBudget) else "not-simulated", str(limit))


def _snapshot(table: Table, node: LiveNode, wait: Reason | None) -> Node:
    outputs = node.outputs or _NO_OUTPUTS
    parameters, tags = outputs.parameters, tuple(node.tags.values())
    if node.type in _HAND_TAGS_DOWN:
        tags = tuple([use for use in tags if use.value is not None])
    return Node(
        node.name,
        table.id_of(node),
        node.display_name,
        node.type,
        node.phase,
        node.message,
        outputs.exit_code,
        node.started_at,
        node.finished_at,
        node.inputs,
        {name: value for name, (value, _) in parameters.items() if value is not None} if parameters else {},
        outputs.result,
        node.pod,
        node.parent.name if node.parent else None,
        node.is_hook,
        node.template,
        node.step,
        node.item,
        node.site,
        node.place,
        node.call_place,
        node.played,
        node.strategy,
        node.attempt,
        node.reason or wait,
        tags,
        node.patches,
        node.variables,
    )
