"""Validation of a template's outputs (`validateOutputs`) and metrics."""

import re

from playground.argo.templates import LEAF_TYPES, TYPE_NAMES, Template, template_type
from playground.argo.validation.artifacts import check_path
from playground.argo.validation.context import invalid
from playground.argo.validation.names import check_names, has_simple_tag, parameter_name_error, with_places
from playground.argo.validation.variables import AllowedVariables
from playground.model.document import Json, Place
from playground.model.releases import Release

_SOURCES = ("path", "jqFilter", "jsonPath", "parameter", "expression")
_METRIC_NAME = re.compile(r"[a-zA-Z_:][a-zA-Z0-9_:]*")


def check_outputs(template: Template, variables: AllowedVariables, release: Release) -> None:
    if not (outputs := template.data.get("outputs")):
        return
    path, place, kind = f"templates.{template.name}.outputs", template.place.at("outputs"), template_type(template.data)
    parameters, artifacts = with_places(outputs, "parameters", place), with_places(outputs, "artifacts", place)
    check_names(parameters, f"{path}.parameters ", parameter_name_error)
    check_names(artifacts, f"{path}.artifacts ", parameter_name_error)
    variables.check(outputs, f"{path} ", place)
    for artifact, at in artifacts:
        name = f"{path}.artifacts.{artifact['name']}"
        check_path(artifact, name, at, is_leaf=kind in LEAF_TYPES)
        _check_global_name(artifact, name, at)
    for parameter, at in parameters:
        name = f"{path}.parameters.{parameter['name']}"
        if "valueFrom" in parameter and "value" in parameter:
            ending = ". Choose one." if release.older_validation_wording else ", choose one"
            raise invalid(f"{name} has both valueFrom and value specified{ending}", at)
        if "valueFrom" in parameter:
            _check_source(parameter["valueFrom"], kind, name, at.at("valueFrom"))
        elif "value" not in parameter:
            raise invalid(f"{name} does not have valueFrom or value specified", at)
        _check_global_name(parameter, name, at)


def _check_source(source: Json, kind: str, path: str, place: Place) -> None:
    given = [field for field in _SOURCES if source.get(field)] + ["supplied"] * ("supplied" in source)
    choices = "choose one of: path, jqFilter, jsonPath, parameter, raw"
    if not given:
        raise invalid(f"valueFrom type unspecified. {choices}, expression", place, "A `default` alone is not enough.")
    if len(given) > 1:
        raise invalid(f"multiple valueFrom types specified. {choices}", place)
    ending = f"must be specified for {TYPE_NAMES[kind]} templates"
    if kind in ("container", "containerSet", "script") and given != ["path"]:
        raise invalid(
            f"{path}.path {ending}", place, "A pod hands back a parameter in a file, named by `valueFrom.path`."
        )
    if kind == "resource" and given[0] not in ("jqFilter", "jsonPath"):
        raise invalid(f"{path} .jqFilter or jsonPath {ending}", place)
    if kind in ("steps", "dag") and given[0] not in ("parameter", "expression"):
        raise invalid(f"{path}.parameter or expression {ending}", place)


def _check_global_name(output: Json, path: str, place: Place) -> None:
    name = output.get("globalName")
    if name and not has_simple_tag(name) and (problem := parameter_name_error(name)):
        raise invalid(f"{path}.globalName: {problem}", place.at("globalName"))


def check_metrics(template: Template, release: Release) -> None:
    def is_valid(name: str) -> bool:
        return bool(_METRIC_NAME.fullmatch(name)) and (release.metric_names_allow_colon or ":" not in name)

    allowed = "alphanumeric characters" + (", '_', or ':'" if release.metric_names_allow_colon else " or '_'")
    path = f"templates.{template.name} metric"
    for metric, place in with_places(template.data.get("metrics", {}), "prometheus", template.place.at("metrics")):
        if not is_valid(name := metric.get("name", "")):
            raise invalid(f"{path} name '{name}' is invalid. Metric names must contain {allowed}", place.at("name"))
        for label, at in with_places(metric, "labels", place):
            if not is_valid(key := label.get("key", "")):
                raise invalid(f"metric label '{key}' is invalid: keys may only contain {allowed}", at)
        if not metric.get("help"):
            raise invalid(f"{path} '{name}' must contain a help string under 'help: ' field", place)
        for kind in ("gauge", "counter", "histogram"):
            if kind in metric and (problem := _value_error(metric[kind], kind)):
                raise invalid(f"{path} '{name}' error: {problem}", place.at(kind))


def _value_error(measure: Json, kind: str) -> str:
    if not measure.get("value"):
        return f"missing {kind}.value"
    if measure.get("realtime") and "resourcesDuration." in measure["value"]:
        return "'resourcesDuration.*' metrics cannot be used in real-time"
    return ""
