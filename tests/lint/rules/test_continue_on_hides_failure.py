from tests.lint import manifests as m
from tests.lint.helpers import assert_fixed, assert_found, fails, finding_of, scenario
from tests.lint.manifests import workflow


def test_it_is_found_with_no_failure_scripted():
    assert_found("continue-on-hides-failure", scenario(m.HIDDEN), "continueOn", "`backup` fails")


def test_the_fix_improves_the_run():
    assert_fixed("continue-on-hides-failure", scenario(m.HIDDEN), fails)


def test_a_later_call_of_the_same_template_is_failed_too():
    tasks = (
        "name: lint\ntemplate: work\ncontinueOn: {failed: true}",
        "name: test\ntemplate: work\ndependencies: [lint]",
        "name: tell\ntemplate: work\ndependencies: [test]\ncontinueOn: {failed: true}",
    )
    finding = finding_of(scenario(workflow(m.dag(*tasks), m.WORK)), "continue-on-hides-failure")
    assert finding.failures[0].step == "test"
