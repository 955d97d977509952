"""The variables that a node's retry expression, tags and `when` saw, gathered from the run's records."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from playground.explain import nodes
from playground.model.releases import Release, find_release
from playground.model.result import Node, Result

ScopeKey = Literal["expression", "tags", "when"]
Variables = Mapping[str, str | None]
"""Values by dotted name. Each is a string; None is the absent output of a skipped node."""


@dataclass(frozen=True)
class VariableScope:
    """What one field of one node can read."""

    key: ScopeKey
    variables: Variables  # for the retry expression, those that it reads by their bare names
    tag_variables: Variables  # those that its tags read
    release: Release
    now: int  # what `now()` reads, in seconds from the start


Scopes = Mapping[ScopeKey, VariableScope]


def of(result: Result, node: Node) -> Scopes:
    """A node's scopes. Only a failed attempt has one for the retry expression."""
    release, call = find_release(result.argo), nodes.call_of(result, node)
    retry_variables = node.attempt.body_variables if node.attempt else {}
    template = {**retry_variables, **_merged(node.variables)}
    # The entrypoint and hooks have no calling step, so only the workflow's variables are known for them.
    caller = _merged(call.resolution.variables if call.resolution else node.variables[:1])
    scopes: dict[ScopeKey, VariableScope] = {}
    if (attempt := node.attempt) and attempt.expression_variables is not None:
        # The strategy's tags are replaced once for the Retry node, before any attempt exists.
        own = {*retry_variables, "pod.name"}
        strategy = {name: value for name, value in template.items() if name not in own} | {"node.name": call.name}
        now = (node.finished_at or node.started_at or 0) + (attempt.decision.waited if attempt.decision else 0)
        scopes["expression"] = VariableScope("expression", attempt.expression_variables, strategy, release, now)
    scopes["tags"] = VariableScope("tags", template, template, release, node.started_at or 0)
    scopes["when"] = VariableScope("when", caller, caller, release, call.started_at or 0)
    return scopes


def _merged(layers: Iterable[Variables]) -> Variables:
    return dict(sorted({name: value for layer in layers for name, value in layer.items()}.items()))
