from dataclasses import replace

import playground
from playground.model.scenario import FailureRule, Outcome
from tests.lint.helpers import (
    assert_found,
    codes,
    example,
    replacement,
    scenario,
)
from tests.lint.manifests import pod, workflow

CODE = "pending-never-times-out"


BAD_IMAGE = (FailureRule(then=Outcome.of("image-pull")),)


def test_the_remedy_ends_a_run_that_would_hang():
    assert_found(CODE, example(CODE), "pendingTimeout", "checks the Retry node")
    phases = [playground.simulate(replace(case(CODE), failures=BAD_IMAGE)).phase for case in (example, replacement)]
    assert phases == ["Running", "Failed"]


def test_timeout_is_reported_only_once_a_wait_has_outlasted_it():
    manifest = workflow(pod() + "\ntimeout: 1m")
    assert CODE not in codes(scenario(manifest))
    queued = (FailureRule(then=Outcome("success", 0, pending=90)),)
    assert_found(CODE, scenario(manifest, failures=queued), "timeout", "`timeout: 1m` does not end an attempt")
