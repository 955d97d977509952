"""The state graph of all failure sequences of one call. Sequences that lead to the same state share a vertex.

A state is recorded when a pod starts. It holds only what can affect the rest of the run: each attempt's number, the
inputs around the pod, and the time or the retry history if the manifest reads them. It leaves out how the previous pod
ended, which affects only how this pod was built. Every edge comes from a trial run, and one run can give many edges.
"""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from playground.analysis import risk_rules
from playground.analysis.risk_rules import OccurredRisk
from playground.explain import nodes
from playground.lint.common import memory
from playground.lint.common.memory import MemoryHistory, Sizes
from playground.lint.engine.run_index import outcome_kind
from playground.lint.rules import memory_falls, never_ends
from playground.model.phases import NodeType
from playground.model.reason_codes import ReasonCode
from playground.model.result import Node, Result
from playground.model.scenario import Outcome
from playground.support.work import Work
from playground.trials.setup import Trial, TrialSetup, takes_outcome

State = Hashable
FailurePath = tuple[int, ...]  # indexes into the outcomes
FailurePlan = tuple[FailurePath, int | None]  # a path, and the outcome of every later pod if that is a failure

_CUT_SHORT = ("endless", "budget", "not-simulated")
_TIME_LIMITS = (
    ReasonCode.MAX_DURATION,
    ReasonCode.BACKOFF_EXCEEDS_MAX,
    ReasonCode.WORKFLOW_DEADLINE,
    ReasonCode.DEADLINE,
)


class Edge(NamedTuple):
    """All that follows from one pod's failure, until the call's next pod starts."""

    to: State | None  # None if no other pod starts
    pods: int  # those within the outermost Retry node; pods beside it do not depend on these failures
    seconds: int
    was_oom: bool
    sizes: tuple[Sizes, ...]  # the memory of each attempt that follows
    request: int  # the largest of any pod that follows, such as a fallback's
    risk_codes: frozenset[str]
    ending: Hashable  # where there is no `to`: the workflow's phase and the steps that ran
    is_cut_short: bool  # the run was given up here
    is_out_of_time: bool  # `maxDuration` or the workflow's deadline ended an attempt, or allowed no other
    is_irregular: bool  # an attempt got no pod, the strategy broke, or the run did not finish


class FailureGraph:
    """The part of the graph that has been explored. With `finds_risks`, the lint rules check each trial."""

    def __init__(self, setup: TrialSetup, *, finds_risks: bool = False) -> None:
        self._finds_risks = finds_risks
        self._setup = setup
        self._outcomes: list[Outcome] = []
        self._reads_clock = setup.depends_on_time
        self._reads_count = self._reads_clock or setup.references.reads("retries")
        self._reads_codes = setup.references.reads("lastRetry.exitCodes")
        self._reads_request = setup.references.reads("lastRetry.memreqnum", "lastRetry.memrequnit")
        self._root = self._state(setup.baseline.result, setup.baseline.started[0])
        self._edges: dict[State, dict[int, Edge]] = {self._root: {}}
        self.searched_to: int | None = None  # the length up to which every sequence is known; None for all lengths
        self.endless: FailurePlan | None = None  # what is retried for ever

    def explore(self, outcomes: Iterable[Outcome]) -> Work[None]:
        """Add outcomes, and try the shortest sequences first, until all are known or the budget is spent."""
        self._outcomes += outcomes
        paths: dict[State, FailurePath] = {self._root: ()}
        queue = deque([self._root])
        while queue:
            state = queue.popleft()
            path = paths[state]
            for index, outcome in enumerate(self._outcomes):
                if index not in self._edges[state]:
                    trial = yield from self._setup.run([self._outcomes[step] for step in path], outcome)
                    if trial:
                        self._add_edges(trial, path, index)
                if (edge := self._edges[state].get(index)) is None or edge.is_cut_short:
                    self.searched_to = len(path) if self.searched_to is None else self.searched_to
                    if edge is None:
                        return
                elif edge.to is not None and edge.to not in paths:
                    paths[edge.to] = (*path, index)
                    queue.append(edge.to)

    def _add_edges(self, trial: Trial, path: FailurePath, then: int) -> None:
        result, started = trial.result, trial.started
        if result.unfinished and result.unfinished.reason == "endless" and self.endless is None:
            self.endless = path, then
        states = [self._state(result, pod) for pod in started]
        found = risk_rules.in_trial(self._setup.submission, trial) if self._finds_risks else ()
        for position, edge in enumerate(_edges(trial, states, found)):
            self._edges.setdefault(states[position], {}).setdefault(
                path[position] if position < len(path) else then, edge
            )

    def _state(self, result: Result, pod: Node) -> State:
        """The state in which a pod starts. Under recursion it has the depth and each template's innermost inputs."""
        parts: list[Hashable] = [pod.step, pod.pod and pod.pod.active_deadline]
        inputs: dict[str, Hashable] = {}
        for node in (pod, *nodes.ancestors(result, pod)):
            if node is not pod and node.inputs:
                inputs.setdefault(node.template, tuple(node.inputs.items()))
            if node.attempt:
                retry = nodes.call_of(result, node)
                is_counted = self._reads_count or (retry.strategy is not None and "limit" in retry.strategy.data)
                parts += [is_counted and node.attempt.index, self._reads_clock and (retry.started_at, node.started_at)]
                parts.append(self._reads_codes and node.attempt.body_variables.get("lastRetry.exitCodes"))
            else:
                parts.append(None)
        request = self._reads_request and pod.pod and pod.pod.requests.get("memory")
        return *parts, *inputs.items(), request, self._reads_clock and pod.started_at

    @property
    def meets_errors(self) -> bool:
        """Whether some sequence leads to an attempt that gets no pod, or to a run that does not finish."""
        return any(edge.is_irregular for edges in self._edges.values() for edge in edges.values())

    @property
    def runs_out_of_time(self) -> bool:
        return any(edge.is_out_of_time for edges in self._edges.values() for edge in edges.values())

    def walk(self) -> Iterator[tuple[FailurePath, Edge]]:
        """Each known edge with the shortest path that ends in it, shortest first."""
        seen = {self._root}
        queue: deque[tuple[State, FailurePath]] = deque([(self._root, ())])
        while queue:
            state, path = queue.popleft()
            for index, edge in sorted(self._edges[state].items()):
                yield (*path, index), edge
                if edge.to is not None and edge.to not in seen:
                    seen.add(edge.to)
                    queue.append((edge.to, (*path, index)))

    def risk_plans(self) -> dict[str, FailurePlan]:
        """The shortest failures that lead to each risk, by the code of its rule."""
        plans = {never_ends.RULE.code: self.endless} if self.endless else {}
        for path, edge in self.walk():
            for code in edge.risk_codes:
                plans.setdefault(code, (path, None))
        if fall := self._shortest_fall():
            plans[memory_falls.RULE.code] = fall, None
        return plans

    def _shortest_fall(self) -> FailurePath | None:
        """The shortest path on which memory falls. That depends on the history, so this searches (state, history)."""
        start = (self._root, MemoryHistory(memory.sizes(self._setup.baseline.started[0])))
        seen = {start}
        queue: deque[tuple[tuple[State, MemoryHistory], FailurePath]] = deque([(start, ())])
        while queue:
            (state, before), path = queue.popleft()
            for index, edge in sorted(self._edges[state].items()):
                history = before.after(Sizes(), edge.was_oom)
                for size in edge.sizes:
                    if history.limit_falls(size) or history.request_falls(size):
                        return *path, index
                    history = history.after(size, False)
                if edge.to is not None and (edge.to, history) not in seen:
                    seen.add((edge.to, history))
                    queue.append(((edge.to, history), (*path, index)))
        return None

    def heaviest(self, weight: Callable[[Edge], int]) -> list[FailurePath]:
        """The heaviest path for each way in which the run can end, and the heaviest that a success can follow."""
        successors = {state: [edge.to for edge in edges.values()] for state, edges in self._edges.items()}
        try:
            order = list(TopologicalSorter(successors).static_order())
        except CycleError:
            return []
        ends: dict[Hashable, tuple[int, FailurePath]] = {}

        def reach(total: int, path: FailurePath, edge: Edge) -> None:
            if total > ends.get(edge.ending, (-1,))[0]:
                ends[edge.ending] = total, path

        for index in range(len(self._outcomes)):  # first, so that one failure over and over wins a tie
            state, total, path = self._root, 0, FailurePath()
            while edge := self._edges.get(state, {}).get(index):
                state, total, path = edge.to, total + weight(edge), (*path, index)
                reach(total, path, edge)

        best: dict[State, tuple[int, FailurePath]] = {self._root: (0, ())}
        for state in reversed(order):
            if state is None or state not in best:
                continue
            for index, edge in sorted(self._edges[state].items()):
                total, path = best[state][0] + weight(edge), (*best[state][1], index)
                reach(total, path, edge)
                if total > best.get(edge.to, (-1,))[0]:
                    best[edge.to] = total, path
        return [path for _, path in sorted(ends.values(), reverse=True)]


def _edges(trial: Trial, states: Sequence[State], found: Iterable[OccurredRisk]) -> Iterator[Edge]:
    """The edges that a trial shows, one for each pod that started."""
    result, started = trial.result, trial.started
    seen: dict[int, set[str]] = {}
    for diagnostic, pods_started in found:
        if diagnostic.rule is not memory_falls.RULE:  # it belongs to a path, not to an edge: see `_shortest_fall`
            seen.setdefault(pods_started, set()).add(diagnostic.code)
    reason = result.unfinished.reason if result.unfinished else None
    ending = reason or result.phase, frozenset((node.template, node.step) for node in result.nodes if node.pod)
    retries = [node for pod in started[:1] for node in nodes.ancestors(result, pod) if node.type == NodeType.RETRY]
    within = retries[-1].name + "(" if retries else ""
    made = _pods_between(result, started)
    indexes = [index for index, pod in enumerate(trial.pods) if takes_outcome(pod)]
    for position, pod in enumerate(started):
        is_last = position + 1 == len(started)
        following = trial.pods[indexes[position] + 1 : None if is_last else indexes[position + 1] + 1]
        ends = _end_of_call(result, pod) if is_last else started[position + 1].started_at or 0
        yield Edge(
            to=None if is_last else states[position + 1],
            pods=sum(node.name.startswith(within) for node in made[position]),
            seconds=ends - (pod.started_at or 0),
            was_oom=outcome_kind(pod) == "oom",
            sizes=tuple(map(memory.sizes, following)),
            request=max((node.pod.memory_request or 0 for node in made[position] if node.pod), default=0),
            risk_codes=frozenset(seen.get(position + 1, ())),
            ending=ending if is_last else None,
            is_cut_short=is_last and reason in _CUT_SHORT,
            is_out_of_time=any(map(_is_out_of_time, (pod, *nodes.ancestors(result, pod)))),
            is_irregular=(is_last and reason is not None) or any(map(_is_irregular, (pod, *following))),
        )


def _is_out_of_time(node: Node) -> bool:
    decision = nodes.decision_after(node)
    return any(reason and reason.rule in _TIME_LIMITS for reason in (node.reason, decision and decision.reason))


def _is_irregular(attempt: Node) -> bool:
    decision = nodes.decision_after(attempt)
    return attempt.played is None or (decision is not None and decision.action == "error")


def _pods_between(result: Result, started: Sequence[Node]) -> list[list[Node]]:
    """The pods of any template that are made after each start, up to the next one and with it."""
    starts = {pod.name for pod in started}
    made: list[list[Node]] = [[]]
    for node in result.nodes:
        if node.pod:
            made[-1].append(node)
        if node.name in starts:
            made.append([])
    return made[1:]


def _end_of_call(result: Result, pod: Node) -> int:
    """When the call ended. That can be after its last pod, as Argo may wait out a backoff and then not retry."""
    retries = (node for node in nodes.ancestors(result, pod) if node.type == NodeType.RETRY)
    return max(result.duration if node.finished_at is None else node.finished_at for node in (pod, *retries))
