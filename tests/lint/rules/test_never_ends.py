from dataclasses import replace

import pytest

import playground
from playground.model.scenario import FailureRule, Outcome
from tests.lint import manifests as m
from tests.lint.helpers import assert_found, example, finding_of, findings, reproduced, scenario


def test_it_is_found_with_no_failure_scripted():
    assert_found("never-ends", scenario(m.LOOP_EXIT_CODE), "when", "`revert` waits")


def test_a_run_that_retries_without_bound_never_ends():
    case = scenario(m.UNBOUNDED)
    result = playground.simulate(reproduced(case, finding_of(case, "no-limit")))
    assert [finding.code for finding in result.findings] == ["never-ends", "no-limit"]


@pytest.mark.parametrize("code", ["lock-deadlock", "outgrows-hosts", "outgrows-quota"])
def test_a_hang_whose_cause_has_a_finding_is_one_error(code):
    case = replace(example(code), failures=(FailureRule(then=Outcome.of("oom")),))
    for found in (findings(case), playground.simulate(case).findings):
        assert [(one.code, one.severity) for one in found if one.severity != "note"] == [(code, "error")]
