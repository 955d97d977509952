"""Validation of a steps template (`validateSteps`)."""

import re

from playground.argo.templates import Template
from playground.argo.validation.arguments import check_holder_arguments, check_hooks
from playground.argo.validation.context import Checks, TemplateCall, ValidationContext, invalid
from playground.argo.validation.names import field_name_error
from playground.argo.validation.variables import AllowedVariables, inline_names, is_aggregated, loop_names
from playground.model.document import Json, Place


def check_steps(context: ValidationContext, template: Template, variables: AllowedVariables) -> Checks:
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

            callee = yield call_with_placeholders(context, template, step, place, f"{path} ")
            if step.get("onExit") or "exit" in step.get("hooks", {}):
                variables.add_node(node, callee, aggregated=False)
            check_hooks(step, path, place.at("hooks"))
            variables.check(step, f"templates.{template.name}.steps ", place, inline_names(step))
            variables.add_node(node, callee, aggregated=is_aggregated(step))
            yield TemplateCall(template.scope, step, place, step.get("arguments", {}), f"{path} ")
    return None


def call_with_placeholders(
    context: ValidationContext, caller: Template, holder: Json, place: Place, prefix: str
) -> TemplateCall:
    """The call in which the callee's body is validated: with placeholders, except for a `templateRef` on 3.5."""
    is_real = "templateRef" in holder and not context.release.validates_references_with_placeholders
    return TemplateCall(caller.scope, holder, place, holder.get("arguments", {}) if is_real else None, prefix)


def _check_name(context: ValidationContext, step: Json, seen: set[str], path: str, place: Place) -> str:
    name: str = step.get("name", "")
    if not name:
        raise invalid(f"{path}.name is required", place)
    if name in seen:
        raise invalid(f"{path}.name '{name}' is not unique", place.at("name"))
    seen.add(name)

    plain, cause = name, ""
    if (prefix := context.release.placeholder_prefix) in name:
        cause = "The name holds a tag, and validation put that odd text in its place. Use a fixed name."
        if not context.release.refuses_input_in_step_name:
            plain = re.sub(re.escape(prefix) + r"\d+", "x", name)
    if problem := field_name_error(plain):
        raise invalid(f"{path}.name '{name}' is invalid: {problem}", place.at("name"), cause)
    return name
