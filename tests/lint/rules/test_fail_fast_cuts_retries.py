from tests.lint import manifests as m
from tests.lint.helpers import assert_fixed, assert_found, scenario, succeeds


def test_it_is_found_with_no_failure_scripted():
    assert_found("fail-fast-cuts-retries", scenario(m.FAIL_FAST), "failFast", "`work`")


def test_the_fix_improves_the_run():
    assert_fixed("fail-fast-cuts-retries", scenario(m.FAIL_FAST, "1"), succeeds)
