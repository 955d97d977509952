"""What the API server does with a new pod: it fills in resources, validates, and holds it to the LimitRanges."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from playground.cluster import resources, validation
from playground.cluster.limit_range import LimitRanges
from playground.cluster.resources import Resources
from playground.lang.go.fmt import quote
from playground.model.document import Json


class Review(NamedTuple):
    """The verdict on a spec. It leaves out the name, labels and deadline, so that like pods can share it."""

    containers: Sequence[Resources]  # as stored, in the order of `spec.containers`
    faults: Sequence[str]
    late_faults: Sequence[str]
    breaches: Sequence[str]

    def refusal(self, name: str, labels: Mapping[str, str], active_deadline: int | None) -> str:
        """Why the API server refuses a pod with this spec; empty if it accepts it."""
        faults = [
            *validation.metadata_faults(name, labels),
            *self.faults,
            *validation.deadline_faults(active_deadline),
            *self.late_faults,
        ]
        if faults:
            return f"Pod {quote(name)} is invalid: {_listing(faults)}"
        return f"pods {quote(name)} is forbidden: {_listing(self.breaches)}" if self.breaches else ""


def review(spec: Json, limit_ranges: LimitRanges) -> Review:
    """`spec` is as `pod_spec.decode` gives it."""
    stored = {
        field: [resources.of_container(container, limit_ranges.defaults) for container in spec.get(field, ())]
        for field in ("containers", "initContainers")
    }
    containers, init_containers = stored.values()
    total = resources.of_pod(containers, init_containers)
    return Review(
        containers,
        list(validation.spec_faults(spec, stored, total)),
        list(validation.late_faults(spec)),
        limit_ranges.breaches(containers + init_containers, total),
    )


def _listing(faults: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(faults))
    return distinct[0] if len(distinct) == 1 else f"[{', '.join(distinct)}]"
