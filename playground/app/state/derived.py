"""Background jobs whose result is derived from the current run, such as the findings or the timeline."""

from collections.abc import Callable
from typing import Any, TypeVar

from playground.app.state.jobs import Job, JobContext
from playground.app.state.run import Run
from playground.model.scenario import Scenario
from playground.support.work import Work

T = TypeVar("T")

TYPING_PAUSE = 0.3  # seconds without an edit before slow work starts
PLOT_PAUSE = 0.05  # seconds; enough for the plot to be sent first


class DerivedJob(Job[T]):
    """A job that computes `work(run, *inputs())`. Create it with `Store.derive`, whose watchers keep it up to date."""

    def __init__(
        self,
        context: JobContext,
        work: Callable[..., Work[T]],
        inputs: Callable[[], tuple[Any, ...] | None],
        pause: float,
        on_done: Callable[[], None],
    ) -> None:
        super().__init__(context)
        self._work = work
        self._inputs = inputs
        self._pause = pause
        self._on_done = on_done
        self._arguments: tuple[Any, ...] | None = None  # of the running or finished job
        self._was_needed = False
        self._kept_for: list[Scenario] = []

    def keep_for(self, *scenarios: Scenario) -> None:
        """Declare that the present result holds for these scenarios, so that a change to one starts no work."""
        self._kept_for += scenarios

    def is_kept_for(self, scenario: Scenario) -> bool:
        return scenario in self._kept_for

    def update(self, run: Run | None) -> None:
        """Start, restart or stop the job. `run` is None while the scenario has no up-to-date run."""
        if run is None:
            self.cancel()
            return
        inputs = self._inputs()
        if inputs is None:
            if self.running:
                self.cancel()
        elif (run, *inputs) != self._arguments:
            self._arguments = (run, *inputs)
            # A tab that has just been selected does not wait for a pause in the typing.
            pause = self._pause if self._was_needed else min(self._pause, PLOT_PAUSE)
            self.start(self._work(run, *inputs), pause, self._on_done)
        self._was_needed = inputs is not None

    def cancel(self) -> None:
        super().cancel()
        self._kept_for = []
        self._arguments = None

    def clear(self) -> None:
        """Forget the last result, which belongs to another scenario."""
        self.cancel()
        self.value, self.error, self._was_needed = None, None, False
