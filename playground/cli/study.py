"""A run with all of its findings, as `run` and `check` both need it."""

from dataclasses import replace

from playground.cli.source import BadInput, Source
from playground.insight import findings
from playground.insight.simulation import simulate
from playground.model.errors import ScenarioError
from playground.model.result import Result
from playground.model.scenario import Scenario
from playground.model.slices import finish


def study(source: Source, scenario: Scenario) -> Result:
    """Raises BadInput if the manifest cannot be decoded."""
    try:
        result = finish(simulate(scenario))
    except ScenarioError as error:
        raise BadInput(error.message, source.name, source.line(error.line)) from None
    return replace(result, findings=finish(findings.complete(scenario, result)))
