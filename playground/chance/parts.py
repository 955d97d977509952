"""A run put together from its calls, for workflows whose calls affect each other only by when and how they end.

Each part is played from a start time, and gives its end and any failure. Where a failure leads to something that the
run without failures has not shown, it raises `NeedsPlainRun`.
"""

import math
from collections.abc import Hashable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple, Protocol

from playground.argo import depends
from playground.argo.controller import conditions
from playground.argo.controller.child_call import is_excused
from playground.argo.controller.dag.graph import TaskGraph
from playground.chance import blame
from playground.chance.blame import Blame
from playground.chance.calls import CallModel, NeedsPlainRun, PodTime
from playground.chance.draws import DrawnCall, Site
from playground.chance.tally import Usage
from playground.model.document import Json, Place
from playground.model.errors import ArgoError
from playground.model.phases import Phase
from playground.model.releases import Release

_FAILED = frozenset({Phase.FAILED})
_MOST_UNSURE_DEPENDENCIES = 4
_RESULT_OF = {Phase.ERROR: "Errored"}


class Failure(NamedTuple):
    blame: Blame
    phases: frozenset[Phase]  # those that its node may have; a DAG's depends on the order of Argo's search
    some_succeeded: bool = False  # of a loop's items


Ending = tuple[float, Failure | None]
"""When a part ends, which is infinity if it waits for ever, and how it failed."""


@dataclass(slots=True)
class ComposedRun:
    """The state of one run."""

    key: bytes
    calls: list[DrawnCall] = field(default_factory=list)
    pods: int = 0
    byte_seconds: int = 0
    millicore_seconds: int = 0
    lost_at: float = -math.inf  # when a pod was last lost
    stuck: set[Blame] = field(default_factory=set)
    failed: set[tuple[Hashable, Phase]] = field(default_factory=set)  # the steps and tasks whose calls did not succeed
    tolerated: int = 0  # how often a template has gone on after a failure


class Part(Protocol):
    def play(self, start: float, run: ComposedRun) -> Ending: ...


class Group(Protocol):
    """Parts that start side by side. `queues.py` has the kinds."""

    def play_all(self, start: float, run: ComposedRun) -> list[Ending]: ...


class Fixed(NamedTuple):
    """A call that matches no job, or that is skipped."""

    seconds: int = 0
    usage: Usage = Usage()

    def play(self, start: float, run: ComposedRun) -> Ending:
        run.pods += self.usage.pods
        run.byte_seconds += self.usage.byte_seconds
        run.millicore_seconds += self.usage.millicore_seconds
        return start + self.seconds, None

    def pod_times(self, run: ComposedRun) -> list[PodTime]:
        """For a call with one pod or none."""
        return [PodTime(self.seconds, 0)] * self.usage.pods


class Drawn(NamedTuple):
    """A call of a pod template that matches a job."""

    site: Site
    model: CallModel
    place: Place | None  # its step or task

    def play(self, start: float, run: ComposedRun) -> Ending:
        call = DrawnCall(self.site, run.key)
        run.calls.append(call)
        (phase, blamed), seconds, pods, byte_seconds, millicore_seconds, lost_at = self.model.play(call)
        run.pods += pods
        run.byte_seconds += byte_seconds
        run.millicore_seconds += millicore_seconds
        if lost_at is not None:
            run.lost_at = max(run.lost_at, start + lost_at)
        if blamed is None:
            return start + seconds, None
        run.failed.add((self.place, phase))
        if phase == Phase.PENDING:
            run.stuck.add(blamed)
            return math.inf, None
        return start + seconds, Failure(blamed, frozenset({phase}))

    def pod_times(self, run: ComposedRun) -> list[PodTime]:
        """Those of the call that was played last, which is this one."""
        return self.model.pod_times(run.calls[-1])


class Retried(NamedTuple):
    """A steps or DAG template with a retry strategy, which does nothing unless the template fails."""

    body: Part
    heeded: Set[Phase]  # the template's phases after which the strategy may retry or wait

    def play(self, start: float, run: ComposedRun) -> Ending:
        end, failure = self.body.play(start, run)
        if failure and not failure.phases.isdisjoint(self.heeded):
            raise NeedsPlainRun("retry a whole steps or DAG template")
        return end, failure


class Loop(NamedTuple):
    """A DAG task's items. It takes the phase of the last one that failed."""

    items: Group
    running: int  # how many are not skipped

    def play(self, start: float, run: ComposedRun) -> Ending:
        endings = self.items.play_all(start, run)
        end, failures = max(end for end, _ in endings), [failure for _, failure in endings if failure]
        return end, Failure(failures[0].blame, failures[-1].phases, len(failures) < self.running) if failures else None


class Step(NamedTuple):
    part: Part
    data: Json  # the step or task as it is written
    is_read: bool  # something in its template reads its status or outputs


class Steps(NamedTuple):
    groups: Sequence[tuple[Group, Sequence[Step]]]

    def play(self, start: float, run: ComposedRun) -> Ending:
        for group, steps in self.groups:
            end, failed = start, []
            for step, (ends_at, failure) in zip(steps, group.play_all(start, run), strict=True):
                if ends_at > end:
                    end = ends_at
                if failure:
                    failed.append((step, failure))
            if end == math.inf:
                return end, None
            for step, failure in failed:
                if not _is_excused(step, failure):
                    return end, Failure(failure.blame, _FAILED)
            if any(step.is_read for step, _ in failed):
                raise NeedsPlainRun
            run.tolerated += len(failed)
            start = end
        return start, None


class Dag:
    def __init__(
        self, graph: TaskGraph, tasks: Sequence[Step], phases: Sequence[Phase], loops: set[int], release: Release
    ) -> None:
        """`phases` are the tasks' when nothing fails, and `loops` the indexes of those with an item that succeeds."""
        self._graph, self._tasks, self._phases, self._loops, self._release = graph, tasks, phases, loops, release
        self._order = [index for index, again in graph.order if not again]
        self._data = [task.data for task in tasks]
        self._is_met: dict[Hashable, bool] = {}

    def play(self, start: float, run: ComposedRun) -> Ending:
        ends = [start] * len(self._tasks)
        changed: dict[int, Failure | None] = {}  # the tasks that failed, and with None those omitted as a result
        tolerated, goes_on = run.tolerated, False
        for index in self._order:
            dependencies = self._graph.dependencies[index]
            ends[index] = max((ends[each] for each in dependencies), default=start)
            if ends[index] == math.inf:
                continue
            if changed and not changed.keys().isdisjoint(dependencies):
                if not self._runs_after(index, changed):
                    changed[index] = None
                    continue
                goes_on = True
            ends[index], failure = self._tasks[index].part.play(ends[index], run)
            if failure:
                changed[index] = failure

        # A task that does not run hands on the failure of a pod before it, even one that its template tolerated.
        if run.tolerated > tolerated and (None in changed.values() or set(self._phases) != {Phase.SUCCEEDED}):
            raise NeedsPlainRun
        end = max(ends, default=start)
        failure = self._failure(changed, run) if changed and end < math.inf else None
        if changed and (goes_on or not failure):
            if any(self._tasks[index].is_read for index in changed) and (goes_on or end < math.inf):
                raise NeedsPlainRun
            run.tolerated += 1
        return end, failure

    def _failure(self, changed: Mapping[int, Failure | None], run: ComposedRun) -> Failure | None:
        phases, possible = list(self._phases), {phase for _, phase in run.failed}
        for index, failure in changed.items():
            if failure:
                _is_excused(self._tasks[index], failure)  # raises if that depends on a phase that is not known
                possible |= failure.phases
            phases[index] = min(failure.phases) if failure else Phase.OMITTED
        if any("continueOn" in self._data[index] and not changed.get(index) for index in self._unrun_targets(phases)):
            raise NeedsPlainRun
        index_blamed = blame.blamed_task(self._graph, self._data, phases)
        failure = None if index_blamed is None else changed[index_blamed]
        return failure and Failure(failure.blame, frozenset(possible))

    def _unrun_targets(self, phases: Sequence[Phase]) -> list[int]:
        return [index for index in self._graph.targets if phases[index] in (Phase.OMITTED, Phase.SKIPPED)]

    def _runs_after(self, index: int, changed: Mapping[int, Failure | None]) -> bool:
        """Whether the task's `depends` is met although some of its dependencies failed or were omitted."""
        states = [self._states(each, changed) for each in self._graph.dependencies[index]]
        if sum(len(each) > 1 for each in states) > _MOST_UNSURE_DEPENDENCIES:
            raise NeedsPlainRun
        answers = {self._evaluate(index, combination) for combination in product(*states)}
        if len(answers) > 1 or (True in answers and self._phases[index] == Phase.OMITTED):
            raise NeedsPlainRun
        return answers.pop()

    def _states(self, index: int, changed: Mapping[int, Failure | None]) -> list[tuple[str, ...]]:
        """Each set of results that `depends` may see for a task."""
        if index not in changed:
            return [(self._phases[index], *["AnySucceeded"] * (index in self._loops))]
        if (failure := changed[index]) is None:
            return [(Phase.OMITTED,)]
        of_items: list[tuple[str, ...]] = [("AnySucceeded",)] if failure.some_succeeded else [()]
        if index in self._loops and not failure.some_succeeded:
            of_items.append(("AllFailed",))
        return [(_RESULT_OF.get(phase, phase), *items) for phase in failure.phases for items in of_items]

    def _evaluate(self, index: int, states: tuple[tuple[str, ...], ...]) -> bool:
        if (index, states) not in self._is_met:
            logic = depends.logic(self._data[index], {task["name"]: task for task in self._data})
            variables = {
                self._graph.names[each].replace("-", "_"): {result: result in state for result in depends.RESULTS}
                for each, state in zip(self._graph.dependencies[index], states, strict=True)
            }
            try:
                self._is_met[index, states] = conditions.holds(logic.replace("-", "_"), variables, self._release, 0)
            except ArgoError:
                raise NeedsPlainRun from None
        return self._is_met[index, states]


def _is_excused(step: Step, failure: Failure) -> bool:
    answers = {is_excused(step.data, phase) for phase in failure.phases}
    if len(answers) > 1:
        raise NeedsPlainRun
    return answers.pop()
