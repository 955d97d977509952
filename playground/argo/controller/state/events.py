"""The queue of timed events: pods that change, and timers that run out."""

import heapq
from collections.abc import Callable
from itertools import count

Event = Callable[[], None]


class EventQueue:
    """Events in order of time, and then of scheduling."""

    def __init__(self) -> None:
        self._heap: list[tuple[int, int, Event]] = []
        self._sequence = count()

    def schedule(self, time: int, event: Event) -> None:
        """Run `event` at the start of the first pass at or after `time`."""
        heapq.heappush(self._heap, (time, next(self._sequence), event))

    @property
    def next_time(self) -> int | None:
        return self._heap[0][0] if self._heap else None

    def take_due(self, now: int) -> list[Event]:
        due = []
        while self._heap and self._heap[0][0] <= now:
            due.append(heapq.heappop(self._heap)[2])
        return due
