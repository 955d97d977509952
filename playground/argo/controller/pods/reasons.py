"""The reasons that are recorded for a pod that waits, is stopped or is made again."""

from playground.argo.controller.pods import anti_affinity
from playground.argo.controller.state.live_pods import LivePod
from playground.argo.controller.state.nodes import LiveNode
from playground.argo.controller.state.run_state import RunState
from playground.cluster.kubelet import PodEvent
from playground.cluster.quota import QuotaExceeded
from playground.model.document import Json
from playground.model.reason_codes import ReasonCode
from playground.model.records import Details, Reason
from playground.support import words


def waiting(state: RunState, pod: LivePod, event: PodEvent) -> Reason:
    """Why a pod that exists does not run."""
    node, place, played = pod.node, pod.node.record.place, pod.plan.played
    if event.waits_for == "image":
        image = words.code(pod.spec.image if pod.spec else "")
        text = f"The image {image} cannot be pulled. The pod stays Pending, so it does not fail and is not retried."
        return Reason(ReasonCode.IMAGE_PULL, text, "image", place)
    if played.override == "no-room":
        request = pod.spec.requests.get("memory") if pod.spec else ""
        text = (
            f"The pod asks for {request}, more than the {state.scenario.node_memory} that any node can give, "
            "so it stays Pending and its own deadline never starts."
        )
        return Reason(ReasonCode.NO_ROOM, text, "podSpecPatch", place and place.at("podSpecPatch"))
    if played.override == "no-host":
        count = words.count(state.scenario.node_count or 0, "node")
        if anti_affinity.failed_hosts(state, node):
            strategy = node.parent.record.strategy if node.parent else None
            text = f"`nodeAntiAffinity` rules out each node where a pod failed, and the cluster has only {count}."
            at = strategy.place("affinity") if strategy else place
            return Reason(ReasonCode.NO_HOST, text, "retryStrategy.affinity", at)
        text = f"The cluster has {count}, and the pod's `affinity` or `nodeSelector` allows none, so it stays Pending."
        return Reason(ReasonCode.NO_HOST, text, "affinity", place)
    length = played.outcome.pending if played.outcome else 0
    text = f"No node has room for the pod for {words.duration(length)}. Its own deadline starts afterwards."
    return Reason(ReasonCode.UNSCHEDULABLE, text, "", place, Details(wait=length))


def quota(state: RunState, node: LiveNode, error: QuotaExceeded) -> Reason:
    name, resources = words.code(error.quota), words.listing([words.code(each) for each in error.resources])
    if error.never_fits:
        text = f"The pod alone is over {resources} of the quota {name}. Argo tries again for ever, and uses no retry."
    else:
        text = f"Other pods have used up {resources} of the quota {name}, so Argo cannot make this one yet."
    place = node.record.place
    if place and (patch := state.field_place(place, "podSpecPatch")).value is not None:
        place = patch
    return Reason(ReasonCode.QUOTA, text, "resources", place, Details(cause=error.message, never_fits=error.never_fits))


def shutdown(state: RunState, effect: str) -> Reason:
    return Reason(ReasonCode.SHUTDOWN, f"After `argo {state.round.shutdown.lower()}`, {effect}.", "shutdown")


def lost(node: LiveNode) -> Reason:
    text = (
        "The pod vanished before `wait` had reported, so Argo does not count it as finished and runs the same attempt "
        "again, whatever the policy and without using a retry."
    )
    return Reason(ReasonCode.POD_LOST, text, "", node.record.place)


def restarted(node: LiveNode, limit: int) -> Reason:
    text = (
        f"The pod failed before `main` started, so `failedPodRestart` made it again without using a retry "
        f"(restart {node.pods.restarts} of {limit})."
    )
    return Reason(ReasonCode.POD_RESTARTED, text, "failedPodRestart", None, Details(limit=limit))


def daemon_ended(state: RunState, pod: LivePod) -> Reason:
    if state.release.daemons_can_fail:
        text = "The daemon exited before Argo stopped it, which counts as a failure even with exit code 0."
    else:
        text = "The daemon failed, but this release counts a daemon's failure as a success and does not retry it."
    place = pod.node.record.place
    return Reason(ReasonCode.DAEMON_ENDED, text, "daemon", place and place.at("daemon"))


def deadline(state: RunState, node: LiveNode, template: Json, cut_off: int | None) -> Reason | None:
    """Which of the deadlines ends this pod, if one does."""
    played, place = node.record.played, node.record.place
    if not played or not played.outcome or not place or played.override not in ("deadline", "cut-off"):
        return None
    by_workflow = cut_off is None or (state.deadline is not None and state.deadline <= cut_off)
    after = words.duration(played.outcome.duration)
    if played.override == "cut-off" and not by_workflow and node.parent and node.parent.record.strategy:
        when = f"after {after}" if played.outcome.duration else "before it had started"
        text = f"Argo stopped it {when}, when `maxDuration` ran out."
        return Reason(
            ReasonCode.CUT_OFF,
            text,
            "retryStrategy.backoff.maxDuration",
            node.parent.record.strategy.place("backoff", "maxDuration"),
        )
    if played.override == "cut-off" or state.deadline == state.table.now + played.outcome.duration + 1:
        text = f"It was stopped after {after}, by the workflow's `activeDeadlineSeconds`."
        return Reason(ReasonCode.DEADLINE, text, "activeDeadlineSeconds", state.workflow.place("activeDeadlineSeconds"))
    field = next((name for name in ("timeout", "activeDeadlineSeconds") if name in template), "podSpecPatch")
    text = (
        f"Kubernetes stopped it after {after}, at the deadline from `{field}`, which starts afresh with each attempt."
    )
    return Reason(ReasonCode.POD_DEADLINE, text, field, state.field_place(place, field))
