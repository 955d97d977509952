"""Validation of leaf templates: containers, scripts, container sets, resources and the rest (`validateLeaf`)."""

from playground.argo import tags
from playground.argo.templates import Template
from playground.argo.validation.context import ValidationContext, invalid
from playground.argo.validation.names import check_names, with_places
from playground.argo.validation.variables import AllowedVariables, has_main_in_set
from playground.lang.go.duration import whole_number
from playground.lang.go.fmt import quote
from playground.model.document import Json, Place
from playground.model.errors import ScenarioError
from playground.support.yaml.tree import parse_value

_ACTIONS = ("get", "create", "apply", "delete", "replace", "patch")


def check_leaf(context: ValidationContext, template: Template, variables: AllowedVariables) -> None:
    data, place, path = template.data, template.place, f"templates.{template.name}"
    variables.check(data, f"{path}: ", place)
    if "container" in data:
        _check_container_mounts(data, path, place)
        _check_image(template, "container")
    if "containerSet" in data:
        _check_container_set(data, f"{path}.containerSet", place.at("containerSet"))
    if context.release.reserves_container_names:
        members = with_places(data.get("containerSet", {}), "containers", place.at("containerSet"))
        _check_reserved_names(members, f"{path}.containerSet.containers")
        _check_reserved_names(with_places(data, "sidecars", place), f"{path}.sidecars")
    if "resource" in data:
        _check_resource(context, data, f"{path}.resource", place.at("resource"))
    if "script" in data:
        _check_image(template, "script")
    if not _is_deadline(context, str(data.get("activeDeadlineSeconds", 0))):
        raise invalid(
            f"{path}.activeDeadlineSeconds must be a positive integer > 0 or an argo variable",
            place.at("activeDeadlineSeconds"),
            "Write a number of seconds with no unit, or one tag with nothing around it.",
        )
    if "parallelism" in data:
        raise invalid(f"{path}.parallelism is only valid for steps and dag templates", place.at("parallelism"))


def _is_deadline(context: ValidationContext, text: str) -> bool:
    if (seconds := whole_number(text)) is not None:
        return seconds >= 0
    return context.is_placeholder(text) or (text.startswith("{{") and text.endswith("}}"))


def _check_image(template: Template, kind: str) -> None:
    """Only the `templateDefaults` of the template's own document count, and never a ClusterWorkflowTemplate's."""
    scope = template.scope
    is_cluster_wide = scope.key is not None and scope.key[0] == "ClusterWorkflowTemplate"
    default = {} if is_cluster_wide else scope.spec.get("templateDefaults", {}).get(kind, {})
    if not template.data[kind].get("image") and not default.get("image"):
        raise invalid(f"templates.{template.name}.{kind}.image may not be empty", template.place.at(kind, "image"))


def _mounts(container: Json, path: str, label: str, place: Place) -> dict[str, str]:
    """What is mounted at each path. Raises if a path is taken twice."""
    mounted: dict[str, str] = {}
    for index, (mount, at) in enumerate(with_places(container, "volumeMounts", place)):
        if (target := mount.get("mountPath", "")) in mounted:
            raise invalid(f"{path}.volumeMounts[{index}].mountPath '{target}' already mounted in {mounted[target]}", at)
        mounted[target] = f"{label}.{mount.get('name', '')}"
    return mounted


def _check_container_mounts(data: Json, path: str, place: Place) -> None:
    mounted = _mounts(data["container"], f"{path}.container", "container.volumeMounts", place.at("container"))
    for index, (artifact, at) in enumerate(with_places(data.get("inputs", {}), "artifacts", place.at("inputs"))):
        if (target := artifact.get("path", "")) in mounted:
            raise invalid(f"{path}.inputs.artifacts[{index}].path '{target}' already mounted in {mounted[target]}", at)
        mounted[target] = f"inputs.artifacts.{artifact['name']}"


def _check_container_set(data: Json, path: str, place: Place) -> None:
    containers = with_places(data["containerSet"], "containers", place)
    if not containers:
        raise invalid(f"{path}.containers must have at least one container", place)
    check_names(containers, f"{path}.containers")
    _mounts(data["containerSet"], path, "volumeMounts", place)
    waits_for = {container["name"]: container.get("dependencies", []) for container, _ in containers}
    for container, at in containers:
        for name in waits_for[container["name"]]:
            if name not in waits_for:
                message = f"{path}.containers.{container['name']} dependency '{name}' not defined"
                raise invalid(message, at.at("dependencies"))
    if cycle := _find_cycle(waits_for):
        raise invalid(f"{path}.containers dependency cycle detected: {'->'.join(cycle)}", place.at("containers"))
    outputs = data.get("outputs", {})
    has_files = data.get("inputs", {}).get("artifacts") or outputs.get("parameters") or outputs.get("artifacts")
    if has_files and not has_main_in_set(data):
        raise invalid(
            f'{path}.containers must have a container named "main" for input or output', place.at("containers")
        )


def _find_cycle(waits_for: dict[str, list[str]]) -> list[str]:
    """The path on which a depth-first search meets a name twice. Argo leaves out the name that it started from."""
    cleared: set[str] = set()
    for start in sorted(waits_for):
        path: dict[str, None] = {}
        pending = [iter(waits_for[start])]
        while pending:
            name = next(pending[-1], None)
            if name is None:
                pending.pop()
                cleared.add(path.popitem()[0] if path else start)
            elif name in path:
                return [*path, name]
            elif name not in cleared:
                path[name] = None
                pending.append(iter(waits_for[name]))
    return []


def _check_reserved_names(containers: list[tuple[Json, Place]], path: str) -> None:
    for container, place in containers:
        name = container.get("name", "")
        if name in ("wait", "supervisor") or name.startswith("artifact-plugin-"):
            raise invalid(f"{path}: {quote(name)} is a reserved Argo container name", place.at("name"))


def _check_resource(context: ValidationContext, data: Json, path: str, place: Place) -> None:
    resource = data["resource"]
    action, manifest, source = resource.get("action", ""), resource.get("manifest"), resource.get("manifestFrom")
    if action not in _ACTIONS and not context.is_placeholder(action):
        raise invalid(f"{path}.action must be one of: {', '.join(_ACTIONS)}", place.at("action"))
    if action in ("get", "delete"):
        return
    if not manifest and source is None:
        raise invalid(f"either {path}.manifest or {path}.manifestFrom must be specified", place)
    if manifest and source is not None:
        message = "shouldn't have both `manifest` and `manifestFrom` specified in `Manifest` for resource template"
        raise invalid(message, place.at("manifestFrom"))
    if source and source.get("artifact") is not None:
        name = source["artifact"].get("name", "")
        if all(artifact["name"] != name for artifact in data.get("inputs", {}).get("artifacts", ())):
            raise invalid(f"artifact {name} in `manifestFrom` refer to a non-exist artifact", place.at("manifestFrom"))
    if manifest and not context.is_placeholder(manifest):
        try:
            parse_value(_without_expressions(context, manifest))
        except ScenarioError as error:
            raise invalid(f"{path}.manifest must be a valid yaml", place.at("manifest"), error.message) from None


def _without_expressions(context: ValidationContext, manifest: str) -> str:
    """Argo's `SubstituteResourceManifestExpressions`, whose pattern does not reach across lines."""
    pieces = tags.split(manifest + "}}")
    for index in range(1, len(pieces), 2):
        inside = pieces[index].strip()
        is_expression = inside.startswith("=") and "\n" not in inside[1:].strip()
        pieces[index] = context.placeholder() if is_expression else "{{" + pieces[index] + "}}"
    return "".join(pieces).removesuffix("}}")
