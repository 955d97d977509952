import pytest

import playground
from tests.helpers import runs
from tests.lint import manifests as m
from tests.lint.helpers import assert_fixed, assert_found, finding_of, findings, scenario, succeeds
from tests.lint.manifests import pod, with_expression, workflow


@pytest.mark.parametrize(
    ("case", "on_line", "said"),
    [
        (scenario(workflow(pod())), "retryStrategy", "A deleted pod is not retried"),
        (scenario(workflow(pod("limit: 1\nretryPolicy: OnError"))), "OnError", "An evicted pod"),
    ],
)
def test_it_is_found_with_no_failure_scripted(case, on_line, said):
    assert_found("policy-skips-failure", case, on_line, said)


@pytest.mark.parametrize(
    ("case", "improves"),
    [
        (scenario(workflow(pod())), succeeds),
        (scenario(with_expression("lastRetry.exitCode == '143'", "retryPolicy: OnError\n")), succeeds),
    ],
)
def test_the_fix_improves_the_run(case, improves):
    assert_fixed("policy-skips-failure", case, improves)


def test_a_policy_that_skips_what_the_expression_names_is_a_warning():
    case = scenario(with_expression("lastRetry.exitCode == '42'", "retryPolicy: OnError\n"))
    finding = finding_of(case, "policy-skips-failure")
    assert (finding.severity, finding.failures[0].sequence[0].exit_code) == ("warning", 42)


def test_an_expression_that_rejects_an_eviction_is_reported_only_if_one_is_scripted():
    manifest = with_expression("lastRetry.exitCode == '1'")
    assert "policy-skips-failure" not in {finding.code for finding in findings(scenario(manifest))}
    assert_found("policy-skips-failure", scenario(manifest, "evicted"), "expression", "the `expression` is false")


@pytest.mark.parametrize("release", ["3.5", "4.1"])
@pytest.mark.parametrize("is_default", [False, True])
def test_the_fix_for_on_error_retries_a_preemption_and_not_the_program(release, is_default):
    strategy = "retryStrategy: {limit: 2, retryPolicy: OnError}\n"
    manifest = workflow(m.STEPS, m.WORK, spec=strategy) if is_default else workflow(pod("") + f"\n{strategy}")
    case = scenario(manifest, "preempted", argo=release)
    assert_fixed("policy-skips-failure", case, succeeds)
    fixed = finding_of(case, "policy-skips-failure").fix.manifest
    assert playground.simulate(scenario(fixed, "1", argo=release)).phase == "Failed"


def test_it_names_the_causes_that_a_policy_misses():
    message = finding_of(scenario(workflow(pod("limit: 1\nretryPolicy: OnError"))), "policy-skips-failure").message
    assert "does not cover “node under pressure”" in message and "“node drained” (3 of 5)" in message


@pytest.mark.parametrize("action", [{"do": "retry"}, {"do": "stop", "at": "1s"}])
def test_what_a_person_does_hides_nothing_from_the_trials(action):
    case = runs.scenario(runs.manifest(runs.growing()), {"then": 1}, actions=[action])
    assert finding_of(case, "policy-skips-failure").fix.is_verified


def test_a_need_that_no_attempt_meets_hides_nothing_from_the_trials():
    case = runs.scenario(runs.manifest(runs.growing()), {"needs": {"memory": "12Gi"}})
    assert finding_of(case, "policy-skips-failure").failures[0].sequence
