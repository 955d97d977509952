"""Fixes in a `retryStrategy` that several rules offer."""

from collections.abc import Iterator, Sequence

from playground.lint.edits.changes import FixProposal, Folded, Put
from playground.model.document import Place
from playground.model.scenario import Scenario
from playground.model.submission import Submission
from playground.scenario.outline import each, spec_of

_SUGGESTED_LIMIT = 3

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
    """The limit allows for the failures that the scenario scripts before a success."""
    scripted = (len(rule.sequence) for rule in scenario.failures if rule.then.kind == "success")
    limit = max((_SUGGESTED_LIMIT, *scripted))
    yield FixProposal(f"Add limit: {limit}", [Put(strategy.at("limit"), str(limit))])


def put_expression(strategy: Place, lines: Sequence[str]) -> Put:
    """Set the `expression`, folded over several lines where the style of the YAML allows it."""
    return Put(strategy.at("expression"), Folded(lines))


def all_templates(submission: Submission) -> Iterator[Place]:
    """The named templates of every document."""
    return (template for document in submission.documents for template in each(spec_of(document).at("templates")))
