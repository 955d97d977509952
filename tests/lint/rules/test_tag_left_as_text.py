import pytest

from tests.lint import manifests as m
from tests.lint.helpers import assert_fixed, assert_found, scenario, succeeds, warnings_and_errors
from tests.lint.manifests import pod, with_expression, workflow


@pytest.mark.parametrize(
    ("case", "on_line", "said"),
    [
        (scenario(workflow(pod("", container=m.ECHO.format("{{retries}}")))), "args", "no `retryStrategy`"),
        (scenario(with_expression("'{{lastRetry.exitCode}}' == '1'")), "'1'", "never replaced"),
    ],
)
def test_it_is_found_with_no_failure_scripted(case, on_line, said):
    assert_found("tag-left-as-text", case, on_line, said)


def test_the_fix_improves_the_run():
    assert_fixed("tag-left-as-text", scenario(with_expression("'{{lastRetry.exitCode}}' == '1'"), "1"), succeeds)


def test_a_parameter_named_retries_is_no_retry_variable():
    manifest = with_expression("asInt(retries) < {{workflow.parameters.retries}}")
    manifest += "  arguments: {parameters: [{name: retries, value: '2'}]}\n"
    assert warnings_and_errors(scenario(manifest)) == set()
