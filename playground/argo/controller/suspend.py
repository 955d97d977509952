"""Suspend templates (`executeSuspend`), and the person who resumes them."""

from functools import partial

from playground.argo.controller.state.nodes import LiveNode, NodeOutputs, OutputParameter
from playground.argo.controller.state.run_state import RunState
from playground.lang.go import duration
from playground.model.document import Json, Place
from playground.model.errors import ArgoError
from playground.model.phases import NodeType, Phase
from playground.model.reason_codes import ReasonCode
from playground.model.records import Reason, UnscriptedOutput


def visit(state: RunState, node: LiveNode, template: Json, place: Place) -> None:
    table = state.table
    if not node.phase:
        table.create(node, NodeType.SUSPEND, Phase.PENDING)
    is_new = node.phase == Phase.PENDING or node in state.table.newly_reset
    state.table.newly_reset.discard(node)
    if is_new:
        _supply(state, node, template, {}, use_defaults=False)
        rule = state.kubelet.rule_for(
            place.document.full_name(node.template), node.call.step, node.call.item, node.call.site
        )
        if rule and rule.resume is not None:
            made_up = state.workflow.stand_ins.outputs.get((place.document.name, node.template), {})
            given = {name: value for name, value in made_up.items() if name} | dict(rule.then.parameters)
            state.events.schedule(table.now + rule.resume, partial(_resume, state, node, template, given))

    if length := template["suspend"].get("duration"):
        ends_at = (node.started_at or 0) + duration.parse(length) // duration.SECOND
        if table.now >= ends_at:
            if missing := _supply(state, node, template, {}, use_defaults=True):
                raise ArgoError(
                    f"raw output parameter '{missing[0]}' has not been set and does not have a default value"
                )
            table.mark(node, Phase.SUCCEEDED)
            return
        if is_new:
            state.events.schedule(ends_at, node.wake)
    elif is_new:
        text = f"`{node.display_name}` is suspended, and waits for a person to resume it."
        state.notes.stalls[node] = Reason(ReasonCode.SUSPENDED, text, "suspend", place.at("suspend"))
    table.mark(node, Phase.RUNNING)


def _resume(state: RunState, node: LiveNode, template: Json, given: dict[str, str]) -> None:
    """`argo resume` refuses while an output has neither a value nor a default."""
    if node.phase != Phase.RUNNING:
        return
    missing = _supply(state, node, template, given, use_defaults=True)
    for name in missing:
        state.notes.add_unscripted(
            UnscriptedOutput(
                node.template, node.call.step, name, node.record.place and node.record.place.at("outputs").location
            )
        )
    if not missing:
        state.globals.publish(node.outputs)
        state.table.mark(node, Phase.SUCCEEDED)


def _supply(state: RunState, node: LiveNode, template: Json, given: dict[str, str], use_defaults: bool) -> list[str]:
    """Fill in the outputs that a person supplies, and name those that are still empty."""
    inputs = (
        template.get("inputs", {}).get("parameters", ()) if state.release.supplied_output_takes_input_default else ()
    )
    input_defaults = {parameter["name"]: parameter.get("default") for parameter in inputs}
    parameters = {}
    for parameter in template.get("outputs", {}).get("parameters", ()):
        name, source = parameter["name"], parameter.get("valueFrom", {})
        if "supplied" in source:
            default = source.get("default", input_defaults.get(name)) if use_defaults else None
            parameters[name] = OutputParameter(given.get(name, default), parameter.get("globalName", ""))
    node.outputs = NodeOutputs(parameters) if parameters else None
    return [name for name, parameter in parameters.items() if parameter.value is None]
