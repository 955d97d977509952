"""Making a node's pod (`executeContainer` and its siblings, and `createWorkflowPod`)."""

from functools import partial

from playground.argo.controller import timeouts
from playground.argo.controller.errors import explain
from playground.argo.controller.pods import anti_affinity, reasons, reconciliation
from playground.argo.controller.scope import binding
from playground.argo.controller.scope.binding import BoundTemplate
from playground.argo.controller.scope.boundary import CallContext
from playground.argo.controller.state import links
from playground.argo.controller.state.live_pods import LivePod
from playground.argo.controller.state.nodes import CallSite, LiveNode, NodeRecord
from playground.argo.controller.state.prepared_templates import PreparedTemplate
from playground.argo.controller.state.run_state import RunState
from playground.argo.pod.error import PodError
from playground.argo.templates import POD_TYPES
from playground.cluster.quota import QuotaExceeded
from playground.model.document import Json
from playground.model.errors import ArgoError
from playground.model.phases import NodeType, Phase
from playground.model.reason_codes import ReasonCode
from playground.model.records import PatchUse, Pod, Reason
from playground.model.timeline import QuotaRefusal, Wait, WaitKind

NODE_TYPES = {"http": NodeType.HTTP, "plugin": NodeType.PLUGIN}
MADE_IN_ANY_PHASE = ("container", "containerSet")
"""The types of template that get a pod whenever their node has none. The others get one only while it is Pending."""


def execute(
    context: CallContext, node: LiveNode, prepared: PreparedTemplate, bound: BoundTemplate, cut_off: int | None
) -> None:
    """Create the node and its pod, if either is missing. Raises `ArgoError` if the pod cannot be made."""
    state, caller, table = context.state, context.caller, context.state.table
    if not node.phase:
        table.create(node, NODE_TYPES.get(prepared.type, NodeType.POD), Phase.PENDING)
    if node in state.pods.existing or (node.phase != Phase.PENDING and prepared.type not in MADE_IN_ANY_PHASE):
        return
    is_pod = prepared.type in POD_TYPES
    if is_pod and state.round.stops(context.in_exit_handler):
        message = f"workflow shutdown with strategy: {state.round.shutdown}"
        table.mark(node, Phase.FAILED, message, reasons.shutdown(state, "it got no pod"))
        _add_containers(state, node, bound.data)
        return

    pod = None
    if is_pod:
        try:
            if (pod := build(context, node, prepared, bound)) is None:  # no time is left, which Argo takes for no error
                _add_containers(state, node, bound.data)
                return
            state.pods.quotas.admit(pod)
        except ArgoError as error:
            _wait_or_raise(state, node, bound.data, pod, error)
            return

    live = start(context, node, node, bound.data, pod, cut_off)
    node.record.played, node.record.reason = live.plan.played, None
    node.pods.first = node.pods.first or pod
    node.end_wait(table.now)
    state.notes.stalls.pop(node, None)
    table.set_live_pod(node, is_pod)
    live.containers = _add_containers(state, node, bound.data)
    live.ending_reason = reasons.deadline(state, node, bound.data, cut_off)
    is_read = caller is not None and not node.hooked and node.call.step in caller.results_read
    live.keeps_result = not is_pod or prepared.type == "data" or (prepared.type != "resource" and is_read)


def start(
    context: CallContext, node: LiveNode, called_as: LiveNode, template: Json, pod: Pod | None, cut_off: int | None
) -> LivePod:
    """Hand a pod to the cluster. It updates `node`, and failure rules match it by `called_as`."""
    state, call, place = context.state, called_as.call, called_as.record.place
    deadline = None if context.in_exit_handler else state.deadline
    plan = state.kubelet.start(
        pod,
        template=place.document.full_name(called_as.template) if place else called_as.template,
        step=call.step,
        item=call.item,
        site=call.site,
        now=state.table.now,
        cut_off=min((time for time in (deadline, cut_off) if time is not None), default=None),
        avoid_hosts=anti_affinity.failed_hosts(state, node) if state.scenario.node_count else (),
        daemon=bool(template.get("daemon")),
    )
    live = LivePod(
        node=node,
        template=template,
        plan=plan,
        spec=pod,
        round=state.round.number,
        created_at=state.table.now,
        in_exit_handler=context.in_exit_handler,
    )
    state.pods.add(live)
    reconciliation.follow(state, live, plan.events)
    return live


def build(context: CallContext, node: LiveNode, prepared: PreparedTemplate, bound: BoundTemplate) -> Pod | None:
    """The pod as the API server would store it, or None if the workflow has no time left. Raises `ArgoError`."""
    state, place = context.state, prepared.template.place
    pod_name = bound.variables.get("pod.name") or state.table.pod_name_of(node)
    log = node.record.tags = dict(node.record.tags)
    patches: list[PatchUse] = []
    work = state.pod_builder.work
    try:
        return state.pod_builder.build(
            bound.data,
            bound.text,
            partial(_variables, state, bound, pod_name),
            node_name=node.name,
            pod_name=pod_name,
            now=state.table.now,
            workflow_deadline=None if context.in_exit_handler else state.deadline,
            timeout_deadline=partial(timeouts.check, state, node, bound.data, place),
            boundary=context.caller.as_written if context.caller else None,
            tags=log,
            patches=patches,
        )
    except ArgoError as error:
        at = place
        if isinstance(error, PodError) and error.field:
            keys = error.field.split(".")
            at = state.workflow.place(*keys) if error.level == "workflow" else state.field_place(place, *keys)
        node.record.reason = explain(error, at)
        raise
    finally:
        node.record.patches = tuple(patches)
        state.budget.spend((state.pod_builder.work - work) // 3)


def _wait_or_raise(state: RunState, node: LiveNode, template: Json, pod: Pod | None, error: ArgoError) -> None:
    """After a transient error the node stays Pending with no pod, and no retry is used (`requeueIfTransientErr`)."""
    if pod and isinstance(error, QuotaExceeded):
        reason = reasons.quota(state, node, error)
        if node.current_wait is None:
            timeouts.wake_before_expiry(state, node, template)
        if node.message != error.message and node.retried:
            node.wake()  # the next try reads `lastRetry` from this unfinished node, and so may ask for less
        node.record.refusal = node.record.refusal or QuotaRefusal(error.quota, pod)
        node.begin_wait(Wait(WaitKind.QUOTA, reason, state.table.now, subject=error.quota))
        state.hold_back(state.pods.demand(pod))
    elif state.is_transient(error.message) and (cause := node.record.reason):
        text = "The pod cannot be made, and since the error counts as transient Argo tries again for ever."
        reason = Reason(ReasonCode.STUCK, text, cause.field, cause.place)
    else:
        raise error
    if node.phase != Phase.PENDING:
        state.table.set_phase(node, Phase.PENDING, synced=True)
    node.message = error.message
    state.notes.stalls[node] = reason


def _variables(state: RunState, bound: BoundTemplate, pod_name: str) -> dict[str, str]:
    inputs = binding.own_variables_of(bound.data, state.spec.get("podSpecPatch", ""))
    return state.globals.values | inputs | {"pod.name": pod_name}


def _add_containers(state: RunState, pod: LiveNode, template: Json) -> dict[str, LiveNode]:
    if "containerSet" not in template:
        return {}
    members = template["containerSet"].get("containers", ())
    nodes = {}
    for member in members:
        suffix = f".{member.get('name', '')}"
        node = next((each for each in links.descendants(pod) if each.name == pod.name + suffix), None) or LiveNode(
            pod.name + suffix,
            CallSite(pod.call.site + suffix, pod.call.step, pod.call.item),
            pod.work_item,
            parent=pod,
            boundary=pod,
            template=pod.template,
            hooked=pod.hooked,
            record=NodeRecord(place=pod.record.place),
        )
        nodes[suffix[1:]] = node
        if not node.phase:
            state.table.create(node, NodeType.CONTAINER, Phase.PENDING)
    for member in members:
        for parent in [nodes[name] for name in member.get("dependencies", ()) if name in nodes] or [pod]:
            state.table.link(parent, nodes[member.get("name", "")])
    return nodes
