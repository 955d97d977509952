from dataclasses import replace

from tests.lint.helpers import (
    assert_fixed,
    assert_found,
    codes,
    example,
    scenario,
)
from tests.lint.manifests import pod, workflow

CODE = "outgrows-hosts"


def test_the_fix_lets_the_run_end():
    case = scenario(workflow(pod("limit: 3\naffinity: {nodeAntiAffinity: {}}")), node_count=2)
    assert_found(CODE, case, "affinity", "Attempt 3 of `main` has no node left")
    assert_fixed(CODE, case, lambda before, after: (before.phase, after.phase) == ("Running", "Failed"))


def test_enough_nodes_are_not_reported():
    assert CODE not in codes(replace(example(CODE), node_count=4))
