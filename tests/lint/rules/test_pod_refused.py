from tests.lint import manifests as m
from tests.lint.helpers import assert_fixed, assert_found, scenario, succeeds


def test_it_is_found_with_no_failure_scripted():
    assert_found("pod-refused", scenario(m.OVER_LIMIT), "podSpecPatch", "Attempt 3 of `main`")


def test_the_fix_improves_the_run():
    assert_fixed("pod-refused", scenario(m.OVER_LIMIT, failures=m.NEEDS_300MI), succeeds)
