"""One call that a step group or a DAG makes: a step or task, or one item of its loop."""

from playground.argo.controller.call import TemplateCall
from playground.argo.controller.hooks import Hooks
from playground.argo.controller.scope.boundary import Boundary
from playground.argo.controller.scope.expansion import ResolvedStep
from playground.argo.controller.state.nodes import CallSite, LiveNode
from playground.argo.controller.state.worklist import WorkItem
from playground.argo.templates import Template
from playground.model.document import Json, Place
from playground.model.errors import ArgoError
from playground.model.phases import NodeType, Phase
from playground.model.records import Reason, StepResolution


class ChildCall:
    """A resolved step, with its template call and its hooks."""

    __slots__ = ("_hooks", "boundary", "call", "is_called", "node", "place", "resolved")

    def __init__(self, boundary: Boundary, node: LiveNode, resolved: ResolvedStep, place: Place) -> None:
        self.boundary = boundary
        self.node = node
        self.resolved = resolved
        self.place = place
        self.call = TemplateCall(boundary.context, node)
        self.is_called = False
        self._hooks: Hooks | None = None

    @property
    def hooks(self) -> Hooks:
        self._hooks = self._hooks or Hooks(self.boundary.context, self.node)
        return self._hooks

    def record_resolution(self) -> None:
        """Keep what the step's `when` and tags came to, for explanations. Call it before the node is made."""
        resolved = self.resolved
        self.node.record.resolution = StepResolution(resolved.step.get("when"), resolved.tags, resolved.variables)

    def skip(self, phase: Phase, message: str, reason: Reason) -> None:
        """Make a node of type Skipped, in place of the call."""
        self.node.record.tags = self.resolved.tags
        self.node.template = template_name(self.resolved.step)
        self.boundary.state.table.create(self.node, NodeType.SKIPPED, phase, message, reason)


def node_for(boundary: Boundary, parent: LiveNode, step: str, resolved: ResolvedStep, place: Place) -> LiveNode:
    """The node of a step or task, or of one item of it, drawn below `parent`."""
    under = parent if boundary.node_type == NodeType.STEPS else boundary.node  # a task's items are named after the DAG
    suffix = f".{resolved.step['name']}"
    item = boundary.node.call.item if resolved.item is None else resolved.item
    call = CallSite(under.call.site + suffix, step, item, place)
    node = LiveNode(under.name + suffix, call, WorkItem(parent.work_item), parent=parent, boundary=boundary.node)
    return boundary.state.table.claim(node)


def template_name(step: Json) -> str:
    return str(step.get("template") or step.get("templateRef", {}).get("template", ""))


def has_hooks(step: Json) -> bool:
    return "hooks" in step or "onExit" in step


def is_excused(step: Json, phase: Phase) -> bool:
    """Whether the step's `continueOn` covers this phase."""
    return bool(step.get("continueOn", {}).get("failed" if phase == Phase.FAILED else "error"))


def template_of(boundary: Boundary, step: Json, place: Place) -> Template:
    return boundary.state.library.resolve(boundary.prepared.template.scope, step, place)


def check_loop_template(boundary: Boundary, step: Json, place: Place) -> None:
    """Before it gathers a loop's outputs Argo looks the template up from a node, which cannot hold an inline one."""
    template_of(boundary, {key: step[key] for key in ("template", "templateRef") if key in step}, place)


def skipped_template(boundary: Boundary, node: LiveNode, step: Json, place: Place) -> Json:
    """The template whose declared outputs a skipped or omitted node offers, from 3.7; else nothing."""
    if node.phase not in (Phase.SKIPPED, Phase.OMITTED) or not boundary.state.release.skipped_nodes_have_outputs:
        return {}
    try:
        return template_of(boundary, step, place).data
    except ArgoError:
        return {}
