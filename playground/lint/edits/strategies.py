"""Fixes in a `retryStrategy` that several rules offer."""

from collections.abc import Iterator, Sequence

from playground.lang.go import duration
from playground.lint.common import time_limits
from playground.lint.edits.changes import FixProposal, Folded, Put
from playground.model.document import Place
from playground.model.scenario import Scenario
from playground.model.submission import Submission
from playground.scenario.outline import each, spec_of

_SUGGESTED_LIMIT = 3
_MOST_SUGGESTED = 1_000

CLUSTER_FAILURES = (
    "lastRetry.status == 'Error'",
    "|| lastRetry.message matches 'node shutdown|low on resource'",
    "|| lastRetry.exitCode in ['-1', '137', '143']",
    "&& not (lastRetry.message matches",
    "'OOMKilled|ephemeral (local )?storage|EmptyDir|specified deadline')",
)
"""The lines of an expression for a pod that is gone, never started or was killed, except for passing its own limits.

It is for a pod's template: a steps or DAG template has the exit code -1 whatever failed in it.
"""


def add_limit(strategy: Place, scenario: Scenario) -> Iterator[FixProposal]:
    """The limit allows for the failures that the scenario scripts before a success, and fills a `maxDuration`."""
    scripted = (len(rule.sequence) for rule in scenario.failures if rule.then.kind == "success")
    least = max((_SUGGESTED_LIMIT, *scripted))
    caveat = ""
    if (fitting := _retries_in_window(strategy.at("backoff"))) > least:
        yield FixProposal(f"Add limit: {fitting}", [Put(strategy.at("limit"), str(fitting))])
        caveat = f"It gives up well before `maxDuration`, which has room for {fitting:,} retries."
    yield FixProposal(f"Add limit: {least}", [Put(strategy.at("limit"), str(least))], caveat)


def _retries_in_window(backoff: Place) -> int:
    """How many waits fit into `maxDuration`, if each attempt fails in a second. 0 if that is not plain to see."""
    wait, cap, left = (time_limits.seconds(backoff.at(key).value) for key in ("duration", "cap", "maxDuration"))
    factor = duration.whole_number(str(backoff.at("factor").value or 1))
    if not (wait and left and factor):
        return 0
    retries = 0
    while retries < _MOST_SUGGESTED and (left := left - 1 - min(wait, cap or wait)) > 1:
        retries, wait = retries + 1, wait * max(factor, 1)
    return retries


def put_expression(strategy: Place, lines: Sequence[str]) -> Put:
    """Set the `expression`, folded over several lines where the style of the YAML allows it."""
    return Put(strategy.at("expression"), Folded(lines))


def all_templates(submission: Submission) -> Iterator[Place]:
    """The named templates of every document."""
    return (template for document in submission.documents for template in each(spec_of(document).at("templates")))
