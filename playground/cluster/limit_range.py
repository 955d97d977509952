"""What a namespace's LimitRanges give to a pod and ask of it (Kubernetes' `LimitRanger` admission plugin)."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from playground.cluster.quantity import Quantity
from playground.cluster.resources import Amounts, Resources, amounts
from playground.model.document import Json


class _Item(NamedTuple):
    """One entry of `spec.limits`."""

    type: str
    least: Amounts
    most: Amounts
    ratio: Amounts
    defaults: Resources


class LimitRanges:
    def __init__(self, documents: Sequence[Json]) -> None:
        self._ranges = [[_read(item) for item in (each.get("spec") or {}).get("limits") or ()] for each in documents]

        # The first LimitRange to give a default wins, but within one the last entry does.
        ranked = [item for items in reversed(self._ranges) for item in items if item.type == "Container"]
        self.defaults = Resources(
            {name: amount for item in ranked for name, amount in item.defaults.requests.items()},
            {name: amount for item in ranked for name, amount in item.defaults.limits.items()},
        )

    def breaches(self, containers: Sequence[Resources], pod: Resources) -> list[str]:
        """What the first LimitRange that is broken has to say."""
        subjects = {"Container": containers, "Pod": [pod]}
        for items in self._ranges:
            found = [text for item in items for has in subjects.get(item.type, ()) for text in _breaches(item, has)]
            if found:
                return found
        return []


def _read(item: Json) -> _Item:
    least, most = amounts(item.get("min")), amounts(item.get("max"))
    limits = most | amounts(item.get("default"))
    defaults = Resources(least | limits | amounts(item.get("defaultRequest")), limits)
    return _Item(item.get("type", ""), least, most, amounts(item.get("maxLimitRequestRatio")), defaults)


def _breaches(item: _Item, has: Resources) -> Iterator[str]:
    sides = {"request": has.requests, "limit": has.limits}
    for word, bounds, sign, required, other in (
        ("minimum", item.least, -1, "request", "limit"),
        ("maximum", item.most, 1, "limit", "request"),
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
        elif (ratio := _thousandths(has.limits[name]) / _thousandths(has.requests[name])) * 1000 > _thousandths(bound):
            yield f"{rule}, but provided ratio is {ratio:f}"


def _thousandths(amount: Quantity) -> float:
    """Kubernetes works the ratio out in floating point, so one that is exactly at its bound can be refused."""
    return float(amount.nanos // 10**6 if abs(amount.value) < 10**15 else amount.value * 1000)
