"""`argo retry` from 3.6: each failed pod is deleted with all that follows it, and the groups above it are reset."""

import operator
from collections.abc import Callable
from functools import partial

from playground.argo.controller.state.nodes import LiveNode
from playground.argo.controller.state.table import NodeTable
from playground.argo.manual_retry import graph
from playground.argo.manual_retry.graph import GROUP_TYPES, RetryPlan
from playground.model.errors import ArgoError
from playground.model.phases import FAILED_OR_ERROR, NodeType
from playground.model.releases import Release

_EXECUTION_TYPES = (NodeType.POD, NodeType.CONTAINER, NodeType.HTTP, NodeType.PLUGIN)


def plan(table: NodeTable, selected: set[LiveNode], release: Release, *, has_parameters: bool) -> RetryPlan:
    """The plan for the failed nodes and the selected ones. The workflow's exit handler is always deleted."""
    paths = _Paths(table, release)
    targets = selected | _failed(table, selected)
    for node in _breadth_first(table):
        if node in targets and node not in paths.deleted:
            paths.reset_path(node)
    if has_parameters and release.manual_retry_with_parameters_clears_groups:
        groups = (node for node in paths.reset if node.type in (NodeType.STEP_GROUP, NodeType.TASK_GROUP))
        graph.add_descendants(paths.deleted, groups)
    reset = paths.reset - paths.deleted
    handler = {node for node in table.nodes if graph.is_in_exit_handler(table, node)}
    return RetryPlan(paths.deleted | (handler - reset), reset)


def _failed(table: NodeTable, selected: set[LiveNode]) -> set[LiveNode]:
    """The failed pods, containers and requests after which nothing succeeded. An attempt is judged by its Retry."""
    excused = graph.followed_by_success(table, selected)

    def judged(node: LiveNode) -> LiveNode:
        retries = (parent for parent in node.links.parents if node.retried and parent.type == NodeType.RETRY)
        return next(retries, node)

    return {
        node
        for node in table.nodes
        if node.phase in FAILED_OR_ERROR and node.type in _EXECUTION_TYPES and judged(node) not in excused
    }


def _breadth_first(table: NodeTable) -> list[LiveNode]:
    """`dagSortedNodes`."""
    order = [node for node in table.nodes if node.name == table.workflow_name]
    seen = set(order)
    for node in order:
        for child in node.links.children:
            if child not in seen:
                seen.add(child)
                order.append(child)
    return order


def _single_parents(table: NodeTable) -> dict[LiveNode, LiveNode]:
    """`newWorkflowsDag`. Of a node's parents, Argo keeps the one with the highest id; 3.6 keeps any one of them."""
    parents = {child: node for node in sorted(table.nodes, key=table.id_of) for child in node.links.children}
    for node in table.nodes:
        if node not in parents and node.name != table.workflow_name and not graph.is_in_exit_handler(table, node):
            raise ArgoError(f"couldn't find parent node for {table.id_of(node)}")
    for child in parents:
        if not child.phase:
            cause = f"`{child.name}` is linked from another node, but the run ended before it was created."
            raise ArgoError(f"coudln't obtain child {table.id_of(child)}", cause)
    return parents


class _Paths:
    """The nodes to delete and to reset, gathered on the way up from each node that is run again."""

    def __init__(self, table: NodeTable, release: Release) -> None:
        self.deleted: set[LiveNode] = set()
        self.reset: set[LiveNode] = set()
        self._parents = _single_parents(table)
        self._release = release
        self._walked: set[LiveNode] = set()  # the way up from one of these has been dealt with

    def reset_path(self, start: LiveNode) -> None:
        """`resetPath`. A parent is whatever ran before, so the way up can lead through an earlier task's groups."""
        self._delete(start)
        node = start if start in self._parents else None
        while node and node not in self._walked:
            self._walked.add(node)
            if node.type in GROUP_TYPES:
                self.reset.add(node)
                node = self._reset_boundaries(node)
            elif node.type == NodeType.CONTAINER:
                node = self._reset_until(node, lambda each: each.type == NodeType.POD)
                self._delete(node)
            else:
                if node.type == NodeType.RETRY and (
                    node.phase in FAILED_OR_ERROR or self._release.manual_retry_resets_succeeded_retry_nodes
                ):
                    self.reset.add(node)
                node = self._parents.get(node)

    def _delete(self, node: LiveNode) -> None:
        self.deleted.add(node)
        graph.add_descendants(self.deleted, [node])

    def _reset_boundaries(self, node: LiveNode) -> LiveNode | None:
        """`resetBoundaries`: reset each enclosing template, with the Retry and the group directly above it."""
        while True:
            if (parent := self._parents.get(node)) and parent.type == NodeType.RETRY:
                self.reset.add(parent)
                node, parent = parent, self._parents.get(parent)
            if parent and (
                parent.type == NodeType.STEP_GROUP
                or (parent.type == NodeType.TASK_GROUP and self._release.manual_retry_resets_enclosing_task_groups)
            ):
                self.reset.add(parent)
            if node.boundary is None:
                return parent
            node = self._reset_until(node, partial(operator.is_, node.boundary))

    def _reset_until(self, start: LiveNode, matches: Callable[[LiveNode], bool]) -> LiveNode:
        """`resetUntil`: reset the nearest node on the way up that matches."""
        node: LiveNode | None = start
        while node and not matches(node):
            node = self._parents.get(node)
        if node is None:
            raise ArgoError("was seeking node but ran out of nodes to explore")
        self.reset.add(node)
        return node
