"""The pod spec that Argo builds for a template before any patch (`createWorkflowPod`), less what cannot matter.

The pods of a loop mostly differ only in their arguments, the values of their `env` and their deadline. The layout has
placeholders for those, so one patched and validated spec serves all the pods whose `shape` is the same.
"""

from collections.abc import Hashable
from typing import NamedTuple

from playground.argo.pod.error import PodError
from playground.model.document import Json
from playground.model.reason_codes import ReasonCode
from playground.model.releases import Release


class Placeholder(str):
    """A placeholder for `main`'s arguments, or for the value of one of its `env` entries (the text is the index)."""


class _OwnDeadline(int):
    """A placeholder for the deadline that comes from the template and the workflow."""


OWN_ARGS = Placeholder("args")
OWN_DEADLINE = _OwnDeadline(1)
ARGO_VARIABLE = "ARGO_CONTAINER_NAME"
"""Stands for all that Argo adds to `env`, so that a patch always finds a list to merge with."""

_ARGO_VOLUMES = ("var-run-argo", "tmp-dir-argo", "argo-staging", "input-artifacts")
_PAUSE_VARIABLES = ("ARGO_DEBUG_PAUSE_BEFORE", "ARGO_DEBUG_PAUSE_AFTER")
_CHECKED_FIELDS = ("image", "command", "resources", "volumeMounts", "imagePullPolicy")
_CHECKED_POD_FIELDS = (
    "sidecars",
    "initContainers",
    "volumes",
    "podResources",
    "resourceClaims",
    "archiveLocation",
    "automountServiceAccountToken",
    "executor",
)


class Workload(NamedTuple):
    """The containers that do a template's work."""

    kind: str  # the template's type
    containers: list[Json]
    main: Json  # the one that a result describes
    main_name: str


def workload(template: Json, release: Release) -> Workload:
    """The containers of a template that Argo runs as its main ones."""
    for kind in ("container", "script"):
        if kind in template:
            return Workload(kind, [template[kind]], template[kind], "main")
    if "containerSet" in template:
        mounts = template["containerSet"].get("volumeMounts", [])
        members = [
            member | {"name": member.get("name") or "main", "volumeMounts": member.get("volumeMounts", []) + mounts}
            for member in template["containerSet"].get("containers") or ()
        ]
        main: Json = next((member for member in members if member["name"] == "main"), members[-1] if members else {})
        return Workload("containerSet", members, main, main.get("name", "main"))
    executor = _executor("main", release)
    return Workload("resource" if "resource" in template else "data", [executor], executor, "main")


def shape(template: Json, work: Workload) -> Hashable:
    """A cache key that is equal for two templates only if `lay_out` gives the same for both."""
    parts: list[object] = [work.kind]
    for container in work.containers:
        get = container.get
        parts += (get("name"), get("image"), "command" in container, "args" in container, get("imagePullPolicy"))
        parts += (get("resources"), get("volumeMounts"), bool(get("source")))
        parts += [entry.get("name") if _is_literal(entry) else entry for entry in get("env", ())]
    parts += [(field, template[field]) for field in _CHECKED_POD_FIELDS if field in template]
    return repr(parts)


def lay_out(template: Json, work: Workload, settings: Json, spec: Json, release: Release) -> Json:
    """The unpatched pod spec. `settings` are copied in as they are, and `spec` is the workflow's. Raises PodError."""
    _check_executor_account(template, spec)
    mains = [
        _with_placeholders(container, work.main_name) if container is work.main else _container(container)
        for container in work.containers
    ]
    sidecars = [_container(container) for container in template.get("sidecars", ())]
    init_containers = [_container(container) for container in template.get("initContainers", ())]
    archives_logs = template.get("archiveLocation", {}).get("archiveLogs", spec.get("archiveLogs"))
    has_wait = work.kind != "data" and (work.kind != "resource" or archives_logs)
    is_paused = any(entry["name"] in _PAUSE_VARIABLES for container in mains for entry in container["env"])
    pod = {
        "containers": [*([_container(_executor("wait", release))] if has_wait else ()), *mains, *sidecars],
        "initContainers": [_container(_executor("init", release)), *init_containers],
        "volumes": _volumes([*mains, *init_containers, *sidecars], template, spec),
        "activeDeadlineSeconds": None if is_paused else OWN_DEADLINE,
        **settings,
        "resources": template.get("podResources", spec.get("podResources")),
        "resourceClaims": template.get("resourceClaims") or spec.get("resourceClaims"),
    }
    return {field: value for field, value in pod.items() if value is not None}


def _check_executor_account(template: Json, spec: Json) -> None:
    field = "automountServiceAccountToken"
    has_account = any(layer.get("executor", {}).get("serviceAccountName") for layer in (template, spec))
    if template.get(field, spec.get(field)) is False and not has_account:
        raise PodError(
            f"executor.serviceAccountName must not be empty if {field} is false",
            ReasonCode.ERROR,
            "With no token mounted, Argo's executor needs an account of its own in `executor.serviceAccountName`.",
            field=field,
            level="template" if field in template else "workflow",
        )


def _executor(name: str, release: Release) -> Json:
    return {"name": name, "image": f"quay.io/argoproj/argoexec:{release.version}", "command": ["argoexec"]}


def _container(written: Json) -> Json:
    env = [{"name": ""} | entry for entry in written.get("env", ())]
    fields = {field: written[field] for field in _CHECKED_FIELDS if field in written}
    return {"name": written.get("name", ""), "resources": {}, **fields, "env": [*env, {"name": ARGO_VARIABLE}]}


def _with_placeholders(written: Json, name: str) -> Json:
    container: Json = _container(written) | {"name": name}
    for index, entry in enumerate(container["env"][:-1]):
        if _is_literal(entry):
            entry["value"] = Placeholder(index)
    if "args" in written or written.get("source"):
        container["args"] = [OWN_ARGS]
    return container


def _is_literal(env_entry: Json) -> bool:
    return "value" in env_entry and "valueFrom" not in env_entry


def _volumes(containers: list[Json], template: Json, spec: Json) -> list[Json]:
    """A pod gets all of its template's volumes, but of the workflow's only those that the template mounts."""
    names = [*_ARGO_VOLUMES, *(volume.get("name", "") for volume in template.get("volumes", ()))]
    declared = [*spec.get("volumes", ()), *(claim.get("metadata") for claim in spec.get("volumeClaimTemplates", ()))]
    offered = [str(volume.get("name")) for volume in declared if isinstance(volume, dict)]
    for container in containers:
        for name in (mount.get("name", "") for mount in container.get("volumeMounts", ())):
            if name in names[len(_ARGO_VOLUMES) :]:
                continue
            if name not in offered and not any("{{" in candidate for candidate in offered):
                cause = f"`{container['name']}` mounts `{name}`, which no `volumes` or `volumeClaimTemplates` declares."
                raise PodError(f"volume '{name}' not found in workflow spec", ReasonCode.ERROR, cause)
            names.append(name)
    return [{"name": name} for name in names]
