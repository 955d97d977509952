"""The worst case of one template's failures. The failure graph proposes sequences, and a trial run confirms each."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from playground.analysis import risks
from playground.analysis.failure_graph import FailureGraph, FailurePath, FailurePlan
from playground.explain.summary import Summary, summarise
from playground.lint.rules import never_ends
from playground.model.findings import SEVERITY_RANK
from playground.model.location import Location
from playground.model.result import Result
from playground.model.scenario import FailureRule, Outcome, Scenario
from playground.support import words
from playground.support.work import Work
from playground.trials import failure_kinds
from playground.trials import setup as trials
from playground.trials.failure_kinds import Failure
from playground.trials.setup import Trial, TrialBudget, TrialSetup

MAX_SLICES = 700
"""The budget of each stage: the set-up, the search, confirming the hazards, and confirming each extreme."""

MAX_FAILED_PODS = 12_000
"""The most failed pods in a trial in which every call of the template fails."""

_HANGS_ON_PLACEHOLDER = (
    "Not complete: the run stalls on a value that had to be made up, so the figures leave out the rest of it. "
    "Script the outputs and parameters that it reads."
)


@dataclass(frozen=True)
class Witness:
    """The failures that reproduce a hazard or an extreme."""

    sequence: tuple[Outcome, ...]
    then: Outcome | None  # what every later pod does; None if it succeeds
    story: str  # `OOM, then exit 1`, `no failure`
    failures: tuple[FailureRule, ...]  # load these to see it


@dataclass(frozen=True)
class Extreme:
    """The highest value that was found for one measure."""

    value: int  # for the whole run: pods, seconds or bytes
    witness: Witness


@dataclass(frozen=True)
class Hazard:
    """A finding that some sequence of the template's failures plans to."""

    code: str  # that of the finding: `memory-falls`, `pod-refused`, `never-ends`...
    title: str
    sentence: str
    location: Location | None
    witness: Witness  # the shortest

    @property
    def line(self) -> int | None:
        return self.location.line if self.location else None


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
        return next((hazard for hazard in self.hazards if hazard.code == never_ends.RULE.code), None)


def search(scenario: Scenario, result: Result, template: str, slices: int = MAX_SLICES) -> Work[WorstCase]:
    """Search the sequences of the template's failures. `result` is the scenario's own run."""
    budget = TrialBudget(slices)
    setup = yield from trials.set_up(scenario, result, template, budget)
    if setup is None or not setup.baseline.started:
        found = (yield from _Verifier(setup, ()).hazards({})) if setup else ()
        return WorstCase(template, trials.why_no_trials(template, setup, budget), hazards=found)
    budget.left = slices
    shortened = yield from setup.with_short_loops()
    failures = searched_failures(shortened)
    graph = FailureGraph(shortened, [failure.outcome for failure in failures])
    yield from graph.explore()

    budget.left = slices
    found = yield from _Verifier(shortened, failures).hazards(graph.risk_plans())
    verifier = _Verifier(setup, failures)
    biggest = max(graph.walk(), key=lambda step: step[1].request, default=None)
    pods = yield from verifier.extreme(graph.heaviest(lambda edge: edge.pods), lambda run: run.pods, slices)
    time = yield from verifier.extreme(graph.heaviest(lambda edge: edge.seconds), lambda run: run.duration, slices)
    peak = yield from verifier.extreme([biggest[0]] if biggest else [], lambda run: run.peak_memory or 0, slices)

    searched_to = graph.searched_to
    is_unbounded = graph.endless is not None
    keeps_growing = is_unbounded and searched_to is not None and len(peak.witness.sequence) > searched_to
    can_hang = any(hazard.code == never_ends.RULE.code for hazard in found)
    unfinished = setup.baseline.result.unfinished
    # The `never-ends` rule does not blame the manifest for a hang that a placeholder causes.
    hangs_on_placeholder = unfinished is not None and unfinished.reason == "hangs" and not can_hang
    return WorstCase(
        template,
        coverage=_HANGS_ON_PLACEHOLDER
        if hangs_on_placeholder
        else _coverage(setup, failures, searched_to, verifier.fell_short),
        complete=searched_to is None and not verifier.fell_short and not hangs_on_placeholder,
        pods=None if is_unbounded else pods,
        duration=None if can_hang else time,
        peak_memory=peak if peak.value and not keeps_growing else None,
        hazards=found,
    )


def searched_failures(setup: TrialSetup) -> list[Failure]:
    """The ways to fail that the search combines.

    An eviction with no exit code skips the backoff. Where time matters, it would give every sequence its own state.
    """
    failures = failure_kinds.worth_trying(setup)
    if setup.depends_on_time and "backoff" in setup.references.fields:
        return [one for one in failures if one.outcome.kind != "evicted" or one.outcome.exit_code is not None]
    return failures


class _Verifier:
    """Runs the sequences that the graph proposes, and reports what they really do."""

    def __init__(self, setup: TrialSetup, failures: Sequence[Failure]) -> None:
        self._setup = setup
        self._failures = failures
        self._measured: dict[tuple[FailurePath, bool], tuple[Summary, Witness]] = {}
        self.fell_short = False  # whether a run was too large to finish

    def hazards(self, plans: Mapping[str, FailurePlan]) -> Work[tuple[Hazard, ...]]:
        """Run each plan, and keep those in which the rule does report its finding. The most severe come first."""
        submission = self._setup.submission
        plans = {
            **plans,
            **{risk.diagnostic.code: ((), None) for risk in risks.in_trial(submission, self._setup.baseline)},
        }
        found = []
        for rule in sorted(
            risks.RISK_RULES, key=lambda rule: (rule is not never_ends.RULE, SEVERITY_RANK[rule.severity])
        ):
            if rule.code not in plans or (trial := (yield from self._run(*plans[rule.code]))) is None:
                continue
            diagnostics = (risk.diagnostic for risk in risks.in_trial(submission, trial))
            if diagnostic := next((one for one in diagnostics if one.rule is rule), None):
                title, witness = rule.risk or "", self._witness(trial, *plans[rule.code])
                sentence = diagnostic.message.removeprefix(f"{title}. ")  # the two are shown together
                found.append(Hazard(rule.code, title, sentence, diagnostic.location, witness))
        return tuple(found)

    def extreme(self, paths: Sequence[FailurePath], measure: Callable[[Summary], int], slices: int) -> Work[Extreme]:
        """The highest `measure` over the paths, with the first call failing and with every call failing."""
        setup = self._setup
        setup.budget.left = slices
        tries = [(path, False) for path in (*paths, ())]
        if setup.calls > 1:
            fitting = [path for path in paths if setup.calls * len(path) <= MAX_FAILED_PODS]
            self.fell_short |= len(fitting) < len(paths)
            tries = [(path, True) for path in fitting] + tries
        values: dict[tuple[int, ...], Witness] = {}
        for path, every_call in tries:
            if measured := (yield from self._measure(path, every_call)):
                values[measure(measured[0]), not every_call, -len(path), -len(values)] = measured[1]
        worst = max(values)  # on a tie, the simplest failures
        return Extreme(worst[0], values[worst])

    def _measure(self, path: FailurePath, every_call: bool) -> Work[tuple[Summary, Witness] | None]:
        if (path, every_call) not in self._measured:
            trial = yield from self._run(path, None, every_call)
            unfinished = trial.result.unfinished if trial else None
            self.fell_short |= trial is None or (unfinished is not None and unfinished.reason == "budget")
            if trial:
                self._measured[path, every_call] = summarise(trial.result), self._witness(trial, path, None, every_call)
        return self._measured.get((path, every_call))

    def _run(self, path: FailurePath, then: int | None, every_call: bool = False) -> Work[Trial | None]:
        if not path and then is None:
            return self._setup.baseline
        return (yield from self._setup.run(*self._outcomes(path, then), every_call=every_call))

    def _outcomes(self, path: FailurePath, then: int | None) -> tuple[tuple[Outcome, ...], Outcome | None]:
        sequence = tuple(self._failures[index].outcome for index in path)
        return sequence, None if then is None else self._failures[then].outcome

    def _witness(self, trial: Trial, path: FailurePath, then: int | None, every_call: bool = False) -> Witness:
        runs = [(self._failures[index].label, len(list(repeats))) for index, repeats in groupby(path)]
        parts = [label if times == 1 else f"{label} × {times:,}" for label, times in runs]
        if then is not None:
            parts.append(f"{self._failures[then].label} every time")
        story = ", then ".join(parts) or "no failure"
        if every_call:
            story += f", in all {self._setup.calls:,} calls"
        return Witness(*self._outcomes(path, then), story, trial.failures)


def _coverage(setup: TrialSetup, failures: Sequence[Failure], searched_to: int | None, fell_short: bool) -> str:
    what = f"{words.count(len(failures), 'way')} to fail"
    given = f"A failing pod runs for {words.duration(setup.duration)}."
    if len(failures) < len(failure_kinds.worth_trying(setup)):
        given += " An eviction with no exit code is left out: it skips the backoff, so more attempts can fit."
    if setup.calls > 1:
        given += f" The sequences are those of the first of {setup.calls:,} calls."
    if searched_to is None and fell_short:
        return (
            f"Not complete: every sequence of {what} was covered, but the workflow is too large to run each of "
            f"the worst in full, so its figures may be higher. {given}"
        )
    if searched_to is None:
        return f"Complete: every sequence of {what} was covered. {given}"
    reach = f"every sequence of up to {words.count(searched_to, 'failure')}" if searched_to else "only some sequences"
    return f"Not complete: with {what}, the search covered {reach}, so there may be worse. {given}"
