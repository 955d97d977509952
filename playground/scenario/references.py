"""The call graph of a workflow as it is written, before decoding. It finds references to missing templates."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from playground.model.document import Json
from playground.support.yaml.tree import YamlNode

STAND_IN_LIST = '["a", "b"]'
_OUTPUT = re.compile(
    r"""\b(?:steps|tasks)(?:\.|\[\\?["'])([\w-]++)[\\"'\]]*+\.outputs\.(parameters|artifacts)\.([\w-]++)"""
)


class LibraryKey(NamedTuple):
    """Identifies a WorkflowTemplate or ClusterWorkflowTemplate."""

    kind: str
    name: str


class KubeObject(NamedTuple):
    """A Kubernetes object that a run reads."""

    kind: str
    node: YamlNode

    @property
    def name(self) -> str:
        return self.node.at("metadata", "name").text

    @property
    def spec(self) -> YamlNode:
        return self.node.at("spec", "workflowSpec") if self.kind == "CronWorkflow" else self.node.at("spec")


class MissingTemplate(NamedTuple):
    """A template that is called and not there."""

    library: LibraryKey | None  # None for one of the workflow's own
    name: str
    reference: YamlNode  # the field that first names it
    callers: list[str]  # the steps and tasks that call it


def library_of(reference: YamlNode) -> LibraryKey:
    kind = "ClusterWorkflowTemplate" if reference.at("clusterScope").value is True else "WorkflowTemplate"
    return LibraryKey(kind, reference.at("name").text)


def calls(template: YamlNode) -> list[YamlNode]:
    """A template's own steps or tasks."""
    steps = [step for group in template.at("steps").items for step in group.items]
    return [call for call in (*steps, *template.at("dag", "tasks").items) if isinstance(call.value, dict)]


def targets(holder: YamlNode) -> Iterator[YamlNode]:
    """All that a step, task or spec calls, hooks included, each in the form of a call."""
    yield holder
    for key in ("entrypoint", "onExit"):
        if field := holder.fields.get(key):
            yield YamlNode({"template": field})
    yield from holder.at("hooks").fields.values()


def stand_in_container() -> Json:
    return {"image": "alpine", "command": ["echo"]}


class CallGraph:
    """The templates that a run of `main` can reach, the calls to them, and the templates that are missing."""

    def __init__(self, main: KubeObject, objects: list[KubeObject]) -> None:
        self.libraries = {
            LibraryKey(one.kind, one.name): one for one in reversed(objects) if one.kind.endswith("Template")
        }
        self.templates: list[YamlNode] = []
        self.calls: list[tuple[YamlNode, YamlNode]] = []  # each with its template
        self.missing: dict[tuple[LibraryKey | None, str], MissingTemplate] = {}
        self._scopes: dict[LibraryKey | None, dict[str, YamlNode]] = {}
        self._read_outputs: dict[str, dict[tuple[str, str], bool]] | None = None

        specs = [main.spec, *(one.spec for one in objects if one.kind == "workflowDefaults")]
        reference = main.spec.at("workflowTemplateRef")
        if reference.fields:
            if (library := self.libraries.get(key := library_of(reference))) is None:
                name = main.spec.at("entrypoint").text or "main"
                self.missing[key, name] = MissingTemplate(key, name, reference, [])
                return
            specs.insert(1, library.spec)
        self._scopes[None] = _by_name(specs)
        entrypoint = next((spec.at("entrypoint") for spec in specs if spec.at("entrypoint").text), YamlNode(None))
        self._walk(
            YamlNode({**(specs[1].fields if reference.fields else {}), **main.spec.fields, "entrypoint": entrypoint})
        )

    def _walk(self, spec: YamlNode) -> None:
        waiting: list[tuple[LibraryKey | None, YamlNode]] = [(None, call) for call in targets(spec)]
        seen = set()
        for scope, call in waiting:
            scope, template = self._resolve(scope, call)
            if template is None:
                continue
            self.calls.append((call, template))
            if id(template) not in seen:
                seen.add(id(template))
                self.templates.append(template)
                waiting += [(scope, target) for step in calls(template) for target in targets(step)]

    def _resolve(self, scope: LibraryKey | None, call: YamlNode) -> tuple[LibraryKey | None, YamlNode | None]:
        if "inline" in call.fields:
            return scope, call.at("inline")
        field = call.at("template")
        if (reference := call.at("templateRef")).fields:
            scope, field = library_of(reference), reference.at("template")
        if not (name := field.text) or "{{" in name or (scope and "{{" in scope.name):
            return scope, None
        if scope and scope not in self._scopes:
            self._scopes[scope] = _by_name([self.libraries[scope].spec] if scope in self.libraries else [])
        if name not in self._scopes[scope]:
            missing = self.missing.setdefault((scope, name), MissingTemplate(scope, name, field, []))
            missing.callers.append(call.at("name").text)
        return scope, self._scopes[scope].get(name)

    def outputs_read_from(self, callers: list[str]) -> Json:
        """The `outputs` that a pod must declare for all that is read from those steps or tasks."""
        if self._read_outputs is None:
            self._read_outputs = {}
            for template in self.templates:
                loops = {found for call in calls(template) for found in _OUTPUT.findall(call.at("withParam").text)}
                for found in _OUTPUT.findall(json.dumps(template.plain())):
                    self._read_outputs.setdefault(found[0], {})[found[1:]] = found in loops
        read = {key: is_list for caller in callers for key, is_list in self._read_outputs.get(caller, {}).items()}
        outputs: dict[str, list[Any]] = {}
        for (kind, name), is_list in read.items():
            source = {"path": f"/tmp/{name}", **({"default": STAND_IN_LIST} if is_list else {})}
            outputs.setdefault(kind, []).append(
                {"name": name, **({"valueFrom": source} if kind == "parameters" else source)}
            )
        return outputs

    def stand_in(self, missing: MissingTemplate) -> Json:
        """A pod that can take the place of a missing template."""
        outputs = self.outputs_read_from(missing.callers)
        return {"name": missing.name, "container": stand_in_container(), **({"outputs": outputs} if outputs else {})}


def stand_in_library(library: LibraryKey, templates: list[Json], is_entry: bool) -> Json:
    spec = {**({"entrypoint": templates[0]["name"]} if is_entry else {}), "templates": templates}
    return {
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": library.kind,
        "metadata": {"name": library.name},
        "spec": spec,
    }


def _by_name(specs: list[YamlNode]) -> dict[str, YamlNode]:
    templates = [template for spec in specs for template in spec.at("templates").items]
    return {template.at("name").text: template for template in reversed(templates)}
