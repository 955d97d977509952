"""The odds of a scenario, as far as some number of runs tells them."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import NormalDist
from typing import NamedTuple

from playground.chance.blame import Blame
from playground.model.document import Json
from playground.model.scenario import Scenario
from playground.scenario.file.format import to_data

_Z = NormalDist().inv_cdf(0.975)
_BINS = 24
_DIGITS = 9  # that are kept of what roots give, which C libraries may round differently


class Share(NamedTuple):
    """A share of the runs, from 0 to 1, with its 95% interval."""

    share: float
    low: float
    high: float

    @classmethod
    def of(cls, count: int, runs: int) -> "Share":
        """Wilson's interval, which stays honest near 0 and 1."""
        centre = (count + _Z**2 / 2) / (runs + _Z**2)
        half = _Z * math.sqrt(count * (runs - count) / runs + _Z**2 / 4) / (runs + _Z**2)
        return cls(count / runs, abs(round(centre - half, _DIGITS)), round(centre + half, _DIGITS))


class Distribution(NamedTuple):
    """A figure over the runs that finished, failed ones included."""

    mean: float
    p50: float
    p95: float
    error: float  # the standard error of the mean
    histogram: tuple[int, ...] = ()  # the runs in equal bins from 0 to twice `p95`; the last has all beyond too

    @classmethod
    def of(cls, values: Sequence[float], unit: float = 1) -> "Distribution | None":
        if not values:
            return None
        ordered, count = sorted(values), len(values)
        mean = math.fsum(ordered) / count
        variance = math.fsum((value - mean) * (value - mean) for value in ordered) / max(count - 1, 1)
        p50, p95 = (ordered[-(-count * percent // 100) - 1] for percent in (50, 95))
        below = [0, *(bisect_left(ordered, 2 * p95 * edge / _BINS) for edge in range(1, _BINS)), count]
        histogram = tuple(upper - lower for lower, upper in pairwise(below))
        return cls(mean / unit, p50 / unit, p95 / unit, math.sqrt(variance / count) / unit, histogram)

    def to_dict(self) -> Json:
        return {"mean": self.mean, "p50": self.p50, "p95": self.p95}


@dataclass(frozen=True)
class FailureShare:
    """One reason for which runs did not succeed, with its share of them."""

    blame: Blame
    label: str  # a few words, such as `out of memory`
    text: str  # a clause that also names the template, and says why no retry followed
    runs: int
    share: float  # of all runs
    scenario: Scenario  # plays one such run

    def to_dict(self) -> Json:
        return {
            "share": self.share,
            "runs": self.runs,
            "ending": self.blame.ending,
            "template": self.blame.template or None,
            "cause": self.blame.cause or None,
            "rule": str(self.blame.fault or self.blame.stop or "") or None,
            "text": self.text,
            "scenario": to_data(self.scenario),
        }


@dataclass(frozen=True)
class Estimate:
    """A scenario's odds. The distributions are None if no run finished, and `cost` also if there are no prices."""

    argo: str
    runs: int
    successes: int
    unfinished: int  # runs that hang, retry for ever, or are undecided
    undecided: int  # runs that are suspended or not simulated to their end; `succeeded.high` allows for them
    is_certain: bool  # no job matches a pod, so every run is the same
    succeeded: Share
    duration: Distribution | None  # seconds
    pods: Distribution | None
    gib_hours: Distribution | None
    cost: Distribution | None
    causes: tuple[FailureShare, ...]  # the most frequent first
    notes: tuple[str, ...]  # sentences on what the figures leave out or assume
    why_slow: str  # a clause on why runs had to be played pod by pod; empty if few or none were
    slow_share: float  # of the runs
    is_made_up: bool = False  # a job that matched a pod has values that are marked `madeUp`

    def to_dict(self) -> Json:
        figures = {"duration": self.duration, "pods": self.pods, "gibHours": self.gib_hours}
        return {
            "argo": self.argo,
            "runs": self.runs,
            "succeeded": self.succeeded._asdict(),
            "unfinished": self.unfinished,
            "undecided": self.undecided,
            "madeUp": self.is_made_up,
            **{name: figure and figure.to_dict() for name, figure in figures.items()},
            **({"cost": self.cost.to_dict()} if self.cost else {}),
            "causes": [cause.to_dict() for cause in self.causes],
            "notes": list(self.notes),
        }
