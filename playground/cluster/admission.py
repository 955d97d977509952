"""Admission of a new pod: the API server fills in default resources, validates it and checks the LimitRanges."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from playground.cluster import resources, validation
from playground.cluster.limit_range import LimitRanges
from playground.cluster.resources import Resources
from playground.lang.go.fmt import quote
from playground.model.document import Json


class Refusal(NamedTuple):
    """The API server's refusal of a pod."""

    message: str
    errors: str  # the message without the pod's name
    field: str  # the field of the pod or container that the first error is about


class Review(NamedTuple):
    """The result of admitting a spec. It leaves out the name, labels and deadline, so similar pods can share it."""

    containers: Mapping[str, Resources]  # as stored, by name; init containers too
    total: Resources
    errors: Sequence[str]
    late_errors: Sequence[str]
    violations: Sequence[str]

    def refusal(self, name: str, labels: Mapping[str, str], active_deadline: int | None) -> Refusal | None:
        """The API server's refusal of a pod with this spec, or None if it accepts it."""
        errors = [
            *validation.metadata_errors(name, labels),
            *self.errors,
            *validation.deadline_errors(active_deadline),
            *self.late_errors,
        ]
        if errors:
            listing = _listing(errors)
            return Refusal(f"Pod {quote(name)} is invalid: {listing}", listing, _field_of(errors[0]))
        if self.violations:
            listing = _listing(self.violations)
            return Refusal(f"pods {quote(name)} is forbidden: {listing}", listing, "resources")
        return None


def review(spec: Json, limit_ranges: LimitRanges) -> Review:
    """Admit a spec that `pod_spec.decode` has decoded."""
    stored = {
        field: [resources.of_container(container, limit_ranges.defaults) for container in spec.get(field, ())]
        for field in ("containers", "initContainers")
    }
    containers, init_containers = stored.values()
    total = resources.of_pod(containers, init_containers)
    return Review(
        containers={
            container.get("name", ""): each
            for field in ("initContainers", "containers")
            for container, each in zip(spec.get(field, ()), stored[field], strict=True)
        },
        total=total,
        errors=list(validation.spec_errors(spec, stored, total)),
        late_errors=list(validation.late_errors(spec)),
        violations=limit_ranges.violations(containers + init_containers, total),
    )


def _field_of(error: str) -> str:
    """Kubernetes starts an error with a path: `spec.containers[1].env[0].name` is about `env`."""
    match = re.match(r"(?:spec\.)?(?:\w+\[\d+\]\.)?(\w+)", error)
    return match[1] if match else ""


def _listing(errors: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(errors))
    return distinct[0] if len(distinct) == 1 else f"[{', '.join(distinct)}]"
