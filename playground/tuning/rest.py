"""The rest of the workflow: what it costs and how often it fails, when the tuned template does neither."""

from collections import Counter
from dataclasses import replace

from playground.chance.blame import UNDECIDED, Blame
from playground.chance.estimate import Share
from playground.chance.sampler import Sampler
from playground.chance.tally import Tally
from playground.model.scenario import Job, Spread
from playground.support.work import Work
from playground.tuning import time_limits
from playground.tuning.drawing import Drawer, batches, for_searching
from playground.tuning.target import Target

_GLANCE_PODS, _GLANCE_RUNS = 2_000, 50
_CLEARLY = 5  # failed runs


class Rest:
    """Its figures are those of the runs that have been drawn so far."""

    def __init__(self, sampler: Sampler, target: Target) -> None:
        self._sampler, self._tally = sampler, Tally()
        pods = [node for node in sampler.without_failures.nodes if node.pod]
        sites = [sampler.jobs.site_of(node) for node in pods if node.qualified_template != target.name]
        self._varies = any(sites)
        self.has_risks = any(site.job.job.failures or site.job.needs_memory for site in sites if site)
        own = [node.pod for node in pods if node.pod and node.qualified_template == target.name]
        self._own_byte_seconds = sum(pod.memory_request or 0 for pod in own)
        self._own_calls = len(own)

    @classmethod
    def start(cls, sampler: Sampler, target: Target) -> Work["Rest"]:
        harmless = Job(template=target.site.template, duration=Spread(1))
        odds = replace(sampler.odds, jobs=(harmless, *sampler.odds.jobs))
        return cls((yield from for_searching(replace(sampler.scenario, odds=odds))), target)

    def glance(self) -> Work[None]:
        """Draws a few runs, if there are none yet."""
        if not self._tally.runs:
            runs = min(max(_GLANCE_PODS // self._sampler.pods, 1), _GLANCE_RUNS) if self._varies else 1
            drawn = yield from self._sampler.draw(range(runs))
            self._tally = max(self._tally, drawn, key=lambda tally: tally.runs)

    def draw(self, drawer: Drawer, until_short_of: float = 0) -> Work[None]:
        """It may stop once the rest alone clearly misses that aim, since more runs would not change the choice."""
        runs = min(drawer.runs, self._sampler.most_runs) if self._varies else 1
        if self._tally.runs > runs:
            self._tally = Tally()
        for batch in [range(runs)] if drawer.at_once else batches(runs):
            while (missing := range(self._tally.runs, batch.stop)) and not self._is_short_of(until_short_of):
                drawn = yield from drawer.tally(self._sampler, missing, "Drawing the other templates")
                if self._tally.runs == missing.start:  # or the curve has drawn them meanwhile
                    self._tally.merge(drawn)

    def _is_short_of(self, aim: float) -> bool:
        return self.blames.total() >= _CLEARLY and 1 - self.share.high > 2 * (1 - aim)

    @property
    def blames(self) -> Counter[Blame]:
        """The workflow's deadline is not among them, as tuning may raise it. Nor is a run with no verdict."""
        return Counter(
            {
                blame: times
                for blame, times in self._tally.blames.items()
                if time_limits.OF_WORKFLOW.isdisjoint((blame.fault, blame.stop)) and blame.ending not in UNDECIDED
            }
        )

    @property
    def share(self) -> Share:
        return Share.of(self._tally.runs - self.blames.total(), self._tally.runs)

    @property
    def success(self) -> float:
        return self.share.share

    @property
    def cautious_success(self) -> float:
        """About one standard error less, where any run failed."""
        return (self.share.share + self.share.low) / 2 if self.blames else 1

    def usage(self, millicores: int) -> tuple[float, float]:
        """The mean byte-seconds and millicore-seconds, less the second of each call of the tuned template."""
        count = max(len(self._tally.pods), 1)
        memory = sum(self._tally.byte_seconds) / count - self._own_byte_seconds
        return max(memory, 0), max(sum(self._tally.millicore_seconds) / count - self._own_calls * millicores, 0)
