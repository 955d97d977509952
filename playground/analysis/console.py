"""The expression console: evaluates any expression with the variables of a chosen attempt."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from playground.explain import nodes
from playground.lang import expr
from playground.model.phases import NodeType
from playground.model.releases import find_release
from playground.model.result import Node, Result


@dataclass(frozen=True)
class ConsoleScope:
    """The variables that one of a node's expressions sees."""

    key: Literal["expression", "tags"]
    title: str
    note: str
    variables: Mapping[str, str | None]  # by name, in order. Each is a string; None is a skipped node's absent output
    argo: str
    now: int  # what `now()` reads, in seconds from the start


def scopes(result: Result, node_name: str) -> list[ConsoleScope]:
    """The scopes of a node's retry expression and of its tags. A Retry node stands for its last attempt."""
    node = result.by_name.get(node_name)
    if node is None:
        return []
    if node.type == NodeType.RETRY:
        node = (nodes.attempts_of(result, node) or [node])[-1]
    return [scope for scope in (_expression_scope(result, node), _tag_scope(result, node)) if scope]


def evaluate(source: str, scope: ConsoleScope) -> expr.Evaluation:
    """Evaluate an expression, bare or as a whole tag. An error is part of the answer, and is not raised."""
    text = source.strip()
    if text.startswith("{{") and text.endswith("}}"):
        source = text[2:-2].removeprefix("=")
    return expr.evaluate(source, scope.variables, find_release(scope.argo), scope.now)


def _expression_scope(result: Result, node: Node) -> ConsoleScope | None:
    attempt = node.attempt
    if attempt is None or attempt.expression_variables is None:
        return None
    note = "After this attempt, `lastRetry` describes the attempt itself. Parameters get in only as tags."
    if not attempt.expression_ran:
        note += " Argo evaluated no expression here; this is what one would have seen."
    now = (node.finished_at or node.started_at or 0) + (attempt.decision.waited if attempt.decision else 0)
    return ConsoleScope("expression", "retryStrategy.expression", note, attempt.expression_variables, result.argo, now)


def _tag_scope(result: Result, node: Node) -> ConsoleScope:
    retry_variables = node.attempt.body_variables if node.attempt else {}
    others = {name: value for scope in node.variables for name, value in scope.items() if name not in retry_variables}
    note = "Argo replaces tags in several passes, so a tag that mixes `retries` with `node.name` never has both."
    if "lastRetry.status" in retry_variables:
        note = f"While this attempt is built, `lastRetry` describes the one before it. {note}"
    variables = {**retry_variables, **dict(sorted(others.items()))}
    return ConsoleScope("tags", "The template's tags", note, variables, result.argo, node.started_at or 0)
