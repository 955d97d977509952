"""One call that a step group or a DAG makes: a step or task, or one item of its loop."""

from playground.argo.controller.agenda import Unit
from playground.argo.controller.call import Call
from playground.argo.controller.expansion import Resolved
from playground.argo.controller.frame import Frame
from playground.argo.controller.hooks import Hooks
from playground.argo.controller.nodes import LiveNode
from playground.argo.templates import Template
from playground.model.document import Json, Place
from playground.model.errors import ArgoError
from playground.model.phases import NodeType, Phase
from playground.model.records import Reason


class Member:
    __slots__ = ("_hooks", "call", "frame", "is_called", "node", "place", "resolved")

    def __init__(self, frame: Frame, node: LiveNode, resolved: Resolved, place: Place) -> None:
        self.frame = frame
        self.node = node
        self.resolved = resolved
        self.place = place
        self.call = Call(frame.walk, node, frame, frame.in_exit_handler)
        self.is_called = False
        self._hooks: Hooks | None = None

    @property
    def hooks(self) -> Hooks:
        self._hooks = self._hooks or Hooks(self.frame.walk, self.node, self.frame)
        return self._hooks

    def skip(self, phase: Phase, message: str, reason: Reason) -> None:
        """Make a node of type Skipped, in place of the call."""
        self.node.tags = self.resolved.tags
        self.node.template = template_name(self.resolved.step)
        self.frame.walk.table.create(self.node, NodeType.SKIPPED, phase, message, reason)


def node_for(
    frame: Frame, under: LiveNode, parent: LiveNode, unit: Unit, step: str, resolved: Resolved, place: Place
) -> LiveNode:
    """The node of a step, named after `under` and drawn below `parent`."""
    suffix = f".{resolved.step['name']}"
    item = frame.node.item if resolved.item is None else resolved.item
    return LiveNode(under.name + suffix, under.site + suffix, unit, parent, frame.node, step, item, place)


def template_name(step: Json) -> str:
    return str(step.get("template") or step.get("templateRef", {}).get("template", ""))


def has_hooks(step: Json) -> bool:
    return "hooks" in step or "onExit" in step


def is_excused(step: Json, phase: Phase) -> bool:
    return bool(step.get("continueOn", {}).get("failed" if phase == Phase.FAILED else "error"))


def template_of(frame: Frame, step: Json, place: Place) -> Template:
    return frame.walk.library.resolve(frame.form.template.scope, step, place)


def check_loop_template(frame: Frame, step: Json, place: Place) -> None:
    """Before it gathers a loop's outputs Argo looks the template up from a node, which cannot hold an inline one."""
    template_of(frame, {key: step[key] for key in ("template", "templateRef") if key in step}, place)


def skipped_template(frame: Frame, node: LiveNode, step: Json, place: Place) -> Json:
    """The template whose declared outputs a skipped or omitted node offers, from 3.7; else nothing."""
    if node.phase not in (Phase.SKIPPED, Phase.OMITTED) or not frame.walk.release.skipped_nodes_have_outputs:
        return {}
    try:
        return template_of(frame, step, place).data
    except ArgoError:
        return {}
