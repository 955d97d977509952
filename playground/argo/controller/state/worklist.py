"""Worklists, which let a pass skip the steps that cannot have changed.

Visiting a step again can only change something if one of four things has happened since the last visit:

1. a node of its own changed, or a timer of its own ran out;
2. a variable that it reads changed, such as a global output;
3. a slot came free that `parallelism` had refused it;
4. something that affects every node happened, such as the workflow's deadline.

The first two wake its `WorkItem`. A `Worklist` tracks the third itself. The fourth starts a new generation, in which
every item is due.
"""

from collections.abc import Iterator
from typing import Protocol

_IDLE, _DUE, _WAITS_FOR_WORKFLOW, _WAITS_FOR_TEMPLATE = range(4)


class ParallelismLimit(Protocol):
    """A `parallelism` limit. `refusals` counts the calls that it has held back."""

    refusals: int

    @property
    def is_limited(self) -> bool: ...

    @property
    def has_room(self) -> bool: ...


class WorkflowLimit(ParallelismLimit, Protocol):
    @property
    def generation(self) -> int: ...


class WorkItem:
    """A step, task or group that a pass visits. Waking it marks it and its ancestors as due on their worklists."""

    __slots__ = ("entries", "parent")

    def __init__(self, parent: "WorkItem | None") -> None:
        self.parent = parent
        self.entries: tuple[tuple[bytearray, int], ...] = ()

    def wake(self) -> None:
        work_item: WorkItem | None = self
        while work_item:
            for states, index in work_item.entries:
                states[index] = _DUE
            work_item = work_item.parent


class Worklist:
    """The order in which a template's steps are visited. Iterating gives the indexes that could act."""

    __slots__ = ("_generation", "_states", "_template", "_workflow")

    def __init__(self, workflow: WorkflowLimit, template: ParallelismLimit) -> None:
        self._workflow = workflow
        self._template = template
        self._generation = workflow.generation
        self._states = bytearray()

    def add(self, work_item: WorkItem) -> None:
        work_item.entries += ((self._states, len(self._states)),)
        self._states.append(_DUE)

    def remove(self, work_item: WorkItem) -> None:
        work_item.entries = tuple(entry for entry in work_item.entries if entry[0] is not self._states)

    def keep(self, index: int) -> None:
        """Leave an entry due for the next pass. A loop that stops at an entry must call this."""
        self._states[index] = _DUE

    def keep_all(self) -> None:
        self._states[:] = bytes([_DUE]) * len(self._states)

    @property
    def is_idle(self) -> bool:
        return self._generation == self._workflow.generation and self._states.count(_IDLE) == len(self._states)

    def __iter__(self) -> Iterator[int]:
        workflow, template, states = self._workflow, self._template, self._states
        if self._generation != workflow.generation:
            self._generation = workflow.generation
            self.keep_all()
        waiting = _WAITS_FOR_WORKFLOW in states or _WAITS_FOR_TEMPLATE in states
        if waiting:  # count a refusal, so that the worklists above this one keep us waiting too
            workflow.refusals += workflow.is_limited
            template.refusals += 1

        index = -1
        while (index := self._next(index + 1, waiting)) < len(states):
            states[index] = _IDLE
            by_workflow, by_template = workflow.refusals, template.refusals
            yield index
            if states[index] == _IDLE:
                if workflow.refusals != by_workflow:
                    states[index] = _WAITS_FOR_WORKFLOW
                elif template.refusals != by_template:
                    states[index] = _WAITS_FOR_TEMPLATE

    def _next(self, start: int, waiting: bool) -> int:
        states = self._states
        if (first := states.find(_DUE, start)) < 0:
            first = len(states)
        if waiting and self._workflow.has_room:
            if (found := states.find(_WAITS_FOR_WORKFLOW, start, first)) >= 0:
                first = found
            if (found := states.find(_WAITS_FOR_TEMPLATE, start, first)) >= 0 and self._template.has_room:
                first = found
        return first
