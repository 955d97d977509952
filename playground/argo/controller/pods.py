"""Templates that run as a pod, or in Argo's agent: starting them, and reading how they end."""

from functools import lru_cache, partial

from playground.argo.controller import binding, timeouts
from playground.argo.controller.binding import Bound, Form
from playground.argo.controller.faults import explain
from playground.argo.controller.frame import Frame
from playground.argo.controller.nodes import LiveNode, Outputs, Parameter, Table
from playground.argo.controller.walk import Walk
from playground.argo.pod import status as pod_status
from playground.argo.pod.error import PodError
from playground.argo.templates import POD_TYPES
from playground.cluster.kubelet import PodPlan
from playground.model.document import Json, Place
from playground.model.errors import ArgoError
from playground.model.phases import FULFILLED, NodeType, Phase
from playground.model.reason_codes import ReasonCode
from playground.model.records import PatchUse, Pod, Reason, UnscriptedOutput
from playground.model.scenario import Outcome
from playground.support import words

MADE_FOR_ANY_NODE = ("container", "containerSet")
_NODE_TYPES = {"http": NodeType.HTTP, "plugin": NodeType.PLUGIN}


def takes_over(node: LiveNode, form: Form) -> bool:
    """A task whose `withParam` came out empty gets a TaskGroup, and is then called once with that as its node.

    A container gets its pod all the same. Other templates make one only for a Pending node, and so never do.
    """
    return node.type == NodeType.TASK_GROUP and node.pod is None and form.type in MADE_FOR_ANY_NODE


def start(
    walk: Walk,
    node: LiveNode,
    form: Form,
    bound: Bound,
    caller: Frame | None,
    cut_off: int | None,
    in_exit_handler: bool,
) -> None:
    """The node is Pending for the rest of this pass. Raises `ArgoError` if its pod cannot be made."""
    table = walk.table
    if not node.phase:
        table.create(node, _NODE_TYPES.get(form.type, NodeType.POD), Phase.PENDING)
    deadline = None if in_exit_handler else walk.deadline
    pod = None
    if form.type in POD_TYPES:
        if (pod := _build(walk, node, bound, caller, deadline, form.template.place)) is None:
            if not node.message:  # no time is left, which Argo does not take for a fault
                _add_containers(walk, node, bound.data)
            return
        table.give_pod(node, pod)
        if not in_exit_handler:
            walk.stoppable[node] = None

    stops_at = min((time for time in (deadline, cut_off) if time is not None), default=None)
    fate = walk.kubelet.start(
        pod, template=node.template, step=node.step, item=node.item, site=node.site, now=table.now, cut_off=stops_at
    )
    node.played = fate.played
    walk.scripted_pods += fate.played.position is not None
    containers = _add_containers(walk, node, bound.data)
    reads_result = caller is not None and not node.hooked and node.step in caller.results_read
    keeps_result = form.type not in POD_TYPES or form.type == "data" or (form.type != "resource" and reads_result)

    walk.at(table.now, partial(_read_start, walk, node, fate, containers))
    if fate.ends_at is not None:
        reason = _override_reason(walk, node, bound.data, by_workflow=stops_at == deadline)
        assessment = pod_status.assess(fate, bound.data, walk.release)
        outputs = _outputs(node, bound.data, fate.played.outcome, assessment, keeps_result)
        walk.at(fate.ends_at, partial(_read_end, walk, node, assessment, outputs, containers, reason))


def start_stray(
    walk: Walk, stray: LiveNode, hook: LiveNode, form: Form, bound: Bound, caller: Frame | None, in_exit_handler: bool
) -> None:
    """A step that takes a retried hook for its running attempt finds no pod under that name, and makes one.

    That pod has no node of its own. If it ends before the hook does, the hook's node takes its ending.
    """
    table, deadline = walk.table, None if in_exit_handler else walk.deadline
    if (pod := _build(walk, stray, bound, caller, deadline, form.template.place)) is None:
        return
    fate = walk.kubelet.start(
        pod, template=stray.template, step=None, item=stray.item, site=stray.site, now=table.now, cut_off=deadline
    )
    table.active_pods += 1  # until Argo next counts the Pod nodes
    walk.at(table.now, partial(_uncount, table))
    if fate.ends_at is not None and fate.status.phase != "Deleted":
        assessment = pod_status.assess(fate, bound.data, walk.release)
        outputs = _outputs(stray, bound.data, fate.played.outcome, assessment, keeps_result=False)
        text = (
            f"Argo took this hook for an attempt of {words.code(stray.template)}, started one more pod of that under "
            "the hook's name, and gave the hook that pod's ending."
        )
        reason = Reason(ReasonCode.STRAY_POD, text, "hooks", hook.call_place)
        walk.at(fate.ends_at, partial(_read_end, walk, hook, assessment, outputs, {}, reason))


def _uncount(table: Table) -> None:
    table.active_pods -= 1


def _build(
    walk: Walk, node: LiveNode, bound: Bound, caller: Frame | None, deadline: int | None, place: Place
) -> Pod | None:
    """None leaves the node Pending with no pod: there is no time left, or the fault looks like a passing one."""
    pod_name = bound.variables.get("pod.name") or walk.table.pod_name_of(node)
    log = node.tags = dict(node.tags)
    patches: list[PatchUse] = []
    work = walk.pods.work
    try:
        return walk.pods.build(
            bound.data,
            bound.text,
            partial(_variables, walk, bound, pod_name),
            node_name=node.name,
            pod_name=pod_name,
            now=walk.table.now,
            workflow_deadline=deadline,
            timeout_deadline=partial(timeouts.deadline, walk, node, bound.data, place),
            boundary=caller.as_written if caller else None,
            tags=log,
            patches=patches,
        )
    except ArgoError as error:
        node.reason = explain(error, _place_of_fault(walk, error, place))
        if not walk.is_transient(error.message):
            raise
        walk.table.mark(node, Phase.PENDING, error.message)
        text = "The pod cannot be made, and since the error counts as transient Argo tries again for ever."
        walk.waits[node] = Reason(ReasonCode.STUCK, text, node.reason.field, node.reason.place)
        return None
    finally:
        node.patches = tuple(patches)
        walk.budget.spend((walk.pods.work - work) // 3)


def _variables(walk: Walk, bound: Bound, pod_name: str) -> dict[str, str]:
    inputs = binding.own_variables_of(bound.data, walk.spec.get("podSpecPatch", ""))
    return walk.globals.values | inputs | {"pod.name": pod_name}


def _place_of_fault(walk: Walk, error: ArgoError, template: Place) -> Place:
    if not isinstance(error, PodError) or not error.field:
        return template
    keys = error.field.split(".")
    return walk.workflow.place(*keys) if error.level == "workflow" else _field_place(walk, template, *keys)


def _field_place(walk: Walk, template: Place, *keys: str) -> Place:
    own, default = template.at(*keys), walk.workflow.place("templateDefaults", *keys)
    return default if own.value is None and default.value is not None else own


def _add_containers(walk: Walk, pod: LiveNode, template: Json) -> dict[str, LiveNode]:
    if "containerSet" not in template:
        return {}
    members = template["containerSet"].get("containers", ())
    nodes = {}
    for member in members:
        suffix = f".{member.get('name', '')}"
        node = nodes[suffix[1:]] = LiveNode(
            pod.name + suffix, pod.site + suffix, pod.unit, pod, pod, pod.step, pod.item
        )
        node.template, node.place, node.hooked = pod.template, pod.place, pod.hooked
        walk.table.create(node, NodeType.CONTAINER, Phase.PENDING)
    for member in members:
        for parent in [nodes[name] for name in member.get("dependencies", ()) if name in nodes] or [pod]:
            walk.table.link(parent, nodes[member.get("name", "")])
    return nodes


def _override_reason(walk: Walk, node: LiveNode, template: Json, by_workflow: bool) -> Reason | None:
    """Which of the deadlines ends this pod, if one does."""
    played, place = node.played, node.place
    if not played or not played.outcome or not place or played.override not in ("deadline", "cut-off"):
        return None
    after = words.duration(played.outcome.duration)
    if played.override == "cut-off" and not by_workflow and node.parent and node.parent.strategy:
        text = f"Argo stopped it after {after}, when `maxDuration` ran out."
        return Reason(
            ReasonCode.CUT_OFF,
            text,
            "retryStrategy.backoff.maxDuration",
            node.parent.strategy.place("backoff", "maxDuration"),
        )
    if played.override == "cut-off" or walk.deadline == walk.table.now + played.outcome.duration + 1:
        text = f"It was stopped after {after}, by the workflow's `activeDeadlineSeconds`."
        return Reason(ReasonCode.DEADLINE, text, "activeDeadlineSeconds", walk.workflow.place("activeDeadlineSeconds"))
    field = next((name for name in ("timeout", "activeDeadlineSeconds") if name in template), "podSpecPatch")
    text = (
        f"Kubernetes stopped it after {after}, at the deadline from `{field}`, which starts afresh with each attempt."
    )
    return Reason(ReasonCode.POD_DEADLINE, text, field, _field_place(walk, place, field))


def _outputs(
    node: LiveNode, template: Json, outcome: Outcome | None, assessment: pod_status.Assessment, keeps_result: bool
) -> Outputs | None:
    declared = template.get("outputs", {})
    if not outcome or not assessment.reports_outputs or not (declared or keeps_result):
        return _exit_code_alone(assessment.exit_code)

    parameters, unscripted = {}, []
    for parameter in declared.get("parameters", ()):
        name = parameter["name"]
        value = outcome.parameters.get(name, parameter.get("value", parameter.get("valueFrom", {}).get("default")))
        parameters[name] = Parameter(value or "", parameter.get("globalName", ""))
        if value is None:
            unscripted.append(name)
    if keeps_result and outcome.result is None:
        unscripted.append(None)
    return Outputs(
        parameters,
        {artifact["name"]: artifact | {"s3": {"key": artifact["name"]}} for artifact in declared.get("artifacts", ())},
        (outcome.result or "") if keeps_result else None,
        assessment.exit_code,
        {name: UnscriptedOutput(node.template, node.step, name, None) for name in unscripted},
    )


@lru_cache(maxsize=256)
def _exit_code_alone(exit_code: str | None) -> Outputs | None:
    return None if exit_code is None else Outputs(exit_code=exit_code)


def _read_start(walk: Walk, node: LiveNode, fate: PodPlan, containers: dict[str, LiveNode]) -> None:
    if node.phase in FULFILLED:
        return
    if fate.ends_at is None:
        walk.table.mark(node, Phase.PENDING, fate.status.message)
        request = node.pod.requests.get("memory") if node.pod else ""
        text = (
            f"The pod asks for {request}, more than the {walk.scenario.node_memory} that any node can give, "
            "so it stays Pending and its own deadline never starts."
        )
        node.reason = walk.waits[node] = Reason(
            ReasonCode.NO_ROOM, text, "podSpecPatch", node.place and node.place.at("podSpecPatch")
        )
        return
    for each in (node, *containers.values()):
        walk.table.mark(each, Phase.RUNNING)


def _read_end(
    walk: Walk,
    node: LiveNode,
    assessment: pod_status.Assessment,
    outputs: Outputs | None,
    containers: dict[str, LiveNode],
    reason: Reason | None,
) -> None:
    table = walk.table
    walk.stoppable.pop(node, None)
    if node.phase in FULFILLED:
        return
    for name, (phase, message) in assessment.containers.items():
        if name in containers:
            table.mark(containers[name], Phase(phase), message)
    node.outputs, node.reason = outputs, reason
    walk.globals.publish(outputs)
    if node.played and node.played.outcome and node.played.outcome.kind == "deleted":
        table.mark(
            node, Phase(assessment.phase), assessment.message
        )  # with no pod to read, the controller ends it itself
        return
    node.message = assessment.message
    node.finished_at = table.now if assessment.has_finish_time else None
    table.set_phase(node, Phase(assessment.phase))
