"""The requests and limits of a container or a whole pod, as the API server stores them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from playground.cluster import quantity
from playground.cluster.quantity import Quantity
from playground.model.document import Json

Amounts = Mapping[str, Quantity]


class Resources(NamedTuple):
    """Requests and limits by resource name."""

    requests: Amounts
    limits: Amounts


def amounts(written: Mapping[str, str] | None) -> dict[str, Quantity]:
    return {name: quantity.stored(text) for name, text in sorted((written or {}).items())}


def of_container(container: Json, defaults: Resources) -> Resources:
    """A missing request is filled from the container's own limit, and only then from the defaults."""
    written = container.get("resources", {})
    limits = amounts(written.get("limits"))
    return Resources({**defaults.requests, **limits, **amounts(written.get("requests"))}, {**defaults.limits, **limits})


def of_pod(containers: Sequence[Resources], init_containers: Sequence[Resources]) -> Resources:
    """Containers run side by side, so they add up; init containers run alone, so only the largest counts."""
    return Resources(
        _peak([each.requests for each in containers], [each.requests for each in init_containers]),
        _peak([each.limits for each in containers], [each.limits for each in init_containers]),
    )


def pod_level(written: Json, total: Resources) -> Resources:
    """A pod's own `resources`. With limits, a missing request is the containers' total, or else the limit."""
    limits = amounts(written.get("limits"))
    implied = {name: amount for name, amount in {**limits, **total.requests}.items() if name in ("cpu", "memory")}
    return Resources((implied if limits else {}) | amounts(written.get("requests")), limits)


def _peak(together: list[Amounts], alone: list[Amounts]) -> Amounts:
    peak = {}
    for name in sorted({name for each in (*together, *alone) for name in each}):
        total = quantity.total([each[name] for each in together if name in each])
        peak[name] = max([total, *(each[name] for each in alone if name in each)], key=lambda amount: amount.nanos)
    return peak
