"""Background jobs. Each runs cooperative `Work` in short time slices, so that it can be cancelled at any time."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor
from typing import Generic, NamedTuple, TypeVar

from playground.model.errors import ScenarioError
from playground.support.work import Work, on_checkpoint

T = TypeVar("T")

# All times are in seconds.
_TIME_SLICE = 0.03
_PAUSE_BETWEEN_SLICES = 0.001  # lets the event loop serve whatever is waiting
_PROGRESS_INTERVAL = 0.3
_THROTTLE_AFTER = 0.04  # of a job's CPU time
_THROTTLE_FACTOR = 12  # how long a throttled job sleeps for each second that other threads have used
_MAX_THROTTLE_SLEEP = 0.4

_log = logging.getLogger(__name__)


class JobContext(NamedTuple):
    """Where one visitor's jobs run, and the callback for when one ends or reports progress.

    Some steps cannot be sliced, such as parsing megabytes of YAML. So a server gives each visitor an `executor` with
    one thread, which leaves the event loop free for other visitors. Pyodide has no threads: work runs on the loop.
    """

    notify: Callable[[], None]
    executor: Executor | None = None
    has_left: Callable[[], bool] = lambda: False  # a server keeps the session of a closed page for a while


class Job(Generic[T]):
    """A restartable background computation and its latest result. Starting it cancels the previous start."""

    def __init__(self, context: JobContext) -> None:
        self.value: T | None = None  # the last result, which stays while a newer one is computed or fails
        self.error: ScenarioError | None = None
        self.fresh = False  # whether `value` is the result of the latest start
        self.progress = ""  # set once the work has taken long enough to notice
        self._context = context
        self._task: asyncio.Task[None] | None = None

    @property
    def running(self) -> bool:
        return self._task is not None

    def start(self, work: Work[T], pause: float = 0, on_done: Callable[[], None] | None = None) -> None:
        """Run `work` after `pause` seconds. `on_done` is called when it succeeds or fails, not if it is cancelled."""
        self._stop()
        self._task = asyncio.ensure_future(self._run(_SlicedWork(work), pause, on_done))

    def cancel(self) -> None:
        """Stop the work, and mark the last result as stale."""
        self._stop()
        self.progress = ""

    def _stop(self) -> None:
        if self._task:
            self._task.cancel()
        self._task, self.fresh = None, False

    async def _run(self, work: "_SlicedWork[T]", pause: float, on_done: Callable[[], None] | None) -> None:
        if pause:
            await asyncio.sleep(pause)
        reporter = asyncio.ensure_future(self._report_progress(work))
        try:
            while not await self._run_slice(work):
                await asyncio.sleep(_PAUSE_BETWEEN_SLICES)
                while self._context.has_left():
                    await asyncio.sleep(_PROGRESS_INTERVAL)
            self.value, self.error, self.fresh = work.result, None, True
        except ScenarioError as error:
            error.__context__ = error.__cause__ = None
            self.error = error.with_traceback(None)  # its frames would keep the whole parse tree alive
        except Exception as error:
            _log.exception("A job failed")
            self.error = ScenarioError(f"The playground itself failed here ({type(error).__name__}). Please report it.")
        finally:
            reporter.cancel()
            work.cancelled.set()
        self._task, self.progress = None, ""
        if on_done:
            on_done()
        self._context.notify()

    async def _run_slice(self, work: "_SlicedWork[T]") -> bool:
        if self._context.executor is None:
            return work.run_slice()
        return await asyncio.get_running_loop().run_in_executor(self._context.executor, work.run_slice_throttled)

    async def _report_progress(self, work: "_SlicedWork[T]") -> None:
        while True:
            await asyncio.sleep(_PROGRESS_INTERVAL)
            if self.progress != work.progress:
                self.progress = work.progress
                self._context.notify()


class _SlicedWork(Generic[T]):
    """Advances a `Work` generator one time slice at a time."""

    _time_of_long_jobs = 0.0  # the CPU time of all of them, up to their last checkpoints

    def __init__(self, work: Work[T]) -> None:
        self._work = work
        self.progress = "Working"
        self.result: T | None = None
        self.cancelled = threading.Event()
        self._cpu_time = 0.0
        self._clocks = (0.0, 0.0)  # the CPU time of the process and of this thread, at the last checkpoint
        self._time_of_the_rest = 0.0  # the most CPU time that all but the long jobs were seen to have used

    def run_slice(self) -> bool:
        """Returns whether the work is done."""
        until = time.monotonic() + _TIME_SLICE
        try:
            while time.monotonic() < until:
                self.progress = next(self._work) or self.progress
        except StopIteration as done:
            self.result = done.value
            return True
        return False

    def run_slice_throttled(self) -> bool:
        """`run_slice` for a worker thread, which shares the GIL with other visitors' threads."""
        self._clocks = (time.process_time(), time.thread_time())
        on_checkpoint.set(self._throttle)
        if not (done := self.run_slice()):
            self._throttle()
        return done

    def _throttle(self) -> None:
        """Give short jobs priority: a long job sleeps in proportion to the CPU time that other threads have used.

        Time that other processes took does not count, so a lone visitor on a busy machine is not slowed down.
        Nor does that of other long jobs, which would all sleep for each other.
        """
        if self.cancelled.is_set():
            raise asyncio.CancelledError
        own = time.thread_time() - self._clocks[1]
        others = time.process_time() - self._clocks[0] - own
        self._cpu_time += own
        if self._cpu_time > _THROTTLE_AFTER:
            _SlicedWork._time_of_long_jobs += own
            growth = max(time.process_time() - _SlicedWork._time_of_long_jobs - self._time_of_the_rest, 0)
            self._time_of_the_rest += growth
            if (others := min(others, growth)) > 0.2 * own:
                self.cancelled.wait(min(_THROTTLE_FACTOR * others, _MAX_THROTTLE_SLEEP))  # newer work needs the thread
        self._clocks = (time.process_time(), time.thread_time())
