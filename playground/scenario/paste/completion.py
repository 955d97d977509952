"""Completion of a fragment: the names, steps, templates, containers and inputs that it lacks are added to its tree.

Parameters, volumes and missing libraries are made up afterwards, by `stand_ins.supply`.
"""

import json
import re
from dataclasses import replace
from typing import Any

from playground.argo.templates import template_type
from playground.model.reading import (
    AssumptionKind,
    StandIn,
    StandInKind,
)
from playground.scenario.log import ReadingLog
from playground.scenario.objects import DEFAULTS, KubeObject
from playground.scenario.references import CallGraph, calls, targets
from playground.scenario.schema.fields import fields_of
from playground.scenario.stand_ins.templates import STAND_IN_LIST, Stubs, stand_in_container
from playground.support.yaml.tree import YamlNode

_NAMED = r"""(?:\.([\w-]++)|\[\\?["']([\w-]++))"""
_STEP = re.compile(rf"(?<![\w./-])steps{_NAMED}[\\\"'\]]*+\.")
_TASK = re.compile(rf"(?<![\w./-])tasks{_NAMED}[\\\"'\]]*+\.")
_INPUT = re.compile(rf"\binputs\.parameters{_NAMED}")
_DEPENDS_ON = re.compile(r"(?<![\w.-])[\w-]++")


def complete(main: KubeObject, objects: list[KubeObject], log: ReadingLog) -> None:
    """Change the trees of `main` and of the libraries among `objects` until they are a well-formed workflow."""
    spec = main.spec
    if not isinstance(spec.value, dict):
        return
    if "workflowTemplateRef" not in spec.fields:
        _name_templates(spec, log)
    for template in _graph(main, objects).templates:
        _add_calls(template, log)
    _add_templates(_graph(main, objects), log)
    graph = _graph(main, objects)
    _add_bodies(graph, spec, log)
    _add_inputs(graph, spec, log)


def _graph(main: KubeObject, objects: list[KubeObject]) -> CallGraph:
    """The graph of the trees as they are now. It is made of copies of the objects, which cache their templates."""
    copies = {one.key: replace(one) for one in reversed(objects)}
    defaults = next((one for one in copies.values() if one.kind == DEFAULTS), None)
    return CallGraph(replace(main), copies.get, defaults, all_templates=True)


def _child(node: YamlNode, key: str, empty: Any) -> YamlNode:
    """A field, made if it is not there. One of the wrong type is left for the decoder to refuse."""
    child = node.fields.setdefault(key, YamlNode(empty))
    if child.value is None:
        child.value = empty
    return child


def _append(node: YamlNode, keys: tuple[str, ...], data: Any) -> None:
    for key in keys[:-1]:
        node = _child(node, key, {})
    _child(node, keys[-1], []).items.append(YamlNode.of(data))


def _names(pattern: re.Pattern[str], node: YamlNode) -> list[str]:
    return list(dict.fromkeys(dotted or quoted for dotted, quoted in pattern.findall(json.dumps(node.plain()))))


def _name_templates(spec: YamlNode, log: ReadingLog) -> None:
    """See that there is a template, that each has a name, and that one is the entrypoint."""
    entrypoint = spec.at("entrypoint").text
    if not spec.at("templates").items and not entrypoint:
        _append(spec, ("templates",), {})
    templates = [template for template in spec.at("templates").items if isinstance(template.value, dict)]
    holders = [spec, *(call for template in templates for call in calls(template))]
    called = {target.at("template").text for holder in holders for target in targets(holder)}
    taken = {template.at("name").text for template in templates}
    for number, template in enumerate(templates, 1):
        if template.at("name").value is None:
            name = entrypoint if entrypoint and entrypoint not in taken else "main" if calls(template) else "work"
            if name in taken or (name in called and name != entrypoint):
                name = f"{name}-{number}"
            taken.add(name)
            template.fields["name"] = YamlNode(name)
    if not entrypoint and templates:
        roots = [template for template in templates if template.at("name").text not in called] or templates
        first = max(roots, key=lambda root: (bool(calls(root)), "retryStrategy" in root.fields))
        spec.fields["entrypoint"] = YamlNode(first.at("name").value)
        if len(templates) > 1:
            log.assume(first, AssumptionKind.ENTRYPOINT, first.at("name").text)


def _add_calls(template: YamlNode, log: ReadingLog) -> None:
    """Add the steps and tasks that others wait for or read."""
    own = calls(template)
    known = {call.at("name").text for call in own}
    uses_depends = any("depends" in call.fields for call in own)
    added = set()
    for number, call in enumerate(own, 1):
        name = _child(call, "name", f"step-{number}").text
        if all(call.at(key).value is None for key in ("template", "templateRef", "inline")):
            call.value = {key: field for key, field in call.fields.items() if field.value is not None}
            call.fields["template"] = YamlNode(name.lower(), call.line, call.line)  # it goes into a pod's name
        is_task = "dag" in template.fields
        awaited = [
            *(item.text for item in call.at("dependencies").items),
            *_DEPENDS_ON.findall(call.at("depends").text),
        ]
        read = [] if "inline" in call.fields else _names(_TASK if is_task else _STEP, call)
        for other in (*awaited, *read):
            if other and other not in known:
                known.add(other)
                added.add(other)
                new: dict[str, Any] = {"name": other, "template": YamlNode(other.lower(), call.line, call.line)}
                if re.search(rf"{re.escape(other)}\.(AnySucceeded|AllFailed)", call.at("depends").text):
                    new["withParam"] = STAND_IN_LIST
                if is_task:
                    _append(template, ("dag", "tasks"), new)
                else:
                    template.at("steps").items.insert(0, YamlNode.of([new]))
                log.add(StandIn(log.locate(call), StandInKind.TASK if is_task else StandInKind.STEP, other))
        if is_task and (unawaited := [other for other in read if other in added and other not in awaited]):
            _wait_for(call, unawaited, uses_depends)


def _wait_for(task: YamlNode, others: list[str], uses_depends: bool) -> None:
    if not uses_depends:
        _child(task, "dependencies", []).items.extend(map(YamlNode, others))
    elif isinstance((depends := _child(task, "depends", "")).value, str):
        depends.value = " && ".join([f"({depends.value})", *others] if depends.value else others)


def _add_templates(graph: CallGraph, log: ReadingLog) -> None:
    """Add the templates that are missing from the workflow, or from a library that is in the text."""
    stubs = Stubs(graph)
    for missing in graph.missing.values():
        if holder := graph.libraries.get(missing.library) if missing.library else graph.main:
            _append(holder.spec, ("templates",), stubs.template(missing))
            library = missing.library.name if missing.library else ""
            log.add(StandIn(log.locate(missing.reference), StandInKind.TEMPLATE, missing.name, library))


def _add_bodies(graph: CallGraph, spec: YamlNode, log: ReadingLog) -> None:
    """Give a container to each template that runs nothing, and an image to each container that has none."""
    stubs = Stubs(graph)
    callers: dict[int, list[str]] = {}
    for call, template in graph.calls:
        callers.setdefault(id(template), []).append(call.at("name").text)
    for template in graph.templates:
        fields = template.fields
        if template.at("steps").items:
            fields["steps"].value = [group for group in fields["steps"].items if group.value is not None]
        for kind in ("steps", "dag", "containerSet", "resource", "data", "http", "plugin"):
            if kind in fields and (fields[kind].value is None or (kind == "dag" and not calls(template))):
                del fields[kind]
        if not template_type(fields):  # these belong to the steps or the DAG that was left out
            fields.pop("parallelism", None)
            fields.pop("failFast", None)
        kind = template_type(fields) or "container"
        if kind not in ("container", "script"):
            _child(template, kind, {})
            continue
        body = _child(template, kind, {})
        if not (body.at("image").value or spec.at("templateDefaults", kind, "image").value):
            for key, value in stand_in_container().items():
                _child(body, key, YamlNode.of(value).value)
            name = template.at("name").text or "inline"
            log.add(StandIn(log.locate(body if body.line else template), StandInKind.CONTAINER, name))
        if "outputs" not in fields and (outputs := stubs.outputs(callers.get(id(template), ()))):
            fields["outputs"] = YamlNode.of(outputs)
            log.add(StandIn(log.locate(template), StandInKind.OUTPUTS, template.at("name").text))


def _add_inputs(graph: CallGraph, spec: YamlNode, log: ReadingLog) -> None:
    """Declare the inputs that are read, and give a source to those that some call does not pass.

    Such a parameter defaults to the workflow's parameter of the same name, which the user can then set.
    """
    parameters, artifacts = _passed(graph, "parameters"), _passed(graph, "artifacts")
    for template in graph.templates:
        for artifact in template.at("inputs", "artifacts").items:
            name = artifact.at("name").text
            if name not in artifacts.get(id(template), (name,)) and artifact.fields.keys().isdisjoint(
                fields_of("ArtifactLocation")
            ):
                artifact.fields["raw"] = YamlNode.of({"data": ""})
                log.add(StandIn(log.locate(artifact), StandInKind.ARTIFACT, name))
        if "name" not in template.fields or "workflowTemplateRef" in spec.fields:
            continue  # an inline template's inputs may be its holder's
        inputs = {one.at("name").text: one for one in template.at("inputs", "parameters").items}
        has_inline = any("inline" in call.fields for call in calls(template))
        for name in () if has_inline else _names(_INPUT, template):
            if name not in inputs:
                inputs[name] = YamlNode.of({"name": name})
                _append(template, ("inputs", "parameters"), inputs[name])
        for name, declared in inputs.items() if template.at("name").text != spec.at("entrypoint").text else ():
            if name and not _has_value(declared) and name not in parameters.get(id(template), (name,)):
                read = log.find(f"parameters.{name}", template)
                line = read.line if read else declared.line
                declared.fields["default"] = YamlNode(f"{{{{workflow.parameters.{name}}}}}", line, line)


def _passed(graph: CallGraph, kind: str) -> dict[int, set[str]]:
    """The parameters or artifacts that every call passes, by the identity of the template."""
    passed: dict[int, set[str]] = {}
    for call, template in graph.calls:
        names = {argument.at("name").text for argument in call.at("arguments", kind).items}
        passed[id(template)] = passed.get(id(template), names) & names
    return passed


def _has_value(parameter: YamlNode) -> bool:
    return any(parameter.at(key).value is not None for key in ("value", "default", "valueFrom"))
