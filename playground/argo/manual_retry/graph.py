"""The result of planning an `argo retry`, and the graph queries that both of its algorithms use."""

from collections.abc import Iterable
from typing import NamedTuple

from playground.argo.controller.state.nodes import LiveNode
from playground.argo.controller.state.table import NodeTable
from playground.model.phases import NodeType, Phase

GROUP_TYPES = frozenset({NodeType.STEPS, NodeType.STEP_GROUP, NodeType.DAG, NodeType.TASK_GROUP})


class RetryPlan(NamedTuple):
    """The nodes that `argo retry` changes. No node is in both sets, and the others are kept as they are."""

    deleted: set[LiveNode]
    reset: set[LiveNode]  # these become Running (a Skipped one stays so), with a new start time and no message


def add_descendants(found: set[LiveNode], roots: Iterable[LiveNode]) -> None:
    """Add everything below `roots` to `found`. What is below a node that is there already is not visited again."""
    pending = list(roots)
    while pending:
        for child in pending.pop().links.children:
            if child.phase and child not in found:
                found.add(child)
                pending.append(child)


def ancestors(nodes: Iterable[LiveNode]) -> set[LiveNode]:
    """Every node from which one of `nodes` can be reached. Whatever ran earlier is among a node's ancestors."""
    found: set[LiveNode] = set()
    pending = list(nodes)
    while pending:
        for parent in pending.pop().links.parents:
            if parent not in found:
                found.add(parent)
                pending.append(parent)
    return found


def followed_by_success(table: NodeTable, selected: set[LiveNode]) -> set[LiveNode]:
    """The nodes for which `isDescendantNodeSucceeded` is true. A failure among them was retried or excused."""
    return ancestors(node for node in table.nodes if node.phase == Phase.SUCCEEDED and node not in selected)


def is_in_exit_handler(table: NodeTable, node: LiveNode) -> bool:
    return node.name.startswith(f"{table.workflow_name}.onExit")
