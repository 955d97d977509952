import pytest

from tests.lint import manifests as m
from tests.lint.helpers import assert_fixed, assert_found, scenario, succeeds
from tests.lint.manifests import memory, pod, workflow


@pytest.mark.parametrize(
    ("case", "on_line", "said"),
    [
        (scenario(m.WRONG_CONTAINER), "podSpecPatch", "no container `worker`"),
        (scenario(workflow(pod(resources=memory("[1, 2][asInt(retries)]")))), "retries", "Attempt 3"),
    ],
)
def test_it_is_found_with_no_failure_scripted(case, on_line, said):
    assert_found("patch-broken", case, on_line, said)


@pytest.mark.parametrize(
    ("case", "improves"),
    [
        (scenario(m.WRONG_CONTAINER), succeeds),
        (scenario(m.UNCAST), succeeds),
        (scenario(workflow(pod(resources="limits: {memory: 512MB}"))), succeeds),
    ],
)
def test_the_fix_improves_the_run(case, improves):
    assert_fixed("patch-broken", case, improves)


def test_the_patch_of_the_workflow_sees_no_retry_variables():
    patch = """podSpecPatch: '{"containers":[{"name":"main","resources":{"limits":{"memory":"{{retries}}Gi"}}}]}'\n"""
    assert_found(
        "patch-broken", scenario(workflow(pod(), spec=patch)), "podSpecPatch", "never sees the retry variables"
    )
