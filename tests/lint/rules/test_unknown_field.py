from tests.lint.helpers import assert_fixed, assert_found, finding_of, scenario, succeeds
from tests.lint.manifests import pod, with_expression, workflow


def test_it_is_found_with_no_failure_scripted():
    assert_found(
        "unknown-field", scenario(with_expression("lastRetry.exitcode == '1'")), "exitcode", "`lastRetry.exitCode`?"
    )


def test_the_fix_improves_the_run():
    assert_fixed("unknown-field", scenario(with_expression("lastRetry.exitcode == '1'"), "1"), succeeds)


def test_a_member_with_no_near_spelling_lists_the_members():
    assert_found("unknown-field", scenario(with_expression("lastRetry.host == 'a'")), "host", "It has `exitCode`")


def test_a_field_that_is_written_as_null_is_only_a_note():
    severities = [
        finding_of(scenario(f"container: {{extra: {value}}}"), "unknown-field").severity for value in ("null", 1)
    ]
    assert severities == ["note", "warning"]


def test_fields_whose_counterpart_takes_another_value():
    members = "containerSet:\n  retryStrategy: {limit: 2}\n  containers: [{name: main, image: a, command: [b]}]"
    assert "write `retries: 3`" in finding_of(scenario(workflow(pod("", container=members))), "unknown-field").message
    handlers = workflow(pod(), spec="exitHandlers: [{template: main}]\n")
    assert "`onExit: NAME`" in finding_of(scenario(handlers), "unknown-field").message
