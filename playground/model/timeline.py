"""Records of what happened over time: waits, pods and lock holders. Times are seconds from the first start."""

from enum import StrEnum
from typing import Literal, NamedTuple

from playground.model.document import Place
from playground.model.records import AppliedOutcome, Pod, Reason


class WaitKind(StrEnum):
    """What a node waits for."""

    NODE = "node"  # its pod is Unschedulable
    IMAGE = "image"
    QUOTA = "quota"  # a ResourceQuota has no room, so there is no pod yet
    LOCK = "lock"  # a mutex or a semaphore
    PARALLELISM = "parallelism"  # before the node was made, so the wait ends at its `started_at`


class Wait(NamedTuple):
    """A time for which a node could not go on. Backoffs are in `Decision.waited`."""

    kind: WaitKind
    reason: Reason  # its `place` is the field that causes the wait
    started_at: int
    ended_at: int | None = None  # None if it still waits
    subject: str = ""  # the `Lock.name`, or the quota's name
    holders: tuple[str | None, ...] = ()  # those of the lock when the wait began; see `LockHold.holder`


class QuotaRefusal(NamedTuple):
    """A pod that a ResourceQuota had no room for. A `Wait` follows only if Argo's next try is refused too."""

    quota: str
    pod: Pod


class PodRun(NamedTuple):
    """One pod. A node has several if Argo made its pod again, and none if it never got one."""

    node: str  # the name of its node
    round: int  # how many times `argo retry` had restarted the workflow
    pod: Pod
    played: AppliedOutcome  # for a pod that Argo stopped, what would have happened otherwise
    host: str | None  # only where the scenario counts its nodes
    created_at: int
    scheduled_at: int | None = None  # from then on it holds its requests; None if no node took it
    finished_at: int | None = None  # None if it outlived the run
    stopped: Reason | None = None  # why Argo gave it up before its end
    replaced: Reason | None = None  # why Argo made another pod for the same node


class LockHold(NamedTuple):
    """A time for which a lock, or one slot of a semaphore, was held."""

    holder: str | None  # a node's name; None for the workflow itself
    acquired_at: int
    released_at: int | None = None  # None if it is still held


class Lock(NamedTuple):
    """A mutex or semaphore that the run used."""

    name: str  # as in Argo's messages, such as `argo/Mutex/db`
    label: str  # the mutex's name, or the semaphore's `ConfigMap/key`
    kind: Literal["mutex", "semaphore"]
    limit: int
    place: Place  # the first `synchronization` entry that named it
    holds: tuple[LockHold, ...] = ()  # in order of acquisition
