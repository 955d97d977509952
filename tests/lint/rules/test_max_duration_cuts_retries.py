import pytest

from playground.model.scenario import FailureRule, Outcome
from tests.lint import manifests as m
from tests.lint.helpers import assert_fixed, assert_found, finding_of, more_pods, scenario


def test_it_is_found_with_no_failure_scripted():
    assert_found("max-duration-cuts-retries", scenario(m.WINDOW), "maxDuration", "2 of the 5 retries")


@pytest.mark.parametrize(
    ("case", "improves"),
    [
        (scenario(m.WINDOW), more_pods),
        (scenario(m.WINDOW, argo="3.6"), more_pods),
    ],
)
def test_the_fix_improves_the_run(case, improves):
    assert_fixed("max-duration-cuts-retries", case, improves)


def test_max_duration_that_kills_a_retry():
    slow = FailureRule(sequence=(Outcome.of("exit"),), then=Outcome.of("success", 600))
    assert "kills attempt 2" in finding_of(scenario(m.WINDOW, failures=(slow,)), "max-duration-cuts-retries").message
