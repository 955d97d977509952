"""The node tree as `argo get` draws it: step groups as brackets, loops laid flat, a lone attempt for its step."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import groupby

from playground.explain import endings, nodes
from playground.explain.attempts import course
from playground.model.records import Reason
from playground.model.result import Node, Result

FEWEST_GROUPED = 4
"""Fewer like siblings than this are easier to read one by one."""
FEWEST_REPEATS = 12
"""Likewise for like attempts in a row."""


@dataclass(frozen=True)
class TreeRow:
    node: Node
    name: str  # as `argo get` shows it
    depth: int
    prefix: str  # the branches to its left, such as `│ ├─┬─`
    count: int  # how many siblings went the same way; the row and those below it show the first of them
    started_at: int | None  # over all of those siblings
    finished_at: int | None  # None if one of them has not finished
    waits: tuple[tuple[int, int], ...]  # the start and end of each backoff: after an attempt, or within a Retry node
    sentence: str
    reason: Reason | None  # the record that decided, with its rule and line


def rows(result: Result, grouped: bool = True) -> list[TreeRow]:
    shapes = _shapes(result) if grouped else None
    drawn = []
    # Each entry holds like siblings, their depth, their branches, and the branches of the rows below them.
    stack = [([node], 0, "", "") for node in reversed(result.children.get(None, ()))]
    while stack:
        alike, depth, prefix, below = stack.pop()
        alike = [_shown_for(result, node) for node in alike]
        drawn.append(_row(result, alike, depth, prefix))
        branches = list(_branches(result, alike[0], shapes))
        stack += [(group, depth + 1, below + stem, below + rest) for group, stem, rest in reversed(branches)]
    return drawn


def _shapes(result: Result) -> dict[str, int]:
    """A number for each node, the same for subtrees that went the same way."""
    numbers: dict[Hashable, int] = {}
    shapes: dict[str, int] = {}
    for node in reversed(result.nodes):
        below = [shapes.get(child.name) for child in result.children.get(node.name, ())]
        shapes[node.name] = numbers.setdefault((node.template, node.step, course(node), *below), len(numbers))
    return shapes


def _shown_for(result: Result, node: Node) -> Node:
    children = result.children.get(node.name, ())
    if node.type == "Retry" and len(children) == 1 and children[0].phase == node.phase and not node.reason:
        return children[0]
    return node


def _branches(result: Result, node: Node, shapes: dict[str, int] | None) -> Iterator[tuple[list[Node], str, str]]:
    """The rows directly below a node, each with its branches and those that run on past it."""
    brackets: list[tuple[bool, list[list[Node]]]] = []
    if node.type not in nodes.GROUP_TYPES:
        for is_step_group, members in _members(result, node):
            groups = _group(members, shapes)
            brackets += [(True, groups)] if is_step_group else [(False, [group]) for group in groups]
    for index, (is_step_group, groups) in enumerate(brackets, 1):
        stem, past = ("└─", "  ") if index == len(brackets) else ("├─", "│ ")
        if not is_step_group:
            yield groups[0], stem, past
        elif len(groups) == 1:
            yield groups[0], stem + "──", past + "  "
        else:
            yield groups[0], stem + "┬─", past + "│ "
            yield from ((group, past + "├─", past + "│ ") for group in groups[1:-1])
            yield groups[-1], past + "└─", past + "  "


def _members(result: Result, node: Node) -> Iterator[tuple[bool, list[Node]]]:
    """Each step group's steps, or all other children together. A group is drawn only if it has something to add."""

    def opened(child: Node) -> list[Node]:
        if child.type not in nodes.GROUP_TYPES:
            return [child]
        inside = [member for one in result.children.get(child.name, ()) for member in opened(one)]
        return [*inside, child] if not inside or endings.story(child) else inside

    for is_step_group, run in groupby(result.children.get(node.name, ()), lambda child: child.type == "StepGroup"):
        if is_step_group:
            yield from ((True, opened(group)) for group in run)
        else:
            yield False, [member for child in run for member in opened(child)]


def _group(siblings: list[Node], shapes: dict[str, int] | None) -> list[list[Node]]:
    """Loop items are grouped wherever they stand; attempts only with their neighbours, since their order matters."""
    if shapes is None or len(siblings) < FEWEST_GROUPED:
        return [[node] for node in siblings]
    if siblings[0].attempt:
        runs = [list(run) for _, run in groupby(siblings, lambda node: _repetition(node, shapes))]
        return [group for run in runs for group in ([run] if len(run) >= FEWEST_REPEATS else [[one] for one in run])]
    alike: dict[int, list[Node]] = {}
    for node in siblings:
        alike.setdefault(shapes[node.name], []).append(node)
    groups = []
    for node in siblings:
        group = alike[shapes[node.name]]
        if len(group) < FEWEST_GROUPED:
            groups.append([node])
        elif group[0] is node:
            groups.append(group)
    return groups


def _repetition(attempt: Node, shapes: dict[str, int]) -> Hashable:
    """The tree shows no memory, so a pod's attempts repeat each other whatever their size."""
    decision = attempt.attempt.decision if attempt.attempt else None
    return (attempt.message, decision and decision.action) if attempt.type == "Pod" else shapes[attempt.name]


def _row(result: Result, alike: list[Node], depth: int, prefix: str) -> TreeRow:
    node = alike[0]
    starts = [one.started_at for one in alike if one.started_at is not None]
    ends = [one.finished_at for one in alike if one.finished_at is not None]
    attempts = nodes.attempts_of(result, node) if node.type == "Retry" else [node]
    return TreeRow(
        node=node,
        name=nodes.short_name(node),
        depth=depth,
        prefix=prefix,
        count=len(alike),
        started_at=min(starts, default=None),
        finished_at=max(ends) if len(ends) == len(alike) else None,
        waits=tuple(filter(None, map(_wait_after, attempts))),
        sentence="" if _is_told_below(result, node) else endings.story(node),
        reason=endings.deciding(node),
    )


def _is_told_below(result: Result, node: Node) -> bool:
    if node.reason is None or node.attempt:
        return False
    return any(endings.is_told(node.reason, endings.story(child)) for child in result.children.get(node.name, ()))


def _wait_after(node: Node) -> tuple[int, int] | None:
    decision = node.attempt.decision if node.attempt else None
    if decision is None or not decision.waited or node.finished_at is None:
        return None
    return node.finished_at, node.finished_at + decision.waited
