"""Queries that follow the child links between nodes."""

from collections.abc import Iterable, Iterator

from playground.argo.controller.state.nodes import LiveNode, Panic
from playground.argo.controller.state.table import NodeTable
from playground.model.phases import NodeType


def outbound(nodes: Iterable[LiveNode]) -> list[LiveNode]:
    """`getOutboundNodes`: the nodes that whatever comes next is linked under."""
    found = []
    stack = list(nodes)[::-1]
    while stack:
        node = stack.pop()
        if node.type == NodeType.RETRY:
            found.extend(list(node.links.children)[-1:])  # which may be its hook
        elif node.type in (NodeType.STEPS, NodeType.DAG, NodeType.STEP_GROUP):
            if any(not each.phase for each in node.links.outbound):  # an exit handler that `parallelism` held back
                raise Panic("was unable to obtain node")
            stack.extend(reversed(node.links.outbound))
        elif node.type == NodeType.TASK_GROUP and node.links.children:
            stack.extend(reversed(list(node.links.children)))
        elif node.type == NodeType.POD and any(child.type == NodeType.CONTAINER for child in node.links.children):
            found.extend(_last_containers(node))
        else:
            found.append(node)
    return found


def _last_containers(pod: LiveNode) -> list[LiveNode]:
    containers = [node for node in descendants(pod) if node.boundary is pod]
    return [node for node in containers if not any(child.boundary is pod for child in node.links.children)]


def descendants(root: LiveNode) -> Iterator[LiveNode]:
    """Every existing node that can be reached from `root`, depth first."""
    seen = {root}
    stack = [iter(root.links.children)]
    while stack:
        node = next(stack[-1], None)
        if node is None:
            stack.pop()
        elif node.phase and node not in seen:
            seen.add(node)
            yield node
            stack.append(iter(node.links.children))


def leaves_fulfilled(root: LiveNode) -> bool:
    """`childrenFulfilled`, which looks only at the nodes that have no children."""
    return all(node.links.children or node.fulfilled for node in descendants(root))


def hooks_fulfilled(node: LiveNode) -> bool:
    return not node.links.unfulfilled_children or not any(
        child.hooked and child.phase and not child.fulfilled for child in node.links.children
    )


def latest_first(retry: LiveNode, table: NodeTable) -> Iterator[LiveNode]:
    """A Retry's children. Argo panics at one that `parallelism` has kept from existing (`getChildNodeIndex`)."""
    for index, child in reversed(list(enumerate(retry.links.children))):
        if not child.phase:
            raise Panic(
                f'could not find node named "{table.id_of(child)}", index {index} in Children of node {retry.name}'
            )
        yield child


def reporting_node(node: LiveNode, table: NodeTable) -> LiveNode:
    """The node whose status and outputs later steps see: for a Retry, its last attempt."""
    if node.type != NodeType.RETRY:
        return node
    return next((child for child in latest_first(node, table) if not child.hooked), node)
