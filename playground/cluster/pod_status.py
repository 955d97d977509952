"""The status that Kubernetes reports for a pod: while it waits, while it runs, and for each way in which it can end."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

from playground.model.pod_summary import ContainerNames
from playground.model.scenario import Kind, Outcome

EXECUTOR_ERROR = 64
"""The exit code with which Argo's own containers report a failure."""
SIGKILL_EXIT = 137
SIGTERM_EXIT = 143

DEFAULT_MESSAGES: Mapping[Kind, str] = {
    "evicted": "The node was low on resource: ephemeral-storage. Threshold quantity: 10Gi, available: 9Gi. ",
    "preempted": "Pod was terminated in response to imminent node shutdown.",
    "rejected": "Pod was rejected: The node had condition: [DiskPressure]. ",
    "init-error": "artifact data failed to load: failed to get file: Service Unavailable",
    "wait-error": "failed to put file: Service Unavailable",
}
DEFAULT_POD_REASONS: Mapping[Kind, str] = {"evicted": "Evicted", "preempted": "Terminated", "rejected": "Evicted"}
DEADLINE_MESSAGE = "Pod was active on the node longer than the specified deadline"


class ContainerStatus(NamedTuple):
    """The state of one container."""

    name: str
    state: Literal["waiting", "running", "terminated"]
    exit_code: int | None = None  # only once it has terminated
    reason: str = ""
    message: str = ""


class PodStatus(NamedTuple):
    """A pod's `status`. The phase `Deleted` is ours, for a pod that no longer exists."""

    phase: Literal["Pending", "Running", "Succeeded", "Failed", "Deleted"]
    reason: str = ""
    message: str = ""
    init_containers: tuple[ContainerStatus, ...] = ()
    containers: tuple[ContainerStatus, ...] = ()
    unschedulable: str = ""  # the message of its `PodScheduled` condition, while no node takes it


STARTING = PodStatus("Pending")
DELETED = PodStatus("Deleted")
NO_MEMORY = PodStatus("Pending", unschedulable="0/1 nodes are available: 1 Insufficient memory.")


def no_matching_node(node_count: int) -> PodStatus:
    """The status of a pod whose affinity rules out every node."""
    message = f"0/{node_count} nodes are available: {node_count} node(s) didn't match Pod's node affinity/selector."
    return PodStatus("Pending", unschedulable=message)


@lru_cache(maxsize=256)
def running(names: ContainerNames, main_exit_code: int | None = None) -> PodStatus:
    """The status of a running pod. With an exit code, `main` has ended and the other containers have not."""
    containers = [
        _terminated(name, main_exit_code)
        if name == names.main and main_exit_code is not None
        else ContainerStatus(name, "running")
        for name in names.regular
    ]
    return PodStatus("Running", init_containers=_completed(names.init), containers=tuple(containers))


def pulling(names: ContainerNames, image: str) -> PodStatus:
    """The status of a pod whose `main` image cannot be pulled."""
    main = ContainerStatus(names.main, "waiting", None, "ImagePullBackOff", f'Back-off pulling image "{image}"')
    status = running(names)
    return status._replace(phase="Pending", containers=_with(status.containers, main))


def past_deadline(names: ContainerNames, *, main_started: bool) -> PodStatus:
    """The status of a pod that the kubelet ended at its `activeDeadlineSeconds`."""
    main = _terminated(names.main, SIGTERM_EXIT)
    if not main_started:
        main = _terminated(names.main, SIGKILL_EXIT, "ContainerStatusUnknown")
    return _ended(names, main)._replace(reason="DeadlineExceeded", message=DEADLINE_MESSAGE)


def failed_init_container(outcome: Outcome, names: ContainerNames) -> str | None:
    """The init container in which the outcome ends the pod, if it does so in one."""
    if outcome.kind == "init-error":
        return "init"
    return outcome.container if outcome.container in names.init and outcome.exit_code else None


def final(outcome: Outcome, names: ContainerNames = ContainerNames()) -> PodStatus:  # noqa: B008
    """The last status of a pod with this outcome. That of `image-pull`, which never ends, is Pending."""
    if outcome.kind in ("deleted", "lost"):
        return DELETED
    if outcome.kind == "image-pull":
        return pulling(names, "IMAGE")
    if failed := failed_init_container(outcome, names):
        return _failed_in_init(names, _container_ending(outcome, failed))
    if outcome.kind in DEFAULT_POD_REASONS:
        return _failed_by_node(outcome, names)
    if outcome.kind == "wait-error":
        return _ended(names, _terminated(names.main, outcome.exit_code or 0), _container_ending(outcome, "wait"))
    if outcome.kind == "success":
        return _ended(names)
    return _ended(names, _container_ending(outcome, outcome.container or names.main))


def _container_ending(outcome: Outcome, name: str) -> ContainerStatus:
    message = DEFAULT_MESSAGES.get(outcome.kind, "") if outcome.message is None else outcome.message
    if outcome.kind in ("init-error", "wait-error"):
        return _terminated(name, EXECUTOR_ERROR, message=message)
    return _terminated(name, outcome.exit_code or 0, "OOMKilled" if outcome.kind == "oom" else outcome.reason, message)


def _failed_by_node(outcome: Outcome, names: ContainerNames) -> PodStatus:
    """With no exit code, the kubelet reports no container statuses at all."""
    status = STARTING if outcome.exit_code is None else _ended(names, _terminated(names.main, outcome.exit_code))
    return status._replace(
        phase="Failed",
        reason=outcome.reason or DEFAULT_POD_REASONS[outcome.kind],
        message=outcome.message or DEFAULT_MESSAGES[outcome.kind],
    )


def _failed_in_init(names: ContainerNames, failed: ContainerStatus) -> PodStatus:
    position = names.init.index(failed.name) if failed.name in names.init else 0
    init_containers = (*_completed(names.init[:position]), failed, *_initializing(names.init[position + 1 :]))
    return PodStatus("Failed", init_containers=init_containers, containers=_initializing(names.regular))


@lru_cache(maxsize=256)
def _ended(names: ContainerNames, *endings: ContainerStatus) -> PodStatus:
    """Every container that has no ending of its own exits with 0."""
    containers = _with(_completed(names.regular), *endings)
    has_failed = any(container.exit_code for container in containers)
    return PodStatus(
        "Failed" if has_failed else "Succeeded", init_containers=_completed(names.init), containers=containers
    )


def _with(containers: tuple[ContainerStatus, ...], *changed: ContainerStatus) -> tuple[ContainerStatus, ...]:
    by_name = {container.name: container for container in changed}
    return tuple(by_name.get(container.name, container) for container in containers)


def _terminated(name: str, exit_code: int, reason: str | None = None, message: str = "") -> ContainerStatus:
    return ContainerStatus(name, "terminated", exit_code, reason or ("Error" if exit_code else "Completed"), message)


def _completed(names: tuple[str, ...]) -> tuple[ContainerStatus, ...]:
    return tuple(_terminated(name, 0) for name in names)


def _initializing(names: tuple[str, ...]) -> tuple[ContainerStatus, ...]:
    return tuple(ContainerStatus(name, "waiting", reason="PodInitializing") for name in names)
