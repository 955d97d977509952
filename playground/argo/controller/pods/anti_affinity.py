"""The hosts that `retryStrategy.affinity.nodeAntiAffinity` rules out for a pod (`scheduleOnDifferentHost`)."""

from playground.argo.controller.state import links
from playground.argo.controller.state.nodes import LiveNode
from playground.argo.controller.state.run_state import RunState
from playground.model.phases import FAILED_OR_ERROR, NodeType


def failed_hosts(state: RunState, node: LiveNode) -> set[str]:
    retry = _find_retry_node(state, node)
    if retry is None or retry.record.place is None:
        return set()
    # Argo looks the template up again, so it does not see a strategy from `templateDefaults`.
    strategy = retry.record.place.at("retryStrategy").value or state.spec.get("retryStrategy") or {}
    if "nodeAntiAffinity" not in strategy.get("affinity", {}):
        return set()
    below = list(links.descendants(retry))
    state.budget.spend(len(below) // 4)
    return {each.pods.host for each in below if each.pods.host and each.phase in FAILED_OR_ERROR}


def _find_retry_node(state: RunState, node: LiveNode) -> LiveNode | None:
    """`FindRetryNode`: the node's own Retry, or else its boundary's. 3.5 misses a step's or task's own."""
    by_child = state.release.finds_retry_node_by_child
    for each in (node, node.boundary) if by_child or node.boundary is None else (node.boundary,):
        for parent in each.links.parents if each else ():
            if parent.type == NodeType.RETRY:
                return parent
    return None
