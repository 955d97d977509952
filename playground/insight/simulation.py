"""One run of a scenario, from its text to a result with findings."""

from dataclasses import replace

from playground.argo.run import run
from playground.insight import findings
from playground.model.result import Result
from playground.model.scenario import Scenario
from playground.model.slices import Sliced
from playground.scenario.prepare import prepare


def simulate(scenario: Scenario, argo: str | None = None) -> Sliced[Result]:
    """Run on the scenario's release, or on `argo`. Raises ScenarioError if the manifest cannot be decoded."""
    submission = prepare(scenario, argo)
    result = yield from run(submission)
    return replace(result, findings=findings.of_run(submission, result))
