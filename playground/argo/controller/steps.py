"""A steps template (`executeSteps`): its groups, one after another."""

from collections.abc import Iterator

from playground.argo.controller import links, outputs
from playground.argo.controller.agenda import Agenda, Unit
from playground.argo.controller.binding import Bound, Form
from playground.argo.controller.facts import Facts
from playground.argo.controller.faults import explain
from playground.argo.controller.frame import Frame
from playground.argo.controller.nodes import LiveNode
from playground.argo.controller.step_group import StepGroup
from playground.argo.controller.walk import Walk
from playground.model.errors import ArgoError
from playground.model.phases import FAILED_OR_ERROR, FULFILLED, NodeType, Phase
from playground.support.work import Work


class Steps(Frame):
    prefix = "steps"
    node_type = NodeType.STEPS

    def __init__(self, walk: Walk, node: LiveNode, form: Form, bound: Bound, in_exit_handler: bool) -> None:
        super().__init__(walk, node, form, bound, in_exit_handler)
        self._names = [[step["name"] for step in group or ()] for group in bound.data["steps"]]
        self._group_of = {name: index for index, names in enumerate(self._names) for name in names}
        self._groups: list[StepGroup] = []
        self._gathered: dict[int, int] = {}  # how many children each finished group had
        self._agenda = Agenda(walk, self)
        self._begin_group()

    def revise(self) -> None:
        super().revise()
        self._agenda.keep_all()

    def visit(self) -> Work[LiveNode]:
        walk, node = self.walk, self.node
        for index in self._agenda:
            group = self._groups[index]
            try:
                phase = (yield from group.visit()) if self._is_walked(group) else group.node.phase
            except ArgoError as error:
                # Argo hands its caller the group in place of the Steps node, for this pass.
                walk.table.mark(group.node, Phase.ERROR, error.message, explain(error, group.node.call_place))
                self._agenda.keep(index)
                return group.node
            if phase not in FULFILLED:
                self._agenda.keep(index)
                return node
            if phase in FAILED_OR_ERROR:
                self._note_outbound()
                walk.table.mark(node, Phase.FAILED, group.node.message, group.node.reason)
                return node
            self._pass_group(index)

        self._note_outbound()  # before the outputs, which may raise; a DAG does it the other way round
        node.outputs = outputs.gather(self)
        walk.globals.publish(node.outputs)
        walk.table.mark(node, Phase.SUCCEEDED)
        return node

    def _is_walked(self, group: StepGroup) -> bool:
        """From 3.7 a finished group is walked again while anything that is linked below it still runs."""
        if group.node.phase not in FULFILLED:
            return True
        return self.walk.release.waits_for_descendants and not links.leaves_fulfilled(group.node)

    def _pass_group(self, index: int) -> None:
        walk, group = self.walk, self._groups[index]
        if self._gathered.get(index) != len(group.children):
            group.gather_loops()
            if index in self._gathered:
                self.revise()
            self._gathered[index] = len(group.children)
        if index + 1 == len(self._groups):
            self._begin_group()
        else:
            self._link(group, self._groups[index + 1])
        if walk.release.waits_for_descendants and index + 1 < len(self._groups) and group.has_work:
            group.node.unit.wake()

    def _begin_group(self) -> None:
        index, table = len(self._groups), self.walk.table
        if index == len(self._names):
            return
        group = StepGroup(self, index, Unit(self.node.unit))
        self._groups.append(group)
        self._agenda.add(group.node.unit)
        table.create(group.node, NodeType.STEP_GROUP, Phase.RUNNING)
        if index == 0:
            table.link(self.node, group.node)
        else:
            self._link(self._groups[index - 1], group)

    def _link(self, earlier: StepGroup, later: StepGroup) -> None:
        children = [child.node for child in earlier.children]
        parents = links.outbound(children) if children else [earlier.node]
        self.walk.table.has_broken_link |= not parents
        for parent in parents:
            self.walk.table.link(parent, later.node)

    def _note_outbound(self) -> None:
        if self._groups:
            self.node.outbound = tuple(links.outbound(self._groups[-1].node.children))

    def facts(self, name: str, viewer: int | None) -> Facts | None:
        index = self._group_of.get(name)
        if index is None or (viewer is not None and index >= viewer):
            return None
        return self._groups[index].facts(name)

    def visible_names(self, viewer: int | None) -> Iterator[str]:
        for index in reversed(range(len(self._names) if viewer is None else viewer)):
            yield from self._names[index]
