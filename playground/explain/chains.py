"""The attempts of each step in one result, and what makes two of them alike."""

from collections.abc import Hashable, Mapping

from playground.explain import nodes
from playground.model.phases import NodeType
from playground.model.result import Node, Result


def outcome_key(node: Node) -> Hashable:
    """A key that is equal for nodes that ended the same way. Names, inputs and times may differ."""
    pod, applied = nodes.last_pod(node), node.played
    decision = nodes.decision_after(node)
    return (
        node.type,
        node.phase,
        node.exit_code,
        len(node.pod_runs),
        pod and (pod.memory_request, pod.memory_limit),
        applied and (applied.outcome and applied.outcome.kind, applied.override, applied.needs_memory, applied.assumed),
        node.reason and node.reason.rule,
        decision and (decision.action, decision.reason.rule, decision.waited),
    )


def of(result: Result) -> dict[Hashable, tuple[Node, list[Node]]]:
    """Pairs of a head node and its attempts: each Retry node, and each pod that has no retry strategy.

    Such a pod runs again when a template around it is retried or calls itself, and those runs count as its attempts.
    The keys are the same in each round of a run.
    """
    found: dict[Hashable, tuple[Node, list[Node]]] = {}
    outermost: dict[str | None, Mapping[str, str]] = {None: {}}  # by node: the site of each template's outermost call
    enclosing: dict[str | None, str] = {None: ""}  # by node: that site for the nearest steps or DAG template
    for node in result.nodes:
        if node.type == NodeType.RETRY:
            found[node.name] = (node, nodes.attempts_of(result, node))
        elif node.type in nodes.WORK_TYPES and not node.attempt:
            key = node.site if node.is_hook else (enclosing[node.parent], node.step, node.item, node.template)
            found.setdefault(key, (node, []))[1].append(node)
        if node.name in result.children:
            sites, site = outermost[node.parent], enclosing[node.parent]
            if node.type in nodes.PARENT_TYPES:
                if node.is_hook or not node.template or _is_loop_item(result, node):
                    sites = {}
                sites = {node.qualified_template: node.site, **sites}
                site = sites[node.qualified_template]
            outermost[node.name], enclosing[node.name] = sites, site
    return {key: chain for key, chain in found.items() if chain[1]}


def _is_loop_item(result: Result, node: Node) -> bool:
    """Nodes below a loop item inherit its `item`, but Argo gives only the item itself a name like `step(0:a)`."""
    return node.item is not None and nodes.call_of(result, node).name.endswith(")")
