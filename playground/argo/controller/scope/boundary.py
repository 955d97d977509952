"""The base class of running steps and DAG templates, which Argo calls the boundary of their children."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from playground.argo.controller.scope.binding import BoundTemplate
from playground.argo.controller.scope.step_variables import StepVariables
from playground.argo.controller.state.links import reporting_node
from playground.argo.controller.state.nodes import LiveNode
from playground.argo.controller.state.prepared_templates import PreparedTemplate
from playground.argo.controller.state.run_state import RunState
from playground.model.document import Json
from playground.model.phases import NodeType, Phase
from playground.support.work import Work

_RESULT_READ = re.compile(r"(steps|tasks)(?:\.([\w-]+)\.outputs\.|\['([\w-]+)'\]\.outputs.)result")


class CallContext(NamedTuple):
    """What a template call gets from the place that it is made in (`executeTemplateOpts`)."""

    state: RunState
    body_types: Mapping[str, type["Boundary"]]  # the class that runs each type of template that calls others
    caller: "Boundary | None" = None  # None for the entrypoint and the workflow's own hooks
    in_exit_handler: bool = False


class Boundary(ABC):
    """A running steps or DAG template. It limits its children's parallelism and gives them their variables."""

    prefix: str  # `steps` or `tasks`
    node_type: NodeType
    is_local = True  # as a `Limit`

    def __init__(self, context: CallContext, node: LiveNode, prepared: PreparedTemplate, bound: BoundTemplate) -> None:
        self.state = context.state
        self.context = context._replace(caller=self)  # for the calls that it makes
        self.node = node
        self.prepared = prepared
        self.bound = bound
        self._daemons_read: dict[LiveNode, tuple[LiveNode, Phase]] = {}
        self.failed_fast_at = -1  # the table's count of changes, so that a wide loop does not repeat it for each item
        self.revision = 0  # goes up when what the steps were resolved from has changed
        self.source: object = None  # for an attempt: what `bound` was made from
        # Children look their boundary's template up again by name, so they see it as written: with no
        # `templateDefaults`, and not at all if it is inline.
        self.as_written: Json | None = prepared.template.data if prepared.template.data.get("name") else None

    def rebind(self, bound: BoundTemplate) -> None:
        """Begin a visit. The steps are resolved again if the template has changed, or a daemon that one reads."""
        changed = bound.text != self.bound.text
        self.bound = bound
        if changed or any(self._status_of(node) != status for node, status in self._daemons_read.items()):
            self._daemons_read.clear()
            self.invalidate()

    def note_read(self, node: LiveNode) -> None:
        """Note that a step reads the variables of `node`. Only a daemon's can still change."""
        if node.daemoned or reporting_node(node, self.state.table).daemoned:
            self._daemons_read.setdefault(node, self._status_of(node))

    def _status_of(self, node: LiveNode) -> tuple[LiveNode, Phase]:
        reporting = reporting_node(node, self.state.table)
        return reporting, reporting.phase

    def invalidate(self) -> None:
        """Have the steps resolved again."""
        self.revision += 1

    @abstractmethod
    def visit(self) -> Work[LiveNode]:
        """Make one pass over the children. Returns the node whose phase the caller acts on."""

    @abstractmethod
    def variables_of(self, name: str, reader: int | None) -> StepVariables | None:
        """The variables of the step `name`, for the group or task numbered `reader`, or if None for the outputs."""

    @abstractmethod
    def visible_names(self, reader: int | None) -> Iterable[str]:
        """The steps whose variables `reader` can see, nearest first."""

    @property
    def is_limited(self) -> bool:
        return self.as_written is not None and self.as_written.get("parallelism", 0) > 0

    @property
    def fails_fast(self) -> bool:
        return bool(self.node.counts.failed_children and self.as_written and self.as_written.get("failFast"))

    @property
    def has_room(self) -> bool:
        """False only if a child with no node would be held back, and nothing else would happen."""
        if self.fails_fast:
            return not self.node.counts.active_pods
        if self.as_written is None or not self.is_limited:
            return True
        return bool(self.node.counts.active_children < self.as_written["parallelism"])

    @cached_property
    def results_read(self) -> frozenset[str]:
        """`hasOutputResultRef`: a result is captured only if the template's text names it in one of two ways."""
        text = self.prepared.text_without_inputs if self.as_written else ""
        return frozenset(
            plain or quoted for prefix, plain, quoted in _RESULT_READ.findall(text) if prefix == self.prefix
        )
