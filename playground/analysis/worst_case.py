"""The worst that one template's failures can do. The graph proposes sequences, and a real run proves each one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from playground.analysis.failure_graph import Graph, Lead, Path
from playground.explain.summary import Summary, summarise
from playground.lint import hazards
from playground.model.result import Result
from playground.model.scenario import FailureRule, Outcome, Scenario
from playground.support import words
from playground.support.work import Work
from playground.trials import failure_kinds
from playground.trials import setup as trials
from playground.trials.failure_kinds import Failure
from playground.trials.setup import Trial, TrialBudget, TrialSetup

MAX_SLICES = 700
"""For each stage: setting up the bench, the search, and the proofs of the hazards and of each extreme."""

MAX_FAILED_PODS = 12_000
"""In a run in which every call of the template fails."""


@dataclass(frozen=True)
class Witness:
    """Failures that bring something about."""

    sequence: tuple[Outcome, ...]
    then: Outcome | None  # what every later pod does; None if it succeeds
    story: str  # `OOM, then exit 1`, `no failure`
    failures: tuple[FailureRule, ...]  # load these to see it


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


def search(scenario: Scenario, result: Result, template: str, slices: int = MAX_SLICES) -> Work[WorstCase]:
    """`result` is the scenario's own run."""
    allowance = TrialBudget(slices)
    bench = yield from trials.bench(scenario, result, template, allowance)
    if bench is None or not bench.calm.started:
        found = (yield from _Prover(bench, ()).hazards({})) if bench else ()
        return WorstCase(template, trials.obstacle(template, bench, allowance), hazards=found)
    allowance.left = slices
    sketch = yield from bench.sketch()
    failures = searched_failures(sketch)
    graph = Graph(sketch, [failure.outcome for failure in failures])
    yield from graph.explore()

    allowance.left = slices
    found = yield from _Prover(sketch, failures).hazards(graph.leads())
    prover = _Prover(bench, failures)
    biggest = max(graph.walk(), key=lambda step: step[1].request, default=None)
    pods = yield from prover.extreme(graph.heaviest(lambda edge: edge.pods), lambda run: run.pods, slices)
    time = yield from prover.extreme(graph.heaviest(lambda edge: edge.seconds), lambda run: run.duration, slices)
    peak = yield from prover.extreme([biggest[0]] if biggest else [], lambda run: run.peak_memory or 0, slices)

    searched_to = graph.searched_to
    is_unbounded = graph.endless is not None
    keeps_growing = is_unbounded and searched_to is not None and len(peak.witness.sequence) > searched_to
    return WorstCase(
        template,
        _coverage(bench, failures, searched_to, prover.fell_short),
        searched_to is None and not prover.fell_short,
        None if is_unbounded else pods,
        None if any(hazard.code == "never-ends" for hazard in found) else time,
        peak if peak.value and not keeps_growing else None,
        found,
    )


def searched_failures(bench: TrialSetup) -> list[Failure]:
    """An eviction with no exit code skips the backoff, so against a clock every sequence would end at its own time."""
    failures = failure_kinds.worth_trying(bench)
    if bench.watches_clock and '"backoff"' in bench.text:
        return [one for one in failures if one.outcome.kind != "evicted" or one.outcome.exit_code is not None]
    return failures


class _Prover:
    def __init__(self, bench: TrialSetup, failures: Sequence[Failure]) -> None:
        self._bench = bench
        self._failures = failures
        self._measured: dict[tuple[Path, bool], tuple[Summary, Witness]] = {}
        self.fell_short = False

    def hazards(self, leads: Mapping[str, Lead]) -> Work[tuple[Hazard, ...]]:
        leads = {**leads, **{one.code: ((), None) for one in hazards.sightings(self._bench.calm)}}
        found = []
        for code, title in hazards.TITLES.items():
            if code not in leads or (trial := (yield from self._run(*leads[code]))) is None:
                continue
            if sighting := next((one for one in hazards.sightings(trial) if one.code == code), None):
                found.append(Hazard(code, title, sighting.sentence, sighting.line, self._witness(trial, *leads[code])))
        return tuple(found)

    def extreme(self, paths: Sequence[Path], measure: Callable[[Summary], int], slices: int) -> Work[Extreme]:
        """A template with many calls is worse off when all of them fail, unless the first to fail ends the run."""
        bench = self._bench
        bench.allowance.left = slices
        tries = [(path, False) for path in (*paths, ())]
        if bench.calls > 1:
            fitting = [path for path in paths if bench.calls * len(path) <= MAX_FAILED_PODS]
            self.fell_short |= len(fitting) < len(paths)
            tries = [(path, True) for path in fitting] + tries
        values: dict[tuple[int, ...], Witness] = {}
        for path, every_call in tries:
            if measured := (yield from self._measure(path, every_call)):
                values[measure(measured[0]), not every_call, -len(path), -len(values)] = measured[1]
        worst = max(values)  # of equals, the plainest
        return Extreme(worst[0], values[worst])

    def _measure(self, path: Path, every_call: bool) -> Work[tuple[Summary, Witness] | None]:
        if (path, every_call) not in self._measured:
            trial = yield from self._run(path, None, every_call)
            unfinished = trial.result.unfinished if trial else None
            self.fell_short |= trial is None or (unfinished is not None and unfinished.reason == "budget")
            if trial:
                self._measured[path, every_call] = summarise(trial.result), self._witness(trial, path, None, every_call)
        return self._measured.get((path, every_call))

    def _run(self, path: Path, then: int | None, every_call: bool = False) -> Work[Trial | None]:
        if not path and then is None:
            return self._bench.calm
        return (yield from self._bench.run(*self._outcomes(path, then), every_call=every_call))

    def _outcomes(self, path: Path, then: int | None) -> tuple[tuple[Outcome, ...], Outcome | None]:
        sequence = tuple(self._failures[index].outcome for index in path)
        return sequence, None if then is None else self._failures[then].outcome

    def _witness(self, trial: Trial, path: Path, then: int | None, every_call: bool = False) -> Witness:
        runs = [(self._failures[index].label, len(list(repeats))) for index, repeats in groupby(path)]
        parts = [label if times == 1 else f"{label} × {times:,}" for label, times in runs]
        if then is not None:
            parts.append(f"{self._failures[then].label} every time")
        story = ", then ".join(parts) or "no failure"
        if every_call:
            story += f", in all {self._bench.calls:,} calls"
        return Witness(*self._outcomes(path, then), story, trial.failures)


def _coverage(bench: TrialSetup, failures: Sequence[Failure], searched_to: int | None, fell_short: bool) -> str:
    what = f"{words.count(len(failures), 'way')} to fail"
    given = f"A failing pod runs for {words.duration(bench.duration)}."
    if len(failures) < len(failure_kinds.worth_trying(bench)):
        given += " An eviction with no exit code is left out: it skips the backoff, so more attempts can fit."
    if bench.calls > 1:
        given += f" The sequences are those of the first of {bench.calls:,} calls."
    if searched_to is None and fell_short:
        return (
            f"Not complete: every sequence of {what} was covered, but the workflow is too large to run each of "
            f"the worst in full, so its figures may be higher. {given}"
        )
    if searched_to is None:
        return f"Complete: every sequence of {what} was covered. {given}"
    reach = f"every sequence of up to {words.count(searched_to, 'failure')}" if searched_to else "only some sequences"
    return f"Not complete: with {what}, the search covered {reach}, so there may be worse. {given}"
