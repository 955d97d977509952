"""The node table: all that the controller remembers between passes, with running counts in place of Argo's scans."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from playground.argo.controller.agenda import Unit
from playground.argo.controller.budget import Budget
from playground.model.document import Json, Place
from playground.model.phases import ACTIVE, FAILED_OR_ERROR, FULFILLED, NodeType, Phase
from playground.model.records import (
    AppliedOutcome,
    Attempt,
    PatchUse,
    Pod,
    Reason,
    Strategy,
    TagUse,
    UnscriptedOutput,
)

_COUNTED = frozenset({NodeType.POD, NodeType.STEPS, NodeType.DAG})
_SEPARATOR = re.compile(r"(\[\d+\])?\.")
_MAX_POD_NAME_PREFIX = 242


def fnv32(text: str, state: int = 0x811C9DC5) -> int:
    """The FNV-1a hash. `state` is that of what comes before the text."""
    for byte in text.encode(errors="replace"):
        state = ((state ^ byte) * 0x01000193) & 0xFFFFFFFF
    return state


class Panic(Exception):
    """Argo's controller would panic. It recovers by ending the workflow as Error, with this message."""


class Parameter(NamedTuple):
    value: str | None
    global_name: str = ""


class Outputs(NamedTuple):
    parameters: Mapping[str, Parameter] = {}
    artifacts: Mapping[str, Json] = {}
    result: str | None = None
    exit_code: str | None = None
    unscripted: Mapping[str | None, UnscriptedOutput] = {}  # by parameter; None is the result


@dataclass(slots=True, eq=False, repr=False)
class LiveNode:
    """A node while the run goes on.

    It is made as soon as its name is known, because Argo links to nodes that `parallelism` has yet to let in.
    Until `Table.create` its phase is empty, and for Argo it does not exist.
    """

    name: str
    site: str
    unit: Unit
    parent: "LiveNode | None" = None
    boundary: "LiveNode | None" = None  # the Steps or DAG node that it is a direct part of
    step: str | None = None
    item: int | None = None
    call_place: Place | None = None

    type: NodeType = NodeType.NONE
    phase: Phase = Phase.NONE
    message: str = ""
    started_at: int | None = None
    finished_at: int | None = None
    created_in: int = 0  # the number of the pass
    closed_in: int = 0  # likewise, if the controller itself ended it
    inputs: Mapping[str, str] = field(default_factory=dict)
    outputs: Outputs | None = None
    pod: Pod | None = None
    hooked: bool = False  # Argo's two flags
    retried: bool = False

    children: dict["LiveNode", None] = field(default_factory=dict)  # an ordered set
    linked_from: list["LiveNode"] = field(default_factory=list)
    attempts: list["LiveNode"] = field(default_factory=list)  # the children that are flagged as retried
    outbound: tuple["LiveNode", ...] = ()
    unfulfilled_children: int = 0
    # Counts of the nodes that have this one as their boundary
    active_pods: int = 0
    active_children: int = 0
    bad_children: int = 0

    watchers: set[Unit] | None = None  # others that read this node's phase
    quiet: bool = False  # that it has started is news to nobody, so that wakes nobody and calls for no further pass
    has_stray_pod: bool = False  # a hook under whose name its step has started a pod
    body: Any = None  # the Steps or Dag that runs it
    digest: int = field(init=False)  # the hash of its name, which is in its id and in the name of its pod

    # For the result
    is_hook: bool = False
    template: str = ""
    place: Place | None = None
    played: AppliedOutcome | None = None
    strategy: Strategy | None = None
    attempt: Attempt | None = None
    reason: Reason | None = None
    tags: Mapping[str, TagUse] = field(default_factory=dict)
    patches: tuple[PatchUse, ...] = ()
    variables: tuple[Mapping[str, str | None], ...] = ()

    def __post_init__(self) -> None:
        name, parent = self.name, self.parent
        if parent and name.startswith(parent.name):
            self.digest = fnv32(name[len(parent.name) :], parent.digest)
        else:
            self.digest = fnv32(name)

    def watch(self, unit: Unit) -> None:
        self.watchers = self.watchers or set()
        self.watchers.add(unit)

    @property
    def is_daemon(self) -> bool:
        """A daemon runs here as any other pod does, but what follows it may still ask for its address."""
        return self.pod is not None and self.place is not None and bool(self.place.at("daemon").value)

    @property
    def display_name(self) -> str:
        if self.boundary is None:
            return self.name
        rest = self.name.removeprefix(self.boundary.name)
        return rest[separator.end() :] if (separator := _SEPARATOR.match(rest)) else rest

    def let_go(self) -> None:
        """Break its cycles once the run is over, so that a large run is freed at once, with no garbage collection."""
        self.children.clear()
        self.linked_from.clear()
        self.attempts.clear()
        if self.body:
            vars(self.body).clear()
        self.outbound, self.body = (), None


class Table:
    def __init__(self, workflow_name: str, budget: Budget) -> None:
        self.workflow_name = workflow_name
        self.now = 0
        self.pass_number = 0
        self.nodes: list[LiveNode] = []
        self.changes = 0
        self.last_change_at = 0
        self.active_pods = 0
        self.bad: dict[LiveNode, None] = {}
        self.waiting: dict[LiveNode, None] = {}  # Pending, or suspended
        self.closable: set[LiveNode] = set()  # running TaskGroups whose items are all fulfilled
        self.has_broken_link = False  # a Retry has had a child that does not exist, or a node has no parent
        self._budget = budget
        self._nameless: LiveNode | None = None

    def id_of(self, node: LiveNode) -> str:
        return node.name if node.name == self.workflow_name else f"{self.workflow_name}-{node.digest}"

    def pod_name_of(self, node: LiveNode) -> str:
        """`GeneratePodName`. An inline template has no name."""
        if node.name == self.workflow_name:
            return node.name
        prefix = f"{self.workflow_name}-{node.template}" if node.template else self.workflow_name
        return f"{prefix[:_MAX_POD_NAME_PREFIX]}-{node.digest}"

    def create(
        self, node: LiveNode, type: NodeType, phase: Phase, message: str = "", reason: Reason | None = None
    ) -> None:
        if node.phase:
            raise Panic(f"node {node.name} already initialized")
        self._budget.add_node()
        self.nodes.append(node)
        node.type, node.started_at, node.created_in = type, self.now, self.pass_number
        node.message, node.reason = message, reason
        self.set_phase(node, phase)
        if phase in FULFILLED:
            node.finished_at = self.now

    def mark(self, node: LiveNode, phase: Phase, message: str | None = None, reason: Reason | None = None) -> None:
        """`markNodePhase`. A node keeps its first finish time, even if its phase changes again."""
        if not node.phase:
            self._mark_nameless(node, phase, message or "", reason)
            return
        if reason:
            node.reason = reason
        if message is not None:  # no cause for another pass, and some are rewritten back and forth in every one
            node.message = message
        if phase != node.phase:
            self.set_phase(node, phase)
        if phase in FULFILLED and node.finished_at is None:
            node.finished_at, node.closed_in = self.now, self.pass_number

    def _mark_nameless(self, missing: LiveNode, phase: Phase, message: str, reason: Reason | None) -> None:
        """Asked to mark a node that does not exist, Argo stores an empty one."""
        if self._nameless is None:
            self._nameless = LiveNode("", "", Unit(None), missing.parent, call_place=missing.call_place)
            self.nodes.append(self._nameless)
        node = self._nameless
        node.message, node.reason, node.finished_at = message, reason, self.now
        if phase != node.phase:
            self.set_phase(node, phase)

    def give_pod(self, node: LiveNode, pod: Pod) -> None:
        if node.pod is None and node.type in _COUNTED and node.phase in ACTIVE:
            self.active_pods += 1
            if node.boundary:
                node.boundary.active_pods += 1
        node.pod = pod

    def set_phase(self, node: LiveNode, phase: Phase) -> None:
        before, node.phase = node.phase, phase
        is_active = phase in ACTIVE
        if phase == Phase.PENDING or (phase == Phase.RUNNING and node.type == NodeType.SUSPEND):
            self.waiting[node] = None
        elif node in self.waiting:
            del self.waiting[node]
        goes_on = is_active and before in ACTIVE
        if not goes_on:
            self._recount(node, before, phase)

        self.changes += not (goes_on and node.quiet)
        self.last_change_at = self.now
        if not is_active or not node.quiet:
            node.unit.wake()
        for unit in node.watchers or ():
            unit.wake()

    def link(self, parent: LiveNode, child: LiveNode) -> None:
        """`addChildNode`. Links run forward in time: what follows a node hangs under it."""
        if child in parent.children:
            return
        parent.children[child] = None
        child.linked_from.append(parent)
        if child.retried:
            parent.attempts.append(child)
        self._count_unfulfilled(parent, child.phase not in FULFILLED)
        self._budget.spend(1)
        self.changes += 1

    def _recount(self, node: LiveNode, before: Phase, phase: Phase) -> None:
        worse = (phase in FAILED_OR_ERROR) - (before in FAILED_OR_ERROR)
        if worse > 0:
            self.bad[node] = None
        elif worse:
            del self.bad[node]
        if node.type in _COUNTED:
            active = (phase in ACTIVE) - (before in ACTIVE)
            pods = active if node.pod else 0
            self.active_pods += pods
            if boundary := node.boundary:
                boundary.active_pods += pods
                boundary.active_children += active
                boundary.bad_children += worse
        if opened := (before in FULFILLED) - (phase in FULFILLED):
            self.closable.discard(node)
            for parent in node.linked_from:
                self._count_unfulfilled(parent, opened)

    def _count_unfulfilled(self, parent: LiveNode, more: int) -> None:
        parent.unfulfilled_children += more
        if parent.type == NodeType.TASK_GROUP:
            if parent.unfulfilled_children or parent.phase in FULFILLED:
                self.closable.discard(parent)
            else:
                self.closable.add(parent)
