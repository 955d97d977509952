"""The `workflow.*` variables that are fixed when a run starts (`setGlobalParameters`, `updateWorkflowMetadata`)."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta

from playground.argo.controller.errors import ConfigMapError
from playground.argo.controller.scope import config_maps
from playground.argo.workflow import Workflow
from playground.cluster import names
from playground.lang import expr
from playground.lang.go import fmt as go_format
from playground.lang.go import json as go_json
from playground.lang.go import values as go_values
from playground.model.document import Json
from playground.model.errors import ArgoError

START = datetime(2026, 1, 1, tzinfo=UTC)

_CREATION = {f"workflow.creationTimestamp.{letter}": START.strftime(f"%{letter}") for letter in "BbmAadHIMSYypZz"} | {
    "workflow.creationTimestamp": "2026-01-01T00:00:00Z",
    "workflow.creationTimestamp.RFC3339": "2026-01-01T00:00:00Z",
    "workflow.creationTimestamp.L": ".000",
    "workflow.creationTimestamp.s": str(int(START.timestamp())),
}
_LATEST = 7_000 * 365 * 86_400  # Python's calendar ends there


def timestamp(seconds: int, layout: str = "%Y-%m-%dT%H:%M:%SZ") -> str:
    return (START + timedelta(seconds=max(min(seconds, _LATEST), 0))).strftime(layout)


def fixed(workflow: Workflow, spec: Json, labels: Json, annotations: Json) -> dict[str, str]:
    variables = {
        "workflow.name": workflow.name,
        "workflow.namespace": workflow.namespace,
        "workflow.uid": workflow.uid,
        "workflow.mainEntrypoint": spec.get("entrypoint", ""),
        "workflow.serviceAccountName": spec.get("serviceAccountName", ""),
        **_CREATION,
        **workflow.stand_ins.variables,
    }
    if scheduled := annotations.get("workflows.argoproj.io/scheduled-time"):
        variables["workflow.scheduledTime"] = scheduled
    if "priority" in spec:
        variables["workflow.priority"] = str(spec["priority"])

    parameters = spec.get("arguments", {}).get("parameters")
    variables["workflow.parameters"] = variables["workflow.parameters.json"] = go_json.marshal(parameters, False)
    for parameter in parameters or ():
        variables[f"workflow.parameters.{parameter['name']}"] = _parameter(workflow, parameter)

    declared = spec.get("workflowMetadata", {})
    for kind, values in (("labels", labels), ("annotations", annotations)):
        variables[f"workflow.{kind}"] = variables[f"workflow.{kind}.json"] = go_json.marshal(values or None)
        variables.update({f"workflow.{kind}.{key}": value for key, value in (declared.get(kind, {}) | values).items()})
    return variables


def _parameter(workflow: Workflow, parameter: Json) -> str:
    name, source = parameter["name"], parameter.get("valueFrom", {})
    reference = source.get("configMapKeyRef")
    if "value" in parameter and (reference is None or workflow.release.literal_argument_beats_config_map):
        return str(parameter["value"])
    if reference is None:
        raise ArgoError(f"either value or valueFrom must be specified in order to set global parameter {name}")
    map_name, key = reference.get("name", ""), reference.get("key", "")
    try:
        return config_maps.read(workflow.config_maps, map_name, key)
    except ArgoError as error:
        if "default" in source:
            return str(source["default"])
        where = f"from configmap with name {map_name} and key {key}"
        raise ConfigMapError(f"failed to set global parameter {name} {where}: {error.message}") from None


def declared_labels(workflow: Workflow, spec: Json, variables: Mapping[str, str]) -> dict[str, str]:
    """What `workflowMetadata` adds to the workflow's labels."""
    declared = spec.get("workflowMetadata", {})
    labels = dict(declared.get("labels", {}))
    for name, value in labels.items():
        _check_label(value, f"for label {go_format.quote(name)}")
    for name, source in declared.get("labelsFrom", {}).items():
        label, text = go_format.quote(name), go_format.quote(source.get("expression", ""))
        try:
            value = expr.run(source.get("expression", ""), variables, workflow.release)
        except expr.ExprError as error:
            if error.stage == "run":
                raise ArgoError(f"failed to evaluate label {label} expression {text}: {error.message}") from None
            raise ArgoError(f"failed to compile function for expression {text}: {error.message}") from None
        if not isinstance(value, str):
            kind = go_values.type_name(value)
            raise ArgoError(
                f"failed to evaluate label {label} expression {text} evaluted to {kind} but must be a string"
            )
        _check_label(value, f"for label {label} and expression {text}")
        labels[name] = value
    return labels


def _check_label(value: str, where: str) -> None:
    if faults := names.label_value_errors(value):
        raise ArgoError(f"invalid label value {go_format.quote(value)} {where}: {';'.join(faults)}")
