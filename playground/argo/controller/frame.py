"""What a running steps template and a running DAG have in common: they are the boundary of what they call."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property

from playground.argo.controller.binding import Bound, Form
from playground.argo.controller.facts import Facts
from playground.argo.controller.nodes import LiveNode
from playground.argo.controller.walk import Walk
from playground.model.document import Json
from playground.model.phases import NodeType
from playground.support.work import Work

_RESULT_READ = re.compile(r"(steps|tasks)(?:\.([\w-]+)\.outputs\.|\['([\w-]+)'\]\.outputs.)result")


class Frame(ABC):
    prefix: str  # `steps` or `tasks`
    node_type: NodeType

    def __init__(self, walk: Walk, node: LiveNode, form: Form, bound: Bound, in_exit_handler: bool) -> None:
        self.walk = walk
        self.node = node
        self.form = form
        self.bound = bound
        self.in_exit_handler = in_exit_handler
        self.refusals = 0
        self.failed_fast_at = -1  # the table's count of changes, so that a wide loop does not repeat it for each item
        self.revision = 0  # goes up when what the steps were resolved from has changed
        self.source: object = None  # for an attempt: what `bound` was made from
        # Children look their boundary's template up again by name, so they see it as written: with no
        # `templateDefaults`, and not at all if it is inline.
        self.as_written: Json | None = form.template.data if form.template.data.get("name") else None

    def rebind(self, bound: Bound) -> None:
        changed = bound.text != self.bound.text
        self.bound = bound
        if changed:
            self.revise()

    def revise(self) -> None:
        self.revision += 1

    @abstractmethod
    def visit(self) -> Work[LiveNode]:
        """Do what can be done, and give the node that the caller is to look at."""

    @abstractmethod
    def facts(self, name: str, viewer: int | None) -> Facts | None:
        """What the group or task numbered `viewer` knows of the step `name`. None views from the template's outputs."""

    @abstractmethod
    def visible_names(self, viewer: int | None) -> Iterable[str]:
        """The steps that `viewer` knows of, nearest first."""

    @property
    def is_limited(self) -> bool:
        return self.as_written is not None and self.as_written.get("parallelism", 0) > 0

    @property
    def fails_fast(self) -> bool:
        return bool(self.node.bad_children and self.as_written and self.as_written.get("failFast"))

    @property
    def has_room(self) -> bool:
        """False only if a child with no node would be turned away, and nothing else would happen."""
        if self.fails_fast:
            return not self.node.active_pods
        if self.as_written is None or not self.is_limited:
            return True
        return bool(self.node.active_children < self.as_written["parallelism"])

    @cached_property
    def results_read(self) -> frozenset[str]:
        """`hasOutputResultRef`: a result is captured only if the template's text names it in one of two ways."""
        text = self.form.text_without_inputs if self.as_written else ""
        return frozenset(
            plain or quoted for prefix, plain, quoted in _RESULT_READ.findall(text) if prefix == self.prefix
        )
