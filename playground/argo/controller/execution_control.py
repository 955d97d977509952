"""Stopping what runs: at the workflow's deadline, on `argo stop` or `terminate`, and when a daemon's template ends.

Argo does this in `exec_control.go` and `failNodesWithoutCreatedPodsAfterDeadlineOrShutdown`.
"""

from functools import partial

from playground.argo.controller.pods import reasons, reconciliation
from playground.argo.controller.state import links
from playground.argo.controller.state.live_pods import LivePod
from playground.argo.controller.state.nodes import LiveNode
from playground.argo.controller.state.run_state import RunState
from playground.model.phases import NodeType, Phase
from playground.model.reason_codes import ReasonCode
from playground.model.records import Decision, Details, Reason
from playground.model.timeline import WaitKind
from playground.support import words

_PAST_DEADLINE = "Step exceeded its deadline"


class ExecutionControl:
    """Fails, at the start of each pass, the nodes that a deadline or a shutdown has overtaken."""

    def __init__(self, state: RunState) -> None:
        self._state = state
        self._applied = (False, "")
        self._retries: list[LiveNode] = []  # the Retry nodes that were running at the shutdown

    def apply(self) -> None:
        state = self._state
        if not (state.is_past_deadline or state.round.shutdown):
            return
        if self._applied != (state.is_past_deadline, state.round.shutdown):
            self._applied = (state.is_past_deadline, state.round.shutdown)
            state.globals.outdate_all()
            state.pods.unchecked = {pod: None for pod in state.pods.existing.values() if not pod.is_over}
            if state.round.shutdown and state.release.shutdown_fails_idle_retries:
                self._retries = [node for node in state.table.nodes if node.type == NodeType.RETRY]
        pods, state.pods.unchecked = state.pods.unchecked, {}
        for pod in pods:
            self._check_pod(pod)
        for node in list(state.table.waiting):
            self._check_waiting(node)
        self._retries = [node for node in self._retries if not node.fulfilled]
        state.budget.spend((len(state.table.waiting) + len(self._retries)) // 10)
        for node in self._retries:
            if state.round.stops(_is_in_exit_handler(node)) and links.leaves_fulfilled(node):
                self._fail_on_shutdown(node)

    def _check_pod(self, pod: LivePod) -> None:
        state = self._state
        if pod.node.fulfilled or pod.stopped:
            return
        if state.round.stops(pod.in_exit_handler):
            reason = reasons.shutdown(state, "its pod was ended")
            message = (
                f"workflow shutdown with strategy:  {state.round.shutdown}" if pod.spec else stopped_message(state)
            )
            _give_up(state, pod, message, reason)
        elif state.is_past_deadline and not pod.in_exit_handler:
            _give_up(state, pod, _PAST_DEADLINE, _deadline_reason(state))

    def _check_waiting(self, node: LiveNode) -> None:
        state, in_exit_handler = self._state, _is_in_exit_handler(node)
        is_suspended = node.type == NodeType.SUSPEND and node.phase == Phase.RUNNING
        waits_for_lock = node.current_wait is not None and node.current_wait.kind == WaitKind.LOCK
        if node.fulfilled:
            return
        if state.round.stops(in_exit_handler) and (
            is_suspended or (waits_for_lock and state.release.shutdown_fails_lock_waiters)
        ):
            self._fail_on_shutdown(node)
        elif state.is_past_deadline and not in_exit_handler:
            state.table.mark(node, Phase.FAILED, _PAST_DEADLINE, _deadline_reason(state))

    def _fail_on_shutdown(self, node: LiveNode) -> None:
        state = self._state
        reason = reasons.shutdown(state, "no retry follows" if node.links.attempts else "Argo failed it")
        if node.links.attempts and (attempt := node.links.attempts[-1].record.attempt):
            attempt.decision = Decision("stop", reason)
        state.table.mark(node, Phase.FAILED, stopped_message(state), None if node.links.attempts else reason)


def stopped_message(state: RunState) -> str:
    return f"Stopped with strategy '{state.round.shutdown}'"


def stop_daemons(state: RunState, boundary: LiveNode | None) -> None:
    """`killDaemonedChildren`: the daemons of a template that has ended succeed, and their pods are signalled."""
    for node in [each for each in state.table.daemons if each.boundary is boundary]:
        place = node.record.place
        text = "Argo stopped the daemon when the template that started it ended."
        reason = Reason(ReasonCode.DAEMON_STOPPED, text, "daemon", place and place.at("daemon"))
        state.table.set_phase(node, Phase.SUCCEEDED, daemoned=False)
        if pod := state.pods.existing.get(node):
            node.record.reason = reason
            reconciliation.stop(state, pod, reason)


def _give_up(state: RunState, pod: LivePod, message: str, reason: Reason) -> None:
    """Fail the pod's node and all below it. From 3.7 a running pod's node is not finished until `wait` reports."""
    node, table, release = pod.node, state.table, state.release
    reconciliation.stop(state, pod, reason)
    if release.nodes_await_task_results and node.phase == Phase.RUNNING and node in state.pods.incomplete_results:
        node.message, node.record.reason, pod.updates_ended_node = message, reason, True
        table.set_phase(node, Phase.FAILED, synced=False)
        if release.syncs_ended_nodes_in_next_pass:
            state.events.schedule(table.now, partial(table.mark, node, Phase.FAILED))
    else:
        table.mark(node, Phase.FAILED, message, reason)
    for each in list(links.descendants(node)):
        if not each.fulfilled:
            table.mark(each, Phase.FAILED, message, reason)


def _deadline_reason(state: RunState) -> Reason:
    text = f"The workflow's `activeDeadlineSeconds`, {words.duration(state.time_limit or 0)}, had run out."
    place = state.workflow.place("activeDeadlineSeconds")
    return Reason(ReasonCode.DEADLINE, text, "activeDeadlineSeconds", place, Details(deadline=state.time_limit))


def _is_in_exit_handler(node: LiveNode | None) -> bool:
    while node and not node.name.endswith(".onExit"):
        node = node.boundary
    return node is not None
