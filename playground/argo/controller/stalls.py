"""Why a run in which nothing more can happen has not ended."""

from playground.argo.controller import dag_verdict
from playground.argo.controller.agenda import Unit
from playground.argo.controller.nodes import LiveNode
from playground.argo.controller.walk import Walk
from playground.model.phases import ACTIVE, FULFILLED, NodeType
from playground.model.reason_codes import ReasonCode
from playground.model.records import Reason


def waits(walk: Walk) -> list[tuple[LiveNode, Reason]]:
    """What the walk noted as it went, or else what the shape of the table shows."""
    noted = [(node, reason) for node, reason in walk.waits.items() if node.phase not in FULFILLED and _matters(node)]
    if noted:
        return noted
    if walk.parallelism is not None and walk.parallelism <= 0:
        text = f"`parallelism: {walk.parallelism}` lets no pod start."
        return [(_nobody(walk), Reason(ReasonCode.STUCK, text, "parallelism", walk.workflow.place("parallelism")))]
    running = [node for node in walk.table.nodes if node.phase in ACTIVE and _matters(node)]
    for node in reversed(running):
        if reason := _diagnose(walk, node):
            return [(node, reason)]
    node = running[-1] if running else _nobody(walk)
    text = f"`{node.display_name}` has nothing left to run, but Argo never comes back to close it."
    return [(node, Reason(ReasonCode.STUCK, text, "", node.call_place))]


def _nobody(walk: Walk) -> LiveNode:
    return LiveNode(walk.workflow.name, "", Unit(None))


def _matters(node: LiveNode) -> bool:
    """False below a node that has ended, and so has abandoned it. A hook outlives its owner."""
    while above := node.boundary if node.is_hook else node.parent:
        if above.phase in FULFILLED:
            return False
        node = above
    return True


def _diagnose(walk: Walk, node: LiveNode) -> Reason | None:
    name, place = node.display_name, node.call_place
    if node.type == NodeType.STEP_GROUP and any(child.type == NodeType.STEP_GROUP for child in node.children):
        text = "This release takes the group after an empty step group for its child, and never walks past it again."
        return Reason(ReasonCode.STUCK, text, "steps", place)
    if node.type == NodeType.TASK_GROUP and not node.children:
        text = f"The `withParam` of `{name}` is empty text, not a list, so Argo starts nothing and waits for ever."
        return Reason(ReasonCode.STUCK, text, "withParam", place and place.at("withParam"))
    if node.is_hook and node.boundary and node.boundary.type == NodeType.DAG:
        text = f"`{name}` moves on only while Argo visits the task that it belongs to, and those visits have stopped."
        return Reason(ReasonCode.STUCK, text, "hooks", place)
    if (
        node.type == NodeType.DAG
        and node.body.as_written is None
        and not walk.release.runs_children_of_inline_templates
    ):
        return Reason(
            ReasonCode.STUCK,
            f"This release cannot start the tasks of an inline DAG, so `{name}` never ends.",
            "inline",
            place,
        )
    if node.type == NodeType.DAG and (left := dag_verdict.obstacle(walk, node)) and not _matters(left):
        state = "still running" if left.phase else "not yet started"
        text = (
            f"`{left.name}` was {state} when the template around it ended. Argo has abandoned it, "
            f"but the DAG `{name}` waits for it all the same."
        )
        return Reason(ReasonCode.STUCK, text, "", left.call_place)
    return None
