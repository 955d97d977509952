"""A template with its arguments bound and its tags replaced (`ProcessArgs` and `SubstituteParams`)."""

import json
from typing import NamedTuple

from playground.argo import tags
from playground.argo.controller import config_maps
from playground.argo.controller.global_scope import moving_names
from playground.argo.controller.walk import Walk
from playground.argo.declarations import has_location, own_variables
from playground.argo.templates import Template, template_type, with_defaults
from playground.lang.go import json as go_json
from playground.model.document import Json, Place
from playground.model.errors import ArgoError
from playground.model.records import TagUse

ABSENT = "__argo-internal.absent-optional-output__"
"""Stands for an argument that is exactly the output of a skipped step, and so counts as not given."""

_PARAMETER_FIELDS = ("name", "default", "value", "valueFrom", "globalName", "enum", "description")


class Form(NamedTuple):
    """A template under `templateDefaults`, ready to be filled in."""

    template: Template
    data: Json
    type: str
    text_without_inputs: str
    moving: frozenset[str]  # those that it names of the `workflow.*` variables that move during a run
    strategy_layers: tuple[Place, ...]


class Bound(NamedTuple):
    data: Json
    text: str  # the same, as JSON
    inputs: dict[str, str]
    variables: dict[str, str]  # what its tags saw, apart from the globals


def form_of(walk: Walk, template: Template) -> Form:
    if form := walk.forms.get(id(template)):
        return form
    defaults = walk.spec.get("templateDefaults")
    data = with_defaults(template.data, defaults, walk.release) if defaults else template.data
    text = go_json.marshal({key: value for key, value in data.items() if key != "inputs"}, False)
    moving = moving_names(f"{text}{data.get('inputs')}")
    form = Form(template, data, template_type(data), text, moving, _strategy_layers(walk, template, data))
    if template.data.get("name"):  # an inline template is made anew for each call
        walk.forms[id(template)] = form
    return form


def _strategy_layers(walk: Walk, template: Template, merged: Json) -> tuple[Place, ...]:
    """A template's strategy merges with `templateDefaults`. Only with neither is the workflow's used."""
    layers = walk.workflow.layers
    if "retryStrategy" in merged:
        places = [template.place, *(layer.at("templateDefaults") for layer in layers)]
    else:
        places = list(layers)
    written = [place.at("retryStrategy") for place in places if place.at("retryStrategy").value is not None]
    return tuple(written) or (template.place,)


def bind(walk: Walk, form: Form, arguments: Json, local: dict[str, str], log: dict[str, TagUse]) -> Bound:
    inputs = bind_inputs(walk, form, arguments)
    text = form.text_without_inputs
    if inputs:
        text = f'{{"inputs":{go_json.marshal(inputs, False)},{text[1:]}'
    return substitute(walk, form.data | {"inputs": inputs}, text, local, log)


def bind_inputs(walk: Walk, form: Form, arguments: Json, check_locations: bool = True) -> Json:
    declared, inputs = form.data.get("inputs", {}), {}
    if "parameters" in declared:
        given = _by_name(arguments.get("parameters", ()))
        inputs["parameters"] = [_parameter(walk, each, given.get(each["name"])) for each in declared["parameters"]]
    if "artifacts" in declared:
        given = _by_name(arguments.get("artifacts", ()))
        inputs["artifacts"] = [
            _artifact(each, given.get(each["name"]), check_locations) for each in declared["artifacts"]
        ]
    return inputs


def _by_name(entries: list[Json]) -> dict[str, Json]:
    return {entry.get("name", ""): entry for entry in reversed(entries)}


def _parameter(walk: Walk, declared: Json, argument: Json | None) -> Json:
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
        value = _from_config_map(walk, name, source)
    if value is None:
        raise ArgoError(f"inputs.parameters.{name} was not supplied")
    if len(declared) == 1 and source is None:
        return {"name": name, "value": value}
    bound = declared | {"value": value, "valueFrom": source}
    return {field: bound[field] for field in _PARAMETER_FIELDS if bound.get(field) is not None}


def _from_config_map(walk: Walk, name: str, source: Json) -> str:
    try:
        text = go_json.marshal(source["configMapKeyRef"])
        reference = json.loads(tags.replace(text, walk.globals.values, walk.release, strict=True))
    except ArgoError as error:
        raise ArgoError(f"failed to substitute configMapKeyRef: {error.message}") from None
    try:
        return config_maps.read(walk.workflow.config_maps, reference.get("name", ""), reference.get("key", ""))
    except ArgoError as error:
        if "default" in source and isinstance(error, config_maps.NotFound):
            return str(source["default"])
        raise ArgoError(f"unable to retrieve inputs.parameters.{name} from ConfigMap: {error.message}") from None


def _artifact(declared: Json, argument: Json | None, check_location: bool) -> Json:
    if not declared.get("optional") and not has_location(declared):
        if argument is None:
            raise ArgoError(f"inputs.artifacts.{declared['name']} was not supplied")
        if check_location and not has_location(argument):
            raise ArgoError(f"inputs.artifacts.{declared['name']} missing location information")
    return declared if argument is None else argument | {"path": declared.get("path", "")}


def substitute(walk: Walk, data: Json, text: str, local: dict[str, str], log: dict[str, TagUse]) -> Bound:
    """Two passes, the second with the inputs, so that what a value brings in can be replaced in turn."""
    release, now = walk.release, walk.table.now
    walk.budget.spend_on(text)
    if "{{" not in text:
        return Bound(data, text, _inputs(data), local | own_variables(data))

    variables = walk.globals.values | local
    replaced = tags.replace(text, variables, release, now=now, log=log)
    if replaced != text:
        data, text = go_json.read(replaced), replaced
    own = own_variables_of(data, text)
    if "{{" in text and (replaced := tags.replace(text, variables | own, release, now=now, log=log)) != text:
        data, text = go_json.read(replaced), replaced
    walk.budget.spend_on(text)
    return Bound(data, text, _inputs(data), local | own)


def _inputs(data: Json) -> dict[str, str]:
    return {each["name"]: each["value"] for each in data.get("inputs", {}).get("parameters", ())}


def own_variables_of(data: Json, text: str) -> dict[str, str]:
    """The list of all inputs is written out only if `text` asks for it."""
    variables = own_variables(data)
    if text.count("inputs.parameters") > text.count("inputs.parameters."):
        variables["inputs.parameters"] = go_json.marshal(data.get("inputs", {}).get("parameters"), False)
    return variables
