"""Kubernetes objects as they are written, before they are decoded for a release."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from playground.model.document import Document
from playground.model.reading import ReadingFact
from playground.support.yaml.tree import YamlNode

LIBRARY_KINDS = ("WorkflowTemplate", "ClusterWorkflowTemplate")
RUNNABLE = ("Workflow", "CronWorkflow", *LIBRARY_KINDS)
CLUSTER_KINDS = ("ConfigMap", "LimitRange", "ResourceQuota")
PARAMETER_LABELS = {"workflows.argoproj.io/configmap-type": "Parameter"}
"""The labels without which the controller does not read parameters from a ConfigMap."""

DEFAULTS = "workflowDefaults"
"""The kind given to the controller's `workflowDefaults`, wherever they are written."""
CONTROLLER_SETTINGS = "controllerSettings"
"""The kind given to the controller's other settings."""


class ObjectKey(NamedTuple):
    """The kind and name by which one object refers to another."""

    kind: str
    name: str


@dataclass(frozen=True, eq=False)
class KubeObject:
    """An object that a run can read. Its tree is shared through caches: never change it once it is classified."""

    kind: str
    node: YamlNode = field(repr=False)
    container: str = ""  # the kind of the object that it is embedded in, such as `Sensor`
    supplied: frozenset[str] = frozenset()  # parameters whose written value that object replaces
    is_open: bool = False  # that object adds more, such as labels or further parameters
    decoded: dict[str, tuple[Document, tuple[ReadingFact, ...]]] = field(default_factory=dict, init=False, repr=False)
    """A cache, by release."""
    _subsets: dict[frozenset[str], "KubeObject"] = field(default_factory=dict, init=False, repr=False)

    @property
    def name(self) -> str:
        return self.node.at("metadata", "name").text

    @property
    def document_name(self) -> str:
        """The name once it is decoded. A run refers to its library by name, and Kubernetes would generate one."""
        if self.name or self.kind not in LIBRARY_KINDS:
            return self.name
        return self.node.at("metadata", "generateName").text + "xxxxx"

    @property
    def key(self) -> ObjectKey:
        return ObjectKey(self.kind, self.name)

    @property
    def namespace(self) -> str:
        return self.node.at("metadata", "namespace").text

    @property
    def spec(self) -> YamlNode:
        return self.node.at(*self._spec_path)

    @property
    def has_entrypoint(self) -> bool:
        return self.spec.at("entrypoint").value is not None or "workflowTemplateRef" in self.spec.fields

    @cached_property
    def templates(self) -> dict[str, YamlNode]:
        """The templates by name. Of two with one name, the first counts."""
        templates: dict[str, YamlNode] = {}
        for template in self.spec.at("templates").items:
            templates.setdefault(template.at("name").text, template)
        return templates

    def with_spec_fields(self, fields: dict[str, YamlNode]) -> "KubeObject":
        """A copy in which these fields of the spec are added or replaced."""
        node = self.node.with_field(self._spec_path, self.spec.with_value({**self.spec.fields, **fields}))
        return KubeObject(self.kind, node, self.container, self.supplied, self.is_open)

    def with_only(self, names: frozenset[str]) -> "KubeObject":
        """The object without its other templates. It is cached, so that it is also decoded only once."""
        if not names or len(names) == len(self.templates):
            return self
        if names not in self._subsets:
            kept = sorted((self.templates[name] for name in names), key=lambda one: (one.line, one.column))
            self._subsets[names] = self.with_spec_fields({"templates": self.spec.at("templates").with_value(kept)})
        return self._subsets[names]

    @property
    def _spec_path(self) -> tuple[str, ...]:
        return ("spec", "workflowSpec") if self.kind == "CronWorkflow" else ("spec",)
