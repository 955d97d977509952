"""Finding the template that a step, task or hook calls (`workflow/templateresolution/context.go`)."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from playground.argo.workflow import Workflow, missing_document, reference_key
from playground.cluster.merge import strategic_merge
from playground.model.document import Json, Place
from playground.model.errors import ArgoError
from playground.model.releases import Release

TYPE_NAMES = {
    "container": "Container",
    "containerSet": "ContainerSet",
    "steps": "Steps",
    "dag": "DAG",
    "script": "Script",
    "resource": "Resource",
    "data": "Data",
    "suspend": "Suspend",
    "http": "HTTP",
    "plugin": "Plugin",
}
"""Argo's name for each type of template, by its field, in the order in which Argo looks for them."""
POD_TYPES = ("container", "containerSet", "script", "resource", "data")
LEAF_TYPES = (*POD_TYPES, "http", "plugin")
_TYPES_MISSING_FROM_SET_TYPE = ("containerSet", "http", "plugin")

_Key = tuple[str, str]


@dataclass(frozen=True, eq=False)
class TemplateScope:
    """Where a bare template name is looked up: the running workflow, or a document that it refers to."""

    key: _Key | None  # the document's kind and name; None for the workflow itself
    spec: Json = field(repr=False)
    templates: dict[str, "Template"] = field(default_factory=dict, repr=False)


@dataclass(frozen=True, eq=False)
class Template:
    """A template's data, with where it is written."""

    data: Json  # without `templateDefaults`; shared, so never change it
    place: Place
    scope: TemplateScope  # where the names that it calls resolve

    @property
    def name(self) -> str:
        """Empty for an inline template."""
        return str(self.data.get("name", ""))

    @property
    def full_name(self) -> str:
        return self.place.document.full_name(self.name)


class TemplateNotFound(ArgoError):
    """A name that matches no template. Validation words this differently from the run."""


class Library:
    """The templates of one run, looked up as Argo's template resolution does.

    Argo stores each template of a referenced document when it first meets it, an inline one under the name of its
    step. Validation meets them first, so the run must use the library that was validated.
    """

    def __init__(self, workflow: Workflow) -> None:
        self._workflow = workflow
        self._scopes: dict[_Key, TemplateScope] = {}
        self._stored: dict[tuple[_Key, str], Template] = {}
        self._stored_by_name: dict[str, Template] = {}
        places = {
            data.get("name"): layer.at("templates", index)
            for layer in reversed(() if workflow.isolated else workflow.layers)
            for index, data in reversed(list(enumerate(layer.at("templates").value or ())))
        }
        self.root = TemplateScope(None, workflow.spec)
        for data in workflow.spec.get("templates", ()):
            self._add(self.root, data, workflow.isolated or places.get(data.get("name")) or workflow.place("templates"))

    def resolve(self, scope: TemplateScope, holder: Json, holder_place: Place | None) -> Template:
        """The template that a step, task or hook calls from `scope`. Raises ArgoError."""
        key = _storage_key(scope, holder)
        template = self._stored.get(key) if key else None
        if template is None:
            template = self.find(scope, holder, holder_place)
            if key:
                self._store(key, template)
            # Up to 4.0 they go under the caller's document, so those of a first reference are stored only when called.
            uses_own_scope = self._workflow.release.refuses_outer_input_in_referenced_inline
            self._store_inline(template, template.scope if uses_own_scope else scope)
        if not template_type(template.data):
            cause = (
                "The template has none of `container`, `script`, `steps`, `dag` and the like. Check the indentation."
            )
            raise ArgoError(f"template '{template.name}' type is unknown", cause, template.place.location)
        return template

    def find(self, scope: TemplateScope, holder: Json, holder_place: Place | None) -> Template:
        """Like `resolve`, but neither reads nor writes the stored templates."""
        place = holder_place or self._workflow.place("entrypoint")
        reference = holder.get("templateRef")
        if (inline := holder.get("inline")) is not None:
            if reference is not None and reference_key(reference) not in self._workflow.template_documents:
                raise missing_document(reference, place.at("templateRef").location)
            return Template(inline, place.at("inline"), scope if reference is None else self._scope(reference, place))
        if reference is not None:
            scope, name = self._scope(reference, place), reference.get("template", "")
            if name not in scope.templates:
                message = f"template {name} not found in workflow template {reference.get('name', '')}"
                raise TemplateNotFound(
                    message, _not_found_advice(scope, name), place.at("templateRef", "template").location
                )
            return scope.templates[name]
        if not (name := holder.get("template")):
            cause = "It needs one of `template`, `templateRef` and `inline`."
            raise ArgoError("failed to get a template", cause, place.location)
        template = scope.templates.get(name) or self._find_stored_by_name(scope, name)
        if template is None:
            raise TemplateNotFound(
                f"template {name} not found", _not_found_advice(scope, name), place.at("template").location
            )
        return template

    def _scope(self, reference: Json, place: Place) -> TemplateScope:
        key = reference_key(reference)
        if key not in self._scopes:
            document = self._workflow.template_documents.get(key)
            if document is None:
                error = missing_document(reference, place.at("templateRef").location)
                raise error.reworded(f"workflow template {key[1]} not found", TemplateNotFound)
            self._scopes[key] = scope = TemplateScope(key, document.data.get("spec", {}))
            for index, data in enumerate(scope.spec.get("templates", ())):
                self._add(scope, data, Place(document, ("spec", "templates", index)))
        return self._scopes[key]

    def _add(self, scope: TemplateScope, data: Json, place: Place) -> None:
        if self._workflow.release.merges_pod_metadata_into_templates and (
            pod_metadata := scope.spec.get("podMetadata")
        ):
            own = data.get("metadata", {})
            data = {
                **data,
                "metadata": {**own, **{kind: {**pod_metadata[kind], **own.get(kind, {})} for kind in pod_metadata}},
            }
        scope.templates.setdefault(data.get("name", ""), Template(data, place, scope))

    def _find_stored_by_name(self, scope: TemplateScope, name: str) -> Template | None:
        """A Workflow that lacks a name takes any stored template that has it (`Workflow.GetTemplateByName`)."""
        if scope is not self.root or self._workflow.referenced or name not in self._stored_by_name:
            return None
        stored = self._stored_by_name[name]
        return scope.templates.setdefault(name, Template(stored.data, stored.place, scope))

    def _store(self, key: tuple[_Key, str], template: Template) -> None:
        self._stored_by_name.setdefault(template.name, self._stored.setdefault(key, template))

    def _store_inline(self, template: Template, scope: TemplateScope) -> None:
        if scope.key is None:
            return
        for holder, place in calls(template.data, template.place):
            if "inline" in holder and "templateRef" not in holder and (key := _storage_key(scope, holder)):
                self._store(key, Template(holder["inline"], place.at("inline"), scope))


def _storage_key(scope: TemplateScope, holder: Json) -> tuple[_Key, str] | None:
    """Argo's `resolveTemplateReference`. The workflow's own templates are not stored."""
    if (reference := holder.get("templateRef")) is not None:
        return reference_key(reference), reference.get("template", "")
    if scope.key is None:
        return None
    return scope.key, f"inline/{holder.get('name', '')}" if "inline" in holder else holder.get("template", "")


def _not_found_advice(scope: TemplateScope, name: str) -> str:
    where = f"{scope.key[0]} `{scope.key[1]}`" if scope.key else "The workflow"
    known = ", ".join(f"`{each}`" for each in list(scope.templates)[:8]) + (", …" if len(scope.templates) > 8 else "")
    return f"{where} has no template named `{name}`." + (f" It has {known}." if known else "")


def calls(data: Json, place: Place) -> Iterator[tuple[Json, Place]]:
    """The steps or tasks of a template, each with its place."""
    for number, group in enumerate(data.get("steps") or ()):
        for index, step in enumerate(group or ()):
            yield step, place.at("steps", number, index)
    for index, task in enumerate(data.get("dag", {}).get("tasks") or ()):
        yield task, place.at("dag", "tasks", index)


def template_type(data: Json) -> str:
    """The field that gives a template its type, or empty."""
    for kind in TYPE_NAMES:
        if kind in data:
            return kind
    return ""


def with_defaults(data: Json, template_defaults: Json | None, release: Release) -> Json:
    """Merge a template over `templateDefaults` (`mergedTemplateDefaultsInto`). Raises ArgoError if they do not merge.

    3.5 clears the defaults of other types only for some, so there a default `container` takes over a `containerSet`.
    """
    if not template_defaults:
        return data
    kind = template_type(data)
    foreign = {other for other in TYPE_NAMES if other != kind}
    if not release.defaults_keep_to_their_type:
        foreign = set() if kind in _TYPES_MISSING_FROM_SET_TYPE else foreign - set(_TYPES_MISSING_FROM_SET_TYPE)
    return strategic_merge({name: value for name, value in template_defaults.items() if name not in foreign}, data)
