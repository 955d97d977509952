import playground
from tests.lint import manifests as m
from tests.lint.helpers import assert_found, finding_of, reproduced, scenario


def test_it_is_found_with_no_failure_scripted():
    assert_found("never-ends", scenario(m.LOOP_EXIT_CODE), "when", "`revert` waits")


def test_a_run_that_retries_without_bound_never_ends():
    case = scenario(m.UNBOUNDED)
    result = playground.simulate(reproduced(case, finding_of(case, "no-limit")))
    assert [finding.code for finding in result.findings] == ["never-ends", "no-limit"]
