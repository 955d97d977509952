from tests.lint.helpers import assert_found, scenario
from tests.lint.manifests import pod, workflow


def test_the_later_key_is_reported_with_the_line_of_the_earlier():
    manifest = workflow(pod("limit: 3\nlimit: 5"))
    earlier = manifest.splitlines().index("      limit: 3") + 1
    assert_found("duplicate-key", scenario(manifest), "limit: 5", f"the one on line {earlier},")
