import playground
from tests.lint import manifests as m
from tests.lint.helpers import assert_fixed, assert_found, scenario, succeeds


def test_it_is_found_with_no_failure_scripted():
    assert_found("pod-refused", scenario(m.OVER_LIMIT), "podSpecPatch", "Attempt 3 of `main`")


def test_the_fix_improves_the_run():
    assert_fixed("pod-refused", scenario(m.OVER_LIMIT, failures=m.NEEDS_300MI), succeeds)


def test_the_message_says_what_to_write():
    result = playground.simulate(scenario(m.OVER_LIMIT, failures=m.NEEDS_300MI))
    assert "Give `limits` the same" in next(one.message for one in result.findings if one.code == "pod-refused")
