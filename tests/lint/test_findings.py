import pytest

from tests.lint import manifests as m
from tests.lint.helpers import findings, scenario, warnings_and_errors
from tests.lint.manifests import memory, pod, with_expression, workflow

SOUND = [
    workflow(pod(resources=memory(m.GROWING))),
    workflow(pod("limit: 3\nbackoff: {duration: 10s, factor: 2, maxDuration: 1h}")),
    workflow(pod("limit: 3"), spec="activeDeadlineSeconds: 30\n"),  # only the assumed 10 s would not fit
    workflow(pod("expression: asInt(retries) < 3")),
    workflow(pod(container=m.ECHO.format("{{ jinja_name }} {{pod}}"))),
    workflow(m.STEPS + "\nretryStrategy: {limit: 1}", pod(name="work")),
    workflow(m.STEPS, m.WORK, spec="retryStrategy: {limit: 2, retryPolicy: OnError}\n"),
    with_expression("asInt(lastRetry.exitCode) in [137, 143] || lastRetry.status == 'Error'"),
    with_expression("lastRetry.exitCode != '1'", "retryPolicy: OnFailure\n"),
    with_expression("lastRetry.message matches '^OOMKilled|^main: OOMKilled'"),
    with_expression("lastRetry.message contains 'error' || lastRetry.message contains 'quota'"),
    with_expression("(lastRetry.exitCodes ?? '') == ''"),
    workflow(m.dag(m.LOOP, "name: b\ntemplate: work\ndependencies: [sync]"), m.WORK),
]


@pytest.mark.parametrize("manifest", SOUND)
def test_a_sound_manifest_has_no_warning(manifest):
    assert warnings_and_errors(scenario(manifest)) == set()


def test_errors_come_first_and_then_the_lines_decide():
    found = findings(scenario(m.OVER_LIMIT.replace("limit: 3", "retryPolicy: OnFailure")))
    expected = ["pod-refused", "no-limit", "limit-not-raised", "policy-skips-failure", "memory-grows-without-oom"]
    assert [finding.code for finding in found if finding.code in expected] == expected
