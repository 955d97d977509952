"""The worst that one template's failures can do. The graph proposes sequences, and a real run proves each one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from playground.insight import failure_kinds, hazards, trials
from playground.insight.failure_graph import Graph, Lead, Path, watches_clock
from playground.insight.failure_kinds import Failure
from playground.insight.summary import Summary, summarise
from playground.insight.trials import Allowance, Bench, Trial
from playground.model import words
from playground.model.result import Result
from playground.model.scenario import Outcome, Rule, Scenario
from playground.model.slices import Sliced

MAX_SLICES = 700
"""For the search. Proving what it has found may take as many again."""


@dataclass(frozen=True)
class Witness:
    """Failures that bring something about."""

    sequence: tuple[Outcome, ...]
    then: Outcome | None  # what every later pod does; None if it succeeds
    story: str  # `OOM, then exit 1`, `no failure`
    failures: tuple[Rule, ...]  # load these to see it


@dataclass(frozen=True)
class Extreme:
    value: int  # for the whole run: pods, seconds or bytes
    witness: Witness


@dataclass(frozen=True)
class Hazard:
    code: str  # that of the finding: `memory-falls`, `pod-refused`, `never-ends`...
    title: str
    sentence: str
    line: int | None
    witness: Witness  # the shortest


@dataclass(frozen=True)
class WorstCase:
    template: str
    coverage: str  # what was searched, or why nothing was
    complete: bool = False  # if not, each extreme is only the worst that was found
    pods: Extreme | None = None  # None if retries never stop
    duration: Extreme | None = None  # None if the run can go on for ever
    peak_memory: Extreme | None = None  # None if no pod requests any, or it grows without end
    hazards: tuple[Hazard, ...] = ()  # the gravest first

    @property
    def never_ends(self) -> Hazard | None:
        return next((hazard for hazard in self.hazards if hazard.code == "never-ends"), None)


def search(scenario: Scenario, result: Result, template: str, slices: int = MAX_SLICES) -> Sliced[WorstCase]:
    """`result` is the scenario's own run."""
    allowance = Allowance(slices)
    bench = yield from trials.bench(scenario, result, template, allowance)
    if bench is None or not bench.calm.started:
        found = (yield from _Prover(bench, ()).hazards({})) if bench else ()
        return WorstCase(template, trials.obstacle(template, bench, allowance), hazards=found)
    failures = searched_failures(bench)
    graph = Graph(bench, [failure.outcome for failure in failures])
    yield from graph.explore()

    allowance.left = slices
    prover = _Prover(bench, failures)
    found = yield from prover.hazards(graph.leads())
    biggest = max(graph.walk(), key=lambda step: step[1].request, default=None)
    pods = yield from prover.extreme(graph.heaviest(lambda edge: edge.pods), lambda run: run.pods)
    time = yield from prover.extreme(graph.heaviest(lambda edge: edge.seconds), lambda run: run.duration)
    peak = yield from prover.extreme([biggest[0]] if biggest else [], lambda run: run.peak_memory or 0)

    searched_to = 0 if prover.fell_short else graph.searched_to
    is_unbounded = graph.endless is not None
    keeps_growing = is_unbounded and searched_to is not None and len(peak.witness.sequence) > searched_to
    return WorstCase(
        template,
        _coverage(bench, failures, searched_to),
        searched_to is None,
        None if is_unbounded else pods,
        None if any(hazard.code == "never-ends" for hazard in found) else time,
        peak if peak.value and not keeps_growing else None,
        found,
    )


def searched_failures(bench: Bench) -> list[Failure]:
    """An eviction with no exit code skips the backoff, so against a clock every sequence would end at its own time."""
    failures = failure_kinds.worth_trying(bench)
    if watches_clock(bench) and '"backoff"' in bench.text:
        return [one for one in failures if one.outcome.kind != "evicted" or one.outcome.exit_code is not None]
    return failures


class _Prover:
    def __init__(self, bench: Bench, failures: Sequence[Failure]) -> None:
        self._bench = bench
        self._failures = failures
        self._trials: dict[tuple[Path, int | None, bool], Trial | None] = {((), None, False): bench.calm}
        self.fell_short = False

    def hazards(self, leads: Mapping[str, Lead]) -> Sliced[tuple[Hazard, ...]]:
        leads = {**leads, **{one.code: ((), None) for one in hazards.sightings(self._bench.calm)}}
        found = []
        for code, title in hazards.TITLES.items():
            if code not in leads or (trial := (yield from self._trial(*leads[code]))) is None:
                continue
            if sighting := next((one for one in hazards.sightings(trial) if one.code == code), None):
                found.append(Hazard(code, title, sighting.sentence, sighting.line, self._witness(trial, *leads[code])))
        return tuple(found)

    def extreme(self, paths: Sequence[Path], measure: Callable[[Summary], int]) -> Sliced[Extreme]:
        """A template with many calls is worse off when all of them fail, unless the first to fail ends the run."""
        worst = Extreme(measure(summarise(self._bench.calm.result)), self._witness(self._bench.calm, ()))
        for every_call in (False, True) if self._bench.calls > 1 else (False,):
            for path in sorted(paths, key=len):
                trial = yield from self._trial(path, None, every_call)
                if trial and (value := measure(summarise(trial.result))) > worst.value:
                    worst = Extreme(value, self._witness(trial, path, every_call=every_call))
        return worst

    def _trial(self, path: Path, then: int | None, every_call: bool = False) -> Sliced[Trial | None]:
        key = path, then, every_call
        if key not in self._trials:
            self._trials[key] = yield from self._bench.run(*self._outcomes(path, then), every_call=every_call)
        self.fell_short |= self._trials[key] is None
        return self._trials[key]

    def _outcomes(self, path: Path, then: int | None) -> tuple[tuple[Outcome, ...], Outcome | None]:
        sequence = tuple(self._failures[index].outcome for index in path)
        return sequence, None if then is None else self._failures[then].outcome

    def _witness(self, trial: Trial, path: Path, then: int | None = None, every_call: bool = False) -> Witness:
        runs = [(self._failures[index].label, len(list(repeats))) for index, repeats in groupby(path)]
        parts = [label if times == 1 else f"{label} × {times}" for label, times in runs]
        if then is not None:
            parts.append(f"{self._failures[then].label} every time")
        story = ", then ".join(parts) or "no failure"
        if every_call:
            story += f", in all {self._bench.calls:,} calls"
        return Witness(*self._outcomes(path, then), story, trial.failures)


def _coverage(bench: Bench, failures: Sequence[Failure], searched_to: int | None) -> str:
    what = f"{words.count(len(failures), 'way')} to fail"
    given = f"A failing pod runs for {words.duration(bench.duration)}."
    if bench.calls > 1:
        given += f" The search fails the first of {bench.calls:,} calls, then repeats its worst in all of them."
    if searched_to is None:
        return f"Complete: every sequence of {what} was covered. {given}"
    reach = f"every sequence of up to {words.count(searched_to, 'failure')}" if searched_to else "only some sequences"
    return f"Not complete: with {what}, the search covered {reach}, so there may be worse. {given}"
