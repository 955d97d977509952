"""One run of a scenario, from its text to a result with findings."""

from dataclasses import replace

from playground import lint
from playground.analysis import replay
from playground.argo.run import run
from playground.model.result import Result
from playground.model.scenario import Scenario
from playground.scenario.prepare import prepare
from playground.support.work import Work


def simulate(scenario: Scenario, argo: str | None = None) -> Work[Result]:
    """Run on the scenario's release, or on `argo`. Raises ScenarioError if the manifest cannot be decoded."""
    submission = prepare(scenario, argo)
    result = yield from run(submission)
    report = yield from replay.assess(scenario, result)
    return replace(result, findings=lint.of_run(submission, result), replay=report)
