"""What the calls of one template need, tabulated over the memory sizes that may be chosen."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate
from statistics import NormalDist
from typing import NamedTuple

from playground.chance.draws import JobModel, LogNormal
from playground.support.words import MI

_SMALLEST = 16 * MI
_SIGNIFICANT_BITS = 8  # of a size in Mi, so neighbours differ by less than 0.8%
_LOW_Z, _HIGH_Z = -3, 6.5  # the part of a spread that sizes are chosen from, in standard deviations
_DURATION_POINTS = [step / 2 for step in range(-8, 13)]  # likewise, for integrating over a spread of durations
_DURATION_RATIO = 1.2  # within which durations count as one


class Cohort(NamedTuple):
    """The calls of one job that take about as long. Each list has an item for each size, and a last one for all."""

    job: JobModel
    duration: float  # the mean, in seconds
    calls: Sequence[float]  # how many of a run's calls need no more than the size
    seconds: Sequence[float]  # the sum of their durations


class Workload(NamedTuple):
    sizes: Sequence[int]  # bytes, ascending
    calls: Mapping[JobModel, int]  # in one run
    cohorts: Sequence[Cohort]

    @classmethod
    def of(cls, calls: Mapping[JobModel, int], sizes: Sequence[int]) -> "Workload":
        return cls(sizes, calls, [cohort for job, count in calls.items() for cohort in _cohorts(job, count, sizes)])

    def useful_sizes(self) -> list[int]:
        """The indexes of the sizes that hold more calls than the size before."""
        held = [math.fsum(column) for column in zip(*(cohort.calls[:-1] for cohort in self.cohorts), strict=True)]
        return [index for index, count in enumerate(held) if count > (held[index - 1] if index else 0)] or [0]


def has_memory_spread(job: JobModel) -> bool:
    """Whether there is no largest need."""
    return bool(job.memory.sigma) and (not job.samples or any(need is None for need, _ in job.samples))


def known_needs(job: JobModel) -> list[int]:
    """The needs that are given as values, in bytes."""
    needs = [need for need, _ in job.samples] or [None]
    return [job.memory.median if need is None else need for need in needs if need is not None or not job.memory.sigma]


def sizes_for(jobs: Sequence[JobModel], smallest: int, largest: int | None) -> list[int]:
    """Whole numbers of Mi that cover the jobs' needs, within the bounds."""
    ends = [need for job in jobs for need in known_needs(job)]
    ends += [int(_at(job.memory, z)) for job in jobs if has_memory_spread(job) for z in (_LOW_Z, _HIGH_Z)]
    low = math.ceil(max(min(ends), smallest, _SMALLEST) / MI)
    high = 2 ** (max(math.ceil(max(ends) / MI), low) - 1).bit_length()
    if largest is not None:
        high = max(min(high, largest // MI), 1)
    sizes, size = [], low
    while size < high:
        step = 2 ** max(size.bit_length() - _SIGNIFICANT_BITS, 0)
        size += -size % step
        sizes.append(size)
        size += 1
    return [size * MI for size in (*(size for size in sizes if size < high), high)]


def longest_duration(job: JobModel, share_beyond: float) -> float:
    """The seconds that all but this share of the job's calls stay within."""
    by_spread = _at(job.duration, -NormalDist().inv_cdf(min(max(share_beyond, 1e-9), 0.5)))
    return max((by_spread if seconds is None else seconds for _, seconds in job.samples), default=by_spread)


def _at(spread: LogNormal, z: float) -> float:
    return min(spread.median * math.exp(spread.sigma * z), 2**50)


def _cohorts(job: JobModel, count: int, sizes: Sequence[int]) -> list[Cohort]:
    """Duration matters only to `perHour` failures, so without them there is one cohort."""
    rows = Counter(
        (None if need is None else bisect_left(sizes, need), seconds) for need, seconds in job.samples or [(None, None)]
    )
    spread, each = _durations(job.duration), count / rows.total()
    calls: defaultdict[int, defaultdict[int | None, float]] = defaultdict(lambda: defaultdict(float))
    seconds: defaultdict[int, defaultdict[int | None, float]] = defaultdict(lambda: defaultdict(float))
    for (size, given), times in rows.items():
        for duration, share in spread if given is None else [(given, 1.0)]:
            cohort = round(math.log(max(duration, 1), _DURATION_RATIO)) if job.rate else 0
            calls[cohort][size] += times * each * share
            seconds[cohort][size] += times * each * share * duration
    fitting = [*map(job.memory.share_up_to, sizes), 1.0]

    def cumulative(amounts: defaultdict[int | None, float]) -> list[float]:
        measured = accumulate(amounts.get(index, 0.0) for index in range(len(fitting)))
        return [total + amounts[None] * share for total, share in zip(measured, fitting, strict=True)]

    tables = [(cumulative(calls[cohort]), cumulative(seconds[cohort])) for cohort in sorted(calls)]
    return [Cohort(job, time[-1] / held[-1], held, time) for held, time in tables]


def _durations(spread: LogNormal) -> list[tuple[float, float]]:
    """Seconds, each with its share."""
    if not spread.sigma:
        return [(spread.median, 1.0)]
    weights = [NormalDist().pdf(z) for z in _DURATION_POINTS]
    return [(_at(spread, z), weight / sum(weights)) for z, weight in zip(_DURATION_POINTS, weights, strict=True)]
