"""Validation of a template's inputs, and a trial binding of its arguments (`validateInputs`, `ProcessArgs`)."""

import json

from playground.argo import tags
from playground.argo.declarations import has_location, own_variables
from playground.argo.templates import LEAF_TYPES, POD_TYPES, Template, template_type
from playground.argo.validation.artifacts import check_location, check_path
from playground.argo.validation.context import TemplateCall, ValidationContext, invalid
from playground.argo.validation.names import check_names, parameter_name_error, with_places
from playground.argo.validation.variables import UnresolvedTag
from playground.lang import expr
from playground.lang.go import json as go_json
from playground.model.document import Json

_RETRY_VARIABLES = ("retries", "lastRetry.exitCode", "lastRetry.status", "lastRetry.duration", "lastRetry.message")
_PLAIN_CONTROLS = str.maketrans("\n\r\t", "   ")


def check_declarations(template: Template) -> None:
    inputs, place, path = template.data.get("inputs", {}), template.place.at("inputs"), f"templates.{template.name}"
    artifacts = with_places(inputs, "artifacts", place)
    check_names(with_places(inputs, "parameters", place), f"{path}.inputs.parameters", parameter_name_error)
    check_names(artifacts, f"{path}.inputs.artifacts", parameter_name_error)
    for artifact, at in artifacts:
        name = f"{path}.inputs.artifacts.{artifact['name']}"
        check_path(artifact, name, at, is_leaf=template_type(template.data) in LEAF_TYPES)
        if artifact.get("from"):
            raise invalid(f"{name}.from not valid in inputs", at.at("from"), "It belongs in the caller's `arguments`.")
        check_location(artifact, name, at)


def input_names(data: Json) -> set[str]:
    """The variables that a template's own declarations give it."""
    inputs, kind = data.get("inputs", {}), template_type(data)
    names = {f"inputs.parameters.{parameter['name']}" for parameter in inputs.get("parameters", ())}
    if names:
        names.add("inputs.parameters")
    for artifact in inputs.get("artifacts", ()):
        names.add(f"inputs.artifacts.{artifact['name']}")
        if kind in LEAF_TYPES:
            names.add(f"inputs.artifacts.{artifact['name']}.path")
    if kind in POD_TYPES:
        names.add("pod.name")
    return names


def bind(context: ValidationContext, template: Template, call: TemplateCall) -> Json:
    """The template's inputs, with the call's arguments or placeholders in them."""
    inputs = dict(template.data.get("inputs", {}))
    arguments = _placeholders(context, inputs) if call.arguments is None else call.arguments
    for kind, bind_one in (("parameters", _bind_parameter), ("artifacts", _bind_artifact)):
        if not (declared := inputs.get(kind)):
            continue
        context.spend(len(declared))
        given = {argument["name"]: argument for argument in arguments.get(kind, ())}
        inputs[kind] = [bind_one(each, given.get(each["name"])) for each in declared]
        if None in inputs[kind]:
            name = declared[inputs[kind].index(None)]["name"]
            cause = f"Pass `{name}` in `arguments.{kind}` here, or give that input a default."
            raise invalid(f"templates.{template.name} inputs.{kind}.{name} was not supplied", call.place, cause)
    return inputs


def _placeholders(context: ValidationContext, inputs: Json) -> Json:
    return {
        "parameters": [{"name": each["name"], "value": context.placeholder()} for each in inputs.get("parameters", ())],
        "artifacts": [{"name": each["name"]} for each in inputs.get("artifacts", ())],
    }


def _bind_parameter(declared: Json, argument: Json | None) -> Json | None:
    bound = dict(declared)
    if argument is not None:
        bound.pop("value", None)
        bound.pop("valueFrom", None)
        field = "value" if "value" in argument else "valueFrom"
        bound[field] = argument.get(field, {})
    elif "default" in bound:
        bound.setdefault("value", bound["default"])
    return bound if "value" in bound or "configMapKeyRef" in bound.get("valueFrom", {}) else None


def _bind_artifact(declared: Json, argument: Json | None) -> Json | None:
    if argument is None:
        return declared if declared.get("optional") or has_location(declared) else None
    return {**argument, "path": declared.get("path", "")}


def may_break_json(context: ValidationContext, inputs: Json) -> bool:
    """Whether inserting these values could fail where inserting placeholders did not."""
    values = [parameter.get("value", "") for parameter in inputs.get("parameters", ())]
    context.spend(sum(map(len, values)) // 100)
    return any(
        value.rfind("{{") > value.rfind("}}") or not value.translate(_PLAIN_CONTROLS).isprintable() for value in values
    )


def substitute(context: ValidationContext, template: Template, data: Json) -> Json:
    """Replace the tags in `data`, a part of the template with its inputs bound (`SubstituteParams`)."""
    text = go_json.marshal(data, sort_keys=False)
    if "{{" not in text:
        return data
    names = _RETRY_VARIABLES if "retryStrategy" in template.data else ()
    variables = context.globals | {name: context.placeholder() for name in names}
    if template_type(template.data) in POD_TYPES:
        variables["pod.name"] = context.placeholder()
    steps_before = expr.steps_taken()
    try:
        first = tags.replace_for_validation(text, variables, context.release)
        data = json.loads(first)
        variables |= own_variables(data)
        variables["inputs.parameters"] = go_json.marshal(data["inputs"].get("parameters"), sort_keys=False)
        second = tags.replace_for_validation(first, variables, context.release)
    except tags.TagError as error:
        raise UnresolvedTag(f"templates.{template.name} ", error, template.place) from None
    context.spend((len(text) + len(second) + len(variables)) // 20 + expr.steps_taken() - steps_before)
    replaced: Json = data if second == first else json.loads(second)
    return replaced
