"""The causes of pod failures, each with all the endings that Argo can see for it.

People think in causes, such as a reclaimed spot node, but a retry strategy sees only how the pod ended. It covers a
cause only if it retries every ending. The table follows the kubelet of Kubernetes 1.34.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from playground.model.scenario import Outcome


class Ending(NamedTuple):
    """One way in which a cause can end a pod."""

    label: str  # unique within its cause
    outcome: Outcome
    condition: str  # a sentence that says when the pod ends this way
    only_without_memory_limit: bool = False


class Cause(NamedTuple):
    """A reason for a pod to fail, as a user would name it."""

    key: str
    label: str
    description: str
    endings: tuple[Ending, ...]  # the usual one first

    @property
    def usual(self) -> Ending:
        return self.endings[0]

    def endings_for(self, *, has_memory_limit: bool) -> tuple[Ending, ...]:
        """The endings that are possible for one pod."""
        return tuple(ending for ending in self.endings if not (has_memory_limit and ending.only_without_memory_limit))


def _evicted(message: str) -> Outcome:
    return replace(Outcome.of("evicted"), message=message)


def _node_full(resource: str, requested: int, used: int, capacity: int) -> Ending:
    amounts = f"requested: {requested}, used: {used}, capacity: {capacity}"
    message = f"Pod was rejected: Node didn't have enough resource: {resource}, {amounts}"
    outcome = replace(Outcome.of("rejected"), reason=f"OutOf{resource}", message=message)
    return Ending(f"rejected, OutOf{resource}", outcome, f"The node has no {resource} to spare when the pod arrives.")


_GI = 2**30
_REJECTED_IN_SHUTDOWN = replace(
    Outcome.of("rejected"),
    reason="NodeShutdown",
    message="Pod was rejected: Pod was rejected as the node is shutting down.",
)

OUT_OF_MEMORY = Cause(
    "out-of-memory",
    "out of memory",
    "The job uses more memory than its pod may have.",
    (
        Ending("OOMKilled, exit 137", Outcome.of("oom"), "The usual ending, on cgroup v2."),
        Ending("plain exit 137", Outcome("exit", 137), "containerd sometimes misses the OOM kill."),
        Ending("OOMKilled, exit 1", Outcome("oom", 1), "On cgroup v1 a worker dies alone, and its parent fails."),
        Ending("OOMKilled, exit 0", Outcome("oom", 0), "On cgroup v1 a worker dies alone, and the pod succeeds."),
        Ending(
            "evicted, low on memory",
            _evicted("The node was low on resource: memory. "),
            "With no memory limit, the node usually runs short first.",
            only_without_memory_limit=True,
        ),
    ),
)
SPOT_RECLAIMED = Cause(
    "spot-reclaimed",
    "spot node reclaimed",
    "The node shuts down gracefully, as on GKE. Where a handler drains it first, as Karpenter does, see node drained.",
    (
        Ending("preempted, exit 143", Outcome.of("preempted"), "The job ends on SIGTERM."),
        Ending("preempted, exit 137", Outcome("preempted", 137), "The job outlasts the grace period."),
        Ending("rejected", _REJECTED_IN_SHUTDOWN, "The pod arrives while the node shuts down."),
        Ending("lost", Outcome.of("lost"), "The node goes before the kubelet has reported."),
    ),
)
NODE_DRAINED = Cause(
    "node-drained",
    "node drained",
    "Karpenter, a spot termination handler, an upgrade, a taint or a pod of higher priority deletes the pod.",
    (
        Ending("pod deleted", Outcome.of("deleted"), "The pod is gone when Argo looks, some 10 s later."),
        Ending(
            "pod deleted, exit 143", Outcome("deleted", 143), "Argo sees the job end on SIGTERM before the pod goes."
        ),
        Ending("pod deleted, exit 137", Outcome("deleted", 137), "Argo sees the job killed before the pod goes."),
        Ending(
            "plain exit 143", Outcome("exit", 143), "Argo sees the final status, as it does with its pod finalizer."
        ),
        Ending("plain exit 137", Outcome("exit", 137), "Argo sees the final status of a job that ignored SIGTERM."),
    ),
)
NODE_DIES = Cause(
    "node-dies",
    "node dies",
    "The node goes without warning.",
    (Ending("lost", Outcome.of("lost"), "The pod vanishes before Argo's wait container has reported."),),
)
NODE_PRESSURE = Cause(
    "node-pressure",
    "node under pressure",
    "The node runs short of disk or memory, and the kubelet evicts pods.",
    (
        Ending("evicted, exit 137", Outcome.of("evicted"), "The job is killed at once."),
        Ending("evicted, exit 143", Outcome("evicted", 143), "A soft eviction lets the job end on SIGTERM."),
        Ending("rejected", Outcome.of("rejected"), "The pod arrives while the node is under pressure."),
        Ending(
            "status unknown, exit 137",
            Outcome("exit", 137, reason="ContainerStatusUnknown"),
            "The kubelet can no longer find the container.",
        ),
    ),
)
DISK_LIMIT = Cause(
    "disk-limit",
    "past a disk limit",
    "The job writes more than an ephemeral-storage limit or an emptyDir's sizeLimit allows.",
    (
        Ending(
            "evicted, pod's limit",
            _evicted("Pod ephemeral local storage usage exceeds the total limit of containers 1Gi. "),
            "The containers together pass the sum of their limits.",
        ),
        Ending(
            "evicted, container's limit",
            _evicted('Container main exceeded its local ephemeral storage limit "1Gi". '),
            "One container passes its own limit.",
        ),
        Ending(
            "evicted, emptyDir's limit",
            _evicted('Usage of EmptyDir volume "scratch" exceeds the limit "1Gi". '),
            "An emptyDir volume passes its sizeLimit.",
        ),
    ),
)
NODE_FULL = Cause(
    "node-full",
    "node full",
    "The kubelet has no room for a pod that the scheduler sent it.",
    (
        _node_full("memory", _GI, 16 * _GI, 16 * _GI),
        _node_full("cpu", 1000, 4000, 4000),
        _node_full("pods", 1, 110, 110),
    ),
)
ARTIFACT_STORE_DOWN = Cause(
    "artifact-store-down",
    "artifact store down",
    "Argo's own containers cannot load or save artifacts.",
    (
        Ending("init error", Outcome.of("init-error"), "An input artifact cannot be loaded."),
        Ending("wait error", Outcome.of("wait-error"), "An output artifact or the log cannot be saved."),
    ),
)
BAD_IMAGE = Cause(
    "bad-image",
    "bad image",
    "The image cannot be pulled.",
    (Ending("ImagePullBackOff", Outcome.of("image-pull"), "The pod waits until a deadline ends it."),),
)
CODE_FAILS = Cause(
    "code-fails",
    "my code fails",
    "The job exits with a code of its own. Exit 1 stands for any such code.",
    (
        Ending("exit 1", Outcome.of("exit"), "The job reports an error."),
        Ending("exit 64", Outcome("exit", 64), "The command is not found."),
    ),
)

CAUSES: Mapping[str, Cause] = {
    cause.key: cause
    for cause in (
        CODE_FAILS,
        OUT_OF_MEMORY,
        SPOT_RECLAIMED,
        NODE_DRAINED,
        NODE_DIES,
        NODE_PRESSURE,
        DISK_LIMIT,
        NODE_FULL,
        ARTIFACT_STORE_DOWN,
        BAD_IMAGE,
    )
}


def causes_of(outcome: Outcome) -> list[tuple[Cause, Ending]]:
    """The causes that can end a pod in just this way, whatever its timing and outputs. Those where it is usual lead."""
    bare = Outcome(
        outcome.kind, outcome.exit_code, message=outcome.message, container=outcome.container, reason=outcome.reason
    )
    found = [(cause, ending) for cause in CAUSES.values() for ending in cause.endings if ending.outcome == bare]
    return sorted(found, key=lambda pair: pair[1] is not pair[0].usual)
