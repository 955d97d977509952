"""The root cause of a failed node, of which Argo itself says only "child 'ID' failed"."""

from playground.explain.nodes import attempts_of
from playground.model.phases import FAILED_OR_ERROR, NodeType
from playground.model.reason_codes import ReasonCode
from playground.model.result import Node, Result


def trace(result: Result, node: Node) -> list[Node]:
    """The node, then each node that its failure came from. The last one is the cause."""
    chain = [node]
    while (child := _failed_child(result, chain[-1])) is not None and child not in chain:
        chain.append(child)
    return chain


def _failed_child(result: Result, node: Node) -> Node | None:
    if node.reason and node.reason.details.child is not None:
        return result.by_name.get(node.reason.details.child)
    if node.type == NodeType.RETRY:
        return next((last for last in attempts_of(result, node)[-1:] if last.phase in FAILED_OR_ERROR), None)
    if node.type == NodeType.POD or (
        node.reason and node.reason.rule not in (ReasonCode.CHILD_FAILED, ReasonCode.FAIL_FAST)
    ):
        return None
    children = result.children.get(node.name, ())
    failed = [child for child in children if child.phase in FAILED_OR_ERROR and not child.is_hook]
    return failed[-1] if failed else None
