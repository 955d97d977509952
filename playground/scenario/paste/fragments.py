"""Pieces of a manifest, recognised by their fields and put together as one workflow's spec."""

import textwrap

from playground.model.reading import (
    AssumptionKind,
    Fragment,
    FragmentKind,
)
from playground.scenario.log import ReadingLog
from playground.scenario.schema.fields import fields_of
from playground.support.words import nearest
from playground.support.yaml.tree import YamlNode

_CALL_FIELDS = {"template", "templateRef", "inline", "dependencies", "depends", "continueOn", "withItems", "withParam"}
_SPEC_FIELDS = {"templates", "entrypoint", "templateDefaults", "workflowTemplateRef"}
_TYPES = ("Template", "RetryStrategy", "WorkflowSpec", "DAGTask", "DAGTemplate", "Backoff", "Container")
# Where the fields of each type stand in a template.
_PLACES_IN_TEMPLATE = {
    "RetryStrategy": (("retryStrategy",), FragmentKind.STRATEGY_FIELDS),
    "Backoff": (("retryStrategy", "backoff"), FragmentKind.BACKOFF_FIELDS),
    "DAGTemplate": (("dag",), FragmentKind.TASKS),
    "Container": (("container",), FragmentKind.CONTAINER_FIELDS),
    "Template": ((), FragmentKind.TEMPLATE_FIELDS),
}


def nest_under(node: YamlNode, *keys: str) -> YamlNode:
    """`node` inside mappings with those keys, which take its position."""
    for key in reversed(keys):
        node = node.with_value({key: node})
    return node


class FragmentAssembler:
    """Builds one workflow spec from a series of fragments."""

    def __init__(self, lines: list[str], log: ReadingLog) -> None:
        self._lines = lines  # as they were parsed
        self._log = log
        self._spec: dict[str, YamlNode] = {}
        self._templates: list[YamlNode] = []
        self.line = 0  # of the first fragment; 0 if there has been none

    def add(self, node: YamlNode) -> None:
        """Add a document that has no `kind`. It is ignored if its fields match none of Argo's types."""
        kind = self._add_list(node) if node.items else self._add_mapping(node)
        if kind:
            self.line = self.line or node.line
            self._log.add(Fragment(self._log.locate(node), kind))

    def spec(self) -> YamlNode:
        spec = dict(self._spec)
        if self._templates:
            listed = spec.get("templates", YamlNode([], self._templates[0].line, self._templates[-1].last))
            spec["templates"] = YamlNode([*listed.items, *self._templates], listed.line, listed.last)
        return YamlNode(spec, self.line, self.line)

    def _add_list(self, node: YamlNode) -> FragmentKind | None:
        types = {"step" if item.items else _type_of(item) for item in node.items if item.value is not None}
        if "step" in types or "DAGTask" in types:
            return self._add_calls(node, as_steps="step" in types)
        if "Template" in types:
            self._templates += [item for item in node.items if item.value is not None]
            return FragmentKind.TEMPLATE if len(node.items) == 1 else FragmentKind.TEMPLATES
        return self._add_mapping(nest_under(node, "containers")) if "Container" in types else None

    def _add_calls(self, node: YamlNode, as_steps: bool) -> FragmentKind:
        calls = [item for item in node.items if item.value is not None]
        has_dependencies = any(call.fields.keys() & {"dependencies", "depends"} for call in calls)
        if as_steps or (not has_dependencies and "steps." in str(node.plain())):
            groups = [call if call.items else call.with_value([call]) for call in calls]
            self._templates.append(nest_under(node.with_value(groups), "steps"))
            return FragmentKind.STEPS
        self._templates.append(nest_under(node.with_value(calls), "dag", "tasks"))
        return FragmentKind.TASKS

    def _add_mapping(self, node: YamlNode) -> FragmentKind | None:
        if node.fields.keys() == {"containers"}:
            text = textwrap.dedent("\n".join(self._lines[node.line - 1 : node.last]))
            text = text if text.startswith(("containers", "{")) else f"containers:\n{text}"
            self._add_template(nest_under(node.with_value(text), "podSpecPatch"))
            return FragmentKind.POD_SPEC_PATCH
        if (type_name := _type_of(node)) is None:
            return None
        if type_name == "DAGTask":
            return self._add_calls(node.with_value([node]), as_steps=False)
        if type_name == "WorkflowSpec":
            for key, field in node.fields.items():
                if key == "templates" and key in self._spec:
                    self._templates += field.items
                elif self._spec.setdefault(key, field) is not field:
                    self._log.assume(field, AssumptionKind.REPEATED_FIELD_IGNORED)
            return FragmentKind.SPEC_FIELDS
        keys, kind = _PLACES_IN_TEMPLATE[type_name]
        self._add_template(nest_under(node, *keys))
        return FragmentKind.TEMPLATE if type_name == "Template" and "name" in node.fields else kind

    def _add_template(self, node: YamlNode) -> None:
        """Add a template. Fields with no name are merged into the previous template, if it has none of them."""
        before = self._templates[-1].fields if self._templates else {}
        if before and "name" not in node.fields and before.keys().isdisjoint(node.fields):
            before.update(node.fields)
        else:
            self._templates.append(node)


def _type_of(node: YamlNode) -> str | None:
    """The type that has the most of these fields, or failing that, one that they are a misspelling of."""
    keys = node.fields.keys()
    if keys & _SPEC_FIELDS:
        return "WorkflowSpec"
    if keys & _CALL_FIELDS:
        return "DAGTask"
    best = max(_TYPES, key=lambda type_name: len(keys & fields_of(type_name).keys()))
    if keys & fields_of(best).keys():
        return best
    meant = nearest(next(iter(keys), ""), ("retryStrategy", "podSpecPatch", "templateDefaults", "templates"))
    return meant and ("WorkflowSpec" if meant in _SPEC_FIELDS else "Template")
