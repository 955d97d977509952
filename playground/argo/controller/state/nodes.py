"""A workflow's node while it runs, and its parts."""

import re
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import NamedTuple

from playground.argo.controller.state.worklist import WorkItem
from playground.model.document import Json, Place
from playground.model.phases import COMPLETED, FULFILLED, NodeType, Phase
from playground.model.records import (
    AppliedOutcome,
    Attempt,
    PatchUse,
    Pod,
    Reason,
    StepResolution,
    Strategy,
    TagUse,
    UnscriptedOutput,
)
from playground.model.timeline import QuotaRefusal, Wait

_SEPARATOR = re.compile(r"(\[\d+\])?\.")


def fnv32(text: str, state: int = 0x811C9DC5) -> int:
    """The FNV-1a hash. `state` is that of what comes before the text."""
    for byte in text.encode(errors="replace"):
        state = ((state ^ byte) * 0x01000193) & 0xFFFFFFFF
    return state


class Panic(Exception):
    """Argo's controller would panic. It recovers by ending the workflow as Error, with this message."""


class OutputParameter(NamedTuple):
    """An output parameter. Its value is None if it has not been set."""

    value: str | None
    global_name: str = ""


class NodeOutputs(NamedTuple):
    """A node's `outputs`, and which of them the scenario gives no value."""

    parameters: Mapping[str, OutputParameter] = {}
    artifacts: Mapping[str, Json] = {}
    result: str | None = None
    exit_code: str | None = None
    unscripted: Mapping[str | None, UnscriptedOutput] = {}  # by parameter; None is the result


class CallSite(NamedTuple):
    """Where a node is called from. A failure rule's selectors match `site`, `step` and `item`."""

    site: str  # the node's name without attempt numbers
    step: str | None = None
    item: int | None = None
    place: Place | None = None  # the step, task or hook in the manifest
    is_hook: bool = False


@dataclass(slots=True, eq=False, repr=False)
class NodeLinks:
    """A node's edges in Argo's graph, where whatever runs after a node is its child."""

    children: dict["LiveNode", None] = field(default_factory=dict)  # an ordered set
    parents: list["LiveNode"] = field(default_factory=list)
    attempts: list["LiveNode"] = field(default_factory=list)  # the children that are flagged as retried
    outbound: tuple["LiveNode", ...] = ()
    unfulfilled_children: int = 0


@dataclass(slots=True, eq=False, repr=False)
class NodePods:
    """What a node knows of its pods. Argo makes more than one if a pod is lost or restarted."""

    first: Pod | None = None
    is_live: bool = False  # one is Pending or Running
    ended_at: int | None = None  # of the last one; Argo gives the node of a lost or rejected pod no finish time
    host: str | None = None
    ip: str = ""
    restarts: int = 0  # by `failedPodRestart`
    unscripted_losses: int = 0  # pods in a row that were lost with an outcome from no sequence


@dataclass(slots=True, eq=False, repr=False)
class BoundaryCounts:
    """Running counts of the nodes inside a Steps or DAG node, which Argo gets by scanning the table."""

    active_pods: int = 0
    active_children: int = 0
    failed_children: int = 0


@dataclass(slots=True, eq=False, repr=False)
class NodeRecord:
    """What we record about a node to explain it. Argo has none of this. `model.result.Node` describes the fields."""

    place: Place | None = None
    played: AppliedOutcome | None = None
    strategy: Strategy | None = None
    attempt: Attempt | None = None
    reason: Reason | None = None
    tags: Mapping[str, TagUse] = field(default_factory=dict)
    patches: tuple[PatchUse, ...] = ()
    waits: tuple[Wait, ...] = ()
    refusal: QuotaRefusal | None = None
    last_hold: Wait | None = None  # when `parallelism` last kept Argo from visiting the node after it was made
    variables: tuple[Mapping[str, str | None], ...] = ()
    resolution: StepResolution | None = None


@dataclass(slots=True, eq=False, repr=False)
class LiveNode:
    """A node during the run (`NodeStatus`).

    The object is made as soon as the name is known, because Argo links to nodes that `parallelism` has held back.
    Until `NodeTable.create` its phase is `NONE`, which is falsy, and for Argo it does not exist.
    """

    name: str
    call: CallSite
    work_item: WorkItem
    _: KW_ONLY
    parent: "LiveNode | None" = None  # the node that it is drawn under
    boundary: "LiveNode | None" = None  # the Steps or DAG node that it is a direct part of
    template: str = ""
    hooked: bool = False  # `NodeFlag.Hooked`
    retried: bool = False  # `NodeFlag.Retried`

    type: NodeType = NodeType.NONE
    phase: Phase = Phase.NONE
    message: str = ""
    started_at: int | None = None
    finished_at: int | None = None
    inputs: Mapping[str, str] = field(default_factory=dict)
    outputs: NodeOutputs | None = None
    cache_key: tuple[str, str] | None = None  # `MemoizationStatus`
    daemoned: bool = False  # a daemon that is ready, or from 3.7 the Retry node above one
    synced: bool = True  # `TaskResultSynced`; we clear it only where the node's phase says that it has ended
    fulfilled: bool = False  # `Fulfilled`: what follows it may start. The table keeps it up to date

    pods: NodePods = field(default_factory=NodePods)
    links: NodeLinks = field(default_factory=NodeLinks)
    counts: BoundaryCounts = field(default_factory=BoundaryCounts)
    record: NodeRecord = field(default_factory=NodeRecord)

    created_in_pass: int = 0
    ended_in_pass: int = 0  # only if the controller ended it, and not its pod
    watchers: frozenset[WorkItem] = frozenset()  # other work items that read this node's phase
    starts_silently: bool = False  # nothing reacts to its becoming Pending or Running, so that needs no visit
    name_hash: int = field(init=False)  # part of its id and of its pod's name

    def __post_init__(self) -> None:
        name, parent = self.name, self.parent
        if parent and name.startswith(parent.name):
            self.name_hash = fnv32(name[len(parent.name) :], parent.name_hash)
        else:
            self.name_hash = fnv32(name)

    def wake(self) -> None:
        """Have the node visited again."""
        self.work_item.wake()

    def watch(self, watcher: WorkItem) -> None:
        """Wake `watcher` whenever this node's phase changes."""
        if watcher not in self.watchers:
            self.watchers |= {watcher}

    @property
    def ended(self) -> bool:
        """`Phase.Fulfilled`: as `fulfilled`, but a daemon that serves has not ended."""
        return self.synced and self.phase in FULFILLED

    @property
    def completed(self) -> bool:
        return self.synced and self.phase in COMPLETED

    def begin_wait(self, wait: Wait) -> None:
        """Record that the node waits, unless it already does for the same thing."""
        current = self.current_wait
        if not current or (current.kind, current.subject) != (wait.kind, wait.subject):
            self.end_wait(wait.started_at)
            self.record.waits += (wait,)

    def end_wait(self, now: int) -> None:
        """A wait that took no time leaves no record."""
        if wait := self.current_wait:
            ended = (wait._replace(ended_at=now),) if now > wait.started_at else ()
            self.record.waits = self.record.waits[:-1] + ended

    @property
    def current_wait(self) -> Wait | None:
        waits = self.record.waits
        return waits[-1] if waits and waits[-1].ended_at is None else None

    @property
    def display_name(self) -> str:
        if self.boundary is None:
            return self.name
        rest = self.name.removeprefix(self.boundary.name)
        return rest[separator.end() :] if (separator := _SEPARATOR.match(rest)) else rest
