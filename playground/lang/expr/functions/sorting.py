"""`sort` and `sortBy`."""

from itertools import pairwise
from typing import Any

from playground.lang.expr.runtime.operators import NUMBERS, deep_equal, less
from playground.lang.expr.runtime.times import Time
from playground.model.errors import NotSimulated

_INSERTION_SORT_UP_TO = 12


def sort_by(items: list[Any], keys: list[Any], descending: bool) -> list[Any]:
    """The items ordered by their keys, as Go's `sort.Sort` would. It is stable only for short lists."""
    order = list(range(len(items)))
    if len(items) <= _INSERTION_SORT_UP_TO:
        for end in range(1, len(items)):
            for at in range(end, 0, -1):
                pair = keys[order[at]], keys[order[at - 1]]
                if not less(*(reversed(pair) if descending else pair)):
                    break
                order[at], order[at - 1] = order[at - 1], order[at]
        return [items[index] for index in order]
    types = set(map(type, keys))
    for key in {type(key): key for key in keys}.values() if not types <= NUMBERS else ():
        less(key, keys[0])
    plain = [key.nanoseconds for key in keys] if types == {Time} else keys
    order.sort(key=plain.__getitem__, reverse=descending)
    if any(plain[a] == plain[b] and not deep_equal(items[a], items[b]) for a, b in pairwise(order)):
        raise NotSimulated(f"The order of ties in a sort of more than {_INSERTION_SORT_UP_TO} items is not simulated.")
    return [items[index] for index in order]
