"""Drawing the runs that tuning needs."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from playground.chance.sampler import Sampler
from playground.chance.tally import Tally
from playground.model.scenario import Scenario
from playground.support.work import Work

Draw = Callable[[Sampler, int, str], Tally]
"""Draws so many of a sampler's runs at once, such as on several cores. It gets a label for its progress."""

_FIRST_BATCH = 20


class Drawer(NamedTuple):
    runs: int  # for the figures that are shown
    at_once: Draw | None = None

    def tally(self, sampler: Sampler, runs: range, label: str) -> Work[Tally]:
        if self.at_once and runs.start == 0:
            return self.at_once(sampler, len(runs), label)
        work = sampler.draw(runs)
        try:
            while True:
                next(work)
                yield f"{label}, up to run {runs.stop:,}"
        except StopIteration as done:
            tally: Tally = done.value
            return tally


def for_searching(scenario: Scenario) -> Work[Sampler]:
    """A sampler with another seed, so that no choice is fitted to the draws that it is judged on."""
    assert scenario.odds
    return Sampler.start(replace(scenario, odds=replace(scenario.odds, seed=~scenario.odds.seed)))


def batches(runs: int) -> Iterator[range]:
    """Each half as long as all before it."""
    start = 0
    while start < runs:
        yield (batch := range(start, min(start + max(start // 2, _FIRST_BATCH), runs)))
        start = batch.stop
