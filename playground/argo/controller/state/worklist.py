"""Worklists, which let a pass skip the steps that cannot have changed.

Visiting a step again can only change something if one of four things has happened since the last visit:

1. a node of its own changed, or a timer of its own ran out;
2. a variable that it reads changed, such as a global output;
3. a `Limit` that held it back has room: a `parallelism`, a lock or a quota;
4. something that affects every node happened, such as the workflow's deadline.

The first two wake its `WorkItem`. A `Worklist` tracks the third itself, and asks a limit for room just before each
visit, so that one free slot costs one visit however many steps wait. The fourth starts a new generation, in which every
item is due.
"""

from bisect import bisect_left, insort
from collections.abc import Iterator
from typing import Protocol


class Limit(Protocol):
    """Something that holds a call back until it has room."""

    @property
    def has_room(self) -> bool: ...

    @property
    def is_local(self) -> bool:
        """True for a template's `parallelism`. Only its own children free it, so no outer worklist tracks it."""


class WorkflowLimit(Limit, Protocol):
    """`spec.parallelism`, which Argo checks before any other limit, and what all worklists share."""

    refusals: list[Limit]  # each limit that has held a call back in this pass, in order

    @property
    def is_limited(self) -> bool: ...

    @property
    def generation(self) -> int: ...


class WorkItem:
    """A step, task or group that a pass visits. Waking it marks it and its ancestors as due on their worklists."""

    __slots__ = ("entries", "parent")

    def __init__(self, parent: "WorkItem | None") -> None:
        self.parent = parent
        self.entries: tuple[tuple[bytearray, int], ...] = ()

    def wake(self) -> None:
        item: WorkItem | None = self
        while item:
            for due, index in item.entries:
                due[index] = True
            item = item.parent


class Worklist:
    """The order in which a template's steps are visited. Iterating gives the indexes that could act."""

    __slots__ = ("_due", "_generation", "_held_back", "_limits_of", "_template", "_workflow")

    def __init__(self, workflow: WorkflowLimit, template: Limit) -> None:
        self._workflow = workflow
        self._template = template
        self._generation = workflow.generation
        self._due = bytearray()
        self._held_back: dict[Limit, list[int]] = {}  # sorted indexes
        self._limits_of: dict[int, list[Limit]] = {}

    def add(self, item: WorkItem) -> None:
        item.entries += ((self._due, len(self._due)),)
        self._due.append(True)

    def remove(self, item: WorkItem) -> None:
        item.entries = tuple(entry for entry in item.entries if entry[0] is not self._due)

    def keep(self, index: int) -> None:
        """Leave an entry due for the next pass. A loop that stops at an entry must call this."""
        self._due[index] = True

    def keep_all(self) -> None:
        self._due[:] = bytes([True]) * len(self._due)

    @property
    def is_idle(self) -> bool:
        return self._generation == self._workflow.generation and True not in self._due and not self._held_back

    def __iter__(self) -> Iterator[int]:
        workflow, refusals = self._workflow, self._workflow.refusals
        if self._generation != workflow.generation:
            self._generation = workflow.generation
            self.keep_all()
        refusals += self._held_back  # so that the worklists above this one go on tracking these limits
        if self._template in self._held_back and workflow.is_limited:
            refusals.append(workflow)

        index = -1
        while (index := self._next(index + 1)) < len(self._due):
            self._due[index] = False
            if index in self._limits_of:
                self._forget_limits(index)
            before = len(refusals)
            yield index
            if len(refusals) > before:
                self._track_limits(index, refusals[before:])

    def _next(self, start: int) -> int:
        if (first := self._due.find(True, start)) < 0:
            first = len(self._due)
        if self._held_back and self._workflow.has_room:
            for limit, indexes in self._held_back.items():
                position = bisect_left(indexes, start)
                if position < len(indexes) and indexes[position] < first and limit.has_room:
                    first = indexes[position]
        return first

    def _track_limits(self, index: int, refusals: list[Limit]) -> None:
        limits = [limit for limit in dict.fromkeys(refusals) if limit is self._template or not limit.is_local]
        self._limits_of[index] = limits
        for limit in limits:
            insort(self._held_back.setdefault(limit, []), index)

    def _forget_limits(self, index: int) -> None:
        for limit in self._limits_of.pop(index):
            indexes = self._held_back[limit]
            del indexes[bisect_left(indexes, index)]
            if not indexes:
                del self._held_back[limit]
