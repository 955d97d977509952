"""How long a backoff lasts, and how Argo words it."""

import math

from playground.lang.go import values as go_values
from playground.lang.go.duration import SECOND
from playground.model.releases import Release

LONGEST = 2**63 - 1

_MINUTE, _HOUR, _DAY = 60, 3_600, 86_400
_UNITS = (
    ("year", 360 * _DAY),
    ("month", 30 * _DAY),
    ("week", 7 * _DAY),
    ("day", _DAY),
    ("hour", _HOUR),
    ("minute", _MINUTE),
)


def length(base: int, factor: int | None, attempts: int, release: Release) -> int:
    """Nanoseconds after the given number of attempts, before any `cap`."""
    if factor is None or factor <= 0:
        return base
    try:
        growth = math.pow(factor, attempts - 1)
    except OverflowError:
        growth = math.inf
    if release.saturates_backoff and base and growth > LONGEST / base:
        return LONGEST
    return go_values.wrap(base * go_values.truncate(growth))


def in_words(nanoseconds: int) -> str:
    """`humanize.Duration`: the largest unit, and then a remainder."""
    seconds = nanoseconds // SECOND
    name, size = next(((name, size) for name, size in _UNITS if seconds >= size), ("second", 1))
    head = f"{seconds // size} {name}{'' if seconds // size == 1 else 's'}"
    if seconds < _MINUTE:
        return head
    if seconds < _HOUR:
        return f"{head} {seconds % _MINUTE} seconds"
    if seconds < _DAY:
        return f"{head} {seconds // _MINUTE % 60} minutes"
    return f"{'a long while' if seconds >= 37 * 360 * _DAY else head} {seconds // _HOUR % 24} hours"
