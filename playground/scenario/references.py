"""The call graph of a workflow as it is written, before decoding."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from playground.scenario.objects import KubeObject, ObjectKey
from playground.support.work import checkpoint
from playground.support.yaml.tree import YamlNode

FindLibrary = Callable[[ObjectKey], KubeObject | None]

_TAG = re.compile(r"\{\{.*?\}\}")
_WORD = re.compile(r"[\w.-]++")
_MAX_WORDS = 5000  # that are tried as the value of a tag in a library's name


class MissingTemplate(NamedTuple):
    """A template that is called and not there."""

    library: ObjectKey | None  # None for one of the workflow's own
    name: str
    reference: YamlNode  # the field that first names it
    referrer: KubeObject  # the object that this field is in
    callers: list[str]  # the steps and tasks that call it


class _Call(NamedTuple):
    scope: ObjectKey | None  # where a bare template name is looked up
    owner: KubeObject
    node: YamlNode


def library_of(reference: YamlNode) -> ObjectKey:
    kind = "ClusterWorkflowTemplate" if reference.at("clusterScope").value is True else "WorkflowTemplate"
    return ObjectKey(kind, reference.at("name").text)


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


class CallGraph:
    """The templates that a run of `main` can reach, the calls to them, and the templates that are missing.

    `entrypoint` replaces the workflow's own.
    With `all_templates` it also starts from each template of the workflow's own, as Argo's validation does.
    `parameters` are values that a tag in the name of a library may have, besides the words of the manifests.
    """

    def __init__(
        self,
        main: KubeObject,
        find: FindLibrary,
        defaults: KubeObject | None = None,
        *,
        entrypoint: str | None = None,
        all_templates: bool = False,
        parameters: Iterable[str] = (),
    ) -> None:
        self.main = main
        self.layers = [main, *([defaults] if defaults else [])]
        """The objects whose specs are merged into the workflow's, strongest first."""
        self.libraries: dict[ObjectKey, KubeObject] = {}  # those that are referred to and found
        self.templates: list[YamlNode] = []
        self.owners: dict[int, KubeObject] = {}  # by the identity of the template
        self.calls: list[tuple[YamlNode, YamlNode]] = []  # each with its template
        self.missing: dict[tuple[ObjectKey | None, str], MissingTemplate] = {}
        self.dynamic_calls: list[tuple[KubeObject, YamlNode]] = []  # those with a tag in their `templateRef`
        self._reached: dict[KubeObject, list[str]] = {}
        self._find = find
        self._defaults = defaults
        self._parameters = tuple(parameters)
        self._entrypoint = entrypoint

        if (reference := main.spec.at("workflowTemplateRef")).fields:
            if (library := self._library(key := library_of(reference))) is None:
                self._miss_workflow_template(key, reference)
                return
            self.layers.insert(1, library)
        self._walk(self._roots())
        for layer in self.layers if all_templates else ():
            for name, template in layer.templates.items():
                if id(template) not in self.owners:
                    self._walk([_Call(None, layer, YamlNode.of({"template": name}))], are_calls=False)
        if self.dynamic_calls:
            self._walk(self._dynamic_candidates())

    def with_libraries(self, libraries: dict[ObjectKey, KubeObject]) -> "CallGraph":
        """The graph of all templates once these libraries are there too."""
        find = (self.libraries | libraries).get
        return CallGraph(self.main, find, self._defaults, all_templates=True, parameters=self._parameters)

    def reached_in(self, owner: KubeObject) -> frozenset[str]:
        """The names of an object's templates that are in the graph."""
        return frozenset(self._reached.get(owner, ()))

    def absent_libraries(self) -> dict[ObjectKey, list[MissingTemplate]]:
        """The libraries that are not there, each with the templates that are called in it."""
        absent: dict[ObjectKey, list[MissingTemplate]] = {}
        for missing in self.missing.values():
            if missing.library and missing.library not in self.libraries:
                absent.setdefault(missing.library, []).append(missing)
        return absent

    def setting(self, key: str) -> tuple[KubeObject, YamlNode]:
        """A field of the merged spec, with the strongest layer that sets it."""
        found = ((layer, layer.spec.at(key)) for layer in self.layers)
        return next((pair for pair in found if pair[1].value), (self.main, YamlNode(None)))

    def own_template(self, name: str) -> tuple[KubeObject, YamlNode] | None:
        """A template of the merged spec, with the layer that it is in."""
        return next(((layer, layer.templates[name]) for layer in self.layers if name in layer.templates), None)

    def _library(self, key: ObjectKey) -> KubeObject | None:
        if key not in self.libraries and (library := self.main if key == self.main.key else self._find(key)):
            self.libraries[key] = library
        return self.libraries.get(key)

    def _miss_workflow_template(self, key: ObjectKey, reference: YamlNode) -> None:
        handlers = (call.node.at("template").text for call in self._roots())
        for name in filter(None, (self.main.spec.at("entrypoint").text or "main", *handlers)):
            if not self.own_template(name):
                self.missing[key, name] = MissingTemplate(key, name, reference, self.main, [])

    def _roots(self) -> list[_Call]:
        entrypoint = (self.main, YamlNode(self._entrypoint)) if self._entrypoint else self.setting("entrypoint")
        named = [entrypoint, self.setting("onExit")]
        roots = [_Call(None, owner, YamlNode({"template": name})) for owner, name in named]
        hooks = {
            name: _Call(None, layer, hook)
            for layer in reversed(self.layers)
            for name, hook in layer.spec.at("hooks").fields.items()
        }
        roots += hooks.values()
        return roots

    def _walk(self, waiting: list[_Call], are_calls: bool = True) -> None:
        """Follow these calls and all below them. Unless `are_calls`, the first only names a template to start at."""
        for index, call in enumerate(waiting):
            if (callee := self._resolve(call)) is None:
                continue
            scope, owner, template = callee
            if are_calls or index:
                self.calls.append((call.node, template))
            if id(template) not in self.owners:
                self.owners[id(template)] = owner
                self.templates.append(template)
                if "inline" not in call.node.fields:
                    self._reached.setdefault(owner, []).append(template.at("name").text)
                waiting += [_Call(scope, owner, target) for step in calls(template) for target in targets(step)]
                if not len(self.templates) % 200:
                    checkpoint()

    def _resolve(self, call: _Call) -> tuple[ObjectKey | None, KubeObject, YamlNode] | None:
        """The scope, owner and tree of the template that is called."""
        scope, owner, node = call
        if "inline" in node.fields:
            return scope, owner, node.at("inline")
        field = node.at("template")
        if (reference := node.at("templateRef")).fields:
            scope, field = library_of(reference), reference.at("template")
            if "{{" in scope.name + field.text:
                self.dynamic_calls.append((owner, node))
                return None
        if not (name := field.text) or "{{" in name or (scope and not scope.name):
            return None
        if scope is None and (own := self.own_template(name)):
            return None, *own
        if scope and (library := self._library(scope)) and name in library.templates:
            return scope, library, library.templates[name]
        missing = self.missing.setdefault((scope, name), MissingTemplate(scope, name, field, owner, []))
        missing.callers.append(node.at("name").text)
        return None

    def _dynamic_candidates(self) -> list[_Call]:
        """A call to each template that a `templateRef` with tags could name, judging by the values in sight."""
        trees = [*(layer.spec.at("arguments") for layer in self.layers), *self.templates]
        texts = [*self._parameters, *(node.text for tree in trees for _, node in tree.strings())]
        words = list(dict.fromkeys(word for text in texts for word in _WORD.findall(text)))[:_MAX_WORDS]
        references = (call.at("templateRef") for _, call in self.dynamic_calls)
        candidates: list[_Call] = []
        for key, name in dict.fromkeys((library_of(one), one.at("template").text) for one in references):
            checkpoint()
            for library_name in dict.fromkeys(_TAG.sub(word, key.name) for word in words):
                found = ObjectKey(key.kind, library_name)
                if library := self._library(found):
                    names = (each for each in library.templates if "{{" in name or each == name)
                    candidates += (_Call(found, library, YamlNode.of({"template": each})) for each in names)
        return candidates
