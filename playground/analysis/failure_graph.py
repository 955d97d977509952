"""All sequences of failures of one call, as a graph: sequences that leave the same state behind share a vertex.

A state is taken as a pod starts. It holds only what can bear on the future: each attempt's number, the inputs around
the pod, and the clock or the history if the manifest reads them. How the last pod ended is no part of it, because that
is spent on building this pod. Every edge is read off a real run, and a run that keeps failing in one way gives many.
"""

import re
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from playground.explain import nodes
from playground.lint import hazards
from playground.lint.hazards import Memory
from playground.model.result import Node, Result
from playground.model.scenario import Outcome
from playground.support.work import Work
from playground.trials.setup import Trial, TrialSetup

State = Hashable
Path = tuple[int, ...]  # indexes into the outcomes
Lead = tuple[Path, int | None]  # a path, and the outcome of every later pod if that is a failure

_CUT_SHORT = ("endless", "budget", "not-simulated")


class Edge(NamedTuple):
    """All that follows from one pod's failure, until the call's next pod starts."""

    to: State | None  # None if no other pod starts
    pods: int  # those within the outermost retry: what runs beside it is no doing of these failures
    seconds: int
    was_oom: bool
    sizes: tuple[int, ...]  # the memory of each attempt that follows
    request: int  # the largest of any pod that follows, such as a fallback's
    hazards: frozenset[str]
    ending: Hashable  # where there is no `to`: the workflow's phase and the steps that ran
    is_cut_short: bool  # the run was given up here


class Graph:
    def __init__(self, bench: TrialSetup, outcomes: Sequence[Outcome]) -> None:
        self._bench = bench
        self._outcomes = outcomes
        self._sees_clock = bench.watches_clock
        self._sees_count = self._sees_clock or bool(re.search(r"\bretries\b", bench.text))
        self._sees_codes = "exitCodes" in bench.text
        self._sees_request = "memreq" in bench.text
        self._root = self._state(bench.calm.result, bench.calm.started[0])
        self._edges: dict[State, dict[int, Edge]] = {self._root: {}}
        self.searched_to: int | None = None  # the length up to which every sequence is known; None for all lengths
        self.endless: Lead | None = None  # what is retried for ever

    def explore(self) -> Work[None]:
        """Shortest sequences first, until all are known or the allowance is spent."""
        paths: dict[State, Path] = {self._root: ()}
        queue = deque([self._root])
        while queue:
            state = queue.popleft()
            path = paths[state]
            for index, outcome in enumerate(self._outcomes):
                if index not in self._edges[state]:
                    trial = yield from self._bench.run([self._outcomes[step] for step in path], outcome)
                    if trial:
                        self._learn(trial, path, index)
                if (edge := self._edges[state].get(index)) is None or edge.is_cut_short:
                    self.searched_to = len(path) if self.searched_to is None else self.searched_to
                    if edge is None:
                        return
                elif edge.to is not None and edge.to not in paths:
                    paths[edge.to] = (*path, index)
                    queue.append(edge.to)

    def _learn(self, trial: Trial, path: Path, then: int) -> None:
        result, started = trial.result, trial.started
        if result.unfinished and result.unfinished.reason == "endless" and self.endless is None:
            self.endless = path, then
        states = [self._state(result, pod) for pod in started]
        for turn, edge in enumerate(_edges(trial, states)):
            self._edges.setdefault(states[turn], {}).setdefault(path[turn] if turn < len(path) else then, edge)

    def _state(self, result: Result, pod: Node) -> State:
        """Under recursion only the innermost call of each template counts, with the depth."""
        parts: list[Hashable] = [pod.step, pod.pod and pod.pod.active_deadline]
        inputs: dict[str, Hashable] = {}
        for node in (pod, *nodes.ancestors(result, pod)):
            if node is not pod and node.inputs:
                inputs.setdefault(node.template, tuple(node.inputs.items()))
            if node.attempt:
                retry = nodes.call_of(result, node)
                is_counted = self._sees_count or (retry.strategy is not None and "limit" in retry.strategy.data)
                parts += [is_counted and node.attempt.index, self._sees_clock and (retry.started_at, node.started_at)]
                parts.append(self._sees_codes and node.attempt.body_variables.get("lastRetry.exitCodes"))
            else:
                parts.append(None)
        request = self._sees_request and pod.pod and pod.pod.requests.get("memory")
        return *parts, *inputs.items(), request, self._sees_clock and pod.started_at

    def walk(self) -> Iterator[tuple[Path, Edge]]:
        """Each known edge with the shortest path that ends in it, shortest first."""
        seen = {self._root}
        queue: deque[tuple[State, Path]] = deque([(self._root, ())])
        while queue:
            state, path = queue.popleft()
            for index, edge in sorted(self._edges[state].items()):
                yield (*path, index), edge
                if edge.to is not None and edge.to not in seen:
                    seen.add(edge.to)
                    queue.append((edge.to, (*path, index)))

    def leads(self) -> dict[str, Lead]:
        """The shortest way to each hazard, by its code."""
        leads = {"never-ends": self.endless} if self.endless else {}
        for path, edge in self.walk():
            for code in edge.hazards:
                leads.setdefault(code, (path, None))
        if fall := self._shortest_fall():
            leads["memory-falls"] = fall, None
        return leads

    def _shortest_fall(self) -> Path | None:
        """Whether memory falls depends on the way to a state, so this walks states paired with what they remember."""
        start = (self._root, Memory(hazards.size_of(self._bench.calm.started[0])))
        seen = {start}
        queue: deque[tuple[tuple[State, Memory], Path]] = deque([(start, ())])
        while queue:
            (state, before), path = queue.popleft()
            for index, edge in sorted(self._edges[state].items()):
                memory = before.after(0, edge.was_oom)
                for size in edge.sizes:
                    if memory.falls_to(size):
                        return *path, index
                    memory = memory.after(size, False)
                if edge.to is not None and (edge.to, memory) not in seen:
                    seen.add((edge.to, memory))
                    queue.append(((edge.to, memory), (*path, index)))
        return None

    def heaviest(self, weight: Callable[[Edge], int]) -> list[Path]:
        """The heaviest path for each way in which the run can end, and the heaviest that a success can follow."""
        successors = {state: [edge.to for edge in edges.values()] for state, edges in self._edges.items()}
        try:
            order = list(TopologicalSorter(successors).static_order())
        except CycleError:
            return []
        ends: dict[Hashable, tuple[int, Path]] = {}

        def reach(total: int, path: Path, edge: Edge) -> None:
            if total > ends.get(edge.ending, (-1,))[0]:
                ends[edge.ending] = total, path

        for index in range(len(self._outcomes)):  # first, so that one failure over and over wins a tie
            state, total, path = self._root, 0, Path()
            while edge := self._edges.get(state, {}).get(index):
                state, total, path = edge.to, total + weight(edge), (*path, index)
                reach(total, path, edge)

        best: dict[State, tuple[int, Path]] = {self._root: (0, ())}
        for state in reversed(order):
            if state is None or state not in best:
                continue
            for index, edge in sorted(self._edges[state].items()):
                total, path = best[state][0] + weight(edge), (*best[state][1], index)
                reach(total, path, edge)
                if total > best.get(edge.to, (-1,))[0]:
                    best[edge.to] = total, path
        return [path for _, path in sorted(ends.values(), reverse=True)]


def _edges(trial: Trial, states: Sequence[State]) -> Iterator[Edge]:
    """One for each pod that started."""
    result, started = trial.result, trial.started
    seen: dict[int, set[str]] = {}
    for sighting in hazards.sightings(trial):
        if sighting.code != "memory-falls":
            seen.setdefault(sighting.after, set()).add(sighting.code)
    reason = result.unfinished.reason if result.unfinished else None
    ending = reason or result.phase, frozenset((node.template, node.step) for node in result.nodes if node.pod)
    retries = [node for pod in started[:1] for node in nodes.ancestors(result, pod) if node.type == "Retry"]
    within = retries[-1].name + "(" if retries else ""
    made = _pods_between(result, started)
    places = [place for place, pod in enumerate(trial.pods) if pod.played and pod.played.outcome]
    for turn, pod in enumerate(started):
        is_last = turn + 1 == len(started)
        following = trial.pods[places[turn] + 1 : None if is_last else places[turn + 1] + 1]
        ends = _end_of_call(result, pod) if is_last else started[turn + 1].started_at or 0
        yield Edge(
            to=None if is_last else states[turn + 1],
            pods=sum(node.name.startswith(within) for node in made[turn]),
            seconds=ends - (pod.started_at or 0),
            was_oom=hazards.is_oom(pod),
            sizes=tuple(map(hazards.size_of, following)),
            request=max((node.pod.memory_request or 0 for node in made[turn] if node.pod), default=0),
            hazards=frozenset(seen.get(turn + 1, ())),
            ending=ending if is_last else None,
            is_cut_short=is_last and reason in _CUT_SHORT,
        )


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
    """A backoff may be waited out before a retry is refused."""
    retries = (node for node in nodes.ancestors(result, pod) if node.type == "Retry")
    return max(result.duration if node.finished_at is None else node.finished_at for node in (pod, *retries))
