from tests.lint import manifests as m
from tests.lint.helpers import assert_found, scenario
from tests.lint.manifests import memory, pod, workflow


def test_it_is_found_with_no_failure_scripted():
    assert_found(
        "outgrows-nodes", scenario(workflow(pod(resources=memory(m.GROWING))), node_memory="350Mi"), "retries", "400Mi"
    )
