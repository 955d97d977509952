"""Derived jobs whose answer can be shown before it is complete."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from playground.app.state.store import Store
from playground.support.work import Work

T = TypeVar("T")


class Sharpening(Generic[T]):
    """Computes `work(run, *inputs(), on_update)`, which passes better and better answers to `on_update`."""

    def __init__(
        self, store: Store, work: Callable[..., Work[T]], inputs: Callable[[], tuple[Any, ...] | None], pause: float = 0
    ) -> None:
        self._work = work
        self._answers: list[T] = []  # of the latest start. A cancelled one may still be adding to its own list
        self._older: T | None = None
        self.job = store.derive(self._start, inputs, pause)
        store.param.watch(self._forget, "opening")

    @property
    def value(self) -> T | None:
        """The best answer so far, or else that for the inputs before."""
        return self._answers[-1] if self._has_new_answer else self._older

    @property
    def is_current(self) -> bool:
        """Whether `value` is for the present inputs, though perhaps not complete."""
        return self._has_new_answer and (self.job.running or self.job.fresh)

    @property
    def _has_new_answer(self) -> bool:
        """Work that ends in a moment goes straight from the old answer to the new, with no rough one in between."""
        is_quick = self.job.running and not self.job.progress
        return bool(self._answers) and not (is_quick and self._older is not None)

    def _forget(self, *_: object) -> None:
        self._answers, self._older = [], None

    def _start(self, *arguments: Any) -> Work[T]:
        self._older, self._answers = self.value, []
        return self._collect(arguments, self._answers)

    def _collect(self, arguments: tuple[Any, ...], answers: list[T]) -> Work[T]:
        """A job is rendered when its progress changes, so that counts the answers once there are any."""
        work = self._work(*arguments, answers.append)
        try:
            while True:
                step = next(work)
                yield f"Answer {len(answers)}" if answers else step
        except StopIteration as done:
            answers.append(done.value)
            return answers[-1]
