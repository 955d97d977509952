"""`checkParallelism`, which is also where a template's `failFast` acts."""

from playground.argo.controller.errors import ParallelismReached
from playground.argo.controller.scope.boundary import Boundary
from playground.argo.controller.state.links import descendants
from playground.argo.controller.state.nodes import LiveNode
from playground.argo.controller.state.run_state import RunState
from playground.model.document import Json
from playground.model.errors import ArgoError
from playground.model.phases import ACTIVE, NodeType, Phase
from playground.model.reason_codes import ReasonCode
from playground.model.records import Details, Reason
from playground.model.timeline import Wait, WaitKind

_FAILED_FAST = "template has failed or errored children and failFast enabled"


def admit(state: RunState, node: LiveNode, template: Json, body: Boundary | None, caller: Boundary | None) -> None:
    """Raise `ParallelismReached` if this call has to wait. `body` is set for a running Steps or DAG node."""
    if not state.parallelism.has_room:
        state.hold_back(state.parallelism)
        _begin_wait(state, node, None)
        raise ParallelismReached

    if body:
        if template.get("failFast") and node.counts.failed_children:
            _fail_fast(state, body)
            raise ParallelismReached
        if 0 < template.get("parallelism", 0) <= node.counts.active_pods:
            _begin_wait(state, node, body)
            raise ParallelismReached

    if caller is None or node.phase in ACTIVE:
        return
    if caller.as_written is None and not state.release.runs_children_of_inline_templates:
        raise ArgoError(
            "failed to get a template", cause="this release cannot run the steps or tasks of an inline template"
        )
    if caller.fails_fast:
        _fail_fast(state, caller)
    if caller.fails_fast or not caller.has_room:
        state.hold_back(caller)
        if not caller.fails_fast:
            _begin_wait(state, node, caller)
        raise ParallelismReached


def end_wait(state: RunState, node: LiveNode) -> None:
    """Record that a call has been admitted."""
    if (wait := node.current_wait) and wait.kind == WaitKind.PARALLELISM:
        node.end_wait(state.table.now)
    if (hold := node.record.last_hold) and hold.ended_at is None:
        node.record.last_hold = hold._replace(ended_at=state.table.now)


def record_late_retry(state: RunState, attempt: LiveNode, due: int) -> None:
    """Give a new attempt the wait since it was due, if its Retry node or one around that was held back until now."""
    node, now = attempt.parent, state.table.now
    while node and due < now:
        if (hold := node.record.last_hold) and hold.ended_at == now:
            attempt.record.waits += (hold._replace(started_at=due),)
            return
        node = node.parent


def _begin_wait(state: RunState, node: LiveNode, limited: Boundary | None) -> None:
    """Record that the `parallelism` of `limited`, or else of the workflow, keeps a node from being made or visited."""
    hold = node.record.last_hold if node.phase else node.current_wait
    if hold and hold.ended_at is None:
        return
    place = (limited.prepared.template.place.at if limited else state.workflow.place)("parallelism")
    limit = (limited.as_written or limited.bound.data).get("parallelism") if limited else state.parallelism.limit
    reason = Reason(ReasonCode.PARALLELISM, "It waits for its turn.", "parallelism", place, Details(limit=limit))
    wait = Wait(WaitKind.PARALLELISM, reason, state.table.now)
    if node.phase:
        node.record.last_hold = wait
    else:
        node.begin_wait(wait)


def _fail_fast(state: RunState, body: Boundary) -> None:
    """A failed attempt counts as a failed child, and `continueOn` is not looked at."""
    boundary = body.node
    if boundary.counts.active_pods or body.failed_fast_at == state.table.changes:
        return
    child = next(
        node
        for node in state.table.failed
        if node.boundary is boundary and node.type in (NodeType.POD, NodeType.STEPS, NodeType.DAG)
    )
    text = f"`failFast` ended the template at the first failure, that of `{child.display_name}`"
    text += ", although it was only one attempt." if child.retried else "."
    place = boundary.record.place and boundary.record.place.at("failFast")
    reason = Reason(ReasonCode.FAIL_FAST, text, "failFast", place, Details(child=child.name))
    if boundary.type == NodeType.STEPS:
        for group in [node for node in descendants(boundary) if node.type == NodeType.STEP_GROUP][-1:]:
            state.table.mark(group, Phase.FAILED, _FAILED_FAST, reason)
    state.table.mark(boundary, Phase.FAILED, _FAILED_FAST, reason)
    body.failed_fast_at = state.table.changes
