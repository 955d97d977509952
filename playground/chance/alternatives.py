"""The odds of a scenario and of its alternatives, on the same draws."""

from collections.abc import Callable

from playground.chance import sampler
from playground.chance.estimate import Estimate
from playground.model.errors import ScenarioError
from playground.model.scenario import Scenario
from playground.scenario.file.format import with_alternative
from playground.support.work import Work

Compared = tuple[Estimate | ScenarioError, ...]
"""The scenario's own odds, and then those of each entry of its `compare`."""

_FIRST_RUNS = 100


def compare(scenario: Scenario, on_update: Callable[[Compared], None]) -> Work[Compared]:
    """`on_update` gets rough figures for all of them first, and then each one's final figures in turn."""
    scenarios = [scenario, *(with_alternative(scenario, alternative) for alternative in scenario.compare)]
    found: list[Estimate | ScenarioError] = []
    for each in scenarios:
        found.append((yield from _estimate(each, min(_FIRST_RUNS, each.odds.runs if each.odds else 1))))
    for place, each in enumerate(scenarios):
        on_update(tuple(found))
        found[place] = yield from _estimate(each, None)
    return tuple(found)


def _estimate(scenario: Scenario, runs: int | None) -> Work[Estimate | ScenarioError]:
    try:
        return (yield from sampler.estimate(scenario, runs=runs))
    except ScenarioError as error:
        return error.with_traceback(None)
