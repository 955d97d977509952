"""A log-normal distribution of the memory that a job needs, fitted to bounds by maximum likelihood."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from statistics import NormalDist
from typing import NamedTuple

Z95 = NormalDist().inv_cdf(0.95)
ASSUMED_SIGMA = math.log(2) / Z95  # the 95th percentile is twice the median
_SIGMAS = (0.05, 2.5)


class NeedBounds(NamedTuple):
    """What one call's attempts showed, in bytes. An OOM kill gives `above`, and a success `at_most`."""

    above: int | None
    at_most: int | None


class MemoryFit(NamedTuple):
    median: float
    p95: float
    is_spread_assumed: bool


def fit_memory(calls: Iterable[NeedBounds]) -> MemoryFit:
    """Some call must have a lower bound. It takes two sizes that split the calls to tell how widely needs spread."""
    counts = Counter(calls)
    lows = [call.above for call in counts if call.above]
    highs = [call.at_most for call in counts if call.at_most]
    splitting = {size for size in lows + highs if highs and min(highs) <= size <= max(lows)}
    medians = (math.log(min(lows + highs) / 16), math.log(max(lows + highs) * 2))

    def likelihood(mu: float, sigma: float) -> float:
        below = NormalDist(mu, sigma).cdf
        total = 0.0
        for (low, high), count in counts.items():
            share = (below(math.log(high)) if high else 1) - (below(math.log(low)) if low else 0)
            distance = abs(mu - math.log(high or low or 1)) / sigma
            total += count * (math.log(share) if share > 1e-12 else -28 - distance)  # keeps a slope far from the data
        return total

    def best_mu(sigma: float) -> float:
        return _maximum(lambda mu: likelihood(mu, sigma), *medians)

    is_assumed = len(splitting) < 2
    sigma = ASSUMED_SIGMA if is_assumed else _maximum(lambda sigma: likelihood(best_mu(sigma), sigma), *_SIGMAS)
    mu = best_mu(sigma)
    return MemoryFit(math.exp(mu), math.exp(mu + Z95 * sigma), is_assumed)


def _maximum(function: Callable[[float], float], low: float, high: float) -> float:
    """Where a function with one peak is greatest, by bisection on its slope."""
    for _ in range(14):
        middle = (low + high) / 2
        low, high = (middle, high) if function(middle + 1e-5) > function(middle) else (low, middle)
    return (low + high) / 2
