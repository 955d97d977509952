"""What the findings say about the endings of a cause is what the controller does."""

import pytest

import playground
from playground.lint.common import coverage
from playground.lint.edits.strategies import CLUSTER_FAILURES
from playground.model.scenario import ControllerSettings, FailedPodRestart, FailureRule, Outcome
from playground.scenario.prepare import prepare
from tests.helpers.runs import manifest
from tests.lint.helpers import scenario

STRATEGIES = (
    {},
    {"retryPolicy": "OnError"},
    {"retryPolicy": "OnTransientError"},
    {"expression": "lastRetry.exitCode in ['143', '-1']"},
    {"expression": " ".join(CLUSTER_FAILURES)},
)
SETTINGS = ControllerSettings(transient_error_pattern="pod deleted", failed_pod_restart=FailedPodRestart(enabled=True))


@pytest.mark.parametrize("release", ["3.5", "3.7", "4.1"])
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_it_agrees_with_the_controller(release, strategy):
    work = {"name": "main", "retryStrategy": {"limit": 1, **strategy}, "container": {"image": "a", "command": ["b"]}}
    for ending in (ending for cause in coverage.NODE_CAUSES for ending in cause.endings):
        failures = (FailureRule(sequence=(ending.outcome,)),)
        case = scenario(manifest(work), argo=release, failures=failures, controller=SETTINGS)
        ran_again = len(playground.simulate(case).pod_runs) > 1
        assert coverage.runs_again(strategy, ending.outcome, prepare(case, release)) == ran_again, ending.label


@pytest.mark.parametrize("release", ["3.5", "4.1"])
@pytest.mark.parametrize("expression", [coverage.KILLED_OR_GONE, " ".join(CLUSTER_FAILURES)])
def test_the_advised_expressions_cover_every_ending_and_no_error_of_the_job(release, expression):
    strategy = {"retryPolicy": "Always", "expression": expression}
    submission = prepare(scenario(manifest({"name": "main", "container": {"image": "a"}})), release)
    assert coverage.describe_gaps(strategy, submission) == ""
    assert not coverage.runs_again(strategy, Outcome("exit", 1), submission)
