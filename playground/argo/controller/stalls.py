"""Diagnosis of a stalled run: one that has not ended, and in which nothing more can happen."""

from playground.argo.controller import synchronization
from playground.argo.controller.dag import assessment
from playground.argo.controller.state.nodes import CallSite, LiveNode
from playground.argo.controller.state.run_state import RunState
from playground.argo.controller.state.worklist import WorkItem
from playground.model.phases import ACTIVE, NodeType
from playground.model.reason_codes import ReasonCode
from playground.model.records import Reason
from playground.model.timeline import WaitKind


def waits(state: RunState) -> list[tuple[LiveNode, Reason]]:
    """The waits that the passes noted, or else one that is diagnosed from the table."""
    noted = [(node, reason) for node, reason in state.notes.stalls.items() if not node.fulfilled and _is_awaited(node)]
    if state.round.held_since is not None:
        return [_holding_the_end(state)]
    if noted:
        return [(node, _with_current_holders(state, node, reason)) for node, reason in noted]
    if (limit := state.parallelism.limit) is not None and limit <= 0:
        text = f"`parallelism: {limit}` lets no pod start."
        return [
            (_workflow_node(state), Reason(ReasonCode.STUCK, text, "parallelism", state.workflow.place("parallelism")))
        ]
    running = [node for node in state.table.nodes if node.phase in ACTIVE and _is_awaited(node)]
    for node in reversed(running):
        if reason := _diagnose(state, node):
            return [(node, reason)]
    node = running[-1] if running else _workflow_node(state)
    text = f"`{node.display_name}` has nothing left to run, but Argo never comes back to close it."
    return [(node, Reason(ReasonCode.STUCK, text, "", node.call.place))]


def _holding_the_end(state: RunState) -> tuple[LiveNode, Reason]:
    pods = state.pods
    node = next(each for each in state.table.nodes if each.daemoned or each in pods.incomplete_results)
    still = "is a daemon that nothing stops" if node.daemoned else "has a pod that never reports"
    text = f"The workflow has finished its work, but cannot end: `{node.display_name}` {still}."
    return node, Reason(ReasonCode.STUCK, text, "", node.record.place)


def _with_current_holders(state: RunState, node: LiveNode, reason: Reason) -> Reason:
    wait = node.current_wait
    if wait is None or wait.kind != WaitKind.LOCK or reason.place is None:
        return reason
    reason = synchronization.wait_reason(state.locks[wait.subject], reason.place)
    return reason._replace(text=f"{reason.text} No slot will come free.")


def _workflow_node(state: RunState) -> LiveNode:
    return LiveNode(state.workflow.name, CallSite(""), WorkItem(None))


def _is_awaited(node: LiveNode) -> bool:
    """False below a node that has ended, and so has abandoned it. A hook outlives its owner."""
    while above := node.boundary if node.call.is_hook else node.parent:
        if above.fulfilled:
            return False
        node = above
    return True


def _diagnose(state: RunState, node: LiveNode) -> Reason | None:
    name, place = node.display_name, node.call.place
    if node.type == NodeType.STEP_GROUP and any(child.type == NodeType.STEP_GROUP for child in node.links.children):
        text = "This release takes the group after an empty step group for its child, and never walks past it again."
        return Reason(ReasonCode.STUCK, text, "steps", place)
    if node.type == NodeType.TASK_GROUP and not node.links.children:
        text = f"The `withParam` of `{name}` is empty text, not a list, so Argo starts nothing and waits for ever."
        return Reason(ReasonCode.STUCK, text, "withParam", place and place.at("withParam"))
    if node.call.is_hook and node.boundary and node.boundary.type == NodeType.DAG:
        text = f"`{name}` moves on only while Argo visits the task that it belongs to, and those visits have stopped."
        return Reason(ReasonCode.STUCK, text, "hooks", place)
    if node.type == NodeType.DAG and not node.template and not state.release.runs_children_of_inline_templates:
        return Reason(
            ReasonCode.STUCK,
            f"This release cannot start the tasks of an inline DAG, so `{name}` never ends.",
            "inline",
            place,
        )
    if node.type == NodeType.DAG and (left := assessment.blocking_node(state, node)) and not _is_awaited(left):
        progress = "still running" if left.phase else "not yet started"
        text = (
            f"`{left.name}` was {progress} when the template around it ended. Argo has abandoned it, "
            f"but the DAG `{name}` waits for it all the same."
        )
        return Reason(ReasonCode.STUCK, text, "", left.call.place)
    return None
