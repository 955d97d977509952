"""Validation of the workflow's spec (`validate.Workflow`).

Argo validates the Workflow object. Under `workflowTemplateRef` that is not the merged spec: the referenced document
contributes only its templates, arguments, entrypoint and `onExit`.
"""

from playground.argo.validation.arguments import check_arguments, check_hooks
from playground.argo.validation.context import Checks, TemplateCall, ValidationContext, invalid
from playground.argo.validation.names import check_names, has_simple_tag, with_places
from playground.argo.validation.template import check_pod_resources
from playground.argo.workflow import Workflow
from playground.lang.go.fmt import quote
from playground.model.document import Json, Place

_LONGEST_NAME = 63
_ALWAYS_KNOWN = ("name", "namespace", "mainEntrypoint", "serviceAccountName", "uid", "status")
_POD_GC_STRATEGIES = ("OnPodCompletion", "OnPodSuccess", "OnWorkflowCompletion", "OnWorkflowSuccess")
_SELECTOR_TAKES_VALUES = {"In": True, "NotIn": True, "Exists": False, "DoesNotExist": False}


def check_spec(context: ValidationContext, workflow: Workflow, as_library: bool) -> Checks:
    own = workflow.own_spec
    referenced_spec = workflow.referenced.data.get("spec", {}) if workflow.referenced else {}
    _check_top_level(workflow)
    arguments = _check_arguments(workflow, referenced_spec)
    _declare_globals(context, workflow, referenced_spec, arguments.get("parameters", []))

    def call(name: str, place: Place, given: Json | None, prefix: str = "") -> TemplateCall:
        reference = own.get("workflowTemplateRef")
        holder = {"template": name} if reference is None else {"templateRef": {**reference, "template": name}}
        return TemplateCall(context.library.root, holder, place, given, prefix)

    if not (entrypoint := own.get("entrypoint") or referenced_spec.get("entrypoint")):
        raise invalid(
            "spec.entrypoint is required", workflow.place(), "Name the template to start with in `entrypoint`."
        )
    yield call(entrypoint, workflow.place("entrypoint"), None if as_library else arguments)

    templates = (
        with_places(referenced_spec, "templates", Place(workflow.referenced, ("spec",))) if workflow.referenced else []
    )
    templates = templates or with_places(own, "templates", workflow.place())
    if handler := own.get("onExit") or referenced_spec.get("onExit"):
        context.globals["workflow.failures"] = context.placeholder()
        if context.release.exit_handler_may_name_any_global_artifact and _names_artifact_by_tag(templates):
            context.globals["workflow.outputs.artifacts.*"] = "true"
        yield call(handler, workflow.place("onExit"), own.get("arguments", {}))

    check_hooks(own, "hooks", workflow.place("hooks"))
    _check_pod_gc(own.get("podGC", {}), workflow.place("podGC"))
    check_pod_resources(own.get("podResources", {}), "spec.podResources", workflow.place("podResources"))
    for data, place in templates:
        yield call(data.get("name", ""), place, None, f"templates.{data.get('name', '')} ")
    return None


def _check_top_level(workflow: Workflow) -> None:
    own, name = workflow.own_spec, workflow.name
    # Kubernetes shortens a `generateName` to fit.
    if len(name) > _LONGEST_NAME and workflow.metadata.get("name"):
        message = f"workflow name {quote(name)} must not be more than 63 characters long (currently {len(name)})"
        raise invalid(message, Place(workflow.layers[0].document, ("metadata", "name")))
    if workflow.referenced and own.get("templates"):
        raise invalid(
            "Templates is invalid field in spec if workflow referred WorkflowTemplate reference",
            workflow.place("templates"),
            "A workflow with `workflowTemplateRef` cannot have `templates` of its own. Use `templateRef` in a step.",
        )
    check_names(with_places(own, "templates", workflow.place()), "spec.templates")
    for plugin, place in with_places(own, "executorPlugins", workflow.place()):
        if problem := _plugin_error(plugin):
            raise invalid(f"spec.executorPlugins: {problem}", place)


def _plugin_error(plugin: Json) -> str:
    container = plugin.get("spec", {}).get("sidecar", {}).get("container", {})
    needs = (
        (plugin.get("metadata", {}).get("name"), "executor plugin metadata name is mandatory"),
        (container.get("ports"), "at least one port is mandatory"),
        (container.get("resources", {}).get("requests"), "resources requests are mandatory"),
        (container.get("resources", {}).get("limits"), "resources limits are mandatory"),
        ("securityContext" in container, "security context is mandatory"),
    )
    return next((problem for is_met, problem in needs if not is_met), "")


def _check_arguments(workflow: Workflow, referenced_spec: Json) -> Json:
    """Check the workflow's arguments, to which the referenced document adds those of other names, and return them."""
    arguments, located = {}, []
    for kind in ("parameters", "artifacts"):
        listed = workflow.own_spec.get("arguments", {}).get(kind, [])
        if workflow.referenced:
            by_name: dict[str, Json] = {}
            for argument in (*listed, *referenced_spec.get("arguments", {}).get(kind, ())):
                by_name.setdefault(argument.get("name", ""), argument)
            listed = list(by_name.values())
        places = workflow.argument_places(kind)
        arguments[kind] = listed
        located.append([(each, places.get(each.get("name", "")) or workflow.place("arguments")) for each in listed])
    check_arguments(located[0], located[1], "spec")
    return arguments


def _declare_globals(
    context: ValidationContext, workflow: Workflow, referenced_spec: Json, parameters: list[Json]
) -> None:
    names = [*_ALWAYS_KNOWN, "parameters", "parameters.json"] if parameters else list(_ALWAYS_KNOWN)
    specs = [
        workflow.own_spec,
        referenced_spec,
        workflow.defaults if context.release.validation_reads_default_metadata else {},
    ]
    sources = [workflow.metadata, *(spec.get("workflowMetadata", {}) for spec in specs)]
    for field, kind in (("annotations", "annotations"), ("labels", "labels"), ("labelsFrom", "labels")):
        names += [kind, f"{kind}.json", *(f"{kind}.{key}" for source in sources for key in source.get(field, ()))]
    context.globals.update(workflow.stand_ins.variables)
    context.globals.update((f"workflow.{name}", context.placeholder()) for name in names)
    for parameter in parameters:
        value = parameter["value"] if "value" in parameter else context.placeholder()
        context.globals[f"workflow.parameters.{parameter['name']}"] = value
    if "priority" in workflow.own_spec:
        context.globals["workflow.priority"] = str(workflow.own_spec["priority"])


def _names_artifact_by_tag(templates: list[tuple[Json, Place]]) -> bool:
    artifacts = (artifact for data, _ in templates for artifact in data.get("outputs", {}).get("artifacts", ()))
    return any(has_simple_tag(artifact.get("globalName", "")) for artifact in artifacts)


def _check_pod_gc(pod_gc: Json, place: Place) -> None:
    if (strategy := pod_gc.get("strategy")) and strategy not in _POD_GC_STRATEGIES:
        cause = f"It is one of {', '.join(f'`{each}`' for each in _POD_GC_STRATEGIES)}."
        raise invalid(f"podGC.strategy unknown strategy '{strategy}'", place.at("strategy"), cause)
    for rule, at in with_places(pod_gc.get("labelSelector", {}), "matchExpressions", place.at("labelSelector")):
        operator, values = rule.get("operator", ""), rule.get("values")
        if operator not in _SELECTOR_TAKES_VALUES:
            problem = f"{quote(operator)} is not a valid label selector operator"
        elif _SELECTOR_TAKES_VALUES[operator] and not values:
            problem = "values: Invalid value: null: for 'in', 'notin' operators, values set can't be empty"
        elif values and not _SELECTOR_TAKES_VALUES[operator]:
            listed = ",".join(map(quote, values))
            problem = f"values: Invalid value: [{listed}]: values set must be empty for exists and does not exist"
        else:
            continue
        raise invalid(f"podGC.labelSelector invalid: {problem}", at)
