"""The expected cost and failures of any ladder, worked out without drawing.

What becomes of a call depends on the sizes only through the first rung that holds it. So its attempts are followed
once for each such rung, as a Markov chain, and a ladder's figures are then a sum of one term for each rung. Time limits
and waits are left out.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto
from functools import cache
from operator import call, mul
from typing import NamedTuple

from playground.chance.draws import JobModel
from playground.tuning.forms import Form
from playground.tuning.workload import Cohort, Workload

Rungs = tuple[int, ...]
"""A ladder, as indexes into the workload's sizes that never fall. Later attempts stay on the last."""


class Sequel(Enum):
    """What a strategy does after a pod has failed in some way."""

    STOP = auto()
    RETRY = auto()
    RETRY_AFTER_137 = auto()
    SAME_ATTEMPT = auto()  # Argo makes the pod again, and no retry is used


Sequels = Mapping[JobModel, Sequence[Sequel]]
"""For each of a job's `outcomes` but the first, which is success."""


class _Attempt(NamedTuple):
    """The time that one attempt takes, as a share of the job's duration, and the chance of each sequel."""

    time: float
    stop: float
    retry: float
    retry_after_137: float


class _Fate(NamedTuple):
    """One call: its time on each rung, as a share of its duration, and the chance that it fails for good."""

    times: list[float]
    failure: float


class Expectation:
    """The ladders of one form, with so many rungs and attempts."""

    def __init__(
        self, workload: Workload, rates: Sequence[float], sequels: Sequels, form: Form, rungs: int, attempts: int
    ) -> None:
        """`rates` are what a second costs at each size."""
        self.workload, self.rates, self.form, self.rungs, self.attempts = workload, rates, form, rungs, attempts
        cohorts = workload.cohorts
        self._fates = [self._follow(cohort, sequels[cohort.job]) for cohort in cohorts]
        self.times_if_none_fits = [
            sum(cohort.seconds[-1] * fates[-1].times[on] for cohort, fates in zip(cohorts, self._fates, strict=True))
            for on in range(rungs)
        ]
        self._failures_if_none_fits = sum(
            cohort.calls[-1] * fates[-1].failure for cohort, fates in zip(cohorts, self._fates, strict=True)
        )
        self.time_terms = [self._time_term(rung) for rung in range(rungs)]
        """For each rung: what a size on it adds to the seconds that are spent on every rung."""
        self.failure_terms = [self._failure_term(rung) for rung in range(rungs)]

    def cost(self, ladder: Rungs) -> float:
        """Of all calls in one run."""
        times = zip(self.times_if_none_fits, *map(call, self.time_terms, ladder), strict=True)
        return math.fsum(map(mul, map(self.rates.__getitem__, ladder), map(sum, times)))

    def failures(self, ladder: Rungs) -> float:
        """The mean number of a run's calls that fail for good."""
        return self._failures_if_none_fits + sum(map(call, self.failure_terms, ladder))

    def success(self, ladder: Rungs) -> float:
        """The chance that none does."""
        failed: defaultdict[JobModel, float] = defaultdict(float)
        for cohort, fates in zip(self.workload.cohorts, self._fates, strict=True):
            held = [0.0, *(cohort.calls[size] for size in ladder), cohort.calls[-1]]
            failed[cohort.job] += sum((held[rung + 1] - held[rung]) * fate.failure for rung, fate in enumerate(fates))
        return math.prod(max(1 - failed[job] / count, 0) ** count for job, count in self.workload.calls.items())

    def _time_term(self, rung: int) -> Callable[[int], list[float]]:
        steps = [[each[rung].times[on] - each[rung + 1].times[on] for each in self._fates] for on in range(self.rungs)]

        @cache
        def term(size: int) -> list[float]:
            seconds = [cohort.seconds[size] for cohort in self.workload.cohorts]
            return [sum(map(mul, seconds, step)) if on >= rung else 0 for on, step in enumerate(steps)]

        return term

    def _failure_term(self, rung: int) -> Callable[[int], float]:
        steps = [each[rung].failure - each[rung + 1].failure for each in self._fates]
        return cache(lambda size: sum(map(mul, [cohort.calls[size] for cohort in self.workload.cohorts], steps)))

    def _follow(self, cohort: Cohort, sequels: Sequence[Sequel]) -> list[_Fate]:
        """For each rung that may be the first to hold a call, and last for a call that none holds."""
        too_small, large_enough = (_attempt(cohort, sequels, fits) for fits in (False, True))
        fates = []
        for first_fit in range(self.rungs + 1):
            times, failure, chances = [0.0] * self.rungs, 0.0, {0: 1.0}
            for number in range(self.attempts):
                following: defaultdict[int, float] = defaultdict(float)
                for rung, chance in chances.items():
                    attempt = large_enough if rung >= first_fit else too_small
                    times[rung] += chance * attempt.time
                    failure += chance * attempt.stop
                    for was_killed, share in ((False, attempt.retry), (True, attempt.retry_after_137)):
                        if share:
                            next_rung = min(self.form.next_rung(number, rung, was_killed), self.rungs - 1)
                            following[next_rung] += chance * share
                chances = following
            fates.append(_Fate(times, failure + sum(chances.values())))
        return fates


def _attempt(cohort: Cohort, sequels: Sequence[Sequel], fits: bool) -> _Attempt:
    """The expectation of `DrawnCall.draw`."""
    job = cohort.job
    length = 1 if fits else job.job.oom_at
    exposure = job.rate * cohort.duration * length
    struck = -math.expm1(-exposure)
    chances = dict.fromkeys(Sequel, 0.0)
    shares = [0.0 if fits else 1 - struck]
    for failure in job.job.failures:
        by_rate = struck * failure.per_hour / 3600 / job.rate if failure.per_hour else 0
        shares.append(by_rate + fits * (1 - struck) * (failure.chance or 0))
    for sequel, share in zip(sequels, shares, strict=True):
        chances[sequel] += share
    time = length * struck / exposure if exposure else length
    if (counted := 1 - chances[Sequel.SAME_ATTEMPT]) < 1e-9:
        return _Attempt(time, 1, 0, 0)
    return _Attempt(
        time / counted, *(chances[each] / counted for each in (Sequel.STOP, Sequel.RETRY, Sequel.RETRY_AFTER_137))
    )
