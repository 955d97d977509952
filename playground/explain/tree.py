"""The node tree as `argo get` draws it.

Step groups are brackets, loop items are listed flat, and a Retry node with one attempt is shown as that attempt.
"""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from playground.explain import chains, endings, grouping, history, nodes
from playground.explain.rounds import Round
from playground.model.phases import NodeType
from playground.model.records import Reason
from playground.model.result import Node, Result
from playground.support import words

FEWEST_GROUPED = 4
"""The fewest similar siblings that share a row."""
FEWEST_REPEATS = 12
"""The fewest similar consecutive attempts that share a row."""


class _Shape(NamedTuple):
    """What the grouping knows of a subtree."""

    number: int  # the same for subtrees that ended the same way
    seconds: int  # for which its pods ran


@dataclass(frozen=True)
class TreeRow:
    """One line of the tree: a node, or a group of similar siblings."""

    node: Node
    name: str  # as `argo get` shows it
    depth: int
    prefix: str  # the branches to its left, such as `│ ├─┬─`
    alike: tuple[Node, ...]  # the siblings that went the same way; the row and those below it show the first
    started_at: int | None  # over all of those siblings
    lead: str  # sentences on what it waited for, and on the pods that were made again
    sentence: str  # on how it ended
    reason: Reason | None  # the record that decided, with its rule and line
    is_kept: bool  # by the `argo retry` that began the round, so it did not run again. No rows are below it

    @property
    def count(self) -> int:
        return len(self.alike)

    @cached_property
    def took(self) -> str:
        """How long its node took; for a group, the range of its members. Empty if it has not ended."""
        lengths = [end - (node.started_at or 0) for node in self.alike if (end := nodes.ended_at(node)) is not None]
        return " to ".join(map(words.duration, sorted({min(lengths), max(lengths)}))) if lengths else ""


def rows(this: Round, grouped: bool = True) -> list[TreeRow]:
    """The tree as it stood at the end of a round."""
    result = this.result
    shapes = _subtree_shapes(this) if grouped else None
    drawn = []
    # Each entry holds similar siblings, their depth, their branches, and the branches of the rows below them.
    stack = [([node], 0, "", "") for node in reversed(result.children.get(None, ()))]
    while stack:
        alike, depth, prefix, below = stack.pop()
        alike = [_displayed_node(result, node) for node in alike]
        drawn.append(row := _row(this, alike, depth, prefix))
        branches = [] if row.is_kept else list(_branches(result, alike[0], shapes))
        stack += [(group, depth + 1, below + stem, below + rest) for group, stem, rest in reversed(branches)]
    return drawn


def _subtree_shapes(this: Round) -> dict[str, _Shape]:
    result = this.result
    numbers: dict[Hashable, int] = {}
    shapes: dict[str, _Shape] = {}
    for node in reversed(result.nodes):
        below = [shapes[child.name] for child in result.children.get(node.name, ()) if child.name in shapes]
        key = (node.template, node.step, this.kept(node), chains.outcome_key(node), *(one.number for one in below))
        seconds = nodes.seconds_at_work(node) + sum(one.seconds for one in below)
        shapes[node.name] = _Shape(numbers.setdefault(key, len(numbers)), seconds)
    return shapes


def _displayed_node(result: Result, node: Node) -> Node:
    children = result.children.get(node.name, ())
    if node.type == NodeType.RETRY and len(children) == 1 and children[0].phase == node.phase and not node.reason:
        return children[0]
    return node


def _branches(result: Result, node: Node, shapes: dict[str, _Shape] | None) -> Iterator[tuple[list[Node], str, str]]:
    """The rows directly below a node, each with its own prefix and the prefix for its descendants."""
    brackets: list[tuple[bool, list[list[Node]]]] = []
    if node.type not in nodes.GROUP_TYPES:
        for is_step_group, members in _members(result, node):
            groups = _group(members, shapes)
            brackets += [(True, groups)] if is_step_group else [(False, [group]) for group in groups]
    for index, (is_step_group, groups) in enumerate(brackets, 1):
        stem, continuation = ("└─", "  ") if index == len(brackets) else ("├─", "│ ")
        if not is_step_group:
            yield groups[0], stem, continuation
        elif len(groups) == 1:
            yield groups[0], stem + "──", continuation + "  "
        else:
            yield groups[0], stem + "┬─", continuation + "│ "
            yield from ((group, continuation + "├─", continuation + "│ ") for group in groups[1:-1])
            yield groups[-1], continuation + "└─", continuation + "  "


def _members(result: Result, node: Node) -> Iterator[tuple[bool, list[Node]]]:
    """Each step group's steps, or all other children together. A group node is listed only if empty or explained."""

    def flattened(child: Node) -> list[Node]:
        if child.type not in nodes.GROUP_TYPES:
            return [child]
        inside = [member for one in result.children.get(child.name, ()) for member in flattened(one)]
        return [*inside, child] if not inside or endings.explanation(child) else inside

    for is_step_group, run in groupby(
        result.children.get(node.name, ()), lambda child: child.type == NodeType.STEP_GROUP
    ):
        if is_step_group:
            yield from ((True, flattened(group)) for group in run)
        else:
            yield False, [member for child in run for member in flattened(child)]


def _group(siblings: list[Node], shapes: dict[str, _Shape] | None) -> list[list[Node]]:
    """Loop items are grouped wherever they stand; attempts only with their neighbours, since their order matters."""
    if shapes is None or len(siblings) < FEWEST_GROUPED:
        return [[node] for node in siblings]
    if siblings[0].attempt:
        runs = [list(run) for _, run in groupby(siblings, lambda node: _attempt_key(node, shapes))]
        return [group for run in runs for group in ([run] if len(run) >= FEWEST_REPEATS else [[one] for one in run])]
    alike: dict[int, list[Node]] = {}
    for node in siblings:
        alike.setdefault(shapes[node.name].number, []).append(node)
    similar = (one for same in alike.values() for one in grouping.by_duration(same, lambda n: shapes[n.name].seconds))
    group_of = {node.name: group for group in similar for node in group}
    groups = []
    for node in siblings:
        group = group_of[node.name]
        if len(group) < FEWEST_GROUPED:
            groups.append([node])
        elif group[0] is node:
            groups.append(group)
    return groups


def _attempt_key(attempt: Node, shapes: dict[str, _Shape]) -> Hashable:
    """The tree shows no memory, so this grouping key ignores the size of a pod."""
    decision = nodes.decision_after(attempt)
    if attempt.type != NodeType.POD:
        return shapes[attempt.name].number
    return attempt.message, decision and decision.action, len(attempt.pod_runs)


def _row(this: Round, alike: list[Node], depth: int, prefix: str) -> TreeRow:
    node, result = alike[0], this.result
    starts = [one.started_at for one in alike if one.started_at is not None]
    return TreeRow(
        node=node,
        name=nodes.short_name(node),
        depth=depth,
        prefix=prefix,
        alike=tuple(alike),
        started_at=min(starts, default=None),
        lead=_lead(result, alike),
        sentence="" if _is_explained_by_child(result, node) else history.ending(this, node),
        reason=endings.deciding_reason(node),
        is_kept=this.kept(node),
    )


def _is_explained_by_child(result: Result, node: Node) -> bool:
    if node.reason is None or node.attempt:
        return False
    return any(endings.is_in_explanation(node.reason, child) for child in result.children.get(node.name, ()))


def with_hidden_call(result: Result, node: Node) -> tuple[Node, ...]:
    """The nodes that a row stands for: a lone attempt also stands for its Retry node, which waits for the locks."""
    call = nodes.call_of(result, node)
    return (call, node) if call is not node and _displayed_node(result, call) is node else (node,)


def _lead(result: Result, alike: list[Node]) -> str:
    if len(alike) == 1:
        sentences = [history.before_the_end(result, one) for one in with_hidden_call(result, alike[0])]
    else:
        sentences = [history.waits_of_group(result, [with_hidden_call(result, node) for node in alike])]
    return " ".join(filter(None, [history.replaced_pods(alike[0]), *sentences]))
