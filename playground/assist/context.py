"""What surrounds a position in a manifest: its field, template and step, and the workflow that will run them."""

import json
import re
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from playground.assist.outline import MISSING, Entry, Outline
from playground.assist.schema import UNKNOWN, TypedEntry, typed_lineage
from playground.model.releases import find_release
from playground.model.scenario import Scenario
from playground.support.lines import split_lines

MAX_CHARACTERS = 500_000
"""A longer text gets no completion or hover, since each request outlines all of it."""

EXPRESSION_FIELDS = (
    "RetryStrategy.expression",
    "LifecycleHook.expression",
    "ValueFrom.expression",
    "Artifact.fromExpression",
    "LabelValueFrom.expression",
)
"""The fields whose whole value is an expr expression."""

_COMMENT = re.compile(r"""(?:"[^"]*+"?|'[^']*+'?|\{\{.*?(?:\}\}|$)|\S#|[^#])*+#""")


class Code(NamedTuple):
    """The tag or expression around a position."""

    start: int  # after any `{{` or `{{=`
    is_tag: bool
    is_expression: bool


class Context:
    """A position in a text, which may be newer than `scenario.manifest`. The scenario gives release and settings."""

    def __init__(self, text: str, offset: int, scenario: Scenario) -> None:
        self.text, self.offset, self.scenario = text, offset, scenario
        self.release = find_release(scenario.argo)
        self._outline = Outline(text)
        self.lineage = typed_lineage(self._outline.entry_at(offset))
        # A value may start on the line after its key.
        if self.entry.kind == "bare" and self._is_scalar(self.lineage[-2]):
            self.lineage.pop()

    @staticmethod
    def _is_scalar(typed: TypedEntry) -> bool:
        return typed.type != UNKNOWN and not (typed.type.is_mapping or typed.type.item)

    # The position itself

    @property
    def entry(self) -> Entry:
        return self.lineage[-1].entry

    @property
    def field(self) -> TypedEntry:
        """The innermost field, which for an item of a list of scalars is that list."""
        return next((each for each in reversed(self.lineage) if each.entry.kind == "field"), self.lineage[0])

    @property
    def is_on_key(self) -> bool:
        return self.entry.kind == "field" and self.offset < self.entry.key_end

    @property
    def scalar(self) -> Entry:
        """The entry whose value Argo reads as one string: inside a `podSpecPatch`, the whole patch."""
        return next((each.entry for each in self.lineage if each.entry.key == "podSpecPatch"), self.entry)

    @property
    def line_before(self) -> str:
        return self.text[self.text.rfind("\n", 0, self.offset) + 1 : self.offset]

    @property
    def is_in_comment(self) -> bool:
        """A block scalar has no comments: there, `#` belongs to the script or the expression."""
        return not self.entry.value.startswith(("|", ">")) and bool(_COMMENT.match(self.line_before[-2000:]))

    @cached_property
    def code(self) -> Code | None:
        scalar = self.scalar
        start = scalar.value_start if scalar.value else scalar.key_end or scalar.start
        opening = self.text.rfind("{{", start, self.offset)
        if opening >= 0 and self.text.find("}}", opening, self.offset) < 0:
            is_expression = self.text.startswith("{{=", opening)
            return Code(opening + 2 + is_expression, True, is_expression)
        if self.field.field in EXPRESSION_FIELDS and not self.is_on_key:
            return Code(start + scalar.value.startswith(("'", '"')), False, True)
        return None

    @property
    def is_in_retry_expression(self) -> bool:
        """Whether it is in `retryStrategy.expression`, and not in a tag there."""
        return self.field.field == "RetryStrategy.expression" and self.code is not None and not self.code.is_tag

    # What it is inside of

    def enclosing(self, *type_names: str) -> Entry:
        """The innermost entry of one of these types, or MISSING."""
        return next((each.entry for each in reversed(self.lineage) if each.type.name in type_names), MISSING)

    def is_under(self, *fields: str) -> bool:
        """Whether it is inside one of these fields of its innermost template."""
        for each in reversed(self.lineage):
            if each.type.name == "Template":
                break
            if each.field in fields:
                return True
        return False

    @property
    def template(self) -> Entry:
        return self.enclosing("Template")

    @property
    def step(self) -> Entry:
        """The step or task, unless the position is in a template that is inline in it."""
        innermost = self.enclosing("WorkflowStep", "DAGTask", "Template")
        return MISSING if innermost is self.template else innermost

    # The other documents

    @cached_property
    def specs(self) -> list[Entry]:
        """The workflow specs that apply to a run of this document, strongest first."""
        own = self.lineage[0].entry
        workflows = (
            each for each in (own, *self._outline.documents) if each.at("kind").text in ("Workflow", "CronWorkflow")
        )
        main = spec_of(next(workflows, own))
        settings = Outline(json.dumps(dict(self.scenario.controller.workflow_defaults or {}))).documents[0]
        defaults = (settings, *(each.at("data", "workflowDefaults") for each in self.documents))
        referenced = self.library(main.at("workflowTemplateRef").name)
        return [main, referenced, *(each.at("spec") for each in defaults)]

    @cached_property
    def documents(self) -> list[Entry]:
        """Those of the text, and of as many of the scenario's other files as fit in the limit."""
        files = sorted(self.scenario.files.values(), key=len)
        sizes = accumulate(map(len, files))
        others = (
            Outline("\n".join(split_lines(text)))
            for text, size in zip(files, sizes, strict=True)
            if size <= MAX_CHARACTERS
        )
        return [document for outline in (*others, self._outline) for document in outline.documents]

    @cached_property
    def libraries(self) -> dict[str, Entry]:
        """The spec of each WorkflowTemplate and ClusterWorkflowTemplate, by its name."""
        documents = (each for each in self.documents if each.at("kind").text.endswith("WorkflowTemplate"))
        return {name: spec_of(each) for each in documents if (name := each.at("metadata").name)}

    def library(self, name: str) -> Entry:
        return self.libraries.get(name, MISSING)

    @cached_property
    def templates(self) -> dict[str, Entry]:
        """The templates that a `template:` at this position can name."""
        spec = spec_of(self.lineage[0].entry)
        referenced = self.library(spec.at("workflowTemplateRef").name)
        items = (*referenced.at("templates").items, *spec.at("templates").items, *spec.items)
        return {name: item for item in items if (name := item.name)}

    def callee(self, call: Entry) -> Entry:
        """The template that a step, task or hook calls, or MISSING."""
        if call.has("templateRef"):
            wanted = call.at("templateRef", "template").text
            templates = self.library(call.at("templateRef").name).at("templates").items
            return next((each for each in templates if each.name == wanted), MISSING)
        return self.templates.get(call.at("template").text, call.at("inline"))


def spec_of(document: Entry) -> Entry:
    """A document's workflow spec. A fragment stands for its own."""
    return next(
        each for each in (document.at("spec", "workflowSpec"), document.at("spec"), document) if each is not MISSING
    )
