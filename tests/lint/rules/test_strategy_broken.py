from tests.lint.helpers import assert_fixed, assert_found, scenario, succeeds
from tests.lint.manifests import pod, workflow


def test_it_is_found_with_no_failure_scripted():
    assert_found("strategy-broken", scenario(workflow(pod("limit: 1\nbackoff: {duration: 1d}"))), "backoff", "1d")


def test_the_fix_improves_the_run():
    assert_fixed("strategy-broken", scenario(workflow(pod("limit: 1\nbackoff: {duration: 1d}"))), succeeds)
