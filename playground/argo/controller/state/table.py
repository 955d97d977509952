"""The node table (`status.nodes`), with running counts in place of Argo's scans."""

from collections.abc import Collection
from dataclasses import replace

from playground.argo.controller.state.budget import RunBudget
from playground.argo.controller.state.nodes import CallSite, LiveNode, Panic
from playground.argo.controller.state.worklist import WorkItem
from playground.model.phases import ACTIVE, FAILED_OR_ERROR, FULFILLED, NodeType, Phase
from playground.model.records import Reason

_COUNTED = frozenset({NodeType.POD, NodeType.STEPS, NodeType.DAG})
_MAX_POD_NAME_PREFIX = 242


class NodeTable:
    """The nodes that exist, and the virtual clock. Every change of phase and every link goes through here."""

    def __init__(self, workflow_name: str, budget: RunBudget) -> None:
        self.workflow_name = workflow_name
        self.now = 0
        self.pass_number = 0
        self.nodes: list[LiveNode] = []
        self.changes = 0  # a pass that raises this is followed by another
        self.last_change_at = 0
        self.active_pods = 0
        self.failed: dict[LiveNode, None] = {}
        self.waiting: dict[LiveNode, None] = {}  # Pending, or suspended
        self.daemons: dict[LiveNode, None] = {}
        self.closable: set[LiveNode] = set()  # running TaskGroups whose items are all fulfilled
        self.has_broken_link = False  # see `quirks`
        self.newly_reset: set[LiveNode] = set()  # by `argo retry`; a suspend leaves it when it starts again
        self._budget = budget
        self._kept: dict[str, LiveNode] = {}  # by `argo retry`
        self._empty_node: LiveNode | None = None

    def id_of(self, node: LiveNode) -> str:
        return node.name if node.name == self.workflow_name else f"{self.workflow_name}-{node.name_hash}"

    def pod_name_of(self, node: LiveNode) -> str:
        """`GeneratePodName`. An inline template has no name."""
        if node.name == self.workflow_name:
            return node.name
        prefix = f"{self.workflow_name}-{node.template}" if node.template else self.workflow_name
        return f"{prefix[:_MAX_POD_NAME_PREFIX]}-{node.name_hash}"

    def create(
        self, node: LiveNode, type: NodeType, phase: Phase, message: str = "", reason: Reason | None = None
    ) -> None:
        if node.phase:
            raise Panic(f"node {node.name} already initialized")
        self._budget.add_node()
        self.nodes.append(node)
        node.type, node.started_at, node.created_in_pass = type, self.now, self.pass_number
        node.message, node.record.reason = message, reason
        self.set_phase(node, phase)
        if phase in FULFILLED:
            node.finished_at = self.now

    def mark(self, node: LiveNode, phase: Phase, message: str | None = None, reason: Reason | None = None) -> None:
        """`markNodePhase`. A node keeps its first finish time, even if its phase changes again."""
        if not node.phase:
            self._mark_missing(node, phase, message or "", reason)
            return
        if reason:
            node.record.reason = reason
        if message is not None:  # not counted as a change, because some messages alternate in every pass
            node.message = message
        if not node.synced and node.phase != Phase.RUNNING and phase in FAILED_OR_ERROR:
            self.set_phase(node, phase, synced=True)
        elif phase != node.phase:
            self.set_phase(node, phase)
        if node.fulfilled and node.finished_at is None:
            node.finished_at, node.ended_in_pass = self.now, self.pass_number

    def _mark_missing(self, missing: LiveNode, phase: Phase, message: str, reason: Reason | None) -> None:
        """Asked to mark a node that does not exist, Argo stores an empty one."""
        if self._empty_node is None:
            self._empty_node = LiveNode(
                "", CallSite("", place=missing.call.place), WorkItem(None), parent=missing.parent
            )
            self.nodes.append(self._empty_node)
        node = self._empty_node
        node.message, node.record.reason, node.finished_at = message, reason, self.now
        if phase != node.phase:
            self.set_phase(node, phase)

    def set_live_pod(self, node: LiveNode, is_live: bool) -> None:
        if is_live != node.pods.is_live and node.type in _COUNTED and not node.ended:
            self.active_pods += 1 if is_live else -1
            if node.boundary:
                node.boundary.counts.active_pods += 1 if is_live else -1
        node.pods.is_live = is_live

    def set_phase(
        self, node: LiveNode, phase: Phase, *, daemoned: bool | None = None, synced: bool | None = None
    ) -> None:
        """Change the phase, and if they are given the two flags that also decide whether the node is fulfilled."""
        was_active, was_fulfilled = node.phase in ACTIVE, node.fulfilled
        self._count(node, -1)
        node.phase = phase
        node.daemoned = node.daemoned if daemoned is None else daemoned
        node.synced = node.synced if synced is None else synced
        node.fulfilled = node.ended or (node.daemoned and phase != Phase.PENDING)
        self._count(node, 1)
        self._index(node)
        if node.fulfilled != was_fulfilled:
            self.closable.discard(node)
            for parent in node.links.parents:
                self._count_unfulfilled(parent, was_fulfilled - node.fulfilled)
        if phase in FULFILLED:
            node.end_wait(self.now)

        is_silent = node.starts_silently and phase in ACTIVE and not (node.fulfilled or was_fulfilled)
        self.changes += not (is_silent and was_active)
        self.last_change_at = self.now
        if not is_silent:
            node.wake()
        for work_item in node.watchers:
            work_item.wake()

    def link(self, parent: LiveNode, child: LiveNode) -> None:
        """`addChildNode`. Links run forward in time: what follows a node hangs under it."""
        if child in parent.links.children:
            return
        parent.links.children[child] = None
        child.links.parents.append(parent)
        if child.retried:
            parent.links.attempts.append(child)
        self._count_unfulfilled(parent, not child.fulfilled)
        self._budget.spend(1)
        self.changes += 1

    def claim(self, node: LiveNode) -> LiveNode:
        """The node to use for this name: the one that `argo retry` has kept, if there is one, and else `node`."""
        if not self._kept or (kept := self._kept.get(node.name)) is None:
            return node
        kept.parent, kept.boundary = node.parent, node.boundary
        for each in (kept, *(child for child in kept.links.children if child.parent is kept and child.retried)):
            each.work_item = node.work_item
        return kept

    def restart(self, deleted: Collection[LiveNode], reset: Collection[LiveNode]) -> None:
        """Apply an `argo retry`. The next pass starts from the entrypoint with new calls, which `claim` the nodes."""
        ended_at = self.last_change_at
        for node in deleted:
            self.set_phase(node, Phase.NONE, daemoned=False)
        self.nodes = [node for node in self.nodes if node.phase]
        self._kept = {node.name: node for node in self.nodes}
        for node in self.nodes:
            links = node.links
            links.children = {child: None for child in links.children if child.phase}
            links.parents = [parent for parent in links.parents if parent.phase]
            links.attempts = [attempt for attempt in links.attempts if attempt.phase]
            links.outbound = tuple(each for each in links.outbound if each.phase)
            links.unfulfilled_children = sum(not child.fulfilled for child in links.children)
            node.watchers = frozenset()
            node.end_wait(ended_at)
            node.record.attempt = node.record.attempt and replace(node.record.attempt)  # the last result keeps its own
        for node in self.nodes:
            if node in reset:
                self.set_phase(node, Phase.SKIPPED if node.phase == Phase.SKIPPED else Phase.RUNNING)
                node.message, node.started_at, node.finished_at, node.record.reason = "", self.now, None, None
                node.record.waits, node.record.refusal = (), None  # they belong to the round that has ended
        for node in self.nodes:
            self._count_unfulfilled(node, 0)
        self.newly_reset = set(reset)
        self.closable &= set(self.nodes)
        self._empty_node = self._kept.get("")

    def _count(self, node: LiveNode, sign: int) -> None:
        """Add the node to the counts that `parallelism` and `failFast` read, or with -1 take it out."""
        if node.type not in _COUNTED or not node.phase:
            return
        pods = sign * (node.pods.is_live and not node.ended)
        self.active_pods += pods
        if boundary := node.boundary:
            counts = boundary.counts
            counts.active_pods += pods
            counts.active_children += sign * (node.phase in ACTIVE)
            counts.failed_children += sign * (node.phase in FAILED_OR_ERROR)

    def _index(self, node: LiveNode) -> None:
        phase = node.phase
        if phase == Phase.PENDING or (phase == Phase.RUNNING and node.type == NodeType.SUSPEND):
            self.waiting[node] = None
        else:
            self.waiting.pop(node, None)
        if phase in FAILED_OR_ERROR:
            self.failed[node] = None
        else:
            self.failed.pop(node, None)
        if node.daemoned:
            self.daemons[node] = None
        elif self.daemons:
            self.daemons.pop(node, None)

    def _count_unfulfilled(self, parent: LiveNode, more: int) -> None:
        parent.links.unfulfilled_children += more
        if parent.type == NodeType.TASK_GROUP:
            if parent.links.unfulfilled_children or parent.fulfilled:
                self.closable.discard(parent)
            else:
                self.closable.add(parent)
