"""The attempts of a run as rows, one series per step, with the steps that went the same way grouped."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from playground.explain import cause, endings, nodes
from playground.explain.endings import Mark
from playground.model.location import Location
from playground.model.phases import FAILED_OR_ERROR, NodeType, Phase
from playground.model.result import Node, Result
from playground.support import words


class AttemptRow(NamedTuple):
    """One attempt: a pod, or one run of a steps or DAG template."""

    node: Node
    number: int  # from 1
    mark: Mark
    label: str  # `OOM`, `exit 1`, `no pod`
    request: int | None  # bytes; None with no pod, or if the pod sets none
    limit: int | None
    needs: int | None  # bytes that the job needs, if a failure rule says so
    body_variables: Mapping[str, str]  # as the template's tags saw them; empty with no `retryStrategy`
    expression_variables: Mapping[str, str]  # as `retryStrategy.expression` saw them, or would have
    sentence: str
    location: Location | None  # of the field that decided
    waited: int  # seconds of backoff after it

    @property
    def line(self) -> int | None:
        return self.location.line if self.location else None


@dataclass(frozen=True)
class Series:
    """The attempts of one step. It stands for all steps that went the same way, and its rows are the first one's."""

    key: str  # the first of `names`
    title: str
    template: str
    names: tuple[str, ...]  # of each step's Retry node, or its first pod
    rows: tuple[AttemptRow, ...]
    members: frozenset[str]  # the names of all of those nodes and of their attempts

    @property
    def count(self) -> int:
        return len(self.names)

    @property
    def has_pods(self) -> bool:
        """False for the attempts of a steps or DAG template."""
        return any(row.node.type == NodeType.POD for row in self.rows)


def series(result: Result) -> list[Series]:
    """All series of a run, in the order in which they began."""
    alike: dict[Hashable, list[tuple[Node, list[Node]]]] = {}
    for head, attempts in attempt_chains(result):
        alike.setdefault((head.qualified_template, head.step, head.is_hook, *map(outcome_key, attempts)), []).append(
            (head, attempts)
        )
    return [_series(result, group) for group in alike.values()]


def main_series(among: Sequence[Series]) -> Series | None:
    """The series to show first: one of pods, with failures, changing memory and many attempts, in that priority."""

    def priority(one: Series) -> tuple[int, ...]:
        has_failure = any(row.mark != "success" for row in one.rows)
        failed = one.rows[-1].mark != "success"
        sizes = len({row.request for row in one.rows if row.request is not None})
        return one.has_pods, has_failure, sizes > 1, len(one.rows), failed, sizes, one.rows[0].node.attempt is not None

    return max(among, key=priority, default=None)


def series_of(among: Sequence[Series], result: Result, node_name: str) -> Series | None:
    """The series that shows a node: its own, else the main one below it, else that of the nearest node above it."""
    node = result.by_name.get(node_name)
    if node is None:
        return None
    if own := next((one for one in among if node_name in one.members), None):
        return own
    below, stack = set(), [node]
    while stack:
        below.add((top := stack.pop()).name)
        stack += result.children.get(top.name, ())
    return main_series([one for one in among if not below.isdisjoint(one.members)]) or next(
        (one for above in nodes.ancestors(result, node) for one in among if above.name in one.members), None
    )


def outcome_key(node: Node) -> Hashable:
    """A key that is equal for nodes that ended the same way. Names, inputs and times may differ."""
    pod, applied = node.pod, node.played
    decision = nodes.decision_after(node)
    return (
        node.type,
        node.phase,
        node.exit_code,
        pod and (pod.memory_request, pod.memory_limit),
        applied and (applied.outcome and applied.outcome.kind, applied.override, applied.needs_memory, applied.assumed),
        node.reason and node.reason.rule,
        decision and (decision.action, decision.reason.rule, decision.waited),
    )


def attempt_chains(result: Result) -> Iterator[tuple[Node, list[Node]]]:
    """Pairs of a head node and its attempts: each Retry node, and each pod that has no retry strategy.

    Such a pod runs again when a template around it is retried or calls itself, and those runs count as its attempts.
    """
    found: dict[Hashable, tuple[Node, list[Node]]] = {}
    outermost: dict[str | None, Mapping[str, str]] = {None: {}}  # by node: the site of each template's outermost call
    enclosing: dict[str | None, str] = {None: ""}  # by node: that site for the nearest steps or DAG template
    for node in result.nodes:
        if node.type == NodeType.RETRY:
            found[node.name] = (node, nodes.attempts_of(result, node))
        elif node.type in nodes.WORK_TYPES and not node.attempt:
            key = node.site if node.is_hook else (enclosing[node.parent], node.step, node.item, node.template)
            found.setdefault(key, (node, []))[1].append(node)
        if node.name in result.children:
            sites, site = outermost[node.parent], enclosing[node.parent]
            if node.type in nodes.PARENT_TYPES:
                if node.is_hook or not node.template or _is_loop_item(result, node):
                    sites = {}
                sites = {node.qualified_template: node.site, **sites}
                site = sites[node.qualified_template]
            outermost[node.name], enclosing[node.name] = sites, site
    return (chain for chain in found.values() if chain[1])


def _is_loop_item(result: Result, node: Node) -> bool:
    """Nodes below a loop item inherit its `item`, but Argo gives only the item itself a name like `step(0:a)`."""
    return node.item is not None and nodes.call_of(result, node).name.endswith(")")


def _series(result: Result, group: list[tuple[Node, list[Node]]]) -> Series:
    head, attempts = group[0]
    title = nodes.title(result, head)
    if len(group) > 1:
        title += f" and {len(group) - 1:,} more like it"
    elif head.type == NodeType.RETRY:
        title += _within_retried_parent(result, head)
    return Series(
        key=head.name,
        title=title,
        template=head.qualified_template,
        names=tuple(first.name for first, _ in group),
        rows=tuple(_row(result, node, number) for number, node in enumerate(attempts, 1)),
        members=frozenset(node.name for first, rest in group for node in (first, *rest)),
    )


def _within_retried_parent(result: Result, node: Node) -> str:
    for outer in nodes.ancestors(result, node):
        if outer.attempt and len(nodes.attempts_of(result, nodes.call_of(result, outer))) > 1:
            return f", in attempt {outer.attempt.index + 1} of {nodes.title(result, outer)}"
    return ""


def _row(result: Result, node: Node, number: int) -> AttemptRow:
    attempt, pod = node.attempt, node.pod
    decision = nodes.decision_after(node)
    deciding = endings.deciding_reason(node)
    mark, label = endings.mark(node)
    return AttemptRow(
        node=node,
        number=number,
        mark=mark,
        label=label,
        request=pod.memory_request if pod else None,
        limit=pod.memory_limit if pod else None,
        needs=node.played.needs_memory if node.played else None,
        body_variables=attempt.body_variables if attempt else {},
        expression_variables=(attempt.expression_variables if attempt else None) or {},
        sentence=_sentence(result, node),
        location=deciding.location if deciding else None,
        waited=decision.waited if decision else 0,
    )


def _sentence(result: Result, node: Node) -> str:
    explanation = endings.explanation(node)
    if node.phase not in FAILED_OR_ERROR:
        return explanation or ("Succeeded." if node.phase == Phase.SUCCEEDED else "Still under way when the run ended.")
    if not node.attempt:
        return f"{explanation} Not retried: the template has no `retryStrategy`.".strip()
    if node.type in nodes.PARENT_TYPES and (culprit := cause.trace(result, node)[-1]) is not node:
        return f"{words.code(nodes.title(result, culprit), 80)} {endings.verb_phrase(culprit)}. {explanation}".strip()
    return explanation or "Argo never came back to decide on this attempt."
