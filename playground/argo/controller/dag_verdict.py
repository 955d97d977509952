"""A DAG's own phase (`assessDAGPhase`): a search along child links that hands phases down to the targets."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from playground.argo.controller.links import latest_first
from playground.argo.controller.member import is_excused
from playground.argo.controller.nodes import LiveNode
from playground.argo.controller.walk import Walk
from playground.model.document import Json
from playground.model.phases import COMPLETED, FAILED_OR_ERROR, FULFILLED, NodeType, Phase


class Branch(NamedTuple):
    phase: Phase
    source: LiveNode | None = None  # the node whose phase it is


class Verdict(NamedTuple):
    phase: Phase
    target: LiveNode | None = None  # the bad one, or one that the search did not reach
    source: LiveNode | None = None


def assess(walk: Walk, root: LiveNode, targets: Sequence[tuple[LiveNode, Json]], fail_fast: bool) -> Verdict:
    reached = _search(walk, root, {node for node, _ in targets})
    if isinstance(reached, LiveNode):
        return Verdict(Phase.RUNNING)
    verdict = Verdict(Phase.SUCCEEDED)
    for node, task in targets:
        branch = reached.get(node)
        if branch is None:
            verdict = Verdict(Phase.RUNNING, node)
            if not fail_fast:
                break
        elif branch.phase in FAILED_OR_ERROR and not is_excused(task, branch.phase):
            verdict = Verdict(branch.phase, node, branch.source)
            if fail_fast:
                break
    return verdict


def obstacle(walk: Walk, root: LiveNode) -> LiveNode | None:
    """The node that keeps a DAG running."""
    found = _search(walk, root, set())
    return found if isinstance(found, LiveNode) else None


def worst_item(group: LiveNode) -> LiveNode | None:
    """A TaskGroup takes the phase of its last unsuccessful item."""
    return next(
        (child for child in reversed(list(group.children)) if child.phase in FAILED_OR_ERROR and not child.hooked), None
    )


def _search(walk: Walk, root: LiveNode, targets: set[LiveNode]) -> dict[LiveNode, Branch] | LiveNode:
    """The branch that reaches each target, or else the first node that is missing or unfulfilled."""
    reached: dict[LiveNode, Branch] = {}
    closing: dict[LiveNode, Phase] = {}
    queue = deque((child, Branch(Phase.SUCCEEDED)) for child in root.children)
    seen = {(child, branch.phase) for child, branch in queue}
    unfinished = None
    while queue:
        node, branch = queue.popleft()
        if node.phase in COMPLETED:
            branch = Branch(node.phase, node)
        elif node in walk.table.closable and walk.release.verdict_closes_task_groups:
            closing[node] = next(
                (child.phase for child in reversed(list(node.children)) if child.phase in FAILED_OR_ERROR),
                Phase.SUCCEEDED,
            )
            branch = Branch(closing[node], node)
        elif node.phase not in FULFILLED:
            unfinished = node
            break
        if node in targets and (node not in reached or reached[node].phase not in FAILED_OR_ERROR):
            reached[node] = branch
        for child in _successors(walk, node):
            if (child, branch.phase) not in seen:
                seen.add((child, branch.phase))
                queue.append((child, branch))

    walk.budget.spend(len(seen) // 4)
    for group, phase in closing.items():
        walk.table.mark(group, phase)
    return unfinished or reached


def _successors(walk: Walk, node: LiveNode) -> Iterator[LiveNode]:
    """Under a Retry the search enters hooks, and steps over all else, even a task that is linked there."""
    if node.type != NodeType.RETRY:
        yield from node.children
        return
    for child in latest_first(node, walk.table):
        yield from (child,) if child.hooked else child.children
