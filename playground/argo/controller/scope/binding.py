"""A template with its arguments bound and its tags replaced (`ProcessArgs` and `SubstituteParams`)."""

import json
from typing import NamedTuple

from playground.argo import tags
from playground.argo.controller.errors import ConfigMapError
from playground.argo.controller.scope import config_maps
from playground.argo.controller.state.prepared_templates import PreparedTemplate
from playground.argo.controller.state.run_state import RunState
from playground.argo.declarations import has_location, own_variables
from playground.lang.go import json as go_json
from playground.model.document import Json
from playground.model.errors import ArgoError
from playground.model.records import TagUse

ABSENT = "__argo-internal.absent-optional-output__"
"""Stands for an argument that is exactly the output of a skipped step, and so counts as not given."""

_PARAMETER_FIELDS = ("name", "default", "value", "valueFrom", "globalName", "enum", "description")


class BoundTemplate(NamedTuple):
    """A template with its arguments bound and its tags replaced."""

    data: Json
    text: str  # the same, as JSON
    inputs: dict[str, str]
    variables: dict[str, str]  # what its tags saw, apart from the globals


def bind(
    state: RunState, prepared: PreparedTemplate, arguments: Json, local: dict[str, str], log: dict[str, TagUse]
) -> BoundTemplate:
    inputs = bind_inputs(state, prepared, arguments)
    text = prepared.text_without_inputs
    if inputs:
        text = f'{{"inputs":{go_json.marshal(inputs, False)},{text[1:]}'
    return substitute(state, prepared.data | {"inputs": inputs}, text, local, log)


def bind_inputs(state: RunState, prepared: PreparedTemplate, arguments: Json, check_locations: bool = True) -> Json:
    declared, inputs = prepared.data.get("inputs", {}), {}
    if "parameters" in declared:
        given = _by_name(arguments.get("parameters", ()))
        inputs["parameters"] = [_parameter(state, each, given.get(each["name"])) for each in declared["parameters"]]
    if "artifacts" in declared:
        given = _by_name(arguments.get("artifacts", ()))
        inputs["artifacts"] = [
            _artifact(each, given.get(each["name"]), check_locations) for each in declared["artifacts"]
        ]
    return inputs


def _by_name(entries: list[Json]) -> dict[str, Json]:
    return {entry.get("name", ""): entry for entry in reversed(entries)}


def _parameter(state: RunState, declared: Json, argument: Json | None) -> Json:
    name = declared["name"]
    value, source = declared.get("value", declared.get("default")), declared.get("valueFrom")
    if argument is not None and argument.get("value") == ABSENT:
        if value is None and source is None:
            raise ArgoError(
                f"inputs.parameters.{name}: argument references an absent optional "
                "(skipped/omitted node output with no default)"
            )
    elif argument is not None:
        value = argument.get("value")
        source = argument.get("valueFrom") if value is None else None
    if source and "configMapKeyRef" in source:
        value = _from_config_map(state, name, source)
    if value is None:
        raise ArgoError(f"inputs.parameters.{name} was not supplied")
    if len(declared) == 1 and source is None:
        return {"name": name, "value": value}
    bound = declared | {"value": value, "valueFrom": source}
    return {field: bound[field] for field in _PARAMETER_FIELDS if bound.get(field) is not None}


def _from_config_map(state: RunState, name: str, source: Json) -> str:
    try:
        text = go_json.marshal(source["configMapKeyRef"])
        reference = json.loads(tags.replace(text, state.globals.values, state.release, strict=True))
    except ArgoError as error:
        raise ArgoError(f"failed to substitute configMapKeyRef: {error.message}") from None
    try:
        return config_maps.read(state.workflow.config_maps, reference.get("name", ""), reference.get("key", ""))
    except ArgoError as error:
        if "default" in source and isinstance(error, config_maps.NotFound):
            return str(source["default"])
        raise ConfigMapError(f"unable to retrieve inputs.parameters.{name} from ConfigMap: {error.message}") from None


def _artifact(declared: Json, argument: Json | None, check_location: bool) -> Json:
    if not declared.get("optional") and not has_location(declared):
        if argument is None:
            raise ArgoError(f"inputs.artifacts.{declared['name']} was not supplied")
        if check_location and not has_location(argument):
            raise ArgoError(f"inputs.artifacts.{declared['name']} missing location information")
    return declared if argument is None else argument | {"path": declared.get("path", "")}


def substitute(state: RunState, data: Json, text: str, local: dict[str, str], log: dict[str, TagUse]) -> BoundTemplate:
    """Two passes, the second with the inputs, so that what a value brings in can be replaced in turn."""
    release, now = state.release, state.table.now
    state.budget.spend_on(text)
    if "{{" not in text:
        return BoundTemplate(data, text, _inputs(data), local | own_variables(data))

    variables = state.globals.values | local
    replaced = tags.replace(text, variables, release, now=now, log=log)
    if replaced != text:
        data, text = go_json.read(replaced), replaced
    own = own_variables_of(data, text)
    if "{{" in text and (replaced := tags.replace(text, variables | own, release, now=now, log=log)) != text:
        data, text = go_json.read(replaced), replaced
    state.budget.spend_on(text)
    return BoundTemplate(data, text, _inputs(data), local | own)


def _inputs(data: Json) -> dict[str, str]:
    return {each["name"]: each["value"] for each in data.get("inputs", {}).get("parameters", ())}


def own_variables_of(data: Json, text: str) -> dict[str, str]:
    """The list of all inputs is written out only if `text` asks for it."""
    variables = own_variables(data)
    if text.count("inputs.parameters") > text.count("inputs.parameters."):
        variables["inputs.parameters"] = go_json.marshal(data.get("inputs", {}).get("parameters"), False)
    return variables
