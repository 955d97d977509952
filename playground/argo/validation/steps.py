"""A steps template (`validateSteps`)."""

import re

from playground.argo.templates import Template
from playground.argo.validation.arguments import check_holder_arguments, check_hooks
from playground.argo.validation.context import Call, Checks, Context, fault
from playground.argo.validation.names import field_name_fault
from playground.argo.validation.variables import Variables, inline_names, is_aggregated, loop_names
from playground.model.document import Json, Place


def check_steps(context: Context, template: Template, variables: Variables) -> Checks:
    """Argo keeps one scope for all the steps, so a step passes with the items and outputs of any step above it."""
    seen: set[str] = set()
    for number, group in enumerate(template.data["steps"]):
        for index, step in enumerate(group or ()):
            group_path, place = f"templates.{template.name}.steps[{number}]", template.place.at("steps", number, index)
            name = _check_name(context, step, seen, group_path, place)
            path, node = f"{group_path}.{name}", f"steps.{name}"
            variables.names.add(f"{node}.status")
            variables.names |= loop_names(step, f"{path} ", place)
            check_holder_arguments(step, path, place)

            callee = yield first_call(context, template, step, place, f"{path} ")
            if step.get("onExit") or "exit" in step.get("hooks", {}):
                variables.add_node(node, callee, aggregated=False)
            check_hooks(step, path, place.at("hooks"))
            variables.check(step, f"templates.{template.name}.steps ", place, inline_names(step))
            variables.add_node(node, callee, aggregated=is_aggregated(step))
            yield Call(template.scope, step, place, step.get("arguments", {}), f"{path} ")
    return None


def first_call(context: Context, caller: Template, holder: Json, place: Place, prefix: str) -> Call:
    """The call that has the callee's body checked: with stand-ins, except for a `templateRef` on 3.5."""
    is_real = "templateRef" in holder and not context.release.validates_references_with_stand_ins
    return Call(caller.scope, holder, place, holder.get("arguments", {}) if is_real else None, prefix)


def _check_name(context: Context, step: Json, seen: set[str], path: str, place: Place) -> str:
    name: str = step.get("name", "")
    if not name:
        raise fault(f"{path}.name is required", place)
    if name in seen:
        raise fault(f"{path}.name '{name}' is not unique", place.at("name"))
    seen.add(name)

    plain, cause = name, ""
    if (prefix := context.release.placeholder_prefix) in name:
        cause = "The name holds a tag, and validation put that odd text in its place. Use a fixed name."
        if not context.release.refuses_input_in_step_name:
            plain = re.sub(re.escape(prefix) + r"\d+", "x", name)
    if problem := field_name_fault(plain):
        raise fault(f"{path}.name '{name}' is invalid: {problem}", place.at("name"), cause)
    return name
