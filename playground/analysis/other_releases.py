"""The releases on which a workflow runs, when it hangs, is refused or fails by itself on its own."""

from playground.argo.run import run
from playground.model.errors import ScenarioError
from playground.model.phases import Phase
from playground.model.releases import RELEASES
from playground.model.result import Result
from playground.model.scenario import Scenario
from playground.scenario.prepare import prepare
from playground.support.work import Work


def is_broken(scenario: Scenario, result: Result) -> bool:
    """Whether a run hangs, is refused, or fails although nothing was scripted to make it."""
    if result.unfinished:
        return result.unfinished.reason == "hangs"
    outcomes = (outcome for rule in scenario.failures for outcome in (*rule.sequence, rule.then))
    is_scripted = (
        bool(scenario.actions)
        or any(rule.needs for rule in scenario.failures)
        or any(outcome.kind != "success" for outcome in outcomes)
    )
    return not result.nodes or (result.phase != Phase.SUCCEEDED and not is_scripted)


def that_run(scenario: Scenario, result: Result) -> Work[tuple[str, ...]]:
    """The releases that run the scenario to its end, oldest first. Empty unless `result`, its own run, is broken."""
    if not is_broken(scenario, result):
        return ()
    found = []
    for name in (name for name, release in RELEASES.items() if release.released and name != result.argo):
        try:
            other = yield from run(prepare(scenario, name))
        except ScenarioError:
            continue
        if not (other.unfinished or is_broken(scenario, other)):
            found.append(name)
    return tuple(found)
