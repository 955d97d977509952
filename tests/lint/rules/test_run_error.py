from tests.lint import manifests as m
from tests.lint.helpers import assert_found, scenario
from tests.lint.manifests import workflow


def test_it_is_found_with_no_failure_scripted():
    assert_found(
        "run-error",
        scenario(workflow(m.dag("name: a\ntemplate: work\nwithParam: p, q"), m.WORK)),
        "name: a",
        "JSON list",
    )
