"""The Go type of each entry of an outline, from the same tables that decode a manifest and a `podSpecPatch`."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from playground.assist.outline import Entry
from playground.cluster import pod_spec_fields
from playground.cluster.structs import StructField, list_item_type, map_value_type, parse_struct
from playground.scenario.schema import fields as manifest_fields

_KINDS = {"ClusterWorkflowTemplate": "WorkflowTemplate"} | {
    kind: kind for kind in ("Workflow", "WorkflowTemplate", "CronWorkflow", "ConfigMap", "LimitRange")
}
_FRAGMENT_TYPES = ("Workflow", "Template", "RetryStrategy", "WorkflowSpec", "DAGTask", "DAGTemplate", "Backoff")
_CONTAINER_TYPES = ("Container", "ScriptTemplate", "UserContainer", "ContainerNode")


class FieldType(NamedTuple):
    """A type, in the notation of `cluster/structs.py`."""

    name: str
    is_kubernetes: bool = False  # a name from the pod spec's table, not from Argo's

    @property
    def fields(self) -> Mapping[str, StructField] | None:
        """Its fields in any release, or None if it is not a struct."""
        return _fields(self)

    @property
    def item(self) -> "FieldType | None":
        """The type of its items, if it is a list."""
        name = list_item_type(self.name)
        return self._replace(name=name) if name else None

    @property
    def is_mapping(self) -> bool:
        return self.fields is not None or self.name.startswith("map[") or self.name in ("Object", "Plugin")

    def of_field(self, key: str) -> "FieldType":
        if value_type := map_value_type(self.name):
            return _WORKFLOW if key == "workflowDefaults" else self._replace(name=value_type)
        if (field := (self.fields or {}).get(key)) is None:
            return UNKNOWN
        if key == "podSpecPatch":
            return POD_SPEC
        # Argo's table leaves Kubernetes' own structs unchecked, and the pod spec's table has them.
        if field.type.endswith("Object") and not self.is_kubernetes:
            counterpart = FieldType("Container", True) if self.name in _CONTAINER_TYPES else POD_SPEC
            if (found := counterpart.of_field(key)) != UNKNOWN:
                return found
        return self._replace(name=field.type)


UNKNOWN = FieldType("")
POD_SPEC = FieldType("PodSpec", is_kubernetes=True)
_WORKFLOW = FieldType("Workflow")


class TypedEntry(NamedTuple):
    """An entry with its type."""

    entry: Entry
    type: FieldType
    owner: FieldType = UNKNOWN  # the type of the mapping or list that holds it

    @property
    def field(self) -> str:
        """Such as `RetryStrategy.limit`."""
        return qualified(self.owner, self.entry.key)


def qualified(owner: FieldType, key: str) -> str:
    """A field's name in the tables of help and suggestions. All kinds of container share theirs."""
    struct = {"DAGTask": "WorkflowStep", "WorkflowTemplate": "Workflow", "CronWorkflow": "Workflow"}.get(owner.name)
    return f"{struct or ('Container' if owner.name in _CONTAINER_TYPES else owner.name)}.{key}"


def typed_lineage(entry: Entry) -> list[TypedEntry]:
    """The entries from the document down to this one, with their types."""
    document, *below = entry.lineage
    lineage = [TypedEntry(document, _document_type(document))]
    for each in below:
        owner = lineage[-1].type
        lineage.append(
            TypedEntry(each, (owner.item or UNKNOWN) if each.kind == "item" else owner.of_field(each.key), owner)
        )
    return lineage


@cache
def _fields(struct: FieldType) -> Mapping[str, StructField] | None:
    definitions = pod_spec_fields.STRUCTS if struct.is_kubernetes else manifest_fields.TYPES
    return parse_struct(definitions, struct.name) if struct.name in definitions else None


def _document_type(document: Entry) -> FieldType:
    """By its `kind`. A fragment has the type that shares the most fields with it."""
    if (kind := document.at("kind").text) in _KINDS:
        return FieldType(_KINDS[kind])
    if items := document.items:
        return FieldType("[][]WorkflowStep" if items[0].items else f"[]{_best_type(items[0], 'Template', 'DAGTask')}")
    if document.keys == ["containers"]:
        return POD_SPEC
    if document.has("spec") and kind.isalpha():  # a Deployment, say
        return UNKNOWN
    return FieldType(_best_type(document, *_FRAGMENT_TYPES))


def _best_type(mapping: Entry, *candidates: str) -> str:
    return max(candidates, key=lambda name: len(manifest_fields.fields_of(name).keys() & mapping.keys))
