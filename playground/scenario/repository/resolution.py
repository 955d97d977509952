"""Resolving all that one workflow refers to, across files."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from playground.model.location import Location
from playground.scenario.objects import CONTROLLER_SETTINGS, DEFAULTS, KubeObject, ObjectKey
from playground.scenario.references import CallGraph, calls, targets
from playground.scenario.repository.index import NAMESPACE_POLICIES, Definition, Match, NameIndex
from playground.support.yaml.tree import YamlNode


@dataclass(frozen=True)
class Resolution:
    """A workflow and the objects that its run reads."""

    main: Definition
    graph: CallGraph
    matches: list[Match]  # one for each object that is read besides `main`

    @property
    def definitions(self) -> list[Definition]:
        return [self.main, *(match.nearest for match in self.matches)]

    def definition_of(self, one: KubeObject) -> Definition | None:
        """None for an object that is in no file."""
        return self._by_object.get(one)

    def locate(self, owner: KubeObject, node: YamlNode, name: str = "") -> Location | None:
        """The location of a node of `owner`, with the path of its file. In a string, that of the variable `name`."""
        if (definition := self.definition_of(owner)) is None:
            return None
        log = definition.file.log
        location = (log.find(f".{name}", node) if name and node.text else None) or log.locate(node)
        return location and location._replace(file=definition.path)

    @cached_property
    def _by_object(self) -> dict[KubeObject, Definition]:
        return {one.object: one for one in reversed(self.definitions)}


class ConfigMapUse(NamedTuple):
    """A `configMapKeyRef` that the controller reads."""

    owner: KubeObject
    parameter: YamlNode | None  # None for a semaphore
    reference: YamlNode


def resolve(
    main: Definition,
    index: NameIndex,
    *,
    entrypoint: str | None = None,
    defaults: KubeObject | None = None,
    parameters: Iterable[str] = (),
) -> Resolution:
    """Find what `main` reads. `defaults` take the place of any `workflowDefaults` in the files.

    With an `entrypoint`, `main` keeps only the templates that can be reached from it, so that running each template of
    a library does not cost as much as the whole library each time.
    """
    matches: dict[ObjectKey, Match | None] = {}

    def find(key: ObjectKey) -> KubeObject | None:
        if key not in matches:
            matches[key] = index.find(key, main)
        return match.nearest.object if (match := matches[key]) else None

    found_defaults = find(ObjectKey(DEFAULTS, ""))
    defaults = defaults or found_defaults
    find(ObjectKey(CONTROLLER_SETTINGS, ""))
    workflow = main.object
    if entrypoint is not None:
        reached = CallGraph(workflow, find, defaults, entrypoint=entrypoint).reached_in(workflow)
        workflow = workflow.with_only(reached).with_spec_fields({"entrypoint": YamlNode(entrypoint)})
    graph = CallGraph(workflow, find, defaults, all_templates=True, parameters=parameters)
    for use in config_map_uses(graph):
        find(ObjectKey("ConfigMap", use.reference.at("name").text))
    policies = (Match(one, None) for kind in NAMESPACE_POLICIES for one in index.policies(kind, main))
    return Resolution(main._replace(object=workflow), graph, [*filter(None, matches.values()), *policies])


def config_map_uses(graph: CallGraph) -> Iterator[ConfigMapUse]:
    """The ConfigMap keys that parameters and semaphores read. Those of `env` concern only the pod."""
    specs = [(layer, layer.spec) for layer in graph.layers]
    specs += [(layer, layer.spec.at("templateDefaults")) for layer in graph.layers]
    for owner, block in (*specs, *((graph.owners[id(template)], template) for template in graph.templates)):
        locks = block.at("synchronization")
        for semaphore in (locks.at("semaphore"), *locks.at("semaphores").items):
            if semaphore.at("configMapKeyRef").fields:
                yield ConfigMapUse(owner, None, semaphore.at("configMapKeyRef"))
        holders = [target for holder in (block, *calls(block)) for target in targets(holder)]
        for parameters in (block.at("inputs"), *(holder.at("arguments") for holder in holders)):
            for parameter in parameters.at("parameters").items:
                if (reference := parameter.at("valueFrom", "configMapKeyRef")).fields:
                    yield ConfigMapUse(owner, parameter, reference)
