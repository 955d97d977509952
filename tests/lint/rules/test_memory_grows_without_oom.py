from tests.lint import manifests as m
from tests.lint.helpers import assert_found, findings, scenario
from tests.lint.manifests import memory, pod, workflow


def test_it_is_found_with_no_failure_scripted():
    assert_found(
        "memory-grows-without-oom", scenario(workflow(pod(resources=memory(m.GROWING)))), "retries", "(100Mi, 200Mi)"
    )


def test_memory_that_grows_only_after_an_oom_is_not_reported():
    manifest = workflow(
        pod(
            "limit: 3\nexpression: lastRetry.exitCode == '137' && lastRetry.message contains 'OOM'",
            resources=memory(m.GROWING),
        )
    )
    assert "memory-grows-without-oom" not in {finding.code for finding in findings(scenario(manifest))}
