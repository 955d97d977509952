"""A DAG's own phase (`assessDAGPhase`): a search along child links that passes phases down to the targets."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from playground.argo.controller.child_call import is_excused
from playground.argo.controller.state.links import latest_first
from playground.argo.controller.state.nodes import LiveNode
from playground.argo.controller.state.run_state import RunState
from playground.model.document import Json
from playground.model.phases import FAILED_OR_ERROR, NodeType, Phase


class Branch(NamedTuple):
    """The phase that a path of child links carries down to a target."""

    phase: Phase
    source: LiveNode | None = None  # the node whose phase it is


class DagAssessment(NamedTuple):
    phase: Phase
    target: LiveNode | None = None  # the one that failed, or one that the search did not reach
    source: LiveNode | None = None


def assess(state: RunState, root: LiveNode, targets: Sequence[tuple[LiveNode, Json]], fail_fast: bool) -> DagAssessment:
    reached = _search(state, root, {node for node, _ in targets})
    if isinstance(reached, LiveNode):
        return DagAssessment(Phase.RUNNING)
    assessed = DagAssessment(Phase.SUCCEEDED)
    for node, task in targets:
        branch = reached.get(node)
        if branch is None:
            assessed = DagAssessment(Phase.RUNNING, node)
            if not fail_fast:
                break
        elif branch.phase in FAILED_OR_ERROR and not is_excused(task, branch.phase):
            assessed = DagAssessment(branch.phase, node, branch.source)
            if fail_fast:
                break
    return assessed


def blocking_node(state: RunState, root: LiveNode) -> LiveNode | None:
    """The node that keeps a DAG running."""
    found = _search(state, root, set())
    return found if isinstance(found, LiveNode) else None


def last_failed_item(group: LiveNode) -> LiveNode | None:
    """A TaskGroup takes the phase of its last unsuccessful item."""
    return next(
        (
            child
            for child in reversed(list(group.links.children))
            if child.phase in FAILED_OR_ERROR and not child.hooked
        ),
        None,
    )


def _search(state: RunState, root: LiveNode, targets: set[LiveNode]) -> dict[LiveNode, Branch] | LiveNode:
    """The branch that reaches each target, or else the first node that is missing or unfulfilled."""
    reached: dict[LiveNode, Branch] = {}
    closing: dict[LiveNode, Phase] = {}
    queue = deque((child, Branch(Phase.SUCCEEDED)) for child in root.links.children)
    seen = {(child, branch.phase) for child, branch in queue}
    unfinished = None
    while queue:
        node, branch = queue.popleft()
        if node.completed:
            branch = Branch(node.phase, node)
        elif node in state.table.closable and state.release.verdict_closes_task_groups:
            closing[node] = next(
                (child.phase for child in reversed(list(node.links.children)) if child.phase in FAILED_OR_ERROR),
                Phase.SUCCEEDED,
            )
            branch = Branch(closing[node], node)
        elif not node.fulfilled:
            unfinished = node
            break
        if node in targets and (node not in reached or reached[node].phase not in FAILED_OR_ERROR):
            reached[node] = branch
        for child in _successors(state, node):
            if (child, branch.phase) not in seen:
                seen.add((child, branch.phase))
                queue.append((child, branch))

    state.budget.spend(len(seen) // 4)
    for group, phase in closing.items():
        state.table.mark(group, phase)
    return unfinished or reached


def _successors(state: RunState, node: LiveNode) -> Iterator[LiveNode]:
    """Under a Retry the search enters hooks, and steps over all else, even a task that is linked there."""
    if node.type != NodeType.RETRY:
        yield from node.links.children
        return
    for child in latest_first(node, state.table):
        yield from (child,) if child.hooked else child.links.children
