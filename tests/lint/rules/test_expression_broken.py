import pytest

from tests.lint import manifests as m
from tests.lint.helpers import assert_fixed, assert_found, finding_of, scenario, succeeds
from tests.lint.manifests import pod, with_expression, workflow


@pytest.mark.parametrize(
    ("case", "on_line", "said"),
    [
        (scenario(m.UNCAST), "retries + 1", "mismatched types string and int"),
        (scenario(with_expression("lastRetry.exitCode > 1")), "exitCode > 1", "string > int"),
        (scenario(with_expression("retries <")), "retries <", "unexpected token"),
        (scenario(with_expression("asInt(lastRetry.duration) < 60")), "asInt(lastRetry.duration)", "has a fraction"),
    ],
)
def test_it_is_found_with_no_failure_scripted(case, on_line, said):
    assert_found("expression-broken", case, on_line, said)


@pytest.mark.parametrize(
    ("case", "improves"),
    [
        (scenario(with_expression("lastRetry.exitCode > 1 && retries < 2"), "2"), succeeds),
        (scenario(with_expression("{{=asInt(lastRetry.exitCode) >= 2}}"), "2"), succeeds),
        (scenario(with_expression("asInt(lastRetry.duration) < 60")), succeeds),
    ],
)
def test_the_fix_improves_the_run(case, improves):
    assert_fixed("expression-broken", case, improves)


def test_a_broken_expression_of_a_hook_that_ends_a_retry_with_no_expression():
    spec = "retryStrategy: {expression: nope == 1}\n"
    spec += "hooks: {h: {expression: workflow.status == 'Succeeded', template: tell}}\n"
    manifest = workflow(pod(), pod("", name="tell", resources="limits: {memory: lots}"), spec=spec)
    assert "nope" in finding_of(scenario(manifest), "expression-broken").message


def test_a_backslash_that_reaches_an_expression():
    case = scenario(workflow(pod(container=m.ECHO.format(r"{{=retries == \"1\"}}"))))
    assert "single quotes" in finding_of(case, "expression-broken").message


def test_a_when_with_no_braces():
    rescue = "name: rescue\ntemplate: work\ndepends: load-data.Succeeded\nwhen: tasks.load-data.phase == Succeeded"
    case = scenario(workflow(m.dag("name: load-data\ntemplate: work", rescue), m.WORK))
    assert_found("expression-broken", case, "when", "only in braces: `{{tasks.load-data.status}}`")
    assert_fixed("expression-broken", case, succeeds)
    unrelated = scenario(case.manifest.replace("depends: load-data.Succeeded", ""))
    assert "write `depends: load-data.Failed`" in finding_of(unrelated, "expression-broken").message
