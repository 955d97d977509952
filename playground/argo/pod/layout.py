"""The pod spec that Argo builds for a template before any patch (`createWorkflowPod`), less what cannot matter.

The pods of a loop mostly differ only in their arguments, the values of their `env` and their deadline. The layout has
placeholders for those, so one patched and validated spec serves all the pods whose `shape` is the same.
"""

from collections.abc import Hashable
from typing import NamedTuple

from playground.argo.pod.error import PodError
from playground.argo.templates import template_type
from playground.cluster.merge import patch_pod_spec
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
    executor_settings: Json  # the controller's `executor`


def workload(template: Json, release: Release, main_defaults: Json, executor_settings: Json) -> Workload:
    """The containers that Argo runs as a template's main ones, each merged over the controller's `mainContainer`."""
    kind, main_name = template_type(template), "main"
    if kind in ("container", "script"):
        containers = [template[kind]]
    elif kind == "containerSet":
        mounts = template[kind].get("volumeMounts", [])
        containers = [
            member | {"name": member.get("name") or "main", "volumeMounts": member.get("volumeMounts", []) + mounts}
            for member in template[kind].get("containers") or ()
        ]
        if containers and all(member["name"] != "main" for member in containers):
            main_name = containers[-1]["name"]
    else:
        containers = [_executor("main", release, executor_settings)]
    if main_defaults:
        containers = [patch_pod_spec(main_defaults, container) for container in containers]
    mains = (container for container in containers if kind != "containerSet" or container["name"] == main_name)
    return Workload(kind, containers, next(mains, {}), main_name, executor_settings)


def shape(template: Json, work: Workload) -> Hashable:
    """A cache key that is equal for two templates only if `lay_out` gives the same for both."""
    parts: list[object] = [work.kind, template.get("containerSet", {}).get("retryStrategy")]
    for container in work.containers:
        get = container.get
        parts += (get("name"), get("image"), "command" in container, "args" in container, get("imagePullPolicy"))
        parts += (get("resources"), get("volumeMounts"), bool(get("source")))
        parts += [entry.get("name") if _is_literal(entry) else entry for entry in get("env", ())]
    parts += [(field, template[field]) for field in _CHECKED_POD_FIELDS if field in template]
    return repr(parts)


def lay_out(template: Json, work: Workload, inherited: Json, spec: Json, release: Release) -> Json:
    """The unpatched pod spec. The `inherited` fields are copied in, and `spec` is the workflow's. Raises PodError."""
    _check_executor_account(template, spec)
    mains = [
        _with_placeholders(container, work.main_name) if container is work.main else _container(container)
        for container in work.containers
    ]
    sidecars = [_container(container) for container in template.get("sidecars", ())]
    init_containers = [_container(container) for container in template.get("initContainers", ())]
    archives_logs = template.get("archiveLocation", {}).get("archiveLogs", spec.get("archiveLogs"))
    has_wait = work.kind != "data" and (work.kind != "resource" or (archives_logs and release.resource_logs_need_wait))
    is_paused = any(entry["name"] in _PAUSE_VARIABLES for container in mains for entry in container["env"])
    pod = {
        "containers": [
            *([_container(_executor("wait", release, work.executor_settings))] if has_wait else ()),
            *mains,
            *sidecars,
        ],
        "initContainers": [_container(_executor("init", release, work.executor_settings)), *init_containers],
        "volumes": _volumes([*mains, *init_containers, *sidecars], template, spec),
        "activeDeadlineSeconds": None if is_paused else OWN_DEADLINE,
        **inherited,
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


def _executor(name: str, release: Release, settings: Json) -> Json:
    """Argo's `newExecContainer`."""
    configured: Json = {field: settings[field] for field in ("resources", "env") if field in settings}
    image = f"quay.io/argoproj/argoexec:{release.version}"
    return {"name": name, "image": image, "command": ["argoexec"], **configured}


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
                raise PodError(
                    f"volume '{name}' not found in workflow spec",
                    ReasonCode.ERROR,
                    cause,
                    field=_mount_field(template, name),
                )
            names.append(name)
    return [{"name": name} for name in names]


def _mount_field(template: Json, volume: str) -> str:
    """The field in which the main container mounts a volume. Empty if only another container does."""
    for key in ("container", "script", "containerSet"):
        if any(mount.get("name", "") == volume for mount in template.get(key, {}).get("volumeMounts", ())):
            return f"{key}.volumeMounts"
    return ""
