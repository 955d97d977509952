"""The run that the check of a manifest starts from. It gets as far as it can, so that all the steps are checked."""

from dataclasses import replace

from playground.argo.run import run
from playground.model.phases import FAILED_OR_ERROR, Phase
from playground.model.result import Result
from playground.model.scenario import FailureRule, Outcome, Scenario
from playground.scenario.prepare import prepare
from playground.support.work import run_to_end

_RESUMED = FailureRule(resume=1)
_QUICK = FailureRule(then=Outcome.of("success", 1), resume=1)


def first_run(scenario: Scenario) -> tuple[Scenario, Result]:
    """Someone resumes each suspended step, and pods take one second if the usual ten would miss a deadline."""
    written = scenario
    result = run_to_end(run(prepare(scenario)))
    if written.failures:  # those of a finished run
        return scenario, result
    if result.unfinished and result.unfinished.reason == "suspended":
        scenario, result = _run_with(written, _RESUMED)
    if result.nodes and result.phase in FAILED_OR_ERROR:
        quick, quick_result = _run_with(written, _QUICK)
        if quick_result.phase == Phase.SUCCEEDED:
            return quick, quick_result
    return scenario, result


def _run_with(written: Scenario, rule: FailureRule) -> tuple[Scenario, Result]:
    scenario = replace(written, failures=(rule,))
    return scenario, run_to_end(run(prepare(scenario)))
