"""The outline of a workflow: the templates that failures can be scripted for, and the parameters that can be set."""

from collections.abc import Iterator
from typing import NamedTuple

from playground.argo.controller.scope.expansion import is_loop
from playground.argo.templates import calls, template_type
from playground.argo.workflow import reference_key
from playground.model.document import Document, Place
from playground.model.location import Location
from playground.model.submission import Submission


class TemplateOutline(NamedTuple):
    name: str  # as `Node.qualified_template`; empty for an inline template, which only its step selects
    type: str
    location: Location | None
    steps: tuple[str, ...]  # the steps and tasks that call it
    looped: bool  # it runs inside a loop, at any level
    outputs: tuple[str, ...]  # the names of its output parameters


class ParameterOutline(NamedTuple):
    name: str
    value: str | None  # None if the user has to give one
    enum: tuple[str, ...]
    location: Location | None


class Outline(NamedTuple):
    templates: tuple[TemplateOutline, ...]
    parameters: tuple[ParameterOutline, ...]


def outline(submission: Submission) -> Outline:
    """Every template in the manifest, the main document's first, and the parameters of the run."""
    documents = sorted(submission.documents, key=lambda document: document is not submission.main)
    return Outline(_templates(documents), _parameters(submission))


def written_name(document: Document) -> str:
    """Its name, or else its `generateName`, or else its kind."""
    return document.name or document.data.get("metadata", {}).get("generateName", "").rstrip("-") or document.kind


def spec_of(document: Document) -> Place:
    return Place(document, ("spec", "workflowSpec") if document.kind == "CronWorkflow" else ("spec",))


def each(place: Place) -> Iterator[Place]:
    """The items of a list."""
    return (place.at(index) for index in range(len(place.value or ())))


def calls_in(template: Place) -> Iterator[Place]:
    """The steps and tasks of a template, and of those that are inline in it."""
    for data, call in calls(template.value or {}, template):
        yield call
        if "inline" in data:
            yield from calls_in(call.at("inline"))


def _templates(documents: list[Document]) -> tuple[TemplateOutline, ...]:
    named: dict[str, Place] = {}  # by qualified name
    callers: dict[str, dict[str, None]] = {}
    callees: dict[str, list[str]] = {}
    inline: list[tuple[str, Place]] = []
    in_loops: list[str] = []
    libraries = {(document.kind, document.name): document for document in reversed(documents)}
    for template in (template for document in documents for template in each(spec_of(document).at("templates"))):
        name = template.document.qualified(template.value.get("name", ""))
        named.setdefault(name, template)
        for call in calls_in(template):
            if "inline" in call.value:
                inline.append((name, call))
            reference = call.value.get("templateRef", {})
            holder = libraries.get(reference_key(reference), call.document) if reference else call.document
            callee = holder.qualified(reference.get("template") or call.value.get("template", ""))
            callers.setdefault(callee, {})[call.value.get("name", "")] = None
            callees.setdefault(name, []).append(callee)
            if callee and is_loop(call.value):
                in_loops.append(callee)
    looped = set()
    while in_loops:
        looped.add(name := in_loops.pop())
        in_loops += callees.pop(name, ())
    return (
        *(_template(name, place, tuple(callers.get(name, ())), name in looped) for name, place in named.items()),
        *(
            _template("", call.at("inline"), (call.value.get("name", ""),), outer in looped or is_loop(call.value))
            for outer, call in inline
        ),
    )


def _template(name: str, place: Place, steps: tuple[str, ...], looped: bool) -> TemplateOutline:
    outputs = tuple(output["name"] for output in place.at("outputs", "parameters").value or ())
    return TemplateOutline(name, template_type(place.value), place.location, steps, looped, outputs)


def _parameters(submission: Submission) -> tuple[ParameterOutline, ...]:
    """The workflow's arguments, strongest first, then the entrypoint's inputs that nothing supplies."""
    main = spec_of(submission.main)
    library = main.at("workflowTemplateRef", "name").value
    sources = [one for one in submission.documents if one.name == library and one.kind.endswith("WorkflowTemplate")]
    specs = [main, *map(spec_of, [*sources[:1], *filter(None, [submission.workflow_defaults])])]
    places = [place for spec in specs for place in each(spec.at("arguments", "parameters"))]
    entrypoint = next((name for spec in specs if (name := spec.at("entrypoint").value)), None)
    for template in (template for spec in specs for template in each(spec.at("templates"))):
        if template.value.get("name") == entrypoint:
            inputs = each(template.at("inputs", "parameters"))
            places += [place for place in inputs if not {"value", "default", "valueFrom"} & place.value.keys()]
    parameters: dict[str, ParameterOutline] = {}
    for place in places:
        data = place.value
        known = parameters.get(data["name"])
        if "valueFrom" not in data and (known is None or (known.value is None and "value" in data)):
            parameters[data["name"]] = ParameterOutline(
                data["name"], data.get("value"), (*data.get("enum", ()),), place.location
            )
    return tuple(parameters.values())
