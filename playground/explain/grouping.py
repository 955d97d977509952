"""Splitting steps that ended the same way by how long they took, so that an outlier keeps a row of its own."""

from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")

_MOST_RATIO = 2  # of the longest to the shortest in a group
_SLACK = 10  # seconds that make no difference


def by_duration(items: Sequence[T], seconds: Callable[[T], int]) -> list[list[T]]:
    """Groups of items that took about as long, each in the given order, and ordered by their first items."""
    if len(items) == 1:
        return [list(items)]
    took = [seconds(item) for item in items]
    shortest_in_group: dict[int, int] = {}
    shortest = min(took)
    for length in sorted(set(took)):
        if length > max(shortest * _MOST_RATIO, shortest + _SLACK):
            shortest = length
        shortest_in_group[length] = shortest
    groups: dict[int, list[T]] = {}
    for item, length in zip(items, took, strict=True):
        groups.setdefault(shortest_in_group[length], []).append(item)
    return list(groups.values())
