from tests.lint.helpers import assert_found, scenario
from tests.lint.manifests import workflow


def test_it_is_found_with_no_failure_scripted():
    assert_found("waits-for-a-person", scenario(workflow("name: main\nsuspend: {}")), "suspend", "resume")
