"""Templates that run as a pod, or in Argo's agent: starting them, and reading how they end."""

from functools import lru_cache, partial

from playground.argo.controller import timeouts
from playground.argo.controller.errors import explain
from playground.argo.controller.scope import binding
from playground.argo.controller.scope.binding import BoundTemplate
from playground.argo.controller.scope.boundary import Boundary, CallContext
from playground.argo.controller.state.nodes import CallSite, LiveNode, NodeOutputs, NodeRecord, OutputParameter
from playground.argo.controller.state.prepared_templates import PreparedTemplate
from playground.argo.controller.state.run_state import RunState
from playground.argo.pod import status as pod_status
from playground.argo.pod.error import PodError
from playground.argo.templates import POD_TYPES
from playground.cluster.kubelet import PodPlan
from playground.model.document import Json, Place
from playground.model.errors import ArgoError
from playground.model.phases import FULFILLED, NodeType, Phase
from playground.model.reason_codes import ReasonCode
from playground.model.records import PatchUse, Pod, Reason, UnscriptedOutput
from playground.support import words

_NODE_TYPES = {"http": NodeType.HTTP, "plugin": NodeType.PLUGIN}


def start(
    context: CallContext, node: LiveNode, prepared: PreparedTemplate, bound: BoundTemplate, cut_off: int | None
) -> None:
    """The node is Pending for the rest of this pass. Raises `ArgoError` if its pod cannot be made."""
    state, _, caller, in_exit_handler = context
    table = state.table
    if not node.phase:
        table.create(node, _NODE_TYPES.get(prepared.type, NodeType.POD), Phase.PENDING)
    deadline = None if in_exit_handler else state.deadline
    pod = None
    if prepared.type in POD_TYPES:
        if (pod := build(state, node, bound, caller, deadline, prepared.template.place)) is None:
            if not node.message:  # no time is left, which Argo does not take for a fault
                _add_containers(state, node, bound.data)
            return
        table.give_pod(node, pod)
        if not in_exit_handler:
            state.stoppable[node] = None

    stops_at = min((time for time in (deadline, cut_off) if time is not None), default=None)
    plan = state.kubelet.start(
        pod,
        template=prepared.template.full_name,
        step=node.call.step,
        item=node.call.item,
        site=node.call.site,
        now=table.now,
        cut_off=stops_at,
    )
    node.record.played = plan.played
    state.scripted_pods += plan.played.position is not None
    containers = _add_containers(state, node, bound.data)
    reads_result = caller is not None and not node.hooked and node.call.step in caller.results_read
    keeps_result = (
        prepared.type not in POD_TYPES or prepared.type == "data" or (prepared.type != "resource" and reads_result)
    )

    state.events.schedule(table.now, partial(_read_start, state, node, plan, containers))
    if plan.ends_at is not None:
        reason = _override_reason(state, node, bound.data, by_workflow=stops_at == deadline)
        assessment = pod_status.assess(plan.status, bound.data, state.release)
        outputs = reported_outputs(state, node, bound.data, plan, assessment, keeps_result)
        state.events.schedule(plan.ends_at, partial(read_end, state, node, assessment, outputs, containers, reason))


def build(
    state: RunState, node: LiveNode, bound: BoundTemplate, caller: Boundary | None, deadline: int | None, place: Place
) -> Pod | None:
    """None leaves the node Pending with no pod: there is no time left, or the fault looks like a passing one."""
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
            workflow_deadline=deadline,
            timeout_deadline=partial(timeouts.deadline, state, node, bound.data, place),
            boundary=caller.as_written if caller else None,
            tags=log,
            patches=patches,
        )
    except ArgoError as error:
        node.record.reason = explain(error, _place_of_error(state, error, place))
        if not state.is_transient(error.message):
            raise
        state.table.mark(node, Phase.PENDING, error.message)
        text = "The pod cannot be made, and since the error counts as transient Argo tries again for ever."
        state.notes.stalls[node] = Reason(ReasonCode.STUCK, text, node.record.reason.field, node.record.reason.place)
        return None
    finally:
        node.record.patches = tuple(patches)
        state.budget.spend((state.pod_builder.work - work) // 3)


def _variables(state: RunState, bound: BoundTemplate, pod_name: str) -> dict[str, str]:
    inputs = binding.own_variables_of(bound.data, state.spec.get("podSpecPatch", ""))
    return state.globals.values | inputs | {"pod.name": pod_name}


def _place_of_error(state: RunState, error: ArgoError, template: Place) -> Place:
    if not isinstance(error, PodError) or not error.field:
        return template
    keys = error.field.split(".")
    return state.workflow.place(*keys) if error.level == "workflow" else _field_place(state, template, *keys)


def _field_place(state: RunState, template: Place, *keys: str) -> Place:
    own, default = template.at(*keys), state.workflow.place("templateDefaults", *keys)
    return default if own.value is None and default.value is not None else own


def _add_containers(state: RunState, pod: LiveNode, template: Json) -> dict[str, LiveNode]:
    if "containerSet" not in template:
        return {}
    members = template["containerSet"].get("containers", ())
    nodes = {}
    for member in members:
        suffix = f".{member.get('name', '')}"
        node = nodes[suffix[1:]] = LiveNode(
            pod.name + suffix,
            CallSite(pod.call.site + suffix, pod.call.step, pod.call.item),
            pod.work_item,
            parent=pod,
            boundary=pod,
            template=pod.template,
            hooked=pod.hooked,
            record=NodeRecord(place=pod.record.place),
        )
        state.table.create(node, NodeType.CONTAINER, Phase.PENDING)
    for member in members:
        for parent in [nodes[name] for name in member.get("dependencies", ()) if name in nodes] or [pod]:
            state.table.link(parent, nodes[member.get("name", "")])
    return nodes


def _override_reason(state: RunState, node: LiveNode, template: Json, by_workflow: bool) -> Reason | None:
    """Which of the deadlines ends this pod, if one does."""
    played, place = node.record.played, node.record.place
    if not played or not played.outcome or not place or played.override not in ("deadline", "cut-off"):
        return None
    after = words.duration(played.outcome.duration)
    if played.override == "cut-off" and not by_workflow and node.parent and node.parent.record.strategy:
        text = f"Argo stopped it after {after}, when `maxDuration` ran out."
        return Reason(
            ReasonCode.CUT_OFF,
            text,
            "retryStrategy.backoff.maxDuration",
            node.parent.record.strategy.place("backoff", "maxDuration"),
        )
    if played.override == "cut-off" or state.deadline == state.table.now + played.outcome.duration + 1:
        text = f"It was stopped after {after}, by the workflow's `activeDeadlineSeconds`."
        return Reason(ReasonCode.DEADLINE, text, "activeDeadlineSeconds", state.workflow.place("activeDeadlineSeconds"))
    field = next((name for name in ("timeout", "activeDeadlineSeconds") if name in template), "podSpecPatch")
    text = (
        f"Kubernetes stopped it after {after}, at the deadline from `{field}`, which starts afresh with each attempt."
    )
    return Reason(ReasonCode.POD_DEADLINE, text, field, _field_place(state, place, field))


def reported_outputs(
    state: RunState,
    node: LiveNode,
    template: Json,
    plan: PodPlan,
    assessment: pod_status.Assessment,
    keeps_result: bool,
) -> NodeOutputs | None:
    declared = template.get("outputs", {})
    outcome = plan.played.outcome
    if not outcome or plan.events[-1].task_result != "complete" or not (declared or keeps_result):
        return _exit_code_alone(assessment.exit_code)

    place = node.record.place
    stand_ins = state.workflow.stand_ins.outputs.get((place.document.name if place else "", node.template), {})
    parameters, unscripted = {}, []
    for parameter in declared.get("parameters", ()):
        name = parameter["name"]
        value = outcome.parameters.get(name, parameter.get("value", parameter.get("valueFrom", {}).get("default")))
        if value is None or (name in stand_ins and name not in outcome.parameters):
            value = stand_ins.get(name, "")
            unscripted.append(name)
        parameters[name] = OutputParameter(value, parameter.get("globalName", ""))
    if keeps_result and outcome.result is None:
        unscripted.append(None)
    return NodeOutputs(
        parameters,
        {artifact["name"]: artifact | {"s3": {"key": artifact["name"]}} for artifact in declared.get("artifacts", ())},
        (stand_ins.get(None, "") if outcome.result is None else outcome.result) if keeps_result else None,
        assessment.exit_code,
        {name: UnscriptedOutput(node.template, node.call.step, name, None) for name in unscripted},
    )


@lru_cache(maxsize=256)
def _exit_code_alone(exit_code: str | None) -> NodeOutputs | None:
    return None if exit_code is None else NodeOutputs(exit_code=exit_code)


def _read_start(state: RunState, node: LiveNode, plan: PodPlan, containers: dict[str, LiveNode]) -> None:
    if node.phase in FULFILLED:
        return
    if plan.ends_at is None:
        state.table.mark(node, Phase.PENDING, pod_status.assess(plan.status, {}, state.release).message)
        request = node.pod.requests.get("memory") if node.pod else ""
        text = (
            f"The pod asks for {request}, more than the {state.scenario.node_memory} that any node can give, "
            "so it stays Pending and its own deadline never starts."
        )
        node.record.reason = state.notes.stalls[node] = Reason(
            ReasonCode.NO_ROOM, text, "podSpecPatch", node.record.place and node.record.place.at("podSpecPatch")
        )
        return
    for each in (node, *containers.values()):
        state.table.mark(each, Phase.RUNNING)


def read_end(
    state: RunState,
    node: LiveNode,
    assessment: pod_status.Assessment,
    outputs: NodeOutputs | None,
    containers: dict[str, LiveNode],
    reason: Reason | None,
) -> None:
    table = state.table
    state.stoppable.pop(node, None)
    if node.phase in FULFILLED:
        return
    for name, (phase, message) in assessment.containers.items():
        if name in containers:
            table.mark(containers[name], Phase(phase), message)
    node.outputs, node.record.reason = outputs, reason
    state.globals.publish(outputs)
    if node.record.played and node.record.played.outcome and node.record.played.outcome.kind == "deleted":
        table.mark(
            node, Phase(assessment.phase), assessment.message
        )  # with no pod to read, the controller ends it itself
        return
    node.message = assessment.message
    node.finished_at = table.now if assessment.has_finish_time else None
    table.set_phase(node, Phase(assessment.phase))
