from tests.lint.helpers import assert_found, scenario
from tests.lint.manifests import pod, workflow


def test_it_is_found_with_no_failure_scripted():
    assert_found(
        "deadline-cuts-retries",
        scenario(workflow(pod("limit: 5\nbackoff: {duration: 1m}"), spec="activeDeadlineSeconds: 150\n")),
        "activeDeadlineSeconds",
        "2 of the 5 retries",
    )
