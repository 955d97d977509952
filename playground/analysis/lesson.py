"""A lesson's start, its solution, and the assessment of an answer to its task."""

from dataclasses import replace
from typing import NamedTuple

from playground import lint
from playground.analysis import expect, expect_odds, kept
from playground.analysis.expect import CaseResult, ExpectationCheck
from playground.analysis.kept import Breach
from playground.analysis.simulation import simulate
from playground.model.result import Result
from playground.model.scenario import KEPT, Case, Expect, Kept, Lesson, Scenario
from playground.scenario.file.format import with_alternative
from playground.support.work import Work

_ALWAYS_KEPT: frozenset[Kept] = frozenset({"failures"})
_NOT_STATE = ("title", "notes", "compare", "expect", "lesson", "view", "typed")  # fields that no run depends on


def state_of(scenario: Scenario) -> Scenario:
    """What a run depends on: the scenario without its texts, alternatives, goals and lesson."""
    return _with_state(Scenario(""), scenario)


def _with_state(scenario: Scenario, state: Scenario) -> Scenario:
    return replace(state, **{name: getattr(scenario, name) for name in _NOT_STATE})


def start_of(scenario: Scenario) -> Scenario:
    """The state from which the lesson starts. A lesson that records none has not been worked on."""
    return (scenario.lesson and scenario.lesson.start) or state_of(scenario)


def is_begun(scenario: Scenario) -> bool:
    """Whether there is a lesson, and the scenario has left its start."""
    return state_of(scenario) != start_of(scenario)


def with_start(scenario: Scenario) -> Scenario:
    """The scenario with its lesson's start recorded, so that edits can be told from it."""
    if scenario.lesson is None or scenario.lesson.start:
        return scenario
    return replace(scenario, lesson=replace(scenario.lesson, start=state_of(scenario)))


def without_needless_start(scenario: Scenario) -> Scenario:
    """For a file: a lesson that is at its start need not hold that twice."""
    if scenario.lesson is None or is_begun(scenario):
        return scenario
    return replace(scenario, lesson=replace(scenario.lesson, start=None))


def unsolved(scenario: Scenario) -> Scenario:
    """The lesson as a pupil first sees it."""
    return _with_state(scenario, start_of(scenario))


def solved(scenario: Scenario) -> Scenario | None:
    """The lesson with its own solution applied, if it has one."""
    solution = scenario.lesson and scenario.lesson.solution
    return with_alternative(with_start(unsolved(scenario)), solution) if solution else None


def parts_to_keep(scenario: Scenario) -> frozenset[Kept]:
    """Those of `lesson.keep`. Without it, all that the solution leaves alone, or with no solution only the cluster."""
    if (named := (scenario.lesson or Lesson()).keep) is not None:
        return _ALWAYS_KEPT.union(named)
    if (answer := solved(scenario)) is None:
        return _ALWAYS_KEPT | {"cluster"}
    changed = kept.breaches(start_of(scenario), answer, frozenset(KEPT))
    return _ALWAYS_KEPT | (frozenset(KEPT) - {breach.part for breach in changed})


class Assessment(NamedTuple):
    """How the present state of a lesson meets its task."""

    checks: tuple[ExpectationCheck, ...] = ()  # of the present run: the lesson's goals, or those of `shown`
    breaches: tuple[Breach, ...] = ()
    shown: Case | None = None  # the further run that is on the page in place of the lesson's own
    missed: CaseResult | None = None  # the first further run that misses. They are tried once all else is met

    @property
    def meets_own_run(self) -> bool:
        return bool(not self.breaches and not self.shown and all(check.passed for check in self.checks))

    @property
    def is_solved(self) -> bool:
        return bool(self.checks) and self.meets_own_run and self.missed is None


def assess(scenario: Scenario, result: Result | None = None) -> Work[Assessment]:
    """`result` is the scenario's run, if it has been made. Raises ScenarioError if the manifest cannot be read."""
    goal, start = scenario.expect or Expect(), start_of(scenario)
    if result is None:
        result = yield from simulate(scenario)
    if case := shown_case(scenario):
        return Assessment(tuple(expect.check(case.expect, result)), shown=case)
    yield "Checking the run"
    breaches = kept.breaches(start, scenario, parts_to_keep(scenario))
    if goal.findings is not None:
        result = replace(result, findings=(yield from lint.complete(scenario, result)))
    checks = (*expect.check(goal, result), *(yield from expect_odds.check(goal, scenario)))
    if checks and not result.nodes:  # a manifest that is turned down also ends as Failed, with no pod
        checks = (ExpectationCheck(("phase",), "Manifest", "accepted by Argo", "turned down", False), *checks)
    assessment = Assessment(checks, tuple(breaches))
    if assessment.meets_own_run:
        for case in goal.cases:
            tried = yield from expect.try_case(case, scenario)
            if tried.misses:
                return assessment._replace(missed=tried)
    return assessment


def shown_case(scenario: Scenario) -> Case | None:
    """The case whose failures and release the scenario has in place of the lesson's own."""
    for case in scenario.expect.cases if scenario.expect else ():
        own = without_case(scenario, case)
        if own != scenario and case.applied_to(own) == scenario:
            return case
    return None


def without_case(scenario: Scenario, case: Case) -> Scenario:
    """The scenario with the lesson's own failures, and its own release too if the case has another."""
    return kept.restored(start_of(scenario), scenario, _ALWAYS_KEPT | {"release"} if case.argo else _ALWAYS_KEPT)
