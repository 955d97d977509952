"""Whether a task whose dependencies are all fulfilled runs or is omitted (`evaluateDependsLogic`)."""

import re
from collections.abc import Mapping

from playground.argo.controller import conditions
from playground.argo.controller.state.nodes import LiveNode
from playground.argo.controller.state.run_state import RunState
from playground.model.errors import ArgoError
from playground.model.phases import NodeType, Phase

_TASK = re.compile(r"\b[A-Za-z]\w*(?=\.)")
_KEYWORDS = frozenset({"and", "or", "not", "in", "matches", "contains", "startsWith", "endsWith"}) | {
    *("let", "if", "else", "true", "false", "nil")
}


def is_met(state: RunState, logic: str, dependencies: Mapping[str, LiveNode]) -> bool:
    logic = logic.replace("-", "_")
    nodes = {name.replace("-", "_"): node for name, node in reversed(list(dependencies.items()))}
    # Most conditions in a DAG differ only in their names. Numbering those lets one compiled expression serve them all.
    numbered = {name: f"t{number}" for number, name in enumerate(nodes) if name[0].isalpha() and name not in _KEYWORDS}
    try:
        return _evaluate(state, _TASK.sub(lambda name: numbered.get(name[0], name[0]), logic), nodes, numbered)
    except ArgoError:
        pass
    try:
        return _evaluate(state, logic, nodes, {})
    except ArgoError as error:
        raise ArgoError(f"unable to evaluate expression '{logic}': {error.message}", error.cause) from None


def _evaluate(state: RunState, logic: str, nodes: Mapping[str, LiveNode], aliases: Mapping[str, str]) -> bool:
    variables = {aliases.get(name, name): _results(node) for name, node in nodes.items()}
    return conditions.holds(logic, variables, state.release, state.table.now)


def _results(node: LiveNode) -> dict[str, bool]:
    items = {child.phase for child in node.links.children} if node.type == NodeType.TASK_GROUP else set()
    return {
        "Succeeded": node.phase == Phase.SUCCEEDED,
        "Failed": node.phase == Phase.FAILED,
        "Errored": node.phase == Phase.ERROR,
        "Skipped": node.phase == Phase.SKIPPED,
        "Omitted": node.phase == Phase.OMITTED,
        "Daemoned": node.daemoned and node.phase != Phase.PENDING,
        "AnySucceeded": Phase.SUCCEEDED in items,
        "AllFailed": items == {Phase.FAILED},
    }
