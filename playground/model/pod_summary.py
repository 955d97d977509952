"""The parts of a pod, beyond its `main` container, that the simulated cluster acts on."""

from collections.abc import Mapping
from typing import NamedTuple


class ContainerNames(NamedTuple):
    """A pod's containers, in the order of its spec."""

    init: tuple[str, ...] = ("init",)
    regular: tuple[str, ...] = ("wait", "main")
    main: str = "main"  # the one that an outcome describes unless it names another


class InPlaceRetries(NamedTuple):
    """A `containerSet.retryStrategy`, under which a container reruns its command without a new pod."""

    tries: int = 1  # Argo's `retries`, which counts the first try too
    delay: int | None = 0  # seconds between tries; None if Argo cannot read `duration`


class HostRule(NamedTuple):
    """One term of a pod's required node affinity, as far as it is about host names."""

    only: tuple[str, ...] | None = None  # None for any host
    excluded: tuple[str, ...] = ()


class PodSummary(NamedTuple):
    """A whole pod as the scheduler, the kubelet and a ResourceQuota see it."""

    containers: ContainerNames = ContainerNames()
    requests: Mapping[str, str] = {}  # of all its containers together
    limits: Mapping[str, str] = {}
    pod_level_requests: Mapping[str, str] = {}  # from `podResources`, which then also gives the totals above
    pod_level_limits: Mapping[str, str] = {}  # these cap every container
    priority_class: str = ""
    host_rules: tuple[HostRule, ...] = ()  # a host must meet one of them, if there are any
    in_place_retries: InPlaceRetries = InPlaceRetries()
