"""The outputs that Argo's `wait` container reports in a pod's task result."""

from playground.argo.controller.state.live_pods import LivePod
from playground.argo.controller.state.nodes import NodeOutputs, OutputParameter
from playground.argo.controller.state.run_state import RunState
from playground.model.records import UnscriptedOutput
from playground.model.scenario import Outcome

_STOPPED = Outcome("exit", 143)


def of(state: RunState, pod: LivePod) -> NodeOutputs | None:
    """A `main` that failed wrote only the parameters that are scripted, and `wait` stops at the first missing file."""
    node, declared = pod.node, pod.template.get("outputs", {})
    outcome = _STOPPED if pod.stopped else pod.plan.played.outcome
    if outcome is None or not (declared or pod.keeps_result):
        return None

    place = node.record.place
    stand_ins = state.workflow.stand_ins.outputs.get((place.document.name if place else "", node.template), {})
    has_finished, is_saving = _main_finished(outcome), True
    parameters: dict[str, OutputParameter] = {}
    unscripted: list[str | None] = []
    for parameter in declared.get("parameters", ()):
        name = parameter["name"]
        value = outcome.parameters.get(name, parameter.get("value", parameter.get("valueFrom", {}).get("default")))
        if has_finished and (value is None or (name in stand_ins and name not in outcome.parameters)):
            unscripted.append(name)
            value = stand_ins.get(name, "")
        is_saving &= value is not None
        parameters[name] = OutputParameter(
            value if is_saving else parameter.get("value"), parameter.get("globalName", "")
        )

    result = outcome.result if pod.keeps_result else None
    if pod.keeps_result and result is None:
        unscripted.append(None)
        result = stand_ins.get(None, "")
    artifacts = declared.get("artifacts", ()) if outcome.kind in ("success", "exit", "oom") else ()
    return NodeOutputs(
        parameters=parameters,
        artifacts={artifact["name"]: artifact | {"s3": {"key": artifact["name"]}} for artifact in artifacts},
        result=result,
        unscripted={
            name: UnscriptedOutput(node.template, node.call.step, name, stand_in=stand_ins.get(name, ""))
            for name in unscripted
        },
    )


def _main_finished(outcome: Outcome) -> bool:
    exited_cleanly = outcome.kind in ("success", "exit", "wait-error") and not outcome.exit_code
    return exited_cleanly or outcome.container not in (None, "main")
