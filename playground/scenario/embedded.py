"""Objects that are written inside other objects: in lists, in Argo Events' Sensors and in OpenShift's Templates."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from playground.model.errors import ScenarioError
from playground.scenario.log import ReadingLog
from playground.scenario.settings import parse_embedded
from playground.support.yaml.scalars import resolve
from playground.support.yaml.tree import YamlNode

_NAMING_PATHS = ("metadata.name", "metadata.generateName", "metadata.namespace")
_OPENSHIFT_PARAMETER = re.compile(r"\$\{(\w++)\}|\$\{\{(\w++)\}\}")


class Embedded(NamedTuple):
    node: YamlNode
    supplied: frozenset[str]  # parameters whose written value is replaced when the object is created
    is_open: bool = False  # other parts are filled in then too, so it may lack what a caller supplies


def unwrap_lists(nodes: list[YamlNode]) -> Iterator[YamlNode]:
    """The objects in `kubectl`'s List, in the bare list of `argo list -o json`, or in a request to Argo's API."""
    for node in nodes:
        if "items" in node.fields and (node.at("kind").text or "List").endswith("List"):
            yield from unwrap_lists(node.at("items").items)
        elif node.items and all("spec" in item.fields or "kind" in item.fields for item in node.items):
            yield from node.items
        elif "kind" not in node.fields and "spec" in node.at("workflow").fields:
            yield node.at("workflow")
        else:
            yield node


def objects_inside(node: YamlNode, log: ReadingLog) -> Iterator[Embedded]:
    """The objects that a Sensor's triggers create, or that an OpenShift Template holds."""
    if node.at("kind").text == "Sensor":
        for trigger in node.at("spec", "triggers").items:
            for kind in ("argoWorkflow", "k8s"):
                yield from _created_by(trigger, kind, log)
    elif node.at("kind").text == "Template":
        values = {one.at("name").text: one.at("value").text for one in node.at("parameters").items}
        for one in node.at("objects").items:
            unset = (parameter for parameter in _parameters(one) if _reads_unset(parameter.at("value").text, values))
            yield Embedded(_rendered(one, values), frozenset(parameter.at("name").text for parameter in unset))


def _created_by(trigger: YamlNode, kind: str, log: ReadingLog) -> Iterator[Embedded]:
    """Other operations, such as `terminate` and `patch`, only name an object that exists."""
    action = trigger.at("template", kind)
    if action.at("operation").text not in ("", "submit", "create"):
        return
    resource = action.at("source", "resource")
    if action.at("source", "inline").text:
        try:
            resource = parse_embedded(action.at("source", "inline"), log.lines)
        except ScenarioError:
            return  # the trigger may assemble it from the event
    if not resource.fields:
        return
    # An event's data goes to these paths in the object. The trigger's own parameters count theirs from its template.
    prefix, outer = f"{kind}.source.resource.", (one.at("dest").text for one in trigger.at("parameters").items)
    paths = {one.at("dest").text for one in action.at("parameters").items}
    paths |= {path.removeprefix(prefix) for path in outer if path.startswith(prefix)}
    names: dict[str, str] = {}
    for index, name in enumerate(one.at("name").text for one in _parameters(resource)):
        names |= {f"spec.arguments.parameters.{key}.value": name for key in (index, f'#(name=="{name}")')}
    is_open = bool(action.at("args").items) or not all(path in names or path in _NAMING_PATHS for path in paths)
    if "spec.entrypoint" in paths:
        resource = _with_any_entrypoint(resource)
    yield Embedded(resource, frozenset(names[path] for path in paths if path in names), is_open)


def _with_any_entrypoint(workflow: YamlNode) -> YamlNode:
    """The workflow with its first template for an entrypoint, unless the written one exists."""
    names = [one.at("name") for one in workflow.at("spec", "templates").items]
    if not names or any(name.text == workflow.at("spec", "entrypoint").text for name in names):
        return workflow
    return workflow.with_field(("spec", "entrypoint"), names[0])


def _parameters(workflow: YamlNode) -> list[YamlNode]:
    return workflow.at("spec", "arguments", "parameters").items


def _reads_unset(text: str, values: Mapping[str, str]) -> bool:
    return any(values.get(match[1] or match[2]) == "" for match in _OPENSHIFT_PARAMETER.finditer(text))


def _rendered(node: YamlNode, values: Mapping[str, str]) -> YamlNode:
    """The tree as `oc process` gives it. A parameter with no default is taken to be 1."""
    if node.fields:
        return replace(node, value={key: _rendered(child, values) for key, child in node.fields.items()})
    if node.items:
        return replace(node, value=[_rendered(item, values) for item in node.items])
    if "${" not in node.text:
        return node

    def value_of(match: re.Match[str]) -> str:
        return values.get(match[1] or match[2], match[0]) or "1"

    whole = _OPENSHIFT_PARAMETER.fullmatch(node.text)
    if whole and whole[2] and type(number := resolve(value_of(whole))) in (int, bool):  # `${{NAME}}` is not text
        return node.with_value(number)
    return node.with_value(_OPENSHIFT_PARAMETER.sub(value_of, node.text))
