"""The node state that the controller derives from a pod's status (`assessNodeStatus`, `inferFailedReason`)."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from playground.cluster.pod_status import EXECUTOR_ERROR, SIGKILL_EXIT, SIGTERM_EXIT, ContainerStatus, PodStatus
from playground.model.document import Json
from playground.model.phases import Phase
from playground.model.releases import Release

_RESTARTABLE_REASONS = ("Evicted", "NodeShutdown", "NodeAffinity", "UnexpectedAdmissionError")


class Assessment(NamedTuple):
    """The state of a pod's node. Daemons, and the limit on restarts, are left to the controller."""

    phase: Phase
    message: str = ""
    exit_code: str | None = None  # that of the container called `main`
    has_finish_time: bool = False  # Argo takes it from the containers, so a pod with no statuses has none
    containers: Mapping[str, tuple[Phase, str]] = {}  # phase and message of each member of a set that has a status
    restart_message: str | None = None  # set if `failedPodRestart` would recreate the pod: the node's new message


def assess(status: PodStatus, template: Json, release: Release) -> Assessment:
    """The state of a node whose pod, made from `template`, has this status."""
    if "http" in template or "plugin" in template:
        return Assessment(Phase(status.phase), status.message, has_finish_time=status.phase != "Running")
    members = template.get("containerSet", {}).get("containers")
    return _assess_pod(status, tuple(member.get("name") or "main" for member in members or ()), release)


@lru_cache(maxsize=256)
def _assess_pod(status: PodStatus, members: tuple[str, ...], release: Release) -> Assessment:
    if status.phase == "Deleted":  # `podReconciliation`
        deleted = dict.fromkeys(members, (Phase.ERROR, "container deleted"))
        return Assessment(Phase.ERROR, "pod deleted", has_finish_time=True, containers=deleted)

    main_names = members or ("main",)
    phase, message = Phase(status.phase), ""
    if status.phase == "Pending":
        message = _pending_reason(status)
    elif status.phase == "Failed":
        phase, message = _failed_reason(status, main_names, release)
    if not release.init_failure_is_error and any(container.exit_code for container in status.init_containers):
        phase = Phase.FAILED

    by_name = {container.name: container for container in status.containers}
    exit_code = by_name["main"].exit_code if "main" in by_name else None
    return Assessment(
        phase,
        message,
        exit_code=None if exit_code is None else str(exit_code),
        has_finish_time=status.phase in ("Succeeded", "Failed") and bool(status.containers),
        containers={name: _member_state(by_name[name], status, release) for name in members if name in by_name},
        restart_message=_restart_message(status, main_names),
    )


def _pending_reason(status: PodStatus) -> str:
    """Argo's `getPendingReason`."""
    for container in status.containers:
        if container.state == "waiting":
            return f"{container.reason}: {container.message}" if container.message else container.reason
    return status.unschedulable and f"Unschedulable: {status.unschedulable}"


def _failed_reason(status: PodStatus, main_names: tuple[str, ...], release: Release) -> tuple[Phase, str]:
    """The pod's own message wins. Otherwise the first failed container decides: init, main, `wait`, then sidecars."""
    if status.message:
        return Phase.FAILED, status.message
    ranked = sorted(status.containers, key=lambda each: (each.name not in main_names, each.name != "wait"))
    for container in (*status.init_containers, *ranked):
        if container.state == "waiting":
            cause = f"{container.reason}: {container.message}"
            return Phase.ERROR, f"Pod failed before {container.name} container starts due to {cause}"
        if not container.exit_code:
            continue
        message = _describe(container, release) + (f": {container.message}" if container.message else "")
        if container.name in ("init", "wait") and container.name not in main_names:
            return Phase.ERROR, message
        # Argo stops sidecars with signals, so it overlooks those exit codes, also in the user's init containers.
        if container.name in main_names or container.exit_code not in (SIGKILL_EXIT, SIGTERM_EXIT):
            return Phase.FAILED, message
    if release.failed_pod_needs_wait_success and all(container.name != "wait" for container in status.containers):
        return Phase.FAILED, "pod failed: wait container did not complete successfully"
    return Phase.SUCCEEDED, ""


def _member_state(container: ContainerStatus, status: PodStatus, release: Release) -> tuple[Phase, str]:
    if container.exit_code == 0:
        return Phase.SUCCEEDED, ""
    if container.exit_code:
        phase = Phase.ERROR if container.exit_code == EXECUTOR_ERROR else Phase.FAILED
        return phase, f"{_describe(container, release)}: {container.message}"
    if status.phase == "Failed" and release.fails_unstarted_containers:
        return Phase.FAILED, "Pod Failed whilst container running"
    return Phase.PENDING if container.state == "waiting" else Phase.RUNNING, ""


def _restart_message(status: PodStatus, main_names: tuple[str, ...]) -> str | None:
    """Argo's `analyzePodForRestart`: the pod failed for one of a few reasons, and no main container had started."""
    has_started = any(each.name in main_names and each.state != "waiting" for each in status.containers)
    if status.phase != "Failed" or has_started or status.reason not in _RESTARTABLE_REASONS:
        return None
    return f"Pod auto-restarting due to {status.reason}: {status.message}"


def _describe(container: ContainerStatus, release: Release) -> str:
    prefix = f"{container.name}: " if release.names_container_in_message else ""
    return f"{prefix}{container.reason} (exit code {container.exit_code})"
