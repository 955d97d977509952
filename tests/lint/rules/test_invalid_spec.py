from tests.lint import manifests as m
from tests.lint.helpers import assert_found, scenario
from tests.lint.manifests import workflow


def test_it_is_found_with_no_failure_scripted():
    assert_found("invalid-spec", scenario(workflow(m.STEPS)), "template: work", "no template named `work`")
