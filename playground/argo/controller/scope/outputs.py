"""The outputs of a steps or DAG template (`getTemplateOutputsFromScope`). Only one that succeeds has any."""

from playground.argo.controller.errors import ExplainedError, first_line
from playground.argo.controller.scope.boundary import Boundary
from playground.argo.controller.scope.local_scope import LocalScope, is_reference
from playground.argo.controller.state.nodes import NodeOutputs, OutputParameter
from playground.lang.go import fmt as go_format
from playground.lang.go import json as go_json
from playground.model.document import Json
from playground.model.errors import ArgoError
from playground.model.reason_codes import ReasonCode
from playground.model.records import Reason


def gather(boundary: Boundary) -> NodeOutputs | None:
    declared = boundary.bound.data.get("outputs")
    if not declared:
        return None
    place = boundary.prepared.template.place.at("outputs")
    scope = LocalScope(boundary, None, go_json.marshal(declared), place)
    parameters, artifacts = {}, {}
    for index, parameter in enumerate(declared.get("parameters", ())):
        try:
            parameters[parameter["name"]] = OutputParameter(_value(scope, parameter), parameter.get("globalName", ""))
        except ArgoError as error:
            text = f"The output `{parameter['name']}` has no value: {first_line(error.cause or error.message)}."
            raise ExplainedError(
                error.message, Reason(ReasonCode.OUTPUT_BROKEN, text, "outputs", place.at("parameters", index))
            ) from None
    for artifact in filter(is_reference, declared.get("artifacts", ())):
        try:
            artifacts[artifact["name"]] = scope.artifact(artifact)
        except ArgoError as error:
            if not (artifact.get("optional") and "Unable to resolve" in error.message):
                raise ArgoError(f"unable to resolve outputs from scope: {error.message}", error.cause) from None
    return NodeOutputs(parameters, artifacts)


def _value(scope: LocalScope, parameter: Json) -> str:
    if "valueFrom" not in parameter:
        raise ArgoError("output parameters must have a valueFrom specified")
    source = parameter["valueFrom"]
    try:
        if expression := source.get("expression"):
            value = scope.evaluate(expression)
            if value is None and scope.boundary.state.release.nil_output_expression_fails:
                raise ArgoError(
                    f"failed to evaluate expression {go_format.quote(expression)}", "its expression gives nil"
                )
            return go_format.format_value(value)
        if "parameter" not in source:
            return ""
        if (value := scope.look_up(source["parameter"])) is not None:
            return go_format.format_value(value)
        raise ArgoError(
            f"output parameter {go_format.quote(parameter['name'])}: {go_format.quote(source['parameter'])} "
            "is an absent optional (skipped/omitted node output with no default)"
        )
    except ArgoError:
        if "default" not in source:
            raise
        return str(source["default"])
