"""The libraries and ConfigMaps of a finished run, recovered from the copies in its `status`."""

from playground.model.reading import AssumptionKind
from playground.scenario.log import ReadingLog
from playground.scenario.objects import PARAMETER_LABELS, KubeObject, ObjectKey
from playground.scenario.references import library_of
from playground.scenario.replay.recorded import RecordedRun
from playground.support.yaml.tree import YamlNode

_KINDS = {"namespaced": "WorkflowTemplate", "cluster": "ClusterWorkflowTemplate"}


def recover(main: KubeObject, objects: list[KubeObject], run: RecordedRun, log: ReadingLog) -> list[KubeObject]:
    """The objects that were not pasted. Their positions are those of the copies, so editing a copy changes the run."""
    log.assume(main.node.at("status"), AssumptionKind.RECORDED_RUN)
    pasted = {(one.kind, one.name) for one in objects}
    specs = {key: spec for key, spec in _stored_specs(main, log).items() if key not in pasted}
    for (kind, name), spec in specs.items():
        line = min((template.line for template in spec.at("templates").items), default=spec.line)
        log.assume(line, AssumptionKind.STORED_LIBRARY, kind, name)
    libraries = [
        KubeObject(kind, YamlNode.of({"metadata": {"name": name}, "spec": spec}))
        for (kind, name), spec in specs.items()
    ]
    return libraries + [
        KubeObject("ConfigMap", YamlNode.of({"metadata": {"name": name, "labels": PARAMETER_LABELS}, "data": data}))
        for name, data in _config_maps(run).items()
        if ("ConfigMap", name) not in pasted
    ]


def _stored_specs(main: KubeObject, log: ReadingLog) -> dict[ObjectKey, YamlNode]:
    status = main.node.at("status")
    templates: dict[ObjectKey, dict[str, YamlNode]] = {}
    for key, template in status.at("storedTemplates").fields.items():
        scope, *names = key.split("/")
        if scope in _KINDS and len(names) == 2:  # an inline template has a longer key, and is inside its holder too
            templates.setdefault(ObjectKey(_KINDS[scope], names[0]), {})[names[1]] = template
    specs = {library: YamlNode.of({"templates": list(named.values())}) for library, named in templates.items()}

    whole = status.at("storedWorkflowTemplateSpec")
    if whole.fields and (reference := main.spec.at("workflowTemplateRef")).fields:
        first_copies = templates.get(library_of(reference), {})
        listed = [
            _effective_copy(first_copies.get(one.at("name").text), one, log) for one in whole.at("templates").items
        ]
        fields = {key: field for key, field in whole.fields.items() if key != "workflowTemplateRef"}
        specs[library_of(reference)] = whole.with_value({**fields, "templates": YamlNode(listed)})
    return specs


def _effective_copy(stored: YamlNode | None, in_spec: YamlNode, log: ReadingLog) -> YamlNode:
    """A template is kept twice, and Argo reads the one in `storedTemplates`."""
    for key in ("retryStrategy", "podSpecPatch"):
        if stored and key in in_spec.fields and in_spec.at(key).plain() != stored.at(key).plain():
            log.assume(in_spec.at(key), AssumptionKind.STORED_COPY_IGNORED, key, stored.line)
    return stored or in_spec


def _config_maps(run: RecordedRun) -> dict[str, dict[str, str]]:
    """The ConfigMap entries that the run read. A node records both the source and the value of such an input."""
    maps: dict[str, dict[str, str]] = {}
    for node in run.nodes:
        for parameter in node.inputs:
            match parameter:
                case {"value": str(value), "valueFrom": {"configMapKeyRef": {"name": str(name), "key": str(key)}}}:
                    maps.setdefault(name, {})[key] = value
    return maps
