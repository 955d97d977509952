from tests.lint import manifests as m
from tests.lint.helpers import assert_fixed, assert_found, fewer_pods, finding_of, scenario, warnings_and_errors
from tests.lint.manifests import pod, workflow


def test_it_is_found_with_no_failure_scripted():
    assert_found("no-limit", scenario(m.UNBOUNDED), "retryStrategy", "nothing counts the retries")


def test_the_fix_improves_the_run():
    assert_fixed("no-limit", scenario(m.UNBOUNDED), fewer_pods)


def test_an_expression_that_counts_the_retries_still_loses_the_backoff():
    case = scenario(workflow(pod("expression: asInt(retries) < 3\nbackoff: {duration: 1m}")))
    assert_found("no-limit", case, "retryStrategy", "each retry starts at once")


def test_an_expression_that_is_never_true_needs_no_limit():
    assert warnings_and_errors(scenario(workflow(pod('expression: "false"')))) == set()
    assert warnings_and_errors(scenario(workflow(pod("expression: lastRetry.exitCode == '3'")))) == {"no-limit"}


def test_the_limit_keeps_the_time_that_max_duration_allows():
    fix = finding_of(scenario(workflow(pod("backoff: {duration: 5m, maxDuration: 1h}"))), "no-limit").fix
    assert fix.title == "Add limit: 11"
