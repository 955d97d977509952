"""`argo retry` on 3.5, which decides about each node from its own phase."""

from playground.argo.controller.state.nodes import LiveNode
from playground.argo.controller.state.table import NodeTable
from playground.argo.manual_retry import graph
from playground.argo.manual_retry.graph import GROUP_TYPES, RetryPlan
from playground.model.errors import ArgoError
from playground.model.phases import ACTIVE, NodeType, Phase


def plan(table: NodeTable, selected: set[LiveNode]) -> RetryPlan:
    """Failed groups are reset, and other failed nodes deleted. Whatever follows a selected node counts as selected."""
    selected = set(selected)
    graph.add_descendants(selected, list(selected))
    excused, above_selected = graph.followed_by_success(table, selected), graph.ancestors(selected)
    deleted, reset, not_copied, rerun = set[LiveNode](), set[LiveNode](), set[LiveNode](), list[LiveNode]()

    for node in table.nodes:
        is_group = node.type in GROUP_TYPES
        if node.phase in ACTIVE:
            cause = "Argo 3.5 cannot retry a workflow that ended while one of its nodes was still unfinished."
            raise ArgoError(f"Workflow cannot be retried with node {node.name} in {node.phase} phase", cause)
        if node.phase not in (Phase.SUCCEEDED, Phase.SKIPPED):
            if is_group:
                reset.add(node)
            elif node.type == NodeType.RETRY or node not in excused:
                deleted.add(node)
        elif node not in selected and not graph.is_in_exit_handler(table, node):
            continue
        elif is_group and node.boundary:
            if node in above_selected:
                _reset_with_boundaries(table, node, reset)
            else:
                not_copied.add(node)
        elif node.type in (NodeType.POD, NodeType.SUSPEND, NodeType.SKIPPED):
            _reset_with_boundaries(table, node, reset)
            rerun.append(node)
        else:
            reset.add(node)

    following: set[LiveNode] = set()
    graph.add_descendants(following, rerun)
    deleted |= following | (not_copied - reset) | {node for node in rerun if node.type != NodeType.SUSPEND}
    return RetryPlan(deleted, reset - deleted)


def _reset_with_boundaries(table: NodeTable, node: LiveNode, reset: set[LiveNode]) -> None:
    """`resetConnectedParentGroupNodes`, which stops short of the root."""
    reset.add(node)
    while (boundary := node.boundary) and boundary.name != table.workflow_name and boundary.type in GROUP_TYPES:
        reset.add(boundary)
        node = boundary
