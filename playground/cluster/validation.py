"""The API server's checks of a pod (Kubernetes 1.34), in its order and its words.

They cover what a workflow's tags and patches tend to get wrong: names, images, `env`, mounts, resources, labels and
the deadline. Probes, ports, affinity, security settings and the sources of volumes are taken to be right.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence

from playground.cluster import names
from playground.cluster.quantity import Quantity
from playground.cluster.resources import Amounts, Resources, amounts
from playground.lang.go.fmt import quote
from playground.model.document import Json

_MAX_DEADLINE = 2**31 - 1
_CONTAINER_RESOURCES = ("cpu", "memory", "ephemeral-storage")
_POD_RESOURCES = ("cpu", "memory")
_STANDARD_RESOURCE = re.compile(r"(requests\.|limits\.)?(cpu|memory|ephemeral-storage)|storage|pods|hugepages-.*")


def metadata_faults(name: str, labels: Mapping[str, str]) -> list[str]:
    faults = _invalid("metadata.name", name, names.subdomain_faults(name))
    return [*faults, *_label_faults("metadata.labels", labels)] if labels else faults


def deadline_faults(seconds: int | None) -> list[str]:
    if seconds is None or 1 <= seconds <= _MAX_DEADLINE:
        return []
    return [f"spec.activeDeadlineSeconds: Invalid value: {seconds}: must be between 1 and {_MAX_DEADLINE}, inclusive"]


def spec_faults(spec: Json, resources: Mapping[str, Sequence[Resources]], total: Resources) -> Iterator[str]:
    """`resources` holds those of `containers` and of `initContainers`, and `total` what they come to."""
    if not spec.get("containers"):
        yield "spec.containers: Required value"
    volumes = {volume.get("name") for volume in spec.get("volumes", ())}
    claims = sorted({claim.get("name", "") for claim in spec.get("resourceClaims", ())})
    seen = set()
    for field, stored in resources.items():
        for index, container in enumerate(spec.get(field, ())):
            path, name = f"spec.{field}[{index}]", container.get("name", "")
            yield from _container_faults(path, container, volumes)
            yield from _resource_faults(f"{path}.resources", stored[index], _container_resource_name_faults)
            yield from _claim_faults(f"{path}.resources", container.get("resources", {}), claims)
            if name in seen:
                yield f"{path}.name: Duplicate value: {quote(name)}"
            seen.add(name)
    if "resources" in spec:
        yield from _pod_resource_faults(spec["resources"], resources["containers"], total)
    yield from _unsupported("spec.restartPolicy", spec.get("restartPolicy"), "Always", "OnFailure", "Never")
    yield from _label_faults("spec.nodeSelector", spec.get("nodeSelector", {}))
    yield from _reference_faults(spec, "serviceAccountName")


def late_faults(spec: Json) -> Iterator[str]:
    """What is checked after the deadline."""
    yield from _reference_faults(spec, "priorityClassName")
    for field in ("containers", "initContainers"):
        for index, container in enumerate(spec.get(field, ())):
            if (image := container.get("image", "")) != image.strip():
                yield from _invalid(
                    f"spec.{field}[{index}].image", image, ["must not have leading or trailing whitespace"]
                )


def _reference_faults(spec: Json, field: str) -> list[str]:
    return _invalid(f"spec.{field}", spec[field], names.subdomain_faults(spec[field])) if spec.get(field) else []


def _container_faults(path: str, container: Json, volumes: Collection[str]) -> Iterator[str]:
    name = container.get("name", "")
    yield from _invalid(f"{path}.name", name, names.dns_label_faults(name)) if name else [_required(f"{path}.name")]
    if not container.get("image"):
        yield _required(f"{path}.image")
    for index, variable in enumerate(container.get("env", ())):
        yield from _env_faults(f"{path}.env[{index}]", variable)
    yield from _mount_faults(f"{path}.volumeMounts", container.get("volumeMounts", ()), volumes)
    yield from _unsupported(
        f"{path}.imagePullPolicy", container.get("imagePullPolicy"), "Always", "IfNotPresent", "Never"
    )


def _env_faults(path: str, variable: Json) -> Iterator[str]:
    name = variable.get("name", "")
    yield from _invalid(f"{path}.name", name, names.env_name_faults(name)) if name else [_required(f"{path}.name")]
    if (sources := variable.get("valueFrom")) is None:
        return
    if not sources:
        fault = "must specify one of: `fieldRef`, `resourceFieldRef`, `configMapKeyRef` or `secretKeyRef`"
    elif variable.get("value"):
        fault = "may not be specified when `value` is not empty"
    elif len(sources) > 1:
        fault = "may not have more than one field specified at a time"
    else:
        return
    yield from _invalid(f"{path}.valueFrom", "", [fault])


def _mount_faults(path: str, mounts: Iterable[Json], volumes: Collection[str]) -> Iterator[str]:
    taken = set()
    for index, mount in enumerate(mounts):
        name, directory = mount.get("name", ""), mount.get("mountPath", "")
        if not name:
            yield _required(f"{path}[{index}].name")
        if name not in volumes:
            yield f"{path}[{index}].name: Not found: {quote(name)}"
        if not directory:
            yield _required(f"{path}[{index}].mountPath")
        if directory in taken:
            yield from _invalid(f"{path}[{index}].mountPath", directory, ["must be unique"])
        taken.add(directory)


def _resource_faults(
    path: str, resources: Resources, name_faults: Callable[[str, str], Iterable[str]]
) -> Iterator[str]:
    for name, limit in resources.limits.items():
        yield from name_faults(f"{path}.limits[{name}]", name)
        yield from _amount_faults(f"{path}.limits[{name}]", name, limit)
    for name, request in resources.requests.items():
        yield from name_faults(f"{path}.requests[{name}]", name)
        yield from _amount_faults(f"{path}.requests[{name}]", name, request)
        is_exact = _is_extended(name) or name.startswith("hugepages-")
        if name not in resources.limits:
            if is_exact:
                yield _required(f"{path}.limits") + ": Limit must be set for non overcommitable resources"
        elif request.nanos > (limit := resources.limits[name]).nanos or (is_exact and request.nanos < limit.nanos):
            relation = "equal to" if is_exact else "less than or equal to"
            yield from _invalid(
                f"{path}.requests", request.canonical, [f"must be {relation} {name} limit of {limit.canonical}"]
            )


def _container_resource_name_faults(path: str, name: str) -> Iterator[str]:
    yield from _resource_name_faults(path, name)
    if "/" not in name and name not in _CONTAINER_RESOURCES and not name.startswith("hugepages-"):
        yield from _invalid(path, name, ["must be a standard resource for containers"])
    elif "/" in name and "kubernetes.io/" not in name and not _is_extended(name):
        yield from _invalid(path, name, ["doesn't follow extended resource name standard"])


def _pod_resource_name_faults(path: str, name: str) -> Iterable[str]:
    if (faults := _resource_name_faults(path, name)) or name.startswith("hugepages-"):
        return faults
    return _unsupported(path, name, "cpu", "hugepages-", "memory")


def _resource_name_faults(path: str, name: str) -> list[str]:
    faults = names.qualified_name_faults(name)
    if not faults and "/" not in name and not _STANDARD_RESOURCE.fullmatch(name):
        faults = ("must be a standard resource type or fully qualified",)
    return _invalid(path, name, faults)


def _amount_faults(path: str, name: str, amount: Quantity) -> Iterator[str]:
    if amount.nanos < 0:
        yield from _invalid(path, amount.canonical, ["must be greater than or equal to 0"])
    if _is_extended(name) and amount.nanos % 10**9:
        yield from _invalid(path, amount.canonical, ["must be an integer"])


def _is_extended(name: str) -> bool:
    """Whether it is a device such as a GPU, which comes in whole units and cannot be shared."""
    return "/" in name and "kubernetes.io/" not in name and not names.qualified_name_faults(name)


def _claim_faults(path: str, resources: Json, known: Sequence[str]) -> Iterator[str]:
    listing = f": {', '.join(known)}" if known else " which is empty"
    for index, claim in enumerate(resources.get("claims", ())):
        if (name := claim.get("name", "")) not in known:
            rule = f"must be one of the names in pod.spec.resourceClaims{listing}"
            yield (
                f"{path}.claims[{index}]: Not found: {quote(name)}: {rule}"
                if name
                else _required(f"{path}.claims[{index}]")
            )


def _pod_resource_faults(written: Json, containers: Sequence[Resources], total: Resources) -> Iterator[str]:
    """`resources` at the top of a spec is a budget for the whole pod, and gives no container anything."""
    limits = amounts(written.get("limits"))
    implied = {name: amount for name, amount in {**limits, **total.requests}.items() if name in _POD_RESOURCES}
    requests: Amounts = (implied if limits else {}) | amounts(written.get("requests"))
    yield from _resource_faults("spec.resources", Resources(requests, limits), _pod_resource_name_faults)
    for name, needed in total.requests.items():
        if name in requests and requests[name].nanos < needed.nanos:
            rule = f"must be greater than or equal to aggregate container requests of {needed.canonical}"
            yield from _invalid(f"spec.resources.requests[{name}]", requests[name].canonical, [rule])
    for index, container in enumerate(containers):
        for name, limit in container.limits.items():
            if name in limits and limit.nanos > limits[name].nanos:
                rule = f"must be less than or equal to pod limits of {limits[name].canonical}"
                yield from _invalid(f"spec.resources.containers[{index}][{name}].limits", limit.canonical, [rule])


def _label_faults(path: str, labels: Mapping[str, str]) -> Iterator[str]:
    for key, value in labels.items():
        yield from _invalid(path, key, names.qualified_name_faults(key))
        yield from _invalid(path, value, names.label_value_faults(value))


def _invalid(path: str, value: str, faults: Iterable[str]) -> list[str]:
    return [f"{path}: Invalid value: {quote(value)}: {fault}" for fault in faults]


def _required(path: str) -> str:
    return f"{path}: Required value"


def _unsupported(path: str, value: str | None, *supported: str) -> Iterator[str]:
    if value and value not in supported:
        yield f"{path}: Unsupported value: {quote(value)}: supported values: {', '.join(map(quote, supported))}"
