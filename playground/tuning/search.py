"""The cheapest ladder that keeps to a number of failures: dynamic programming, then a local search, then rounding."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement
from operator import add
from typing import NamedTuple

from playground.support.words import GI
from playground.support.work import Work
from playground.tuning.expectation import Expectation, Rungs

SEARCHING = "Searching ladders"

_STEPS = (64, 32, 16, 8, 4, 2, 1)  # of the local search, in sizes
_FAILURE_COSTS = (0.1, 0.3, 1, 2, 4, 8, 16, 40, 100, 400)  # in costs of a run at the largest size
_FEW_LADDERS = 12_000  # all are tried: the costs of a few samples are too jagged for a local search
_NOISE = 1e-11  # of floating-point sums
_ROUNDER_WITHIN = 1.34  # the factor by which rounding may move a size


class Goal(NamedTuple):
    failures: float  # the most calls that may fail in a mean run
    top: int = 0  # the least index of the last size

    def allows(self, failures: float) -> bool:
        return failures <= self.failures + _NOISE

    def is_met(self, ladder: Rungs, failures: float) -> bool:
        return self.allows(failures) and ladder[-1] >= self.top


class Found(NamedTuple):
    cost: float
    failures: float
    ladder: Rungs

    @classmethod
    def of(cls, expected: Expectation, ladder: Rungs) -> "Found":
        return cls(expected.cost(ladder), expected.failures(ladder), ladder)


class _Start(NamedTuple):
    """The first rungs of a ladder."""

    ladder: Rungs
    cost: float  # of the time on those rungs, and of the failures that they add
    times: Sequence[float]  # the seconds on each rung, if no later one holds anything more


def candidates(expected: Expectation, sizes: Sequence[int], weighs_failures: bool) -> Work[list[Found]]:
    """Good ladders of these sizes, from the cheapest to the dearest, for any goal.

    With `weighs_failures` there are also some that pay for fewer failures by reaching a large size early.
    """
    unit, ladders = expected.cost((sizes[-1],) * expected.rungs), set[Rungs]()
    if weighs_failures and math.comb(len(sizes) + expected.rungs - 1, expected.rungs) <= _FEW_LADDERS:
        ladders.update(combinations_with_replacement(sizes, expected.rungs))
    else:
        for factor in (0, *_FAILURE_COSTS * weighs_failures):
            ladders.update((yield from _cheapest_by_top(expected, sizes, factor * unit)))
    found: list[Found] = []
    for ladder in ladders:
        found.append(Found.of(expected, ladder))
        if len(found) % 200 == 0:
            yield SEARCHING
    return sorted(found)


def _cheapest_by_top(expected: Expectation, sizes: Sequence[int], failure_cost: float) -> Work[list[Rungs]]:
    """For each of these sizes, and each rung from which it might stay, the cheapest ladder.

    The time on a rung depends only on the sizes up to it, so ladders are built from the bottom, keeping one for each
    last size. That is exact where only OOMs are retried. Other failures carry a call further than the next rung, and
    are priced as if the ladder rose no more.
    """
    starts, found = [_Start((), 0, expected.times_if_none_fits)], []
    for rung in range(expected.rungs):
        lines = [(start.cost, sum(start.times[rung:])) for start in starts]
        longer = []
        for position, size in enumerate(sizes):
            rate = expected.rates[size]
            costs = [cost + rate * seconds for cost, seconds in lines[: position + 1]]
            start = starts[costs.index(min(costs))]
            times = list(map(add, start.times, expected.time_terms[rung](size)))
            cost = start.cost + rate * times[rung] + failure_cost * expected.failure_terms[rung](size)
            longer.append(_Start((*start.ladder, size), cost, times))
        starts = longer
        yield SEARCHING
        found += [start.ladder + start.ladder[-1:] * (expected.rungs - rung - 1) for start in starts]
    return found


def improved(expected: Expectation, ladder: Rungs, goal: Goal) -> Work[Found]:
    """A local optimum among all sizes, from a ladder that meets the goal.

    Each move changes one rung, and may then set another to the least size that meets the goal.
    """
    best = Found.of(expected, ladder)
    for step in _STEPS:
        before = None
        while best is not before:
            before = best
            for moved in _moves(best.ladder, step, len(expected.rates)):
                for each in (moved, *_rebalanced(expected, moved, best, goal)):
                    if goal.is_met(each, expected.failures(each)) and expected.cost(each) < best.cost * (1 - 1e-6):
                        best = Found.of(expected, each)
            yield SEARCHING
    return best


def rounded(expected: Expectation, ladder: Rungs, goal: Goal, most_cost: float) -> Work[Rungs]:
    """The ladder with its sizes made rounder, and fewer, for as long as it costs no more than `most_cost`."""
    sizes = expected.workload.sizes

    def digits(rungs: Rungs) -> int:
        return sum(3 + _bits(sizes[rung]) for rung in set(rungs))

    while True:
        cost, options = expected.cost(ladder), []
        for old in set(ladder):
            near = range(*(bisect_left(sizes, sizes[old] * _ROUNDER_WITHIN**power) for power in (-1, 1)))
            for new in {*ladder, *(each for each in near if _bits(sizes[each]) < _bits(sizes[old]))}:
                each = tuple(sorted(new if size == old else size for size in ladder))
                if (gain := digits(ladder) - digits(each)) > 0 and goal.is_met(each, expected.failures(each)):
                    options += [((dearer - cost) / gain, each)] if (dearer := expected.cost(each)) <= most_cost else []
            yield SEARCHING
        if not options:
            return ladder
        _, ladder = min(options)


def _bits(size: int) -> int:
    """How far a size is from round. 5Gi and 40Gi are round enough, so that no size is doubled for its looks."""
    significant = (size // (size & -size)).bit_length() if size else 0
    return max(significant, 3) + 2 * (size > GI and size % GI > 0)


def _moves(ladder: Rungs, step: int, sizes: int) -> Iterator[Rungs]:
    yield ladder
    for rung, size in enumerate(ladder):
        for new in (max(size - step, 0), min(size + step, sizes - 1)):
            yield _with_size(ladder, rung, rung, new)


def _rebalanced(expected: Expectation, ladder: Rungs, best: Found, goal: Goal) -> Iterator[Rungs]:
    """The ladder with one of its sizes, which may stand on several rungs, at the least that meets the goal."""
    failures = expected.failures(ladder)
    if goal.is_met(ladder, failures):
        is_worth_trying = (
            ladder == best.ladder or best.failures - failures > (goal.failures - best.failures) / 2 + _NOISE
        )
    else:
        is_worth_trying = expected.cost(ladder) < best.cost
    if not is_worth_trying:
        return
    for old in dict.fromkeys(best.ladder):
        first = best.ladder.index(old)
        last = first + best.ladder.count(old) - 1

        def is_enough(size: int, first: int = first, last: int = last) -> bool:
            each = _with_size(ladder, first, last, size)
            return goal.is_met(each, expected.failures(each))

        low, high = max(old - 2 * _STEPS[0], 0), min(old + 2 * _STEPS[0], len(expected.rates) - 1)
        if is_enough(high) and not is_enough(low):
            yield _with_size(ladder, first, last, bisect_left(range(high), True, low, key=is_enough))


def _with_size(ladder: Rungs, first: int, last: int, size: int) -> Rungs:
    """The rungs from `first` to `last` get the size, and push the others as far as the order needs."""
    start, end = min(first, bisect_left(ladder, size)), max(last + 1, bisect_left(ladder, size))
    return ladder[:start] + (size,) * (end - start) + ladder[end:]
