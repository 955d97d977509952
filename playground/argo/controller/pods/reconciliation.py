"""Applying a pod's status to its node (`podReconciliation`, `assessNodeStatus`, `taskResultReconciliation`).

The kubelet plans each pod as a timeline of statuses. The pod follows it until Argo stops or deletes the pod, which
replaces the rest of the timeline.
"""

from functools import partial

from playground.argo.controller.pods import reasons, reported_outputs
from playground.argo.controller.retry import endless
from playground.argo.controller.state.live_pods import LivePod
from playground.argo.controller.state.nodes import NodeOutputs
from playground.argo.controller.state.run_state import RunState
from playground.argo.pod.status import Assessment, assess
from playground.cluster.kubelet import PodEvent
from playground.model.phases import NodeType, Phase
from playground.model.records import Reason
from playground.model.timeline import Wait, WaitKind

LOST_RESULT_TIMEOUT = 120  # `RECENTLY_DELETED_POD_DURATION`
_DAEMON_ADDRESS = "10.0.0.1"


def follow(state: RunState, pod: LivePod, events: tuple[PodEvent, ...], *, late: bool = False) -> None:
    """Make `events` the rest of the pod's timeline."""
    pod.upcoming = events
    if events:
        state.events.schedule(events[0].at, partial(_advance, state, pod, events), late=late)


def stop(state: RunState, pod: LivePod, reason: Reason) -> None:
    """Signal the pod's containers (`TerminateContainers`)."""
    if not pod.is_over and not pod.stopped:
        pod.stopped = pod.ending_reason = reason
        if pod.spec:
            follow(state, pod, state.kubelet.stop(pod.plan, state.table.now) or pod.upcoming)
        else:
            _finish(state, pod)


def delete(state: RunState, pod: LivePod) -> None:
    """Remove the pod at once, with its task result."""
    _finish(state, pod)
    del state.pods.existing[pod.node]
    state.pods.incomplete_results.discard(pod.node)


def abandon(state: RunState, pod: LivePod) -> None:
    """Leave a Pending pod as it is. It keeps its share of a quota, and we do not follow it any further."""
    follow(state, pod, ())
    state.pods.incomplete_results.discard(pod.node)


def _advance(state: RunState, pod: LivePod, events: tuple[PodEvent, ...]) -> None:
    if pod.upcoming is not events:
        return
    while events and events[0].at <= state.table.now and not pod.is_over:
        event = events[0]
        if event.task_result == "incomplete" and _holds_workflow(state, pod):
            state.pods.incomplete_results.add(pod.node)
        elif event.task_result == "complete":
            _complete_task_result(state, pod)
            if pod.stopped or state.round.held_since is not None:
                # `wait` reports a moment before the pod ends. A workflow that only waited for that ends in between.
                follow(state, pod, (event._replace(task_result="none"), *events[1:]), late=True)
                return
        events = events[1:]
        _apply(state, pod, event)
    follow(state, pod, events)


def _holds_workflow(state: RunState, pod: LivePod) -> bool:
    """From 3.7 a task result is tracked on its node, and only on a Pod node that is no `container` daemon."""
    if not state.release.nodes_await_task_results:
        return True
    return pod.node.type == NodeType.POD and not (pod.template.get("daemon") and "container" in pod.template)


def _complete_task_result(state: RunState, pod: LivePod) -> None:
    node = pod.node
    state.pods.incomplete_results.discard(node)
    if outputs := reported_outputs.of(state, pod):
        node.outputs = outputs._replace(exit_code=node.outputs.exit_code) if node.outputs else outputs
    if pod.stopped and not node.synced:
        state.table.mark(node, node.phase)


def _apply(state: RunState, pod: LivePod, event: PodEvent) -> None:
    node, phase = pod.node, event.status.phase
    if pod.scheduled_at is None and event.waits_for != "node" and phase != "Deleted":
        pod.scheduled_at = event.at
    if phase not in ("Pending", "Running"):
        _finish(state, pod)
    is_unreported = node in state.pods.incomplete_results
    if pod.is_over and (pod.is_stray or phase != "Deleted"):
        state.pods.incomplete_results.discard(node)
    if pod.is_stray and phase not in ("Succeeded", "Failed"):
        return
    assessment = assess(event.status, pod.template, state.release)
    if phase == "Deleted":
        _note_deleted(state, pod, assessment)
        return
    if node.ended and not (pod.updates_ended_node and pod.is_over):
        return

    node.pods.host = pod.plan.host
    _mark_containers(state, pod, assessment)
    if assessment.exit_code is not None:
        node.outputs = _with_exit_code(node.outputs, assessment.exit_code)
    if not pod.is_over:
        _note_active(state, pod, event, assessment)
    elif assessment.restart_message and node.pods.restarts < state.workflow.max_pod_restarts:
        _restart(state, pod, assessment.restart_message)
    else:
        # From 4.0 a node whose `wait` was killed counts as unfinished just when its finish time would be taken.
        loses_time = is_unreported and state.release.nodes_await_task_results
        has_time = assessment.has_finish_time and (not loses_time or state.release.syncs_ended_nodes_in_next_pass)
        _note_ended(state, pod, assessment, event.at if has_time else None)


def _finish(state: RunState, pod: LivePod) -> None:
    """The pod has ended or is gone, and no longer counts against `parallelism` or a quota."""
    if pod.is_over:
        return
    ended_at = pod.end_time(state.table.now)
    pod.finished_at, pod.upcoming = state.table.now if ended_at is None else ended_at, ()
    pod.node.pods.ended_at = pod.finished_at
    state.pods.unchecked.pop(pod, None)
    state.table.set_live_pod(pod.node, False)
    if pod.spec:
        state.pods.quotas.release(pod.spec)


def _mark_containers(state: RunState, pod: LivePod, assessment: Assessment) -> None:
    for name, (phase, message) in assessment.containers.items():
        if name in pod.containers:
            state.table.mark(pod.containers[name], phase, message or None)


def _with_exit_code(outputs: NodeOutputs | None, exit_code: str) -> NodeOutputs:
    return outputs._replace(exit_code=exit_code) if outputs else NodeOutputs(exit_code=exit_code)


def _note_active(state: RunState, pod: LivePod, event: PodEvent, assessment: Assessment) -> None:
    node, table = pod.node, state.table
    node.message = assessment.message
    if event.waits_for:
        reason = reasons.waiting(state, pod, event)
        node.begin_wait(Wait(WaitKind(event.waits_for), reason, table.now))
        if pod.plan.ends_at is None and event is pod.plan.events[-1]:
            node.record.reason = state.notes.stalls[node] = reason
        if not node.starts_silently:
            node.wake()
    else:
        node.end_wait(table.now)

    if assessment.phase == Phase.RUNNING and pod.template.get("daemon") and not node.daemoned:
        node.pods.ip = _DAEMON_ADDRESS
        table.set_phase(node, Phase.RUNNING, daemoned=True, synced=True)
        node.finished_at = table.now
    elif assessment.phase != node.phase:
        table.set_phase(node, assessment.phase, synced=True)


def _note_ended(state: RunState, pod: LivePod, assessment: Assessment, time: int | None) -> None:
    node, table = pod.node, state.table
    phase, message, reason = assessment.phase, assessment.message, pod.ending_reason
    if pod.template.get("daemon"):
        if state.release.daemons_can_fail and phase == Phase.SUCCEEDED:
            phase = Phase.FAILED
        elif not state.release.daemons_can_fail:
            phase, message = Phase.SUCCEEDED, ""
        if phase != assessment.phase:
            reason = reasons.daemon_ended(state, pod)
    node.message, node.record.reason = message, reason
    if node.finished_at is None:
        node.finished_at = time
    state.globals.publish(node.outputs)
    table.set_phase(node, phase, daemoned=False, synced=True)
    if phase == Phase.SUCCEEDED:
        state.memo_cache.save(node, table.now)


def _restart(state: RunState, pod: LivePod, message: str) -> None:
    """`failedPodRestart` deletes the pod and leaves the node Pending, so the next visit makes another."""
    node = pod.node
    node.pods.restarts += 1
    node.message = message
    pod.replaced = reasons.restarted(node, state.workflow.max_pod_restarts)
    delete(state, pod)
    state.table.set_phase(node, Phase.PENDING, synced=True)
    node.wake()


def _note_deleted(state: RunState, pod: LivePod, assessment: Assessment) -> None:
    """If the task result is incomplete the pod is lost. Up to 3.6 that only delays the workflow's end."""
    node, table, incomplete = pod.node, state.table, state.pods.incomplete_results
    del state.pods.existing[node]
    is_lost = node in incomplete
    if is_lost and not state.release.nodes_await_task_results:
        state.events.schedule(table.now + LOST_RESULT_TIMEOUT, partial(incomplete.discard, node))
    elif is_lost:
        state.events.schedule(table.now, partial(_settle_lost, state, pod))
    if node.ended:
        return

    _mark_containers(state, pod, assessment)
    runs_again = is_lost and state.release.nodes_await_task_results
    if runs_again:
        pod.replaced = reasons.lost(node)
        endless.before_rerun(state, node, pod.plan.played)
    node.message = assessment.message
    table.set_phase(node, Phase.ERROR, synced=not runs_again)  # a daemon stays flagged as one
    if not runs_again:
        table.mark(node, Phase.ERROR)


def _settle_lost(state: RunState, pod: LivePod) -> None:
    """A lost pod is made again in the pass that misses it, or never: a script's is not, nor one that is held back."""
    node = pod.node
    if node in state.pods.existing or node.phase == Phase.PENDING:
        return
    pod.replaced = None
    state.pods.incomplete_results.discard(node)
    if state.release.syncs_ended_nodes_in_next_pass:
        state.table.set_phase(node, node.phase, synced=True)  # which leaves it with no finish time
    elif not node.synced:
        state.table.mark(node, node.phase)
