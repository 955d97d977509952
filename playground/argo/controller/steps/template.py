"""A steps template (`executeSteps`): its groups, one after another."""

from collections.abc import Iterator

from playground.argo.controller import quirks
from playground.argo.controller.errors import explain
from playground.argo.controller.scope import outputs
from playground.argo.controller.scope.binding import BoundTemplate
from playground.argo.controller.scope.boundary import Boundary, CallContext
from playground.argo.controller.scope.step_variables import StepVariables
from playground.argo.controller.state import links
from playground.argo.controller.state.nodes import LiveNode
from playground.argo.controller.state.prepared_templates import PreparedTemplate
from playground.argo.controller.state.worklist import WorkItem, Worklist
from playground.argo.controller.steps.group import StepGroup
from playground.model.errors import ArgoError
from playground.model.phases import FAILED_OR_ERROR, FULFILLED, NodeType, Phase
from playground.support.work import Work


class Steps(Boundary):
    prefix = "steps"
    node_type = NodeType.STEPS

    def __init__(self, context: CallContext, node: LiveNode, prepared: PreparedTemplate, bound: BoundTemplate) -> None:
        super().__init__(context, node, prepared, bound)
        self._names = [[step["name"] for step in group or ()] for group in bound.data["steps"]]
        self._group_of = {name: index for index, names in enumerate(self._names) for name in names}
        self._groups: list[StepGroup] = []
        self._gathered: dict[int, int] = {}  # how many children each finished group had
        self._worklist = Worklist(self.state.parallelism, self)
        self._begin_group()

    def invalidate(self) -> None:
        super().invalidate()
        self._worklist.keep_all()

    def visit(self) -> Work[LiveNode]:
        state, node = self.state, self.node
        for index in self._worklist:
            group = self._groups[index]
            try:
                phase = (yield from group.visit()) if self._is_visited(group) else group.node.phase
            except ArgoError as error:
                # Argo returns the group in place of the Steps node, for this pass.
                state.table.mark(group.node, Phase.ERROR, error.message, explain(error, group.node.call.place))
                self._worklist.keep(index)
                return group.node
            if phase not in FULFILLED:
                self._worklist.keep(index)
                return node
            if phase in FAILED_OR_ERROR:
                self._note_outbound()
                state.table.mark(node, Phase.FAILED, group.node.message, group.node.record.reason)
                return node
            self._finish_group(index)

        self._note_outbound()  # before the outputs, which may raise; a DAG does it the other way round
        node.outputs = outputs.gather(self)
        state.globals.publish(node.outputs)
        state.memo_cache.save(node, state.table.now)
        state.table.mark(node, Phase.SUCCEEDED)
        return node

    def _is_visited(self, group: StepGroup) -> bool:
        """From 3.7 a finished group is visited again while anything that is linked below it still runs."""
        if group.node.phase not in FULFILLED:
            return True
        return self.state.release.waits_for_descendants and not links.leaves_fulfilled(group.node)

    def _finish_group(self, index: int) -> None:
        state, group = self.state, self._groups[index]
        if self._gathered.get(index) != len(group.children):
            group.gather_loops()
            if index in self._gathered:
                self.invalidate()
            self._gathered[index] = len(group.children)
        if index + 1 == len(self._groups):
            self._begin_group()
        else:
            self._link(group, self._groups[index + 1])
        if state.release.waits_for_descendants and index + 1 < len(self._groups) and group.has_work:
            group.node.wake()

    def _begin_group(self) -> None:
        index, table = len(self._groups), self.state.table
        if index == len(self._names):
            return
        group = StepGroup(self, index, WorkItem(self.node.work_item))
        self._groups.append(group)
        self._worklist.add(group.node.work_item)
        if not group.node.phase:
            table.create(group.node, NodeType.STEP_GROUP, Phase.RUNNING)
        if index == 0:
            table.link(self.node, group.node)
        else:
            self._link(self._groups[index - 1], group)

    def _link(self, earlier: StepGroup, later: StepGroup) -> None:
        children = [child.node for child in earlier.children]
        parents = links.outbound(children) if children else [earlier.node]
        quirks.link_under_all(self.state.table, parents, later.node)

    def _note_outbound(self) -> None:
        if self._groups:
            self.node.links.outbound = tuple(links.outbound(self._groups[-1].node.links.children))

    def variables_of(self, name: str, reader: int | None) -> StepVariables | None:
        index = self._group_of.get(name)
        if index is None or (reader is not None and index >= reader):
            return None
        return self._groups[index].variables_of(name)

    def visible_names(self, reader: int | None) -> Iterator[str]:
        for index in reversed(range(len(self._names) if reader is None else reader)):
            yield from self._names[index]
