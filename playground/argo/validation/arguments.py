"""Validation of the arguments and hooks of a workflow, step or task."""

from playground.argo.declarations import has_location
from playground.argo.validation.context import invalid
from playground.argo.validation.names import check_names, parameter_name_error, with_places
from playground.model.document import Json, Place

_ALLOWED_SOURCES = ("configMapKeyRef", "event", "supplied")
_OUTPUT_SOURCES = ("path", "jsonPath", "parameter", "expression")


def check_holder_arguments(holder: Json, path: str, place: Place) -> None:
    if arguments := holder.get("arguments"):
        place = place.at("arguments")
        check_arguments(with_places(arguments, "parameters", place), with_places(arguments, "artifacts", place), path)


def check_arguments(parameters: list[tuple[Json, Place]], artifacts: list[tuple[Json, Place]], path: str) -> None:
    check_names(parameters, f"{path}.arguments.parameters", parameter_name_error)
    check_names(artifacts, f"{path}.arguments.artifacts", parameter_name_error)
    for parameter, place in parameters:
        _check_parameter(parameter, f"{path}.arguments.{parameter['name']}", place)
    for artifact, place in artifacts:
        name = f"{path}.arguments.{artifact['name']}"
        if not artifact.get("from") and not has_location(artifact):
            raise invalid(f"{name}.from, artifact location, or key is required", place)
        if artifact.get("from") and artifact.get("fromExpression"):
            raise invalid(f"{name} shouldn't have both `from` and `fromExpression` in Artifact", place)


def _check_parameter(parameter: Json, path: str, place: Place) -> None:
    source = parameter.get("valueFrom")
    if source is None and "value" not in parameter:
        cause = f"Give `{parameter['name']}` a value."
        if "default" in parameter:
            cause = f"`default` counts only in a template's `inputs`. {cause}"
        raise invalid(f"{path}.value or {path}.valueFrom is required", place, cause)
    if source is not None and (source.keys().isdisjoint(_ALLOWED_SOURCES) or any(map(source.get, _OUTPUT_SOURCES))):
        cause = "An argument's `valueFrom` cannot give an output or an expression. Write that as a tag in `value`."
        raise invalid(
            f"{path}.valueFrom only allows: default, configMapKeyRef and supplied", place.at("valueFrom"), cause
        )
    if not (choices := parameter.get("enum")):
        return
    if "value" not in parameter:
        raise invalid(f"{path}.value is required", place, "A parameter with an `enum` needs a literal `value`.")
    if parameter["value"] not in choices:
        raise invalid(f"{path}.value should be present in {path}.enum list", place.at("value"))


def check_hooks(owner: Json, path: str, place: Place) -> None:
    for name, hook in owner.get("hooks", {}).items():
        if name != "exit" and not hook.get("expression"):
            cause = f"Only the hook named `exit` runs without a condition. Give `{name}` an `expression`."
            raise invalid(f"{path}.{name} Expression required", place.at(name), cause)
