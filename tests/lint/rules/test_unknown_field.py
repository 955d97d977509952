from tests.lint.helpers import assert_fixed, assert_found, finding_of, findings, scenario, succeeds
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


def test_a_key_that_a_patch_loses_is_found_and_renamed():
    case = scenario(workflow(pod(resources="limit:\n  memory: 2Gi")))
    assert_found("unknown-field", case, "  limit:", "under `containers[0].resources`")
    assert_fixed("unknown-field", case, lambda _, after: after.pod_runs[0].pod.limits == {"memory": "2Gi"})


def test_the_directives_of_a_patch_are_no_unknown_fields():
    case = scenario(workflow(pod(resources="$patch: replace\nlimits: {memory: 2Gi}")))
    assert "unknown-field" not in {finding.code for finding in findings(case)}
