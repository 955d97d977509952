"""The pod templates that measurements can be about."""

from collections import Counter

from playground.model.errors import ScenarioError
from playground.model.phases import NodeType
from playground.model.result import Result
from playground.model.scenario import Scenario
from playground.support import words


def by_qualified_name(result: Result) -> dict[str, str]:
    """The templates that the run starts pods of, each with its own name unless a library repeats that."""
    own = {node.qualified_template: node.template for node in result.nodes if node.pod}
    counts = Counter(own.values())
    return {qualified: name if counts[name] == 1 else qualified for qualified, name in own.items()}


def has_pods(result: Result, template: str) -> bool:
    return any(node.pod and node.has_template(template) for node in result.nodes)


def why_no_pods(result: Result) -> str:
    """Sentences on why the run comes to no pod template, such as a missing WorkflowTemplate. Empty if it does."""
    if any(node.type == NodeType.POD for node in result.nodes):
        return ""
    return words.sentence(
        f"The workflow starts no pod. {result.reason.text if result.reason else result.message}".strip()
    )


def measured_template(scenario: Scenario, result: Result, named: str | None) -> str:
    """The named template; or else the only one that has pods, a job in `odds`, or a retry strategy, in that order.

    Raises ScenarioError if that leaves none or several.
    """
    short = by_qualified_name(result)
    names = list(short.values())
    if named is not None and (has_pods(result, named) or not names):
        return named
    known = words.listing([words.code(name) for name in names], 12)
    if named is not None:
        raise ScenarioError(f"No pod has the template {words.code(named)}. They have {known}.")
    if not names:
        raise ScenarioError("The workflow starts no pod.")
    with_jobs = {job.template for job in scenario.odds.jobs if job.template} if scenario.odds else set()
    retried = {short[node.qualified_template] for node in result.nodes if node.pod and node.attempt}
    for candidates in (names, [name for name in with_jobs if has_pods(result, name)], retried):
        if len(candidates) == 1:
            return next(iter(candidates))
    raise ScenarioError(f"Say which template is meant. The pods have {known}.")
