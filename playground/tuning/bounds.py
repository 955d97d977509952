"""The memory sizes that the cluster lets a template's `main` container have."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from playground.cluster import quantity
from playground.cluster.quota import Quotas
from playground.tuning.target import Target


class Bound(NamedTuple):
    size: int  # bytes
    source: str  # to follow "the most that"


def smallest(target: Target) -> int:
    return max((size for size, _ in _of_limit_ranges(target, "min")), default=0)


def largest(target: Target) -> Bound | None:
    bounds = list(_of_limit_ranges(target, "max"))
    if node_memory := target.submission.scenario.node_memory:
        bounds.append(Bound(_bytes(node_memory) - _of_other_containers(target, "requests"), "the largest node has"))
    for quota in target.workflow.pod_settings.quotas:
        if target.pod is None or Quotas([quota]).key(target.pod):
            hard = quota.get("spec", {}).get("hard", {})
            for name, side in (("memory", "requests"), ("requests.memory", "requests"), ("limits.memory", "limits")):
                if name in hard:
                    size = _bytes(hard[name]) - _of_other_containers(target, side)
                    bounds.append(Bound(size, "the ResourceQuota allows"))
    return min(bounds, default=None)


def _of_limit_ranges(target: Target, end: str) -> Iterator[Bound]:
    for limit_range in target.workflow.pod_settings.limit_ranges:
        for item in (limit_range.get("spec") or {}).get("limits") or ():
            if item.get("type") in ("Container", "Pod") and (text := (item.get(end) or {}).get("memory")):
                others = _of_other_containers(target, "limits" if end == "max" else "requests")
                yield Bound(_bytes(text) - others * (item["type"] == "Pod"), "the LimitRange allows")


def _of_other_containers(target: Target, side: str) -> int:
    """What `wait` and the sidecars add to the pod's `requests` or `limits`."""
    if target.pod is None:
        return 0
    whole: Mapping[str, str] = getattr(target.pod.summary, side)
    own: Mapping[str, str] = getattr(target.pod, side)
    return max(_bytes(whole.get("memory", "0")) - _bytes(own.get("memory", "0")), 0)


def _bytes(text: str) -> int:
    return quantity.stored(text).value
