"""The queue of timed events: pods that change, and timers that run out."""

import heapq
from collections.abc import Callable
from itertools import count

Event = Callable[[], None]


class EventQueue:
    """Events in order of time, and then of scheduling."""

    def __init__(self) -> None:
        self._heap: list[tuple[int, bool, int, Event]] = []
        self._sequence = count()
        self._reached = (0, False)

    def schedule(self, time: int, event: Event, *, late: bool = False) -> None:
        """Run `event` at the start of a pass at `time`. A late one waits until that second's passes have settled."""
        heapq.heappush(self._heap, (time, late, next(self._sequence), event))

    def advance(self) -> int | None:
        """Move on to the next event and return its time, or None if there is none."""
        if not self._heap:
            return None
        self._reached = max(self._reached, self._heap[0][:2])
        return self._reached[0]

    def take_due(self, now: int) -> list[Event]:
        self._reached = max(self._reached, (now, False))
        due = []
        while self._heap and self._heap[0][:2] <= self._reached:
            due.append(heapq.heappop(self._heap)[3])
        return due
