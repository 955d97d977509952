"""One call of a template (`executeTemplate`): bind it, check parallelism, retry it, and run its body."""

from collections.abc import Mapping

from playground.argo.controller import (
    execution_control,
    memoization,
    parallelism,
    suspend,
    synchronization,
    timeouts,
)
from playground.argo.controller.errors import MaxDepthExceeded, explain
from playground.argo.controller.pods import creation
from playground.argo.controller.retry.decision import policy_of
from playground.argo.controller.retry.retry_node import RetryNode, record_passed_up
from playground.argo.controller.scope import binding
from playground.argo.controller.scope.binding import BoundTemplate
from playground.argo.controller.scope.boundary import Boundary, CallContext
from playground.argo.controller.state.global_scope import GlobalsRead
from playground.argo.controller.state.nodes import LiveNode
from playground.argo.controller.state.prepared_templates import PreparedTemplate
from playground.argo.templates import POD_TYPES
from playground.model.document import Json
from playground.model.errors import ArgoError
from playground.model.phases import NodeType, Phase
from playground.model.reason_codes import ReasonCode
from playground.model.records import Reason, TagUse
from playground.support.work import Work

MAX_DEPTH = 100

_REACT_TO_START = frozenset({*timeouts.FIELDS, "synchronization"})


class TemplateCall:
    """A call of a template under one node name. It caches between passes what Argo works out again in each."""

    __slots__ = (
        "_bodies",
        "_bound",
        "_context",
        "_globals_read",
        "_holder",
        "_prepared",
        "_retry",
        "caller",
        "node",
        "state",
    )

    _bound: BoundTemplate
    _prepared: PreparedTemplate

    def __init__(self, context: CallContext, node: LiveNode) -> None:
        self._context = context
        self.state = context.state
        self.caller = context.caller
        self.node = node
        self._holder: Json | None = None
        self._globals_read: GlobalsRead | None = None
        self._retry: RetryNode | None = None
        self._bodies: dict[LiveNode, Boundary] = {}  # for the node itself, or for each of its attempts

    def visit(self, holder: Json, tags: Mapping[str, TagUse] = {}) -> Work[LiveNode]:
        """`holder` is the step, task or hook, with its arguments resolved; `tags` says how they were."""
        state, node = self.state, self.node
        if state.budget.step():
            yield state.progress
        state.depth += 1
        try:
            if holder != self._holder or state.depth >= MAX_DEPTH or state.globals.is_stale(self._globals_read):
                self._bind(holder, tags)
            template = self._bound.data
            if self._has_work() and self._may_start() and not self._finds_cached():
                strategy = template.get("retryStrategy", state.spec.get("retryStrategy"))
                if strategy is not None:
                    return (yield from self._run_attempt(holder, strategy))
                node = yield from self._run_body(node, self._bound, None)
            if node.fulfilled:
                synchronization.release(state, node, template)
            return node
        finally:
            state.depth -= 1

    def _bind(self, holder: Json, tags: Mapping[str, TagUse]) -> None:
        state, node = self.state, self.node
        log = dict(tags)
        try:
            if state.depth >= MAX_DEPTH:
                raise self._too_deep()
            scope = self.caller.prepared.template.scope if self.caller else state.library.root
            prepared = self._prepared = state.templates.prepare(state.library.resolve(scope, holder, node.call.place))
            node.template, node.record.place = prepared.data.get("name", ""), prepared.template.place
            arguments = holder.get("arguments", {})
            # A pod is made once, so only other templates need waking when a variable that they read changes.
            watcher = None if prepared.type in POD_TYPES else node.work_item
            self._globals_read = state.globals.read(str(arguments), watcher, prepared.volatile)
            self._holder = None
            self._bound = binding.bind(state, prepared, arguments, self._names(holder), log)
            self._holder = holder
        except ArgoError as error:
            if not node.phase:
                node.record.tags = log
            self._fail(node, error)
            raise
        if not node.phase:
            node.starts_silently = (
                prepared.type in POD_TYPES and _REACT_TO_START.isdisjoint(prepared.data) and "hooks" not in holder
            )
            node.record.tags = log

    def _has_work(self) -> bool:
        """A Retry node above a daemon is fulfilled, but still has to watch its attempt."""
        node = self.node
        return not node.fulfilled or (not node.ended and bool(node.links.attempts))

    def _may_start(self) -> bool:
        """Check timeouts and parallelism, which raise, and then take the locks. False while one is not free."""
        state, node, template, place = self.state, self.node, self._bound.data, self._prepared.template.place
        if "timeout" in template or "pendingTimeout" in template:
            timeouts.enforce(state, node, template, place)
        parallelism.admit(state, node, template, self._bodies.get(node), self.caller)
        parallelism.end_wait(state, node)
        if "synchronization" not in template or node.daemoned:
            return True
        try:
            at = state.field_place(place, "synchronization")
            taken = synchronization.try_acquire(state, node.name, template["synchronization"], at)
        except ArgoError as error:
            self._fail(node, error)
            raise
        if taken:
            self._create_pending()
            synchronization.wait(state, node, *taken)
        elif node.phase:
            synchronization.stop_waiting(state, node)
        return not taken

    def _finds_cached(self) -> bool:
        """Read the `memoize` cache, for a new node or one that holds a lock. On a hit the node succeeds."""
        state, node, template = self.state, self.node, self._bound.data
        if "memoize" not in template or (node.phase and "synchronization" not in template):
            return False
        place = state.field_place(self._prepared.template.place, "memoize")
        try:
            entry = memoization.look_up(state, node, template, place)
        except ArgoError as error:
            self._fail(node, error)
            raise
        self._create_pending()
        if entry:
            memoization.apply_hit(state, node, entry, place)
        return entry is not None

    def _create_pending(self) -> None:
        """Create the node ahead of its body (`GetNodeType`). It stays Pending while the body runs, unless it is a pod.

        Only the template's own strategy makes it a Retry node. Under the workflow's it has attempts all the same.
        """
        node, kind = self.node, self._prepared.type
        if node.phase:
            return
        if "retryStrategy" in self._bound.data:
            node_type = NodeType.RETRY
        elif kind in self._context.body_types:
            node_type = self._context.body_types[kind].node_type
        else:
            node_type = NodeType.SUSPEND if kind == "suspend" else creation.NODE_TYPES.get(kind, NodeType.POD)
        self._set_inputs(node, self._bound)
        self.state.table.create(node, node_type, Phase.PENDING)

    def _set_inputs(self, node: LiveNode, bound: BoundTemplate) -> None:
        node.inputs, node.record.variables = bound.inputs, (self.state.globals.values, bound.variables)
        node.cache_key = memoization.key_of(bound.data)

    def _names(self, holder: Json) -> dict[str, str]:
        state, prepared, node = self.state, self._prepared, self.node
        is_task = self.caller is not None and self.caller.prefix == "tasks" and not node.call.is_hook
        names = {"node.name": node.name, "tasks.name" if is_task else "steps.name": holder.get("name", "")}
        # Up to 3.5 this is settled before `templateDefaults` is merged, so a default strategy comes too late.
        seen = prepared.data if state.release.pod_name_follows_default_strategy else prepared.template.data
        if prepared.type in POD_TYPES and "retryStrategy" not in seen and "retryStrategy" not in state.spec:
            names["pod.name"] = state.table.pod_name_of(node)
        return names

    def _too_deep(self) -> MaxDepthExceeded:
        address = f"https://argo-workflows.readthedocs.io/en/{self.state.release.docs_version}/scaling/"
        text = f"Argo stops at {MAX_DEPTH} nested calls, and each retry that it starts at once counts as one."
        reason = Reason(ReasonCode.TOO_DEEP, text, "", self.node.call.place or self.node.record.place)
        return MaxDepthExceeded(f"Maximum recursion depth exceeded. See {address}#maximum-recursion-depth", reason)

    def _fail(self, node: LiveNode, error: ArgoError) -> None:
        """An error before the body creates a node of type Skipped, if there is none yet."""
        reason = explain(error, node.record.place or node.call.place)
        if node.phase:
            self.state.table.mark(node, Phase.ERROR, error.message, reason)
        else:
            self.state.table.create(node, NodeType.SKIPPED, Phase.ERROR, error.message, reason)

    def _run_body(self, node: LiveNode, bound: BoundTemplate, cut_off: int | None) -> Work[LiveNode]:
        state, prepared = self.state, self._prepared
        if not node.phase:
            self._set_inputs(node, bound)
        try:
            if prepared.type in self._context.body_types:
                return (yield from self._body(node, bound).visit())
            if prepared.type == "suspend":
                suspend.visit(state, node, bound.data, prepared.template.place)
            else:
                creation.execute(self._context, node, prepared, bound, cut_off)
        except ArgoError as error:
            state.table.mark(node, Phase.ERROR, error.message, node.record.reason or explain(error, node.record.place))
            strategy = bound.data.get("retryStrategy", state.spec.get("retryStrategy"))
            if strategy is None:
                synchronization.release(state, node, bound.data)
                raise
            if policy_of(strategy) not in ("Always", "OnError", "OnTransientError"):
                record_passed_up(self.node, node, strategy)
                raise
        finally:
            if state.table.daemons and node in self._bodies and node.ended:
                execution_control.stop_daemons(state, node)
        return node

    def _body(self, node: LiveNode, bound: BoundTemplate) -> Boundary:
        if (body := self._bodies.get(node)) is None:
            body_type = self._context.body_types[self._prepared.type]
            if not node.phase:
                self.state.table.create(node, body_type.node_type, Phase.RUNNING)
            body = self._bodies[node] = body_type(self._context, node, self._prepared, bound)
        body.rebind(bound)
        return body

    def _run_attempt(self, holder: Json, settings: Json) -> Work[LiveNode]:
        """Run the current attempt or the next one. If that ends at once, call the template again, as Argo does."""
        node = self.node
        retry = self._retry = self._retry or RetryNode(self._context, node)
        attempt, cut_off = retry.next_to_visit(self._prepared, self._bound, settings)
        if attempt is None:
            return node
        try:
            bound = retry.bind(attempt, self._prepared, self._bound, self._bodies.get(attempt))
        except ArgoError as error:
            self._fail(attempt, error)
            raise
        returned = yield from self._run_body(attempt, bound, cut_off)
        if node.ended or not retry.is_over(returned):
            return node
        try:
            return (yield from self.visit(holder))
        except ArgoError as error:
            self.state.table.mark(returned, Phase.ERROR, error.message)
            raise
