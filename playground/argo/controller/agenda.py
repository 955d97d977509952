"""What a pass has to visit.

Visiting a step again can only change something if one of four things has happened since the last visit:

1. a node of its own changed, or a timer of its own ran out;
2. a variable that it reads changed, such as a global output;
3. a slot came free that `parallelism` had refused it;
4. something that concerns everyone happened, such as the workflow's deadline.

The first two wake its `Unit`. An `Agenda` remembers the third by itself, and the fourth is a new generation.
"""

from collections.abc import Iterator
from typing import Protocol

_IDLE, _DUE, _WAITS_FOR_WORKFLOW, _WAITS_FOR_TEMPLATE = range(4)


class Gate(Protocol):
    """A `parallelism` limit."""

    refusals: int

    @property
    def is_limited(self) -> bool: ...

    @property
    def has_room(self) -> bool: ...


class WorkflowGate(Gate, Protocol):
    @property
    def generation(self) -> int: ...


class Unit:
    """Something that a pass visits, and its places on the agendas that lead there."""

    __slots__ = ("entries", "parent")

    def __init__(self, parent: "Unit | None") -> None:
        self.parent = parent
        self.entries: tuple[tuple[bytearray, int], ...] = ()

    def wake(self) -> None:
        unit: Unit | None = self
        while unit:
            for states, index in unit.entries:
                states[index] = _DUE
            unit = unit.parent


class Agenda:
    """The order in which a template's steps are visited. Iterating gives the indexes that could act."""

    __slots__ = ("_generation", "_states", "_template", "_workflow")

    def __init__(self, workflow: WorkflowGate, template: Gate) -> None:
        self._workflow = workflow
        self._template = template
        self._generation = workflow.generation
        self._states = bytearray()

    def add(self, unit: Unit) -> None:
        unit.entries += ((self._states, len(self._states)),)
        self._states.append(_DUE)

    def remove(self, unit: Unit) -> None:
        unit.entries = tuple(entry for entry in unit.entries if entry[0] is not self._states)

    def keep(self, index: int) -> None:
        """Come to this one again in the next visit. A walk that stops at an entry must keep it."""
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
        if waiting:  # and so does whoever visits us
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
