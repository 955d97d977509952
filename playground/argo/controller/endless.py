"""Telling a Retry that will never stop from one that is only long."""

from collections.abc import Sequence

from playground.argo.controller.nodes import LiveNode
from playground.argo.controller.walk import Walk
from playground.model.errors import OverBudget
from playground.model.reason_codes import ReasonCode
from playground.model.records import Reason, Strategy

_ALIKE = 10  # attempts that must repeat each other, when nothing in them depends on their number
_GROWING = 100  # likewise when something does, but nothing in the cluster can come to refuse it
MAX_UNBOUNDED_ATTEMPTS = 1_000

_COUNTERS = ("retries", "exitCodes", "memreq", "now")


class Endless(Exception):
    def __init__(self, node: LiveNode, reason: Reason) -> None:
        super().__init__(reason.text)
        self.node = node
        self.reason = reason


class Lookout:
    """Watches one Retry node. It counts the attempts made since any pod took its outcome from a sequence."""

    def __init__(self) -> None:
        self._scripted_pods = -1
        self._unscripted = 0

    def before_retry(self, walk: Walk, node: LiveNode, strategy: Strategy, template_text: str) -> None:
        data = strategy.data
        if "limit" in data or "maxDuration" in data.get("backoff", {}) or walk.deadline is not None:
            return
        if node.attempts[-1].created_in == walk.table.pass_number:
            return  # attempts that fail at once are started by recursion, and its depth is bounded
        self._unscripted = self._unscripted + 1 if self._scripted_pods == walk.scripted_pods else 1
        self._scripted_pods = walk.scripted_pods
        if self._unscripted < _ALIKE:
            return

        if not any(name in data.get("expression", "") for name in _COUNTERS):
            recent = node.attempts[-_ALIKE:]
            varies = any(name in template_text for name in _COUNTERS)
            if not varies or (self._unscripted >= _GROWING and _is_unopposed(walk, recent)):
                text = "Argo would retry for ever: the strategy has no `limit`, and every further attempt fails too."
                raise Endless(node, Reason(ReasonCode.ENDLESS, text, "retryStrategy.limit", strategy.place()))
        if self._unscripted >= MAX_UNBOUNDED_ATTEMPTS:
            raise OverBudget(
                f"The strategy has no `limit`, and the playground stops after {MAX_UNBOUNDED_ATTEMPTS:,} attempts. "
                "Argo would go on."
            )


def _is_unopposed(walk: Walk, attempts: Sequence[LiveNode]) -> bool:
    """Whether the attempts fail as scripted, whatever their size, and can go on growing."""
    if any(node.played and node.played.override for node in attempts):
        return False
    first, last = attempts[0].pod, attempts[-1].pod
    if first is None or last is None or (first.requests, first.limits) == (last.requests, last.limits):
        return True
    outgrows_limit = first.limits == last.limits and bool(last.limits)
    return not (outgrows_limit or walk.scenario.node_memory or walk.workflow.limit_ranges)
