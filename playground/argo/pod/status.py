"""What the controller makes of a pod's status (`assessNodeStatus`, `inferFailedReason`, `podReconciliation`)."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from playground.cluster.kubelet import EXECUTOR_FAULT, Ending, PodPlan, PodStatus
from playground.model.document import Json
from playground.model.releases import Release


class Assessment(NamedTuple):
    phase: str
    message: str = ""
    exit_code: str | None = None
    has_finish_time: bool = True
    reports_outputs: bool = False
    containers: Mapping[str, tuple[str, str]] = {}  # phase and message of each container of a set that has news


def assess(fate: PodPlan, template: Json, release: Release) -> Assessment:
    """The node's state once its pod has ended; for a pod that is never scheduled, while it waits."""
    if "http" in template or "plugin" in template:
        return _assess_request(fate)
    members = template.get("containerSet", {}).get("containers")
    names = tuple(member.get("name") or "main" for member in members) if members else ()
    return _assess_pod(fate.status, names, release)


def _assess_request(fate: PodPlan) -> Assessment:
    """Argo's agent runs these, so there is no container and no exit code."""
    if fate.status.phase == "Succeeded":
        return Assessment("Succeeded", reports_outputs=True)
    outcome = fate.played.outcome
    return Assessment("Failed", (outcome and outcome.message) or "", reports_outputs=True)


@lru_cache(maxsize=256)
def _assess_pod(status: PodStatus, names: tuple[str, ...], release: Release) -> Assessment:
    if status.phase == "Pending":
        return Assessment("Pending", status.message, has_finish_time=False)
    if status.phase == "Deleted":
        return Assessment("Error", "pod deleted", containers=dict.fromkeys(names, ("Error", "container deleted")))

    main_name = "main" if "main" in names or not names else names[-1]
    phase, message = _verdict(status, main_name, release)
    return Assessment(
        phase,
        message,
        exit_code=str(status.main.exit_code) if status.main and main_name == "main" else None,
        has_finish_time=status.init is not None,
        reports_outputs=status.wait is not None and status.wait.exit_code == 0,
        containers=_containers(status, names, main_name, release),
    )


def _verdict(status: PodStatus, main_name: str, release: Release) -> tuple[str, str]:
    """The pod's own message wins; else the first container that failed decides."""
    if status.message:
        return "Failed", status.message
    for name, ending, phase in (
        ("init", status.init, "Error" if release.init_failure_is_error else "Failed"),
        (main_name, status.main, "Failed"),
        ("wait", status.wait, "Error"),
    ):
        if ending and ending.exit_code:
            return phase, _describe(name, ending, release) + (f": {ending.message}" if ending.message else "")
    return "Succeeded", ""


def _containers(
    status: PodStatus, names: tuple[str, ...], main_name: str, release: Release
) -> dict[str, tuple[str, str]]:
    if status.init is None:
        return {}
    if (main := status.main) is None:
        # Kubernetes reports the containers behind a failed init container as waiting.
        waiting = ("Failed", "Pod Failed whilst container running")
        return dict.fromkeys(names, waiting if release.fails_unstarted_containers else ("Pending", ""))
    states = dict.fromkeys(names, ("Succeeded", ""))
    if names and main.exit_code:
        phase = "Error" if main.exit_code == EXECUTOR_FAULT else "Failed"
        states[main_name] = phase, f"{_describe(main_name, main, release)}: {main.message}"
    return states


def _describe(name: str, ending: Ending, release: Release) -> str:
    prefix = f"{name}: " if release.names_container_in_message else ""
    return f"{prefix}{ending.reason} (exit code {ending.exit_code})"
