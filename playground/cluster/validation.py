"""The API server's validation of a pod (Kubernetes 1.34), in its order and with its messages.

They cover what a workflow's tags and patches tend to get wrong: names, images, `env`, mounts, resources, labels and
the deadline. Probes, ports, affinity, security settings and the sources of volumes are taken to be right.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence

from playground.cluster import names
from playground.cluster.quantity import Quantity
from playground.cluster.resources import Resources, pod_level
from playground.lang.go.fmt import quote
from playground.model.document import Json

_MAX_DEADLINE = 2**31 - 1
_CONTAINER_RESOURCES = ("cpu", "memory", "ephemeral-storage")
_STANDARD_RESOURCE = re.compile(r"(requests\.|limits\.)?(cpu|memory|ephemeral-storage)|storage|pods|hugepages-.*")


def metadata_errors(name: str, labels: Mapping[str, str]) -> list[str]:
    errors = _invalid("metadata.name", name, names.subdomain_errors(name))
    return [*errors, *_label_errors("metadata.labels", labels)] if labels else errors


def deadline_errors(seconds: int | None) -> list[str]:
    if seconds is None or 1 <= seconds <= _MAX_DEADLINE:
        return []
    return [f"spec.activeDeadlineSeconds: Invalid value: {seconds}: must be between 1 and {_MAX_DEADLINE}, inclusive"]


def spec_errors(spec: Json, resources: Mapping[str, Sequence[Resources]], total: Resources) -> Iterator[str]:
    """`resources` holds those of `containers` and of `initContainers`, and `total` the pod's totals."""
    if not spec.get("containers"):
        yield "spec.containers: Required value"
    volumes = {volume.get("name") for volume in spec.get("volumes", ())}
    claims = sorted({claim.get("name", "") for claim in spec.get("resourceClaims", ())})
    seen = set()
    for field, stored in resources.items():
        for index, container in enumerate(spec.get(field, ())):
            path, name = f"spec.{field}[{index}]", container.get("name", "")
            yield from _container_errors(path, container, volumes)
            yield from _resource_errors(f"{path}.resources", stored[index], _container_resource_name_errors)
            yield from _claim_errors(f"{path}.resources", container.get("resources", {}), claims)
            if name in seen:
                yield f"{path}.name: Duplicate value: {quote(name)}"
            seen.add(name)
    if "resources" in spec:
        yield from _pod_resource_errors(spec["resources"], resources["containers"], total)
    yield from _unsupported("spec.restartPolicy", spec.get("restartPolicy"), "Always", "OnFailure", "Never")
    yield from _label_errors("spec.nodeSelector", spec.get("nodeSelector", {}))
    yield from _reference_errors(spec, "serviceAccountName")


def late_errors(spec: Json) -> Iterator[str]:
    """The errors that the API server lists after that of `activeDeadlineSeconds`."""
    yield from _reference_errors(spec, "priorityClassName")
    for field in ("containers", "initContainers"):
        for index, container in enumerate(spec.get(field, ())):
            if (image := container.get("image", "")) != image.strip():
                yield from _invalid(
                    f"spec.{field}[{index}].image", image, ["must not have leading or trailing whitespace"]
                )


def _reference_errors(spec: Json, field: str) -> list[str]:
    return _invalid(f"spec.{field}", spec[field], names.subdomain_errors(spec[field])) if spec.get(field) else []


def _container_errors(path: str, container: Json, volumes: Collection[str]) -> Iterator[str]:
    name = container.get("name", "")
    yield from _invalid(f"{path}.name", name, names.dns_label_errors(name)) if name else [_required(f"{path}.name")]
    if not container.get("image"):
        yield _required(f"{path}.image")
    for index, variable in enumerate(container.get("env", ())):
        yield from _env_errors(f"{path}.env[{index}]", variable)
    yield from _mount_errors(f"{path}.volumeMounts", container.get("volumeMounts", ()), volumes)
    yield from _unsupported(
        f"{path}.imagePullPolicy", container.get("imagePullPolicy"), "Always", "IfNotPresent", "Never"
    )


def _env_errors(path: str, variable: Json) -> Iterator[str]:
    name = variable.get("name", "")
    yield from _invalid(f"{path}.name", name, names.env_name_errors(name)) if name else [_required(f"{path}.name")]
    if (sources := variable.get("valueFrom")) is None:
        return
    if not sources:
        error = "must specify one of: `fieldRef`, `resourceFieldRef`, `configMapKeyRef` or `secretKeyRef`"
    elif variable.get("value"):
        error = "may not be specified when `value` is not empty"
    elif len(sources) > 1:
        error = "may not have more than one field specified at a time"
    else:
        return
    yield from _invalid(f"{path}.valueFrom", "", [error])


def _mount_errors(path: str, mounts: Iterable[Json], volumes: Collection[str]) -> Iterator[str]:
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


def _resource_errors(
    path: str, resources: Resources, name_errors: Callable[[str, str], Iterable[str]]
) -> Iterator[str]:
    for name, limit in resources.limits.items():
        yield from name_errors(f"{path}.limits[{name}]", name)
        yield from _amount_errors(f"{path}.limits[{name}]", name, limit)
    for name, request in resources.requests.items():
        yield from name_errors(f"{path}.requests[{name}]", name)
        yield from _amount_errors(f"{path}.requests[{name}]", name, request)
        is_exact = _is_extended(name) or name.startswith("hugepages-")
        if name not in resources.limits:
            if is_exact:
                yield _required(f"{path}.limits") + ": Limit must be set for non overcommitable resources"
        elif request.nanos > (limit := resources.limits[name]).nanos or (is_exact and request.nanos < limit.nanos):
            relation = "equal to" if is_exact else "less than or equal to"
            yield from _invalid(
                f"{path}.requests", request.canonical, [f"must be {relation} {name} limit of {limit.canonical}"]
            )


def _container_resource_name_errors(path: str, name: str) -> Iterator[str]:
    yield from _resource_name_errors(path, name)
    if "/" not in name and name not in _CONTAINER_RESOURCES and not name.startswith("hugepages-"):
        yield from _invalid(path, name, ["must be a standard resource for containers"])
    elif "/" in name and "kubernetes.io/" not in name and not _is_extended(name):
        yield from _invalid(path, name, ["doesn't follow extended resource name standard"])


def _pod_resource_name_errors(path: str, name: str) -> Iterable[str]:
    if (errors := _resource_name_errors(path, name)) or name.startswith("hugepages-"):
        return errors
    return _unsupported(path, name, "cpu", "hugepages-", "memory")


def _resource_name_errors(path: str, name: str) -> list[str]:
    errors = names.qualified_name_errors(name)
    if not errors and "/" not in name and not _STANDARD_RESOURCE.fullmatch(name):
        errors = ("must be a standard resource type or fully qualified",)
    return _invalid(path, name, errors)


def _amount_errors(path: str, name: str, amount: Quantity) -> Iterator[str]:
    if amount.nanos < 0:
        yield from _invalid(path, amount.canonical, ["must be greater than or equal to 0"])
    if _is_extended(name) and amount.nanos % 10**9:
        yield from _invalid(path, amount.canonical, ["must be an integer"])


def _is_extended(name: str) -> bool:
    """Whether it is a device such as a GPU, which comes in whole units and cannot be shared."""
    return "/" in name and "kubernetes.io/" not in name and not names.qualified_name_errors(name)


def _claim_errors(path: str, resources: Json, known: Sequence[str]) -> Iterator[str]:
    listing = f": {', '.join(known)}" if known else " which is empty"
    for index, claim in enumerate(resources.get("claims", ())):
        if (name := claim.get("name", "")) not in known:
            rule = f"must be one of the names in pod.spec.resourceClaims{listing}"
            yield (
                f"{path}.claims[{index}]: Not found: {quote(name)}: {rule}"
                if name
                else _required(f"{path}.claims[{index}]")
            )


def _pod_resource_errors(written: Json, containers: Sequence[Resources], total: Resources) -> Iterator[str]:
    """`resources` at the top of a spec is a budget for the whole pod, and gives no container anything."""
    requests, limits = pod_level(written, total)
    yield from _resource_errors("spec.resources", Resources(requests, limits), _pod_resource_name_errors)
    for name, needed in total.requests.items():
        if name in requests and requests[name].nanos < needed.nanos:
            rule = f"must be greater than or equal to aggregate container requests of {needed.canonical}"
            yield from _invalid(f"spec.resources.requests[{name}]", requests[name].canonical, [rule])
    for index, container in enumerate(containers):
        for name, limit in container.limits.items():
            if name in limits and limit.nanos > limits[name].nanos:
                rule = f"must be less than or equal to pod limits of {limits[name].canonical}"
                yield from _invalid(f"spec.resources.containers[{index}][{name}].limits", limit.canonical, [rule])


def _label_errors(path: str, labels: Mapping[str, str]) -> Iterator[str]:
    for key, value in labels.items():
        yield from _invalid(path, key, names.qualified_name_errors(key))
        yield from _invalid(path, value, names.label_value_errors(value))


def _invalid(path: str, value: str, errors: Iterable[str]) -> list[str]:
    return [f"{path}: Invalid value: {quote(value)}: {error}" for error in errors]


def _required(path: str) -> str:
    return f"{path}: Required value"


def _unsupported(path: str, value: str | None, *supported: str) -> Iterator[str]:
    if value and value not in supported:
        yield f"{path}: Unsupported value: {quote(value)}: supported values: {', '.join(map(quote, supported))}"
