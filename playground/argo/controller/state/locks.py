"""Mutexes and semaphores (`workflow/sync`). No other workflow holds one.

Argo's queue orders workflows, and not the nodes of one workflow: a free slot goes to the first node that a pass visits.
"""

from collections.abc import Collection

from playground.model.timeline import Lock, LockHold


class LiveLock:
    """A lock during the run. It is a `Limit` for the calls that wait for it."""

    is_local = False

    def __init__(self, lock: Lock) -> None:
        self.description = lock
        self._holds: list[LockHold] = []
        self._open: dict[str | None, int] = {}  # indexes into `_holds`, by holder

    @property
    def has_room(self) -> bool:
        return len(self._open) < self.description.limit

    @property
    def holders(self) -> Collection[str | None]:
        return self._open.keys()

    @property
    def waiting_message(self) -> str:
        lock = self.description
        return f"Waiting for {lock.name} lock. Lock status: {lock.limit - len(self._open)}/{lock.limit}"

    def acquire(self, holder: str | None, now: int) -> None:
        if holder not in self._open:
            self._open[holder] = len(self._holds)
            self._holds.append(LockHold(holder, now))

    def release(self, holder: str | None, now: int) -> bool:
        """Returns whether `holder` had it."""
        if (index := self._open.pop(holder, None)) is not None:
            self._holds[index] = self._holds[index]._replace(released_at=now)
        return index is not None

    def snapshot(self) -> Lock:
        return self.description._replace(holds=tuple(self._holds))
