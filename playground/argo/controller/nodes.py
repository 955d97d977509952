"""The node table: all that the controller remembers between passes, with running counts in place of Argo's scans."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from playground.argo.controller.agenda import Unit
from playground.argo.controller.budget import Budget
from playground.argo.pod import fnv32
from playground.model.document import Json, Place
from playground.model.records import Attempt, PatchUse, Played, Pod, Question, Reason, Strategy, TagUse

ACTIVE = frozenset({"Pending", "Running"})
BAD = frozenset({"Failed", "Error"})
COMPLETED = BAD | {"Succeeded"}
FULFILLED = COMPLETED | {"Skipped", "Omitted"}

_COUNTED = frozenset({"Pod", "Steps", "DAG"})
_SEPARATOR = re.compile(r"^(\[\d+\])?\.")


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
    unscripted: Mapping[str | None, Question] = {}  # by parameter; None is the result


class LiveNode:
    """A node while the run goes on.

    It is made as soon as its name is known, because Argo links to nodes that `parallelism` has yet to let in.
    Until `Table.create` its phase is empty, and for Argo it does not exist.
    """

    # Most nodes keep most of these defaults, so they are the class's and cost a node nothing.
    type = ""
    phase = ""
    message = ""
    started_at: int | None = None
    finished_at: int | None = None
    created_in = 0  # the number of the pass
    closed_in = 0  # likewise, if the controller itself ended it
    inputs: Mapping[str, str] = {}
    outputs: Outputs | None = None
    pod: Pod | None = None
    hooked = False  # Argo's two flags
    retried = False

    children: Mapping["LiveNode", None] = {}  # an ordered set
    linked_from: tuple["LiveNode", ...] | list["LiveNode"] = ()
    attempts: tuple["LiveNode", ...] | list["LiveNode"] = ()  # the children that are flagged as retried
    outbound: tuple["LiveNode", ...] = ()
    unfulfilled_children = 0
    # Counts of the nodes that have this one as their boundary
    active_pods = 0
    active_children = 0
    bad_children = 0

    watchers: set[Unit] | None = None  # others that read this node's phase
    quiet = False  # that it has started is news to nobody, so that wakes nobody
    body: Any = None  # the Steps or Dag that runs it

    # For the result
    is_hook = False
    template = ""
    place: Place | None = None
    played: Played | None = None
    strategy: Strategy | None = None
    attempt: Attempt | None = None
    reason: Reason | None = None
    tags: Mapping[str, TagUse] = {}
    patches: tuple[PatchUse, ...] = ()
    variables: tuple[Mapping[str, str | None], ...] = ()

    def __init__(
        self,
        name: str,
        site: str,
        unit: Unit,
        parent: "LiveNode | None" = None,
        boundary: "LiveNode | None" = None,
        step: str | None = None,
        item: int | None = None,
        call_place: Place | None = None,
    ) -> None:
        self.name = name
        self.site = site
        self.unit = unit
        self.parent = parent
        self.boundary = boundary  # the Steps or DAG node that it is a direct part of
        self.step = step
        self.item = item
        self.call_place = call_place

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
        return _SEPARATOR.sub("", self.name.removeprefix(self.boundary.name))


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
        return node.name if node.name == self.workflow_name else f"{self.workflow_name}-{fnv32(node.name)}"

    def create(self, node: LiveNode, type: str, phase: str, message: str = "", reason: Reason | None = None) -> None:
        if node.phase:
            raise Panic(f"node {node.name} already initialized")
        self._budget.add_node()
        self.nodes.append(node)
        node.type, node.started_at, node.created_in = type, self.now, self.pass_number
        node.message, node.reason = message, reason
        self.set_phase(node, phase)
        if phase in FULFILLED:
            node.finished_at = self.now

    def mark(self, node: LiveNode, phase: str, message: str | None = None, reason: Reason | None = None) -> None:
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

    def _mark_nameless(self, missing: LiveNode, phase: str, message: str, reason: Reason | None) -> None:
        """Asked to mark a node that does not exist, Argo stores an empty one."""
        if self._nameless is None:
            self._nameless = LiveNode("", "", Unit(None), missing.parent, call_place=missing.call_place)
            self.nodes.append(self._nameless)
        node = self._nameless
        node.message, node.reason, node.finished_at = message, reason, self.now
        if phase != node.phase:
            self.set_phase(node, phase)

    def give_pod(self, node: LiveNode, pod: Pod) -> None:
        self._count(node, -1)
        node.pod = pod
        self._count(node, +1)

    def set_phase(self, node: LiveNode, phase: str) -> None:
        opened = (node.phase in FULFILLED) - (phase in FULFILLED)
        self._count(node, -1)
        node.phase = phase
        self._count(node, +1)
        _keep_if(self.bad, node, phase in BAD)
        _keep_if(self.waiting, node, phase == "Pending" or (node.type == "Suspend" and phase == "Running"))
        if opened:
            self.closable.discard(node)
            for parent in node.linked_from:
                self._count_unfulfilled(parent, opened)
        self._changed(node)

    def link(self, parent: LiveNode, child: LiveNode) -> None:
        """`addChildNode`. Links run forward in time: what follows a node hangs under it."""
        if child in parent.children:
            return
        if not parent.children:
            parent.children, parent.attempts = {}, []
        if not child.linked_from:
            child.linked_from = []
        assert isinstance(parent.children, dict) and isinstance(parent.attempts, list)
        assert isinstance(child.linked_from, list)
        parent.children[child] = None
        child.linked_from.append(parent)
        if child.retried:
            parent.attempts.append(child)
        self._count_unfulfilled(parent, child.phase not in FULFILLED)
        self._budget.spend(1)
        self.changes += 1

    def _count(self, node: LiveNode, sign: int) -> None:
        if node.type not in _COUNTED:
            return
        active = sign * (node.phase in ACTIVE)
        pods = active if node.pod else 0
        self.active_pods += pods
        if boundary := node.boundary:
            boundary.active_pods += pods
            boundary.active_children += active
            boundary.bad_children += sign * (node.phase in BAD)

    def _count_unfulfilled(self, parent: LiveNode, more: int) -> None:
        parent.unfulfilled_children += more
        if parent.type == "TaskGroup":
            if parent.unfulfilled_children or parent.phase in FULFILLED:
                self.closable.discard(parent)
            else:
                self.closable.add(parent)

    def _changed(self, node: LiveNode) -> None:
        self.changes += 1
        self.last_change_at = self.now
        if not node.quiet or node.phase not in ACTIVE:
            node.unit.wake()
        for unit in node.watchers or ():
            unit.wake()


def _keep_if(members: dict[LiveNode, None], node: LiveNode, belongs: bool) -> None:
    if belongs:
        members[node] = None
    else:
        members.pop(node, None)
