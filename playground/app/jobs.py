"""Sliced work, run on the event loop a few milliseconds at a time so that it freezes nobody and can be dropped."""

import asyncio
import logging
from collections.abc import Callable
from time import monotonic
from typing import Generic, TypeVar

from playground.model.errors import ScenarioError
from playground.model.slices import Sliced

T = TypeVar("T")

_SLICE = 0.01  # seconds of work between turns of the loop
_BREATH = 0.001  # long enough for the loop to serve whatever is waiting
_PROGRESS_EVERY = 0.25

_log = logging.getLogger(__name__)


class Job(Generic[T]):
    """A piece of work that is started again whenever its input changes. The newest start wins."""

    def __init__(self, notify: Callable[[], None]) -> None:
        self.value: T | None = None  # the last answer, which stays while a newer one is worked out or fails
        self.error: ScenarioError | None = None
        self.fresh = False  # whether `value` answers the latest input
        self.progress = ""  # set once the work has taken long enough to notice
        self._notify = notify
        self._task: asyncio.Task[None] | None = None

    @property
    def running(self) -> bool:
        return self._task is not None

    def start(self, work: Sliced[T], pause: float = 0) -> None:
        self.cancel()
        self._task = asyncio.ensure_future(self._drive(work, pause))

    def cancel(self) -> None:
        """Stop the work, and count the last answer as old."""
        if self._task:
            self._task.cancel()
        self._task, self.fresh = None, False

    async def _drive(self, work: Sliced[T], pause: float) -> None:
        if pause:
            await asyncio.sleep(pause)
        rested = reported = monotonic()
        try:
            while True:
                progress = next(work)
                if (now := monotonic()) - reported > _PROGRESS_EVERY:
                    self.progress, reported = progress or "Working", now
                    self._notify()
                if now - rested > _SLICE:
                    await asyncio.sleep(_BREATH)
                    rested = monotonic()
        except StopIteration as done:
            self.value, self.error, self.fresh = done.value, None, True
        except ScenarioError as error:
            self.error = error.with_traceback(None)
        except Exception as error:
            _log.exception("A job failed")
            self.error = ScenarioError(f"The playground itself failed here ({type(error).__name__}). Please report it.")
        self._task, self.progress = None, ""
        self._notify()
