"""ResourceQuotas: the resources that a namespace's pods may hold together (Kubernetes' `ResourceQuota` admission).

The run's own pods are the only ones in the namespace, so a quota's `status.used` is not read.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from playground.cluster import quantity
from playground.cluster.quantity import Quantity
from playground.cluster.resources import Amounts, Resources
from playground.lang.go.fmt import quote
from playground.model.document import Json
from playground.model.errors import ArgoError
from playground.model.records import Pod

_COMPUTE = ("cpu", "memory")
_ONE = quantity.parse("1")


class QuotaExceeded(ArgoError):
    """A pod that a quota has no room for at the moment. Argo takes this for a transient error."""

    def __init__(self, message: str, quota: str, resources: tuple[str, ...], *, never_fits: bool) -> None:
        super().__init__(message)
        self.quota = quota
        self.resources = resources  # the keys of `spec.hard` that are exceeded
        self.never_fits = never_fits  # the pod alone is over the limit


class _Quota(NamedTuple):
    name: str
    hard: Amounts
    scopes: tuple[Json, ...]  # in the form of `scopeSelector.matchExpressions`
    used: Counter[str]  # in the `nanos` of a quantity

    def exceeded(self, usage: Amounts) -> list[str]:
        return [
            name
            for name, limit in self.hard.items()
            if name in usage and usage[name].nanos and self.used[name] + usage[name].nanos > limit.nanos
        ]


class Quotas:
    """The ResourceQuotas of a namespace, with what the pods that were admitted hold of each."""

    def __init__(self, documents: Sequence[Json]) -> None:
        self._quotas = [_read(document) for document in documents]

    def __bool__(self) -> bool:
        return bool(self._quotas)

    def fits(self, pod: Pod) -> bool:
        """Whether `admit` would succeed now."""
        return not any(quota.exceeded(usage) for quota, usage in self._charges(pod))

    def admit(self, pod: Pod) -> None:
        """Count the pod against every quota that covers it. Raises QuotaExceeded, and then counts nothing."""
        charges = list(self._charges(pod))
        for quota, usage in charges:
            if exceeded := quota.exceeded(usage):
                raise _exceeded_error(pod, quota, usage, exceeded)
        for quota, usage in charges:
            quota.used.update({name: amount.nanos for name, amount in usage.items()})

    def release(self, pod: Pod) -> None:
        """Give back what an admitted pod held, once it has ended or is gone."""
        for quota, usage in self._charges(pod):
            quota.used.subtract({name: amount.nanos for name, amount in usage.items()})

    def key(self, pod: Pod) -> Hashable:
        """A value that is equal for pods that ask the same of the same quotas."""
        return tuple(
            (quota.name, *(usage[name].nanos if name in usage else 0 for name in quota.hard))
            for quota, usage in self._charges(pod)
        )

    def unspecified(self, pod: Pod, containers: Mapping[str, Resources]) -> str:
        """The error for containers that do not state the CPU or memory that a quota counts; empty if all do."""
        if pod.summary.pod_level_requests:
            return ""
        for quota, _ in self._charges(pod):
            missing = []
            for name in quota.hard:
                side, _, resource = name.rpartition(".")
                if resource in _COMPUTE and side in ("", "requests", "limits"):
                    lacking = [
                        container
                        for container, (requests, limits) in sorted(containers.items())
                        if resource not in (limits if side == "limits" else requests)
                    ]
                    missing += [f"{name} for: {','.join(lacking)}"] if lacking else []
            if missing:
                return f"failed quota: {quota.name}: must specify {'; '.join(missing)}"
        return ""

    def _charges(self, pod: Pod) -> Iterator[tuple[_Quota, Amounts]]:
        usage = _usage(pod) if self._quotas else {}
        return ((quota, usage) for quota in self._quotas if all(_in_scope(pod, scope) for scope in quota.scopes))


def _read(document: Json) -> _Quota:
    spec = document.get("spec", {})
    scopes = [{"scopeName": name, "operator": "Exists"} for name in spec.get("scopes", ())]
    return _Quota(
        name=document.get("metadata", {}).get("name", ""),
        hard={name: quantity.stored(text) for name, text in sorted(spec.get("hard", {}).items())},
        scopes=(*scopes, *spec.get("scopeSelector", {}).get("matchExpressions", ())),
        used=Counter(),
    )


def _usage(pod: Pod) -> dict[str, Quantity]:
    """What a pod counts for, under each name that a quota can use (`podComputeUsageHelper`)."""
    usage = {"pods": _ONE, "count/pods": _ONE}
    for name, text in pod.summary.requests.items():
        usage[f"requests.{name}"] = quantity.stored(text)
        if "/" not in name:
            usage[name] = quantity.stored(text)
    for name in (*_COMPUTE, "ephemeral-storage"):
        if name in pod.summary.limits:
            usage[f"limits.{name}"] = quantity.stored(pod.summary.limits[name])
    return usage


def _in_scope(pod: Pod, scope: Json) -> bool:
    """Kubernetes' `podMatchesScopeFunc`."""
    name, operator = str(scope.get("scopeName")), str(scope.get("operator"))
    match name:
        case "Terminating" | "NotTerminating":
            return (pod.active_deadline is not None) == (name == "Terminating")
        case "BestEffort" | "NotBestEffort":
            sides = (pod.summary.requests, pod.summary.limits)
            has_resources = any(side.get(resource, "0") != "0" for side in sides for resource in _COMPUTE)
            return has_resources == (name == "NotBestEffort")
        case "PriorityClass":
            own = pod.summary.priority_class
            if operator in ("In", "NotIn"):
                return (own in scope.get("values", ())) == (operator == "In")
            return bool(own) == (operator == "Exists")
    return False


def _exceeded_error(pod: Pod, quota: _Quota, usage: Amounts, exceeded: list[str]) -> QuotaExceeded:
    used = {name: quantity.from_nanos(quota.used[name], like=usage[name]) for name in exceeded}
    requested, held, limited = (
        ",".join(f"{name}={amounts[name].canonical}" for name in exceeded) for amounts in (usage, used, quota.hard)
    )
    return QuotaExceeded(
        f"pods {quote(pod.name)} is forbidden: exceeded quota: {quota.name}, "
        f"requested: {requested}, used: {held}, limited: {limited}",
        quota.name,
        tuple(exceeded),
        never_fits=any(usage[name].nanos > quota.hard[name].nanos for name in exceeded),
    )
