"""Making up what a workflow gets from its submitter, its caller or the cluster, and recording each such stand-in.

Only what someone else could really supply is made up. A Workflow that reads a parameter which it does not declare, or
that calls a template which its library does not have, is left for Argo's validation to refuse.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from playground.argo.templates import LEAF_TYPES, template_type
from playground.model.reading import StandIn, StandInKind
from playground.model.submission import StandInValues
from playground.scenario.objects import LIBRARY_KINDS, PARAMETER_LABELS, KubeObject, ObjectKey
from playground.scenario.repository.resolution import Resolution, config_map_uses
from playground.scenario.schema.fields import fields_of
from playground.scenario.stand_ins.data_flow import DataFlow, Input, Output, Variable
from playground.scenario.stand_ins.dynamic_references import TaggedNames
from playground.scenario.stand_ins.templates import STAND_IN_LIST, Stubs
from playground.support.yaml.tree import YamlNode

_SEMAPHORE_LIMIT = "1000"  # so that nothing waits for a semaphore whose size is not known
_WITH_OUTPUTS = (*LEAF_TYPES, "suspend")
_SET_BY_A_CALLER = ("workflow.labels.", "workflow.annotations.", "workflow.failures", "workflow.status")
_ENDINGS = ("Failed", "Succeeded", "Error")  # a template that reads `workflow.status` is someone's exit handler
_POD_TAG = re.compile(r"\{\{\s*pod\.[\w.]+\s*\}\}")
_BLANK_DEFAULTS = ("", "0", "[]", "{}", STAND_IN_LIST)


class Supplied(NamedTuple):
    main: KubeObject  # with the arguments and volumes that it lacked
    objects: list[KubeObject]  # made-up libraries and ConfigMaps, which take the place of any with the same name
    values: StandInValues
    facts: list[StandIn]


def supply(resolution: Resolution, *, has_caller: bool, outputs: bool) -> Supplied:
    """`has_caller`: the workflow is a library or a part, which another completes. `outputs`: make those up too."""
    supplier = _Supplier(resolution, has_caller)
    graph = supplier.graph
    fields = {}
    parameters = supplier.refused_defaults() | supplier.parameters()
    arguments = {"parameters": parameters, "artifacts": supplier.artifacts()}
    if made_up := {kind: _merged(graph.main.spec.at("arguments", kind), new) for kind, new in arguments.items() if new}:
        written = graph.main.spec.at("arguments")
        fields["arguments"] = written.with_value({**written.fields, **made_up})
    if has_caller and (volumes := supplier.volumes()):
        fields["volumes"] = _merged(graph.main.spec.at("volumes"), volumes)
    config_maps = supplier.config_maps()
    values = StandInValues(
        variables=supplier.variables(),
        outputs=supplier.outputs() if outputs else {},
        parameters=frozenset(supplier.read_from_config_maps),
    )
    main = graph.main.with_spec_fields(fields) if fields else graph.main
    return Supplied(main, [*supplier.libraries.values(), *config_maps], values, supplier.facts)


class _Supplier:
    def __init__(self, resolution: Resolution, has_caller: bool) -> None:
        self._resolution = resolution
        self._has_caller = has_caller
        self.facts: list[StandIn] = []
        self.read_from_config_maps: set[str] = set()
        self.graph = graph = resolution.graph
        self._tagged_names = TaggedNames(graph)
        self.libraries = self._make_libraries()
        if self.libraries:
            self.graph = graph.with_libraries(self.libraries)
        self._flow = DataFlow(self.graph)

    def _record(
        self, owner: KubeObject, node: YamlNode, kind: StandInKind, name: str, *, of: str = "", value: str = ""
    ) -> None:
        location = self._resolution.locate(owner, node, name)
        self.facts.append(StandIn(location, kind, name, of=of, value=value))

    def _make_libraries(self) -> dict[ObjectKey, KubeObject]:
        stubs, libraries = Stubs(self.graph), {}
        absent = self.graph.absent_libraries()
        for key, missing in self._tagged_names.missing_templates():
            known = absent.setdefault(key, [])
            known += [missing] if all(other.name != missing.name for other in known) else []
        for key, templates in absent.items():
            libraries[key] = KubeObject(key.kind, YamlNode.of(stubs.library(key, templates)))
            for missing in templates:
                self._record(missing.referrer, missing.reference, StandInKind.TEMPLATE, missing.name, of=key.name)
        return libraries

    def _arguments(self, kind: str) -> dict[str, tuple[KubeObject, YamlNode]]:
        """The workflow's parameters or artifacts by name. The strongest declaration that has a value counts."""
        found: dict[str, tuple[KubeObject, YamlNode]] = {}
        for layer in self.graph.layers:
            for argument in layer.spec.at("arguments", kind).items:
                if (name := argument.at("name").text) not in found or not _has_source(found[name][1]):
                    found[name] = layer, argument
        return found

    def _entry_inputs(self, kind: str) -> Iterator[tuple[KubeObject, YamlNode, YamlNode]]:
        """The inputs of the entrypoint with no default that a run could use, each with its owner and its template."""
        if self._has_caller and (entry := self.graph.own_template(self.graph.setting("entrypoint")[1].text)):
            for one in entry[1].at("inputs", kind).items:
                is_blank = "" in (one.at("default").value, one.at("value").value)
                if not _has_source(one) or (is_blank and self._flow.needs_a_value(self._flow.variable_of(one))):
                    yield *entry, one

    def parameters(self) -> dict[str, YamlNode]:
        """Arguments for the parameters that are left to the submitter. A CronWorkflow has none."""
        if self.graph.main.kind == "CronWorkflow" and not self._has_caller:
            return {}
        declared, reads = self._arguments("parameters"), self._flow.first_reads
        needed = {name: pair for name, pair in declared.items() if self._is_left_open(name, *pair)}
        for owner, template, parameter in self._entry_inputs("parameters"):
            if (name := parameter.at("name").text) not in declared:
                needed[name] = owner, parameter
            if read := reads.get(Input(id(template), name)):
                reads.setdefault(f"workflow.parameters.{name}", read)
        for variable in self._globals("workflow.parameters.") if self._has_caller else ():
            if (name := variable.removeprefix("workflow.parameters.")) not in declared:
                needed.setdefault(name, (reads[variable][0], YamlNode({})))
        made_up = {}
        for name, (owner, declaration) in needed.items():
            variable, choices = f"workflow.parameters.{name}", tuple(map(_scalar, declaration.at("enum").items))
            value = _scalar(declaration.at("default")) or self._flow.value(variable, choices)
            self._record(*reads.get(variable, (owner, declaration)), StandInKind.PARAMETER, name, value=value)
            made_up[name] = YamlNode.of({"name": name, "value": value})
        made_up.pop("", None)
        return made_up

    def refused_defaults(self) -> dict[str, YamlNode]:
        """Arguments for a library's defaults that would take `{{pod.name}}` into the steps or tasks of the entrypoint.

        Argo validates a library with placeholders for those inputs, so it refuses only a submission that keeps them.
        """
        entry = self.graph.own_template(self.graph.setting("entrypoint")[1].text)
        if self.graph.main.kind not in LIBRARY_KINDS or not entry or template_type(entry[1].fields) in LEAF_TYPES:
            return {}
        made_up, reads = {}, self._flow.first_reads
        for name, (owner, declaration) in self._arguments("parameters").items():
            default, variable = declaration.at("value"), f"workflow.parameters.{name}"
            is_only_an_input = Input(id(entry[1]), name) in reads and variable not in reads
            if is_only_an_input and (tag := _POD_TAG.search(default.text)):
                value = self._flow.value(variable)
                self._record(owner, default, StandInKind.DEFAULT, name, of=tag[0], value=value)
                made_up[name] = YamlNode.of({"name": name, "value": value})
        return made_up

    def _is_left_open(self, name: str, owner: KubeObject, parameter: YamlNode) -> bool:
        """Whether a declared parameter is meant to get its value at submission."""
        source, value = parameter.at("valueFrom"), parameter.at("value").value
        if name in self.graph.main.supplied or not source.fields.keys().isdisjoint(("supplied", "event")):
            return True
        if value == "" and self._has_caller and not source.fields:  # a blank that no run could use
            return self._flow.needs_a_value(f"workflow.parameters.{name}")
        return value is None and not source.fields

    def artifacts(self) -> dict[str, YamlNode]:
        declared = self._arguments("artifacts")
        needed = {name: pair for name, pair in declared.items() if self._has_caller and not _has_source(pair[1])}
        for owner, _, artifact in self._entry_inputs("artifacts"):
            if artifact.at("optional").value is not True and artifact.at("name").text not in declared:
                needed[artifact.at("name").text] = owner, artifact
        for name, (owner, artifact) in needed.items():
            self._record(owner, artifact, StandInKind.ARTIFACT, name)
        return {name: YamlNode.of({"name": name, "raw": {"data": ""}}) for name in needed}

    def volumes(self) -> dict[str, YamlNode]:
        declared = set()
        for spec in (layer.spec for layer in self.graph.layers):
            claims = (claim.at("metadata") for claim in spec.at("volumeClaimTemplates").items)
            shared = (*spec.at("volumes").items, *spec.at("templateDefaults", "volumes").items)
            declared |= {volume.at("name").text for volume in (*shared, *claims)}
        made_up = {}
        defaults = [(layer, layer.spec.at("templateDefaults")) for layer in self.graph.layers]
        for owner, template in (*((self.graph.owners[id(one)], one) for one in self.graph.templates), *defaults):
            own = {volume.at("name").text for volume in template.at("volumes").items}
            for mount in _mounts(template):
                if (name := mount.at("name").text) not in declared and name not in own:
                    declared.add(name)
                    made_up[name] = YamlNode.of({"name": name, "emptyDir": {}})
                    self._record(owner, mount, StandInKind.VOLUME, name)
        return made_up

    def config_maps(self) -> list[KubeObject]:
        """The ConfigMaps that lack a key which a parameter or a semaphore reads, with that key added."""
        found = {one.object.name: one.object for one in self._resolution.definitions if one.object.kind == "ConfigMap"}
        changed = {}
        for owner, parameter, reference in config_map_uses(self.graph):
            if parameter and "default" in parameter.at("valueFrom").fields:
                continue
            for name, key in self._tagged_names.pairs(reference.at("name").text, reference.at("key").text):
                blank = YamlNode.of({"kind": "ConfigMap", "metadata": {"name": name, "labels": PARAMETER_LABELS}})
                node = found[name].node if name in found else blank
                if key not in node.at("data").fields:
                    value = self._flow.value(self._flow.variable_of(parameter)) if parameter else _SEMAPHORE_LIMIT
                    node = node.with_field(("data", key), YamlNode(value))
                    found[name] = changed[name] = KubeObject("ConfigMap", node)
                    self._record(owner, reference.at("key"), StandInKind.CONFIG_MAP_KEY, key, of=name, value=value)
                if parameter and not node.at("data", key).line:
                    self.read_from_config_maps.add(parameter.at("name").text)
        return list(changed.values())

    def variables(self) -> dict[str, str]:
        """Values for the other `workflow.*` variables that only a caller or a missing library would set."""
        templates, layers = self.graph.templates, self.graph.layers
        known = {
            f"workflow.outputs.{kind}.{output.at('globalName').text}"
            for template in templates
            for kind in ("parameters", "artifacts")
            for output in template.at("outputs", kind).items
        }
        for kind, field in (("labels", "labels"), ("labels", "labelsFrom"), ("annotations", "annotations")):
            blocks = [layer.spec.at("workflowMetadata", field) for layer in layers]
            blocks += [layer.node.at("metadata", field) for layer in layers if not layer.kind.endswith("Template")]
            known |= {f"workflow.{kind}.{key}" for block in blocks for key in (*block.fields, "json")}
        if self.graph.setting("onExit")[1].text:
            known |= {"workflow.failures", "workflow.status"}
        if any(layer.spec.at("hooks").fields for layer in layers):
            known.add("workflow.status")
        prefixes: tuple[str, ...] = ("workflow.outputs.",) if self._has_caller or self.libraries else ()
        prefixes += _SET_BY_A_CALLER if self._has_caller else ()
        names = (name for name in self._globals(*prefixes) if name not in known)
        values = {name: self._flow.value(name, _ENDINGS if name == "workflow.status" else ()) for name in names}
        for name, value in values.items():
            self._record(*self._flow.first_reads[name], StandInKind.VARIABLE, name, value=value)
        return values

    def outputs(self) -> dict[tuple[str, str], dict[str | None, str]]:
        """Values for the outputs of pods that a loop, a condition or the like reads, and those that a person owes."""
        values: dict[tuple[str, str], dict[str | None, str]] = {}
        for template in (one for one in self.graph.templates if template_type(one.fields) in _WITH_OUTPUTS):
            owner, template_name = self.graph.owners[id(template)], template.at("name").text
            declared = {one.at("name").text: one for one in template.at("outputs", "parameters").items}
            for name, output in {"": YamlNode({}), **declared}.items():
                is_blank = (
                    "value" not in output.fields and _scalar(output.at("valueFrom", "default")) in _BLANK_DEFAULTS
                )
                variable: Variable = Output(id(template), name)
                is_owed = output.at("valueFrom").fields.keys() == {"supplied"}
                if is_owed or (is_blank and self._flow.decides_anything(variable)):
                    value = self._flow.value(variable)
                    values.setdefault((owner.document_name, template_name), {})[name or None] = value
                    at = (owner, output) if output.line else self._flow.first_reads.get(variable, (owner, template))
                    library = f"{owner.name}/" if owner.name and owner not in self.graph.layers else ""
                    of = library + (template_name or "inline")
                    self._record(*at, StandInKind.OUTPUT, name or "result", of=of, value=value)
        return values

    def _globals(self, *prefixes: str) -> list[str]:
        return [name for name in self._flow.first_reads if isinstance(name, str) and name.startswith(prefixes)]


def _merged(written: YamlNode, made_up: dict[str, YamlNode]) -> YamlNode:
    """A list of named items with these added. One that is there already keeps its place and its other fields."""
    if written.value is not None and not isinstance(written.value, list):
        return written  # for the decoder to refuse
    new, items = dict(made_up), []
    for item in written.items:
        if replacement := new.pop(item.at("name").text, None):
            kept = {key: field for key, field in item.fields.items() if key != "valueFrom"}
            items.append(item.with_value({**kept, **replacement.fields, "name": item.at("name")}))
        else:
            items.append(item)
    return written.with_value([*items, *new.values()])


def _has_source(declaration: YamlNode) -> bool:
    """Whether a parameter has a value, a default or a `valueFrom`, or an artifact has a location."""
    keys = ("value", "default", "valueFrom", *fields_of("ArtifactLocation"))
    return any(declaration.at(key).value is not None for key in keys)


def _scalar(node: YamlNode) -> str:
    """A scalar as it was written; empty for anything else."""
    return "" if node.value is None else node.text or node.source or ""


def _mounts(template: YamlNode) -> Iterator[YamlNode]:
    lists = (template.at("initContainers"), template.at("sidecars"), template.at("containerSet", "containers"))
    containers = [template.at(key) for key in ("container", "script", "containerSet")]
    for container in (*containers, *(item for listed in lists for item in listed.items)):
        yield from container.at("volumeMounts").items
