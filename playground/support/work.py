"""Long work comes in slices, so that its caller can yield, show progress or drop it, with no threads."""

import gc
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

Work = Generator[str, None, T]
"""Work that yields a few words of progress every few milliseconds, and returns its answer."""


on_checkpoint: ContextVar[Callable[[], None] | None] = ContextVar("on_breath", default=None)
"""What the caller wants done at each `breathe`. It may wait, or raise to drop the work."""


def checkpoint() -> None:
    """Called every few milliseconds by work that cannot yield, such as reading YAML or evaluating one expression."""
    if hook := on_checkpoint.get():
        hook()


@contextmanager
def uncollected() -> Iterator[None]:
    """Nearly all that a run or an import allocates stays alive, so collecting garbage during it only costs time."""
    if was_collecting := gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


def run_to_end(work: Work[T]) -> T:
    """Do all of the work at once."""
    try:
        while True:
            next(work)
    except StopIteration as done:
        answer: T = done.value
        return answer
