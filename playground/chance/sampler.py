"""Drawing runs of a scenario. `estimate` does it all. A `Sampler` draws any range of runs, for splitting the work."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace

from playground.argo import run as argo_run
from playground.chance import examples, templates, wording
from playground.chance.blame import UNDECIDED
from playground.chance.calls import NeedsPlainRun
from playground.chance.draws import Jobs, SureCall, run_key
from playground.chance.estimate import Distribution, Estimate, FailureShare, Share
from playground.chance.plan import CallsMeet
from playground.chance.players import ComposingPlayer, PlainPlayer, PlayedRun
from playground.chance.tally import RunRecord, Tally
from playground.cluster.kubelet import available_memory
from playground.explain import endings
from playground.model.errors import ScenarioError
from playground.model.result import Result
from playground.model.scenario import MAX_RUNS, Job, Odds, Scenario
from playground.scenario.prepare import prepare
from playground.support import words
from playground.support.work import Work

MAX_CALLS = 100_000_000
"""The most runs times pods of one estimate."""
MAX_PLAIN_CALLS = 5_000_000
"""The same where every run is played pod by pod."""

_FIRST_RUNS, _FIRST_PODS = 20, 400  # the first figures come after whichever is reached first
_NOTABLE_FALLBACKS = 0.05  # the share of runs played pod by pod from which they take most of the time
_GIB_HOUR = words.GI * 3600
_CPU_HOUR = 1000 * 3600


def estimate(
    scenario: Scenario,
    argo: str | None = None,
    runs: int | None = None,
    on_update: Callable[[Estimate], None] | None = None,
) -> Work[Estimate]:
    """The scenario's odds. `on_update` gets the figures so far: soon, and then after each quarter more runs.

    Raises ScenarioError if the manifest cannot be decoded, or if there are too many runs.
    """
    sampler = yield from Sampler.start(scenario, argo)
    total = sampler.checked_runs(runs)
    tally, first = Tally(), max(min(_FIRST_PODS // sampler.pods, _FIRST_RUNS), 1)
    while tally.runs < total:
        if tally.runs and on_update:
            on_update((yield from sampler.estimate(tally)))
        tally.merge((yield from sampler.draw(range(tally.runs, min(tally.runs + max(tally.runs // 4, first), total)))))
    return (yield from sampler.estimate(tally))


class Sampler:
    """The runs of one scenario, numbered from 0. Each is the same whenever and wherever it is drawn."""

    def __init__(self, scenario: Scenario, without_failures: Result, jobs: Jobs) -> None:
        self.scenario = scenario
        self.odds = scenario.odds or Odds()
        self.jobs = jobs
        self.without_failures = without_failures
        """The run in which every pod that matches a job succeeds in a second."""
        self.pods = max(len(without_failures.pod_runs), 1)
        self.why_slow = ""
        """A clause on why every run has to be played pod by pod; empty if it does not."""
        self.plain: PlainPlayer | None = None  # None if every run is `without_failures`
        self.composing: ComposingPlayer | None = None
        self._is_trusted: dict[Hashable, bool] = {}
        self._examples: dict[int, PlayedRun] = {}

    @classmethod
    def start(cls, scenario: Scenario, argo: str | None = None) -> Work["Sampler"]:
        """Raises ScenarioError if the manifest cannot be decoded."""
        submission = prepare(scenario, argo)
        accepted = yield from argo_run.accept(submission)
        if isinstance(accepted, Result):
            return cls(scenario, accepted, Jobs(scenario, accepted.name))
        jobs = Jobs(scenario, accepted.workflow.name)
        plain = PlainPlayer(accepted, jobs)
        result, calls = yield from plain.result(lambda site: SureCall(site, b""))
        sampler = cls(scenario, result, jobs)
        if calls:
            sampler.plain = plain
            try:
                sampler.composing = ComposingPlayer(accepted, jobs, result)
            except CallsMeet as obstacle:
                sampler.why_slow = str(obstacle)
        return sampler

    @property
    def most_runs(self) -> int:
        if self.plain is None:
            return MAX_RUNS
        calls = MAX_CALLS if self.composing else MAX_PLAIN_CALLS
        return min(calls // self.pods, MAX_RUNS)

    def checked_runs(self, runs: int | None = None) -> int:
        """`runs`, or else the scenario's number. Raises ScenarioError if that is past the limit."""
        runs = self.odds.runs if runs is None else runs
        if not 1 <= runs <= self.most_runs:
            pods = words.count(self.pods, "pod")
            why = f" It has {pods}" + (f", and {self.why_slow}." if self.why_slow else ".")
            limit = f"The playground draws from 1 to {self.most_runs:,} runs of this workflow, not {runs:,}."
            raise ScenarioError(limit + why * (self.most_runs < MAX_RUNS))
        return runs

    def draw(self, runs: range) -> Work[Tally]:
        tally = Tally()
        for number in runs:
            played = yield from self._play(number, tally)
            tally.add(number, *played)
            if len(tally.jobs) < len(self.odds.jobs):
                tally.jobs.update(call.site.job.index for call in played.calls)
            if played.record.blame and tally.simplest[played.record.blame][1] == number:
                self._examples[number] = played
            yield "Drawing runs"
        return tally

    def _play(self, number: int, tally: Tally) -> Work[PlayedRun]:
        """The run. The tally counts it if it is played pod by pod.

        The first time that a step fails in some way, the run is played both ways. The short cut is used for that
        failure from then on only if the two agree.
        """
        if self.plain is None:
            return PlayedRun(RunRecord.of(self.without_failures), [])
        key, composed, failures = run_key(self.odds.seed, number), None, set[Hashable]()
        if self.composing:
            try:
                composed, failures = yield from self.composing.play(key)
            except NeedsPlainRun as fallback:
                tally.fallbacks[fallback.why] += 1
        if composed and all(self._is_trusted.get(failure) for failure in failures):
            return composed
        tally.plain_runs += 1
        played = yield from self.plain.play(key)
        if composed:
            for failure in failures:
                self._is_trusted.setdefault(failure, composed.record == played.record)
        return played

    def estimate(self, tally: Tally) -> Work[Estimate]:
        """The figures of a tally of at least one run."""
        runs, prices = tally.runs, self.odds.prices
        successes = runs - tally.blames.total()
        undecided = sum(count for blame, count in tally.blames.items() if blame.ending in UNDECIDED)
        succeeded = Share.of(successes, runs)._replace(high=Share.of(successes + undecided, runs).high)
        if self.plain is None:
            succeeded = Share(successes / runs, successes / runs, (successes + undecided) / runs)
        costs = [
            memory / _GIB_HOUR * prices.gib_hour + cpu / _CPU_HOUR * prices.cpu_hour
            for memory, cpu in zip(tally.byte_seconds, tally.millicore_seconds, strict=True)
            if prices
        ]
        return Estimate(
            argo=self.without_failures.argo,
            runs=runs,
            successes=successes,
            unfinished=runs - len(tally.durations),
            undecided=undecided,
            is_certain=self.plain is None,
            succeeded=succeeded,
            duration=Distribution.of(tally.durations),
            pods=Distribution.of(tally.pods),
            gib_hours=Distribution.of(tally.byte_seconds, _GIB_HOUR),
            cost=Distribution.of(costs),
            causes=tuple((yield from self._causes(tally))),
            notes=tuple(self._notes(tally)),
            is_made_up=any(self.odds.jobs[index].has_made_up_values for index in tally.jobs),
            why_slow=self.why_slow or _why_some_are_slow(tally),
            slow_share=1 if self.why_slow else tally.fallbacks.total() / runs,
        )

    def _causes(self, tally: Tally) -> Work[list[FailureShare]]:
        causes, scenario = [], replace(self.scenario, argo=self.without_failures.argo)
        for blame, count in sorted(tally.blames.items(), key=lambda pair: (-pair[1], tally.simplest[pair[0]])):
            _, number = tally.simplest[blame]
            played = self._examples.get(number) or (yield from self._play(number, Tally()))
            text = wording.clause(blame)
            example = examples.scripted(scenario, played.calls, f"Run {number + 1:,}: {words.plain(text)}")
            causes.append(FailureShare(blame, wording.label(blame), text, count, count / tally.runs, example))
            yield "Drawing runs"
        return causes

    def _notes(self, tally: Tally) -> Iterator[str]:
        result = self.without_failures
        if why := templates.why_no_pods(result):
            yield why
        elif not self.odds.jobs:
            yield "The scenario has no `odds.jobs`, so every run follows its `failures`."
        for model in self.jobs.models if result.nodes else ():
            if model.index not in tally.jobs:
                yield f"Job {model.index + 1}{_selectors(model.job)} matched no pod."
        for template in self._unbounded_templates():
            yield f"{words.code(template)} has no memory request or limit, so it never runs out of memory here."
        if unfinished := tally.runs - len(tally.durations):
            yield f"The figures for time and resources leave out {words.count(unfinished, 'run')} that did not finish."
        if result.questions:
            yield words.sentence(f"{endings.unscripted_clause(result.questions[0])}, so every run makes up its value")
        if result.unsimulated:
            yield "The manifest has fields that the playground does not simulate. Its findings name them."

    def _unbounded_templates(self) -> list[str]:
        """Those with a job that needs memory, and with pods that give nothing to hold the need against."""
        names: dict[str, None] = {}
        for node in self.without_failures.nodes:
            site = self.jobs.site_of(node) if node.pod and available_memory(node.pod) is None else None
            if site and site.job.needs_memory:
                names[node.qualified_template] = None
        return list(names)


def _why_some_are_slow(tally: Tally) -> str:
    if tally.fallbacks.total() < _NOTABLE_FALLBACKS * tally.runs:
        return ""
    commonest = max(sorted(tally.fallbacks), key=tally.fallbacks.__getitem__)
    return f"{'they' if len(tally.fallbacks) == 1 else 'many'} {commonest}"


def _selectors(job: Job) -> str:
    given = {name: getattr(job, name) for name in ("template", "step", "item", "site")}
    listed = ", ".join(words.code(f"{name}: {value}") for name, value in given.items() if value is not None)
    return f" ({listed})" if listed else ""
