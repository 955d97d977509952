"""A run with all of its findings, as `run` prints it."""

from dataclasses import replace

from playground import lint
from playground.analysis.simulation import simulate
from playground.cli.source import SourceText
from playground.model.errors import ScenarioError
from playground.model.result import Result
from playground.model.scenario import Scenario
from playground.support.work import run_to_end


def run_with_findings(source: SourceText, scenario: Scenario) -> Result:
    """Simulate, and add the findings of trial runs. Raises BadInput if the manifest cannot be decoded."""
    try:
        result = run_to_end(simulate(scenario))
    except ScenarioError as error:
        raise source.bad_input(error) from None
    return replace(result, findings=run_to_end(lint.complete(scenario, result)))
