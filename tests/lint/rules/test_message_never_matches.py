import pytest

import playground
from playground import lint
from playground.support.work import run_to_end
from tests.lint.helpers import assert_fixed, assert_found, finding_of, scenario, succeeds, warnings_and_errors
from tests.lint.manifests import with_expression


@pytest.mark.parametrize(
    ("case", "on_line", "said"),
    [
        (scenario(with_expression("lastRetry.message matches '^OOMKilled'")), "OOM", "`main: OOM"),
        (scenario(with_expression("lastRetry.message contains 'Pod deleted'")), "Pod", "its case"),
    ],
)
def test_it_is_found_with_no_failure_scripted(case, on_line, said):
    assert_found("message-never-matches", case, on_line, said)


@pytest.mark.parametrize(
    ("case", "improves"),
    [
        (scenario(with_expression("lastRetry.message matches '^OOMKilled'"), "oom"), succeeds),
        (scenario(with_expression('lastRetry.message == "oomkilled"'), "oom"), succeeds),
        (scenario(with_expression("lastRetry.message matches 'x|Pod Deleted'"), "deleted"), succeeds),
    ],
)
def test_the_fix_improves_the_run(case, improves):
    assert_fixed("message-never-matches", case, improves)


@pytest.mark.parametrize(
    ("source", "fixed"),
    [
        ("lower(lastRetry.message) contains 'OOMKilled'", "lower(lastRetry.message) contains 'oomkilled'"),
        ("indexOf(lastRetry.message, 'Node Shutdown') >= 0", "indexOf(lastRetry.message, 'node shutdown') >= 0"),
        ("'Pod Deleted' == lastRetry.message", "'pod deleted' == lastRetry.message"),
    ],
)
def test_a_message_is_missed_in_other_styles(source, fixed):
    fix = finding_of(scenario(with_expression(source)), "message-never-matches").fix
    assert fixed in fix.manifest
    assert warnings_and_errors(scenario(fix.manifest)) == set()


def test_without_a_fix_it_says_what_to_write():
    case = scenario(with_expression('lastRetry.message == "oomkilled"'))
    report = run_to_end(lint.examine(case, playground.simulate(case), lint.LintOptions(fixes=lambda _: False)))
    message = next(one.message for one in report.findings if one.code == "message-never-matches")
    assert message.endswith('Write `lastRetry.message contains "OOMKilled"`.')
