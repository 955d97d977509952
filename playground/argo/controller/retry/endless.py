"""Detection of a Retry node that would never stop."""

from collections.abc import Sequence

from playground.argo.controller.state.nodes import LiveNode
from playground.argo.controller.state.run_state import RunState
from playground.model.errors import OverBudget
from playground.model.reason_codes import ReasonCode
from playground.model.records import AppliedOutcome, Reason, Strategy

_IDENTICAL_ATTEMPTS = 10  # attempts that must repeat each other, when nothing in them depends on their number
_GROWING_ATTEMPTS = 100  # likewise when something does, but nothing in the cluster can come to refuse it
MAX_UNBOUNDED_ATTEMPTS = 1_000

_COUNTERS = ("retries", "exitCodes", "memreq", "now")


class EndlessRetry(Exception):
    """Ends a run in which Argo would retry `node` for ever."""

    def __init__(self, node: LiveNode, reason: Reason) -> None:
        super().__init__(reason.text)
        self.node = node
        self.reason = reason


class EndlessRetryDetector:
    """Watches one Retry node. It counts the attempts made since any pod took its outcome from a sequence."""

    def __init__(self) -> None:
        self._scripted_pods = -1
        self._unscripted = 0

    def before_retry(self, state: RunState, node: LiveNode, strategy: Strategy, template_text: str) -> None:
        data = strategy.data
        if "limit" in data or "maxDuration" in data.get("backoff", {}) or _will_be_stopped(state):
            return
        if node.links.attempts[-1].created_in_pass == state.table.pass_number:
            return  # attempts that fail at once are started by recursion, and its depth is bounded
        self._unscripted = self._unscripted + 1 if self._scripted_pods == state.pods.scripted else 1
        self._scripted_pods = state.pods.scripted
        if self._unscripted < _IDENTICAL_ATTEMPTS:
            return

        if not any(name in data.get("expression", "") for name in _COUNTERS):
            recent = node.links.attempts[-_IDENTICAL_ATTEMPTS:]
            varies = any(name in template_text for name in _COUNTERS)
            if not varies or (self._unscripted >= _GROWING_ATTEMPTS and _can_grow_freely(state, recent)):
                text = "Argo would retry for ever: the strategy has no `limit`, and every further attempt fails too."
                raise EndlessRetry(node, Reason(ReasonCode.ENDLESS, text, "retryStrategy.limit", strategy.place()))
        if self._unscripted >= MAX_UNBOUNDED_ATTEMPTS:
            raise OverBudget(
                f"The strategy has no `limit`, and the playground stops after {MAX_UNBOUNDED_ATTEMPTS:,} attempts. "
                "Argo would go on."
            )


def before_rerun(state: RunState, node: LiveNode, played: AppliedOutcome) -> None:
    """Raise `EndlessRetry` for a node whose pod is lost every time. No limit applies to running it again."""
    node.pods.unscripted_losses = node.pods.unscripted_losses + 1 if played.position is None else 0
    if node.pods.unscripted_losses >= _IDENTICAL_ATTEMPTS and not _will_be_stopped(state):
        text = "Argo would run this attempt again for ever: every pod is lost, and a lost pod does not use a retry."
        raise EndlessRetry(node, Reason(ReasonCode.ENDLESS, text, "", node.record.place))


def _will_be_stopped(state: RunState) -> bool:
    return state.deadline is not None or state.round.will_shut_down


def _can_grow_freely(state: RunState, attempts: Sequence[LiveNode]) -> bool:
    """Whether the attempts fail as scripted, whatever their size, and can go on growing."""
    if any(node.record.played and node.record.played.override for node in attempts):
        return False
    first, last = attempts[0].pods.first, attempts[-1].pods.first
    if first is None or last is None or (first.requests, first.limits) == (last.requests, last.limits):
        return True
    outgrows_limit = first.limits == last.limits and bool(last.limits)
    return not (
        outgrows_limit or state.pods.quotas or state.scenario.node_memory or state.workflow.pod_settings.limit_ranges
    )
