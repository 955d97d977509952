"""A template's inputs: how they are declared, and a rehearsal of binding them (`validateInputs`, `ProcessArgs`)."""

import json
from collections import ChainMap

from playground.argo import tags
from playground.argo.templates import LEAF_TYPES, POD_TYPES, Template, template_type
from playground.argo.validation.artifacts import check_location, check_path, has_location
from playground.argo.validation.context import Call, Context, fault
from playground.argo.validation.names import check_names, parameter_name_fault, placed
from playground.argo.validation.variables import tag_fault
from playground.lang import go_json
from playground.model.document import Json

_RETRY_VARIABLES = ("retries", "lastRetry.exitCode", "lastRetry.status", "lastRetry.duration", "lastRetry.message")
_PLAIN_CONTROLS = str.maketrans("\n\r\t", "   ")


def check_declarations(template: Template) -> None:
    inputs, place, path = template.data.get("inputs", {}), template.place.at("inputs"), f"templates.{template.name}"
    artifacts = placed(inputs, "artifacts", place)
    check_names(placed(inputs, "parameters", place), f"{path}.inputs.parameters", parameter_name_fault)
    check_names(artifacts, f"{path}.inputs.artifacts", parameter_name_fault)
    for artifact, at in artifacts:
        name = f"{path}.inputs.artifacts.{artifact['name']}"
        check_path(artifact, name, at, is_leaf=template_type(template.data) in LEAF_TYPES)
        if artifact.get("from"):
            raise fault(f"{name}.from not valid in inputs", at.at("from"), "It belongs in the caller's `arguments`.")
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


def bind(context: Context, template: Template, call: Call) -> Json:
    """The template's inputs, with the call's arguments or stand-ins in them."""
    inputs = dict(template.data.get("inputs", {}))
    for kind, bind_one in (("parameters", _bind_parameter), ("artifacts", _bind_artifact)):
        if not (declared := inputs.get(kind)):
            continue
        if call.arguments is None:
            given = {each["name"]: {"name": each["name"]} for each in declared}
            for argument in given.values() if kind == "parameters" else ():
                argument["value"] = context.stand_in()
        else:
            given = {argument["name"]: argument for argument in call.arguments.get(kind, ())}
        inputs[kind] = []
        for each in declared:
            if (bound := bind_one(each, given.get(each["name"]))) is None:
                cause = f"Pass `{each['name']}` in `arguments.{kind}` here, or give that input a default."
                message = f"templates.{template.name} inputs.{kind}.{each['name']} was not supplied"
                raise fault(message, call.place, cause)
            inputs[kind].append(bound)
    return inputs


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


def may_break_text(inputs: Json) -> bool:
    """Whether inserting these values could fail where inserting stand-ins did not."""
    values = [parameter.get("value", "") for parameter in inputs.get("parameters", ())]
    return any(
        value.rfind("{{") > value.rfind("}}") or not value.translate(_PLAIN_CONTROLS).isprintable() for value in values
    )


def substitute(context: Context, template: Template, data: Json) -> Json:
    """Replace the tags in `data`, a part of the template with its inputs bound (`SubstituteParams`)."""
    text = go_json.marshal(data, sort_keys=False)
    if "{{" not in text:
        return data
    names = _RETRY_VARIABLES if "retryStrategy" in template.data else ()
    local = {name: context.stand_in() for name in names}
    if template_type(template.data) in POD_TYPES:
        local["pod.name"] = context.stand_in()
    variables = ChainMap(local, context.globals)
    try:
        text = tags.rehearse(text, variables, context.release)
        local.update(_own_variables(json.loads(text)))
        replaced: Json = json.loads(tags.rehearse(text, variables, context.release))
    except tags.TagError as error:
        raise tag_fault(f"templates.{template.name} ", error, template.place) from None
    return replaced


def _own_variables(data: Json) -> dict[str, str]:
    parameters = data.get("inputs", {}).get("parameters")
    variables = {f"inputs.parameters.{each['name']}": each["value"] for each in parameters or () if "value" in each}
    variables["inputs.parameters"] = go_json.marshal(parameters, sort_keys=False)
    for side in ("inputs", "outputs"):
        for artifact in data.get(side, {}).get("artifacts", ()):
            if artifact.get("path"):
                variables[f"{side}.artifacts.{artifact.get('name', '')}.path"] = artifact["path"]
    for output in data.get("outputs", {}).get("parameters", ()):
        if path := output.get("valueFrom", {}).get("path"):
            variables[f"outputs.parameters.{output.get('name', '')}.path"] = path
    return variables
