"""What the user should know about a manifest."""

from playground.model.findings import Finding
from playground.model.result import Result
from playground.model.scenario import Scenario
from playground.model.slices import Sliced
from playground.model.submission import Submission


def of_run(submission: Submission, result: Result) -> tuple[Finding, ...]:
    return result.findings


def complete(scenario: Scenario, result: Result) -> Sliced[tuple[Finding, ...]]:
    yield "Looking for mistakes"
    return result.findings
