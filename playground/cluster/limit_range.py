"""LimitRanges: default resources, and bounds on a pod's own (Kubernetes' `LimitRanger` admission plugin)."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from playground.cluster.quantity import Quantity
from playground.cluster.resources import Amounts, Resources, amounts
from playground.model.document import Json


class _LimitRangeItem(NamedTuple):
    """One entry of `spec.limits`."""

    type: str
    minimum: Amounts
    maximum: Amounts
    ratio: Amounts
    defaults: Resources


class LimitRanges:
    """The LimitRanges of a namespace."""

    def __init__(self, documents: Sequence[Json]) -> None:
        self._ranges = [[_read(item) for item in (each.get("spec") or {}).get("limits") or ()] for each in documents]

        # The first LimitRange to give a default wins, but within one the last entry does.
        ranked = [item for items in reversed(self._ranges) for item in items if item.type == "Container"]
        self.defaults = Resources(
            {name: amount for item in ranked for name, amount in item.defaults.requests.items()},
            {name: amount for item in ranked for name, amount in item.defaults.limits.items()},
        )

    def violations(self, containers: Sequence[Resources], pod: Resources) -> list[str]:
        """The error messages of the first LimitRange that the pod violates."""
        subjects = {"Container": containers, "Pod": [pod]}
        for items in self._ranges:
            found = [
                text
                for item in items
                for resources in subjects.get(item.type, ())
                for text in _violations(item, resources)
            ]
            if found:
                return found
        return []


def _read(item: Json) -> _LimitRangeItem:
    minimum, maximum = amounts(item.get("min")), amounts(item.get("max"))
    limits = maximum | amounts(item.get("default"))
    defaults = Resources(minimum | limits | amounts(item.get("defaultRequest")), limits)
    return _LimitRangeItem(item.get("type", ""), minimum, maximum, amounts(item.get("maxLimitRequestRatio")), defaults)


def _violations(item: _LimitRangeItem, resources: Resources) -> Iterator[str]:
    sides = {"request": resources.requests, "limit": resources.limits}
    for word, bounds, sign, required, other in (
        ("minimum", item.minimum, -1, "request", "limit"),
        ("maximum", item.maximum, 1, "limit", "request"),
    ):
        for name, bound in bounds.items():
            rule = f"{word} {name} usage per {item.type} is {bound.canonical}"
            if name not in sides[required]:
                yield f"{rule}.  No {required} is specified"
                continue
            for side in (required, other):
                if name in sides[side] and sign * (sides[side][name].nanos - bound.nanos) > 0:
                    yield f"{rule}, but {side} is {sides[side][name].canonical}"
                    break

    for name, bound in item.ratio.items():
        rule = f"{name} max limit to request ratio per {item.type} is {bound.canonical}"
        if lacking := next((side for side, given in sides.items() if name not in given or not given[name].nanos), ""):
            yield f"{rule}, but no {lacking} is specified or {lacking} is 0"
        elif (
            ratio := _thousandths(resources.limits[name]) / _thousandths(resources.requests[name])
        ) * 1000 > _thousandths(bound):
            yield f"{rule}, but provided ratio is {ratio:f}"


def _thousandths(amount: Quantity) -> float:
    """Kubernetes works the ratio out in floating point, so one that is exactly at its bound can be refused."""
    return float(amount.nanos // 10**6 if abs(amount.value) < 10**15 else amount.value * 1000)
