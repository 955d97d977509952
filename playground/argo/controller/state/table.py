"""The node table (`status.nodes`), with running counts in place of Argo's scans."""

from playground.argo.controller.state.budget import RunBudget
from playground.argo.controller.state.nodes import CallSite, LiveNode, Panic
from playground.argo.controller.state.worklist import WorkItem
from playground.model.phases import ACTIVE, FAILED_OR_ERROR, FULFILLED, NodeType, Phase
from playground.model.records import Pod, Reason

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
        self.closable: set[LiveNode] = set()  # running TaskGroups whose items are all fulfilled
        self.has_broken_link = False  # see `quirks`
        self.has_stray_pod: set[LiveNode] = set()  # likewise
        self._budget = budget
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
        if phase != node.phase:
            self.set_phase(node, phase)
        if phase in FULFILLED and node.finished_at is None:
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

    def give_pod(self, node: LiveNode, pod: Pod) -> None:
        if node.pod is None and node.type in _COUNTED and node.phase in ACTIVE:
            self.active_pods += 1
            if node.boundary:
                node.boundary.counts.active_pods += 1
        node.pod = pod

    def set_phase(self, node: LiveNode, phase: Phase) -> None:
        before, node.phase = node.phase, phase
        is_active = phase in ACTIVE
        if phase == Phase.PENDING or (phase == Phase.RUNNING and node.type == NodeType.SUSPEND):
            self.waiting[node] = None
        elif node in self.waiting:
            del self.waiting[node]
        stays_active = is_active and before in ACTIVE
        if not stays_active:
            self._recount(node, before, phase)

        self.changes += not (stays_active and node.starts_silently)
        self.last_change_at = self.now
        if not is_active or not node.starts_silently:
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
        self._count_unfulfilled(parent, child.phase not in FULFILLED)
        self._budget.spend(1)
        self.changes += 1

    def _recount(self, node: LiveNode, before: Phase, phase: Phase) -> None:
        failed_delta = (phase in FAILED_OR_ERROR) - (before in FAILED_OR_ERROR)
        if failed_delta > 0:
            self.failed[node] = None
        elif failed_delta:
            del self.failed[node]
        if node.type in _COUNTED:
            active = (phase in ACTIVE) - (before in ACTIVE)
            pods = active if node.pod else 0
            self.active_pods += pods
            if boundary := node.boundary:
                boundary.counts.active_pods += pods
                boundary.counts.active_children += active
                boundary.counts.failed_children += failed_delta
        if opened := (before in FULFILLED) - (phase in FULFILLED):
            self.closable.discard(node)
            for parent in node.links.parents:
                self._count_unfulfilled(parent, opened)

    def _count_unfulfilled(self, parent: LiveNode, more: int) -> None:
        parent.links.unfulfilled_children += more
        if parent.type == NodeType.TASK_GROUP:
            if parent.links.unfulfilled_children or parent.phase in FULFILLED:
                self.closable.discard(parent)
            else:
                self.closable.add(parent)
