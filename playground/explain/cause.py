"""The root cause of a failed node, of which Argo itself says only "child 'ID' failed"."""

from playground.explain.nodes import ancestors, attempts_of
from playground.model.phases import ACTIVE, FAILED_OR_ERROR, NodeType
from playground.model.reason_codes import ReasonCode
from playground.model.result import Node, Result


def trace(result: Result, node: Node) -> list[Node]:
    """The node, then each node that its failure came from. The last one is the cause."""
    chain = [node]
    while (child := _failed_child(result, chain[-1])) is not None and child not in chain:
        chain.append(child)
    return chain


def retried_parent(result: Result, node: Node) -> Node | None:
    """The nearest attempt around a node that is one of several, so that the node's step ran more than once."""
    outer = (above for above in ancestors(result, node) if above.attempt)
    return next((one for one in outer if _is_one_of_several(result, one)), None)


def _is_one_of_several(result: Result, attempt: Node) -> bool:
    return any(other.attempt and other is not attempt for other in result.children[attempt.parent])


def _failed_child(result: Result, node: Node) -> Node | None:
    if node.reason and node.reason.details.child is not None:
        return result.by_name.get(node.reason.details.child)
    if node.type == NodeType.RETRY:
        # After an error that was passed up, Argo may begin one more attempt before it gives up.
        ended = [attempt for attempt in attempts_of(result, node) if attempt.phase not in ACTIVE]
        return next((last for last in ended[-1:] if last.phase in FAILED_OR_ERROR), None)
    if node.type == NodeType.POD or (
        node.reason and node.reason.rule not in (ReasonCode.CHILD_FAILED, ReasonCode.FAIL_FAST)
    ):
        return None
    children = result.children.get(node.name, ())
    failed = [child for child in children if child.phase in FAILED_OR_ERROR and not child.is_hook]
    return failed[-1] if failed else None
