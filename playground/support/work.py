"""Cooperative long-running work: generators that let their caller show progress or cancel, without threads."""

from collections.abc import Callable, Generator
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

Work = Generator[str, None, T]
"""Work that yields a few words of progress every few milliseconds, and returns its answer."""


on_checkpoint: ContextVar[Callable[[], None] | None] = ContextVar("on_checkpoint", default=None)
"""A hook that is called at each `checkpoint`. It may block, or raise to cancel the work."""


def checkpoint() -> None:
    """Called every few milliseconds by work that cannot yield, such as reading YAML or evaluating one expression."""
    if hook := on_checkpoint.get():
        hook()


def run_to_end(work: Work[T]) -> T:
    """Do all of the work at once."""
    try:
        while True:
            next(work)
    except StopIteration as done:
        answer: T = done.value
        return answer
