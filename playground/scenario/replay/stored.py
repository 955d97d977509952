"""What a finished run read from its cluster, recovered from the copies in its `status`."""

from playground.scenario.references import Library, Object, library_of
from playground.scenario.remarks import Remarks
from playground.scenario.replay.recorded import RecordedRun
from playground.support.words import truncate
from playground.support.yaml.tree import YamlNode

_PARAMETER_LABELS = {"workflows.argoproj.io/configmap-type": "Parameter"}
_KINDS = {"namespaced": "WorkflowTemplate", "cluster": "ClusterWorkflowTemplate"}


def recover(main: Object, objects: list[Object], run: RecordedRun, remarks: Remarks) -> list[Object]:
    """The libraries and ConfigMaps that were not pasted. Their lines are those of the copies, so edits there count."""
    remarks.assume(
        run.line,
        "This is a recorded run, so a replay takes its failures, durations and outputs from `status`. Past the "
        "recorded attempts a pod is assumed to end as it last did, and one that never ran is assumed to succeed.",
    )
    pasted = {(one.kind, one.name) for one in objects}
    specs = {key: spec for key, spec in _stored_specs(main, remarks).items() if key not in pasted}
    for (kind, name), spec in specs.items():
        line = min((template.line for template in spec.at("templates").items), default=spec.line)
        remarks.assume(
            line, f"The {kind} `{truncate(name)}` is read from the run's copy, which starts here. Edit that."
        )
    libraries = [
        Object(kind, YamlNode.of({"metadata": {"name": name}, "spec": spec})) for (kind, name), spec in specs.items()
    ]
    return libraries + [
        Object("ConfigMap", YamlNode.of({"metadata": {"name": name, "labels": _PARAMETER_LABELS}, "data": data}))
        for name, data in _config_maps(run).items()
        if ("ConfigMap", name) not in pasted
    ]


def _stored_specs(main: Object, remarks: Remarks) -> dict[Library, YamlNode]:
    status = main.node.at("status")
    templates: dict[Library, dict[str, YamlNode]] = {}
    for key, template in status.at("storedTemplates").fields.items():
        scope, *names = key.split("/")
        if scope in _KINDS and len(names) == 2:  # an inline template has a longer key, and is inside its holder too
            templates.setdefault((_KINDS[scope], names[0]), {})[names[1]] = template
    specs = {library: YamlNode.of({"templates": list(named.values())}) for library, named in templates.items()}

    whole = status.at("storedWorkflowTemplateSpec")
    if whole.fields and (reference := main.spec.at("workflowTemplateRef")).fields:
        first_copies = templates.get(library_of(reference), {})
        listed = [_prefer(first_copies.get(one.at("name").text), one, remarks) for one in whole.at("templates").items]
        fields = {key: field for key, field in whole.fields.items() if key != "workflowTemplateRef"}
        specs[library_of(reference)] = whole.with_value({**fields, "templates": YamlNode(listed)})
    return specs


def _prefer(stored: YamlNode | None, in_spec: YamlNode, remarks: Remarks) -> YamlNode:
    """A template is kept twice, and Argo reads the one in `storedTemplates`."""
    for key in ("retryStrategy", "podSpecPatch"):
        if stored and key in in_spec.fields and in_spec.at(key).plain() != stored.at(key).plain():
            message = f"This copy of `{key}` is not read. The one that counts is in the template on line {stored.line}."
            remarks.assume(in_spec.at(key).line, message)
    return stored or in_spec


def _config_maps(run: RecordedRun) -> dict[str, dict[str, str]]:
    """An input that came from a ConfigMap keeps both its source and its value."""
    maps: dict[str, dict[str, str]] = {}
    for node in run.nodes:
        for parameter in node.inputs:
            match parameter:
                case {"value": str(value), "valueFrom": {"configMapKeyRef": {"name": str(name), "key": str(key)}}}:
                    maps.setdefault(name, {})[key] = value
    return maps
