"""The statuses that a kubelet would write for a pod."""

from collections.abc import Callable

from tools.recorder.objects import Json, init_container_names, main_container, timestamp
from tools.recorder.script import Outcome

_EXECUTOR_ERROR = 64
_POD_FAILURES = {
    "evicted": (
        "Evicted",
        "The node was low on resource: ephemeral-storage. Threshold quantity: 10Gi, available: 9Gi. ",
    ),
    "preempted": ("Terminated", "Pod was terminated in response to imminent node shutdown."),
    "rejected": ("Evicted", "Pod was rejected: The node had condition: [DiskPressure]. "),
    "deadline": ("DeadlineExceeded", "Pod was active on the node longer than the specified deadline"),
}
_LOAD_ERROR = "artifact data failed to load: failed to get file: Service Unavailable"
_SAVE_ERROR = "failed to put file: Service Unavailable"


def unschedulable(message: str = "0/1 nodes are available: 1 Insufficient memory.") -> Json:
    return {"conditions": [{"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": message}]}


def running(pod: Json, start: float, main_state: Json | None = None) -> Json:
    """All containers run, but for `main` if it is given another state."""
    states = {main_container(pod)["name"]: main_state}
    return {
        "phase": "Running",
        "startTime": timestamp(start),
        "initContainerStatuses": _statuses(pod, "initContainers", lambda _: terminated(0, start, start)),
        "containerStatuses": _statuses(
            pod, "containers", lambda name: states.get(name) or {"running": {"startedAt": timestamp(start)}}
        ),
    }


def pulling(pod: Json, start: float) -> Json:
    message = f'Back-off pulling image "{main_container(pod)["image"]}"'
    return running(pod, start, {"waiting": {"reason": "ImagePullBackOff", "message": message}}) | {"phase": "Pending"}


def failing_init_container(pod: Json, outcome: Outcome) -> str | None:
    if outcome.kind == "init-error":
        return "init"
    return outcome.container if outcome.container in init_container_names(pod) else None


def ended(pod: Json, outcome: Outcome, start: float, end: float) -> Json:
    if culprit := failing_init_container(pod, outcome):
        return _ended_in_init(pod, culprit, outcome, start, end)
    status: Json = {"phase": "Failed"}
    name = outcome.container or main_container(pod)["name"]
    if outcome.kind in _POD_FAILURES:
        reason, message = _POD_FAILURES[outcome.kind]
        status |= {"reason": outcome.reason or reason, "message": outcome.message or message}
        if outcome.exit_code is None:
            return status | {"initContainerStatuses": None, "containerStatuses": None}
        code, why = (137, "ContainerStatusUnknown") if outcome.is_pulling else (outcome.exit_code, None)
        states = {name: terminated(code, start, end, why)}
    elif outcome.kind == "wait-error":
        states = {
            name: terminated(outcome.exit_code, start, end),
            "wait": terminated(_EXECUTOR_ERROR, start, end, message=outcome.message or _SAVE_ERROR),
        }
    elif outcome.kind in ("success", "exit", "oom"):
        states = {name: _own_ending(outcome, start, end)} if outcome.exit_code or outcome.kind == "oom" else {}
        status["phase"] = "Failed" if outcome.exit_code else "Succeeded"
    else:
        raise ValueError(f"{outcome.kind} is not a kind of outcome")
    statuses = _statuses(pod, "containers", lambda each: states.get(each) or terminated(0, start, end))
    return status | {"containerStatuses": statuses}


def terminated(code: int | None, start: float, end: float, reason: str | None = None, message: str = "") -> Json:
    reason = reason or ("Error" if code else "Completed")
    times = {"startedAt": timestamp(start), "finishedAt": timestamp(end)}
    return {"terminated": {"exitCode": code, "reason": reason, "message": message} | times}


def _own_ending(outcome: Outcome, start: float, end: float) -> Json:
    reason = "OOMKilled" if outcome.kind == "oom" else outcome.reason
    return terminated(outcome.exit_code, start, end, reason, outcome.message)


def _ended_in_init(pod: Json, culprit: str, outcome: Outcome, start: float, end: float) -> Json:
    names = init_container_names(pod)
    waiting = {"waiting": {"reason": "PodInitializing"}}
    states = {name: terminated(0, start, start) for name in names[: names.index(culprit)]}
    if outcome.kind == "init-error":
        states[culprit] = terminated(_EXECUTOR_ERROR, start, end, message=outcome.message or _LOAD_ERROR)
    else:
        states[culprit] = _own_ending(outcome, start, end)
    return {
        "phase": "Failed",
        "initContainerStatuses": _statuses(pod, "initContainers", lambda name: states.get(name, waiting)),
        "containerStatuses": _statuses(pod, "containers", lambda _: waiting),
    }


def _statuses(pod: Json, field: str, state_of: Callable[[str], Json]) -> list[Json]:
    return [
        {
            "name": container["name"],
            "image": container["image"],
            "imageID": "",
            "restartCount": 0,
            "ready": "running" in state_of(container["name"]),
            "state": state_of(container["name"]),
        }
        for container in pod["spec"].get(field, [])
    ]
