"""Suspend templates (`executeSuspend`), and the person who resumes them."""

from functools import partial

from playground.argo.controller.nodes import LiveNode, Outputs, Parameter
from playground.argo.controller.walk import Walk
from playground.lang.go import duration
from playground.model.document import Json, Place
from playground.model.errors import ArgoError
from playground.model.phases import FULFILLED, NodeType, Phase
from playground.model.reason_codes import ReasonCode
from playground.model.records import Reason, UnscriptedOutput


def visit(walk: Walk, node: LiveNode, template: Json, place: Place) -> None:
    table = walk.table
    is_new = not node.phase
    if is_new:
        table.create(node, NodeType.SUSPEND, Phase.PENDING)
        _supply(walk, node, template, {}, use_defaults=False)
        rule = walk.kubelet.rule_for(node.template, node.step, node.item, node.site)
        if rule and rule.resume is not None:
            walk.at(table.now + rule.resume, partial(_resume, walk, node, template, dict(rule.then.parameters)))

    if length := template["suspend"].get("duration"):
        ends_at = (node.started_at or 0) + duration.parse(length) // duration.SECOND
        if table.now >= ends_at:
            if missing := _supply(walk, node, template, {}, use_defaults=True):
                raise ArgoError(
                    f"raw output parameter '{missing[0]}' has not been set and does not have a default value"
                )
            table.mark(node, Phase.SUCCEEDED)
            return
        if is_new:
            walk.at(ends_at, node.unit.wake)
    elif is_new:
        text = f"`{node.display_name}` is suspended, and waits for a person to resume it."
        walk.waits[node] = Reason(ReasonCode.SUSPENDED, text, "suspend", place.at("suspend"))
    table.mark(node, Phase.RUNNING)


def _resume(walk: Walk, node: LiveNode, template: Json, given: dict[str, str]) -> None:
    """`argo resume` refuses while an output has neither a value nor a default."""
    if node.phase in FULFILLED:
        return
    missing = _supply(walk, node, template, given, use_defaults=True)
    for name in missing:
        walk.ask(UnscriptedOutput(node.template, node.step, name, node.place and node.place.at("outputs").location))
    if not missing:
        walk.globals.publish(node.outputs)
        walk.table.mark(node, Phase.SUCCEEDED)


def _supply(walk: Walk, node: LiveNode, template: Json, given: dict[str, str], use_defaults: bool) -> list[str]:
    """Fill in the outputs that a person supplies, and name those that are still empty."""
    inputs = (
        template.get("inputs", {}).get("parameters", ()) if walk.release.supplied_output_takes_input_default else ()
    )
    input_defaults = {parameter["name"]: parameter.get("default") for parameter in inputs}
    parameters = {}
    for parameter in template.get("outputs", {}).get("parameters", ()):
        name, source = parameter["name"], parameter.get("valueFrom", {})
        if "supplied" in source:
            default = source.get("default", input_defaults.get(name)) if use_defaults else None
            parameters[name] = Parameter(given.get(name, default), parameter.get("globalName", ""))
    node.outputs = Outputs(parameters) if parameters else None
    return [name for name, parameter in parameters.items() if parameter.value is None]
