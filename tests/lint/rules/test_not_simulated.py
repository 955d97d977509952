from tests.lint.helpers import assert_found, scenario
from tests.lint.manifests import pod, workflow


def test_a_field_that_is_not_simulated():
    assert_found(
        "not-simulated",
        scenario(workflow(pod("{affinity: {nodeAntiAffinity: {}}}"))),
        "nodeAntiAffinity",
        "every retry finds a node",
    )
