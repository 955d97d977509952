"""The way from a failed node down to what really went wrong. Argo itself says only "child 'ID' failed"."""

from playground.explain.nodes import BAD_PHASES, attempts_of
from playground.model.result import Node, Result


def trace(result: Result, node: Node) -> list[Node]:
    """The node, then each node that its failure came from. The last one is the cause."""
    chain = [node]
    while (source := _source(result, chain[-1])) is not None and source not in chain:
        chain.append(source)
    return chain


def _source(result: Result, node: Node) -> Node | None:
    if node.reason and "child" in node.reason.values:
        return result.by_name.get(node.reason.values["child"])
    if node.type == "Retry":
        return next((last for last in attempts_of(result, node)[-1:] if last.phase in BAD_PHASES), None)
    if node.type == "Pod" or (node.reason and node.reason.rule not in ("child-failed", "fail-fast")):
        return None
    failed = [child for child in result.children.get(node.name, ()) if child.phase in BAD_PHASES and not child.is_hook]
    return failed[-1] if failed else None
