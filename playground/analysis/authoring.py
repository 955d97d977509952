"""Writing a lesson: making a state its start or its solution, taking goals from a run, and reviewing the whole."""

from collections import Counter
from dataclasses import fields, replace
from typing import Literal, NamedTuple

from playground.analysis import kept, lesson, selected_pods
from playground.analysis.lesson import Assessment
from playground.model.errors import ScenarioError
from playground.model.result import Result
from playground.model.scenario import KEPT, Alternative, Bounds, Case, Expect, Kept, Lesson, Scenario, StepExpect
from playground.support import words
from playground.support.work import Work

_MAX_STEPS = 6  # of the goals that are taken from a run
_SOLUTION_FIELDS = [field.name for field in fields(Alternative) if field.name != "title"]


def showing(scenario: Scenario) -> Literal["start", "solution", "changes"]:
    """Which state of its lesson the scenario is in."""
    if not lesson.is_begun(scenario):
        return "start"
    return "solution" if scenario == lesson.solved(scenario) else "changes"


def as_start(scenario: Scenario) -> Scenario:
    return replace(scenario, lesson=replace(scenario.lesson or Lesson(), start=lesson.state_of(scenario)))


def as_solution(scenario: Scenario) -> Scenario:
    """The present state as the solution. What it changes no longer has to stay."""
    start, written = lesson.start_of(scenario), scenario.lesson or Lesson()
    changes = {name: getattr(scenario, name) for name in _SOLUTION_FIELDS}
    changes = {name: value for name, value in changes.items() if value != getattr(start, name)}
    if replace(start, **changes) != lesson.state_of(scenario):
        raise ScenarioError("A solution cannot change the failures or the cluster's nodes. Put them back first.")
    changed = {breach.part for breach in kept.breaches(start, scenario, frozenset(KEPT))}
    keep = written.keep and tuple(part for part in written.keep if part not in changed)
    return replace(scenario, lesson=replace(written, solution=Alternative(**changes), keep=keep))


def with_goals_of(scenario: Scenario, result: Result) -> Scenario:
    """Goals that this run meets, in place of all the former ones but their cases."""
    return replace(scenario, expect=replace(_goals(result), cases=(scenario.expect or Expect()).cases))


def with_case_of(scenario: Scenario, result: Result) -> Scenario:
    """This run's failures as one more case, and the lesson's own failures back in their place."""
    start, goal = lesson.start_of(scenario), scenario.expect or Expect()
    if (scenario.failures, scenario.actions) == (start.failures, start.actions):
        raise ScenarioError("These are the lesson's own failures. Script others first, with the solution loaded.")
    endings = [words.outcome(run.played.outcome) for run in result.pod_runs if run.played.outcome]
    actions = None if scenario.actions == start.actions else scenario.actions
    case = Case(
        f"The pods end in {words.listing(endings) or 'nothing'}", _goals(result), None, scenario.failures, actions
    )
    return replace(lesson.without_case(scenario, case), expect=replace(goal, cases=(*goal.cases, case)))


def _goals(result: Result) -> Expect:
    """The phase, and for the busiest templates their pods, and their sizes and waits if those vary."""
    templates = Counter(node.qualified_template for node in result.nodes if node.pod and node.template)
    steps = []
    for template, _ in templates.most_common(_MAX_STEPS):
        pods = selected_pods.select(StepExpect(template=template), result)
        sizes = tuple(pod.run.pod.requests.get("memory", "0") for pod in pods)
        waits = tuple(selected_pods.waits(pods))
        steps.append(
            StepExpect(
                template=template,
                pods=_exactly(len(pods)),
                succeeded=_exactly(sum(pod.succeeded for pod in pods)),
                waits=waits if any(waits) else None,
                memory=sizes if len(set(sizes)) > 1 else None,
            )
        )
    return Expect(phase=str(result.phase), steps=tuple(steps))


def _exactly(count: int) -> Bounds:
    return Bounds(str(count), str(count))


class LessonReview(NamedTuple):
    """What a teacher should know before sharing a lesson."""

    kept: frozenset[Kept]
    problems: tuple[str, ...]


def review(scenario: Scenario) -> Work[LessonReview]:
    written, problems = scenario.lesson or Lesson(), []
    if written.choices and written.answer is None:
        problems.append("No choice is marked as right.")
    start = yield from _assessed(lesson.unsolved(scenario))
    if start is None:
        problems.append("The start's manifest cannot be read.")
    elif not start.checks:
        problems.append("There are no goals for the lesson's own run, so the task cannot be solved.")
    elif start.is_solved:
        problems.append("The start already meets the goals.")
    if (solved := lesson.solved(scenario)) and not (start and not start.checks):
        problems += _solution_problems((yield from _assessed(solved)))
    return LessonReview(lesson.parts_to_keep(scenario), tuple(problems))


def _assessed(scenario: Scenario) -> Work[Assessment | None]:
    try:
        return (yield from lesson.assess(scenario))
    except ScenarioError:
        return None


def _solution_problems(found: Assessment | None) -> list[str]:
    if found is None:
        return ["The solution's manifest cannot be read."]
    problems = [f"The solution is refused. {breach.message}" for breach in found.breaches]
    where = f" in “{found.missed.case.title}”" if found.missed else ""
    for check in found.missed.misses if found.missed else [one for one in found.checks if not one.passed]:
        problems.append(f"The solution misses a goal{where}. {check.label}: {check.actual}, not {check.expected}.")
    return problems
