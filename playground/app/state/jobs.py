"""Sliced work, done a few milliseconds at a time so that it freezes nobody and can be dropped."""

import asyncio
import logging
import time
from collections.abc import Callable
from concurrent.futures import Executor
from typing import Generic, NamedTuple, TypeVar

from playground.model.errors import ScenarioError
from playground.support.work import Work, on_checkpoint

T = TypeVar("T")

_SLICE = 0.03  # seconds of work between turns of the loop
_BREATH = 0.001  # long enough for the loop to serve whatever is waiting
_LONG_WORK = 0.04
_GIVE_WAY = 12
_LONGEST_REST = 0.4
_PROGRESS_EVERY = 0.3

_log = logging.getLogger(__name__)


class JobContext(NamedTuple):
    """Where one visitor's jobs run, and whom they tell.

    Some steps cannot be sliced, such as reading megabytes of YAML. So a server gives each visitor an `executor` of one
    thread, and the others carry on. In the browser there are no threads and no others, and work runs on the loop.
    """

    notify: Callable[[], None]
    executor: Executor | None = None


class Job(Generic[T]):
    """A piece of work that is started again whenever its input changes. The newest start wins."""

    def __init__(self, context: JobContext) -> None:
        self.value: T | None = None  # the last answer, which stays while a newer one is worked out or fails
        self.error: ScenarioError | None = None
        self.fresh = False  # whether `value` answers the latest input
        self.progress = ""  # set once the work has taken long enough to notice
        self._context = context
        self._task: asyncio.Task[None] | None = None

    @property
    def running(self) -> bool:
        return self._task is not None

    def start(self, work: Work[T], pause: float = 0, then: Callable[[], None] | None = None) -> None:
        """`then` is called when the work has ended, well or badly, unless it was cancelled."""
        self._stop()
        self._task = asyncio.ensure_future(self._drive(_Slicer(work), pause, then))

    def cancel(self) -> None:
        """Stop the work, and count the last answer as old."""
        self._stop()
        self.progress = ""

    def _stop(self) -> None:
        if self._task:
            self._task.cancel()
        self._task, self.fresh = None, False

    async def _drive(self, slicer: "_Slicer[T]", pause: float, then: Callable[[], None] | None) -> None:
        if pause:
            await asyncio.sleep(pause)
        reporter = asyncio.ensure_future(self._report(slicer))
        try:
            while not await self._advance(slicer):
                await asyncio.sleep(_BREATH)
            self.value, self.error, self.fresh = slicer.answer, None, True
        except ScenarioError as error:
            self.error = ScenarioError(error.message, error.line)  # without the frames, which hold the whole parse
        except Exception as error:
            _log.exception("A job failed")
            self.error = ScenarioError(f"The playground itself failed here ({type(error).__name__}). Please report it.")
        finally:
            reporter.cancel()
            slicer.dropped = True
        self._task, self.progress = None, ""
        if then:
            then()
        self._context.notify()

    async def _advance(self, slicer: "_Slicer[T]") -> bool:
        if self._context.executor is None:
            return slicer.advance()
        return await asyncio.get_running_loop().run_in_executor(self._context.executor, slicer.advance_on_thread)

    async def _report(self, slicer: "_Slicer[T]") -> None:
        while True:
            await asyncio.sleep(_PROGRESS_EVERY)
            if self.progress != slicer.progress:
                self.progress = slicer.progress
                self._context.notify()


class _Slicer(Generic[T]):
    def __init__(self, work: Work[T]) -> None:
        self._work = work
        self.progress = "Working"
        self.answer: T | None = None
        self.dropped = False
        self._worked = 0.0  # seconds of this thread's own time
        self._clocks = (0.0, 0.0)

    def advance_on_thread(self) -> bool:
        self._clocks = (time.monotonic(), time.thread_time())
        on_checkpoint.set(self._give_way)
        if not (done := self.advance()):
            self._give_way()
        return done

    def _give_way(self) -> None:
        """Threads share one core evenly. So work that has gone on for long rests, the more the others have to do."""
        if self.dropped:
            raise asyncio.CancelledError
        passed, worked = time.monotonic() - self._clocks[0], time.thread_time() - self._clocks[1]
        self._worked += worked
        if self._worked > _LONG_WORK and passed > 1.2 * worked:
            time.sleep(min(_GIVE_WAY * (passed - worked), _LONGEST_REST))
        self._clocks = (time.monotonic(), time.thread_time())

    def advance(self) -> bool:
        """Work for one slice of time. Returns whether the work is done."""
        until = time.monotonic() + _SLICE
        try:
            while time.monotonic() < until:
                self.progress = next(self._work) or self.progress
        except StopIteration as done:
            self.answer = done.value
            return True
        return False
