"""Long work comes in slices, so that its caller can yield, show progress or drop it, with no threads."""

from collections.abc import Generator
from typing import TypeVar

T = TypeVar("T")

Sliced = Generator[str, None, T]
"""Work that yields a few words of progress every few milliseconds, and returns its answer."""


def finish(work: Sliced[T]) -> T:
    """Do all of the work at once."""
    try:
        while True:
            next(work)
    except StopIteration as done:
        answer: T = done.value
        return answer
