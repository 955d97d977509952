"""The memory sizes that a template's retries go through, against what its job needs."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from playground.chance.draws import RUNS_OUT_OF_MEMORY, DrawnAttempt, DrawnCall, JobModel, Site, SureCall
from playground.chance.sampler import Sampler
from playground.support.work import Work

_BINS = 64
_MARGIN = 1.25


class Rung(NamedTuple):
    memory: int  # bytes
    holds: float  # the share of jobs that need no more; worked out, not drawn


class Ladder(NamedTuple):
    """The sizes of one call of a template, if every pod runs out of memory. A size that repeats stands once."""

    template: str
    job: int  # an index into `odds.jobs`
    rungs: tuple[Rung, ...]


class _NeverFits(DrawnCall):
    def draw(self, memory: int | None) -> DrawnAttempt:
        return DrawnAttempt(RUNS_OUT_OF_MEMORY, self.site.job.duration.median, memory)


def sites_with_needs(sampler: Sampler) -> dict[tuple[str, int], Site]:
    """The first call site for each template and job that says how much memory it needs."""
    sites: dict[tuple[str, int], Site] = {}
    for node in sampler.without_failures.nodes:
        if node.pod and (site := sampler.jobs.site_of(node)) and site.job.needs_memory:
            sites.setdefault((node.qualified_template, site.job.index), site)
    return sites


def ladder(sampler: Sampler, template: str, site: Site) -> Work[Ladder]:
    """`template` and `site` are from `sites_with_needs`."""
    assert sampler.plain
    call = _NeverFits(site, b"")
    yield from sampler.plain.result(lambda other: call if other is site else SureCall(other, b""))
    sizes = dict.fromkeys(attempt.memory for attempt in call.attempts if attempt.memory is not None)
    return Ladder(template, site.job.index, tuple(Rung(size, site.job.share_that_fits(size)) for size in sizes))


class Needs(NamedTuple):
    """A histogram of what a job needs, in bins of equal ratio."""

    least: float  # bytes, at the lower edge of the first bin
    most: float
    shares: tuple[float, ...]


def needs(job: JobModel, sizes: Sequence[int]) -> Work[Needs]:
    """Its range takes in nearly all needs, and the `sizes` too."""
    ends = [need for need, _ in job.samples if need]
    if job.memory.median:
        ends += [round(job.memory.median * math.exp(sigmas * job.memory.sigma)) or 1 for sigmas in (-3, 3)]
    least, most = min(*ends, *sizes, ends[0]) / _MARGIN, max(*ends, *sizes, ends[0]) * _MARGIN
    below = []
    for edge in range(_BINS + 1):
        below.append(job.share_that_fits(round(least * (most / least) ** (edge / _BINS))))
        yield "Counting the needs"
    return Needs(least, most, tuple(upper - lower for lower, upper in pairwise(below)))
