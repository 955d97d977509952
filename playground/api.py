"""The functions of the public Python interface, which `playground` exports."""

from collections.abc import Mapping

from playground.analysis import simulation
from playground.chance import sampler
from playground.chance.estimate import Estimate
from playground.lang import expr
from playground.model.releases import DEFAULT_RELEASE, find_release
from playground.model.result import Result
from playground.model.scenario import Scenario
from playground.scenario.reader import load
from playground.support.work import run_to_end

__all__ = ["evaluate", "load", "odds", "simulate"]


def simulate(scenario: Scenario, argo: str | None = None) -> Result:
    """Run a scenario once. `argo` overrides its release."""
    return run_to_end(simulation.simulate(scenario, argo))


def odds(scenario: Scenario, argo: str | None = None, runs: int | None = None) -> Estimate:
    """Draw many runs from the scenario's `odds`. `argo` overrides its release, and `runs` their number."""
    return run_to_end(sampler.estimate(scenario, argo, runs))


def evaluate(source: str, variables: Mapping[str, str] | None = None, argo: str = DEFAULT_RELEASE) -> expr.Evaluation:
    """Evaluate an expression as Argo would, with variables such as `{"lastRetry.exitCode": "137"}`."""
    return expr.evaluate(source, variables or {}, find_release(argo))
