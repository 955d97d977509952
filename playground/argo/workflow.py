"""From a submission to the Workflow that the controller runs: `argo submit`, then `setExecWorkflow`."""

from collections import ChainMap
from collections.abc import Mapping
from dataclasses import dataclass

from playground.argo.pod.settings import PodSettings
from playground.cluster.merge import strategic_merge
from playground.model.document import Document, Json, Place
from playground.model.errors import ArgoError
from playground.model.location import Location
from playground.model.releases import Release
from playground.model.scenario import DEFAULT_MAX_RESTARTS
from playground.model.submission import Isolation, StandInValues, Submission

UID = "00000000-0000-4000-8000-000000000000"
_DEFAULT_NAMESPACE = "argo"
_START = "2026-01-01T00:00:00Z"
_LABEL = "workflows.argoproj.io/"
_TEMPLATE_LABELS = {
    "WorkflowTemplate": _LABEL + "workflow-template",
    "ClusterWorkflowTemplate": _LABEL + "cluster-workflow-template",
}


@dataclass(frozen=True, eq=False, repr=False)
class Workflow:
    """The Workflow that the controller runs. Its data is shared with the submission: never change it."""

    release: Release
    name: str
    namespace: str
    uid: str
    metadata: Json  # always has `labels` and `annotations`
    spec: Json  # merged, with its tags not yet replaced
    own_spec: Json  # the Workflow object's: under `workflowTemplateRef`, before anything is merged into it
    layers: tuple[Place, ...]  # each spec that went into `spec`, strongest first
    referenced: Document | None  # what `workflowTemplateRef` names
    defaults: Json  # the spec of the controller's `workflowDefaults`
    template_documents: Mapping[tuple[str, str], Document]  # by kind and name
    config_maps: Mapping[str, Json]
    pod_settings: PodSettings
    stand_ins: StandInValues
    isolated: Place | None  # where its only template is written, if that is run alone
    max_pod_restarts: int  # how often `failedPodRestart` recreates one node's pod; 0 if it is off

    def place(self, *keys: str | int) -> Place:
        """Where a field of the spec is set; for one that is not, where the strongest layer would have it."""
        places = [layer.at(*keys) for layer in self.layers]
        return next((place for place in places if place.value is not None), places[0])

    def argument_places(self, kind: str = "parameters") -> dict[str, Place]:
        """Where each of the workflow's arguments is declared. Lists merge by name, so an index says nothing."""
        return {
            argument.get("name", ""): layer.at("arguments", kind, index)
            for layer in reversed(self.layers)
            for index, argument in enumerate(layer.at("arguments", kind).value or ())
        }


def run_name(submission: Submission) -> str:
    metadata = submission.main.data.get("metadata", {})
    return str(metadata.get("name") or metadata.get("generateName", "") + "xxxxx")


def reference_key(reference: Json) -> tuple[str, str]:
    """The kind and name of the document that a `templateRef` or `workflowTemplateRef` points to."""
    return "ClusterWorkflowTemplate" if reference.get("clusterScope") else "WorkflowTemplate", reference.get("name", "")


def missing_document(reference: Json, location: Location | None) -> ArgoError:
    kind, name = reference_key(reference)
    cause = f"There is no {kind} named `{name}` here. Paste it below the workflow, after a line of `---`."
    error = ArgoError(f'{kind.lower()}s.argoproj.io "{name}" not found', cause, location)
    error.missing_document = f"{kind} `{name}`"
    return error


def submit(submission: Submission) -> Workflow:
    """Build the Workflow as `argo submit [--from] -p` and the controller's first pass do.

    Raises ArgoError if `workflowTemplateRef` names no document or if the specs cannot be merged. For both, the run
    ends in phase Error with the error's message as it is, and has no nodes.
    """
    main, release, documents = submission.main, submission.release, submission.documents
    metadata, own_spec, layers = _as_workflow(main)
    isolation = submission.isolation
    own_spec = _with_parameters(_settings_if(isolation, own_spec), submission.scenario.parameters)
    template_documents = {(each.kind, each.name): each for each in reversed(documents) if each.kind in _TEMPLATE_LABELS}
    defaults = submission.workflow_defaults.data if submission.workflow_defaults else {}
    default_spec = _settings_if(isolation, defaults.get("spec", {}))

    referenced = None
    if (reference := own_spec.get("workflowTemplateRef")) is None:
        spec = own_spec = _merge(default_spec, own_spec)
    else:
        referenced = main if main.kind in _TEMPLATE_LABELS else template_documents.get(reference_key(reference))
        if referenced is None:
            raise missing_document(reference, layers[0].at("workflowTemplateRef").location)
        template_documents[reference_key(reference)] = referenced
        layers.append(Place(referenced, ("spec",)))
        spec = _join(own_spec, _settings_if(isolation, referenced.data.get("spec", {})), default_spec, release)
        if release.labels_run_with_its_template:
            metadata["labels"] = {**metadata.get("labels", {}), _TEMPLATE_LABELS[referenced.kind]: referenced.name}
    if isolation:
        spec = own_spec = _running_only(isolation, spec)
        referenced = None
    if submission.workflow_defaults:
        layers.append(Place(submission.workflow_defaults, ("spec",)))
    for field in ("labels", "annotations"):
        metadata[field] = {**defaults.get("metadata", {}).get(field, {}), **metadata.get(field, {})}

    settings = ChainMap(*(each.data for each in submission.controller_settings))
    restart = settings.get("failedPodRestart", {})
    return Workflow(
        release=release,
        name=run_name(submission),
        namespace=main.data.get("metadata", {}).get("namespace") or _DEFAULT_NAMESPACE,
        uid=UID,
        metadata=metadata,
        spec=spec,
        own_spec=own_spec,
        layers=tuple(layers),
        referenced=referenced,
        defaults=default_spec,
        template_documents=template_documents,
        config_maps={each.name: each.data for each in reversed(documents) if each.kind == "ConfigMap"},
        stand_ins=submission.stand_ins,
        isolated=isolation.template if isolation else None,
        pod_settings=PodSettings(
            limit_ranges=tuple(each.data for each in documents if each.kind == "LimitRange"),
            quotas=tuple(each.data for each in documents if each.kind == "ResourceQuota"),
            main_container=settings.get("mainContainer", {}),
            executor=settings.get("executor", {}),
        ),
        max_pod_restarts=restart.get("maxRestarts", DEFAULT_MAX_RESTARTS) if restart.get("enabled") else 0,
    )


def _as_workflow(main: Document) -> tuple[Json, Json, list[Place]]:
    """The metadata and spec of the Workflow that is created, and where that spec is written (`common/convert.go`)."""
    spec = main.data.get("spec", {})
    if main.kind in _TEMPLATE_LABELS:
        reference: Json = {"name": main.name}
        if main.kind == "ClusterWorkflowTemplate":
            reference["clusterScope"] = True
        return {"labels": {_TEMPLATE_LABELS[main.kind]: main.name}}, {"workflowTemplateRef": reference}, []
    if main.kind == "CronWorkflow":
        workflow_metadata = spec.get("workflowMetadata", {})
        metadata = {
            "labels": {_LABEL + "cron-workflow": main.name, **workflow_metadata.get("labels", {})},
            "annotations": {_LABEL + "scheduled-time": _START, **workflow_metadata.get("annotations", {})},
        }
        return metadata, spec.get("workflowSpec", {}), [Place(main, ("spec", "workflowSpec"))]
    return dict(main.data.get("metadata", {})), spec, [Place(main, ("spec",))]


def _settings_if(isolation: Isolation | None, spec: Json) -> Json:
    """For a template that is run alone, the spec without the fields that would run or hold up anything else."""
    if isolation is None:
        return spec
    return {key: value for key, value in spec.items() if key not in ("templates", "onExit", "hooks", "suspend")}


def _running_only(isolation: Isolation, spec: Json) -> Json:
    """The spec with one template for its entrypoint, and with that template's inputs among its arguments."""
    template = isolation.template.value
    declared = template.get("inputs", {}).get("artifacts", ())
    spec = _with_parameters({key: spec[key] for key in spec if key != "workflowTemplateRef"}, isolation.inputs)
    artifacts = [{"name": artifact.get("name", ""), "raw": {"data": "1"}} for artifact in declared]
    arguments = {**spec.get("arguments", {}), "artifacts": artifacts}
    return {**spec, "entrypoint": template["name"], "templates": [template], "arguments": arguments}


def _parameters(spec: Json) -> list[Json]:
    parameters: list[Json] = spec.get("arguments", {}).get("parameters", [])
    return parameters


def _with_parameters(spec: Json, given: Mapping[str, str]) -> Json:
    """`-p` replaces a parameter whole, `enum` and all, and puts it first (`overrideParameters`)."""
    if not given:
        return spec
    parameters = [{"name": name, "value": value} for name, value in given.items()]
    parameters += [parameter for parameter in _parameters(spec) if parameter.get("name") not in given]
    return {**spec, "arguments": {**spec.get("arguments", {}), "parameters": parameters}}


def spec_after_retry(workflow: Workflow, current: Json, given: Mapping[str, str]) -> Json:
    """The spec that runs after `argo retry`. `given` holds the `-p` values of this retry and of earlier ones.

    A plain Workflow keeps its `current` spec, in which the controller has replaced the global tags for good. Under
    `workflowTemplateRef` the stored spec keeps its tags, but any `-p` leaves it only the Workflow's own parameters:
    those that came from the template are dropped (`overrideParameters`).
    """
    if workflow.referenced is None:
        spec = {key: value for key, value in current.items() if (key, value) != ("activeDeadlineSeconds", 0)}
        return _with_parameters(spec, given)
    if not given:
        return workflow.spec
    parameters = _parameters(_with_parameters(workflow.own_spec, given))
    return {**workflow.spec, "arguments": {**workflow.spec.get("arguments", {}), "parameters": parameters}}


def _merge(weaker: Json, stronger: Json) -> Json:
    """Argo's `MergeTo`: a strategic merge, except that a hook is taken whole from one side."""
    if not weaker:
        return stronger
    merged = strategic_merge(weaker, stronger)
    if "hooks" in weaker:
        merged["hooks"] = {**weaker["hooks"], **stronger.get("hooks", {})}
    return merged


def _join(own: Json, template: Json, defaults: Json, release: Release) -> Json:
    """Argo's `JoinWorkflowSpec`."""
    spec = dict(_merge(defaults, _merge(template, own)))
    if "suspend" not in own:
        spec.pop("suspend", None)
    if release.literal_argument_beats_config_map and _parameters(spec):
        whole = {
            parameter.get("name"): parameter
            for parameter in (*_parameters(template), *_parameters(own))
            if not parameter.keys().isdisjoint(("value", "default", "valueFrom"))
        }
        parameters = [whole.get(parameter.get("name"), parameter) for parameter in _parameters(spec)]
        spec["arguments"] = {**spec["arguments"], "parameters": parameters}
    return spec
