"""A DAG template (`executeDAG`): visit the tasks that the targets need, then assess its phase."""

from collections.abc import Iterator

from playground.argo.controller.dag import assessment
from playground.argo.controller.dag.assessment import DagAssessment
from playground.argo.controller.dag.graph import TaskGraph
from playground.argo.controller.dag.task import TaskSet
from playground.argo.controller.pods import reasons
from playground.argo.controller.scope import outputs
from playground.argo.controller.scope.binding import BoundTemplate
from playground.argo.controller.scope.boundary import Boundary, CallContext
from playground.argo.controller.scope.step_variables import StepVariables
from playground.argo.controller.state import links
from playground.argo.controller.state.nodes import LiveNode
from playground.argo.controller.state.prepared_templates import PreparedTemplate
from playground.argo.controller.state.worklist import Worklist
from playground.model.phases import NodeType, Phase
from playground.model.reason_codes import ReasonCode
from playground.model.records import Details, Reason
from playground.support.work import Work


class Dag(Boundary):
    prefix = "tasks"
    node_type = NodeType.DAG

    def __init__(self, context: CallContext, node: LiveNode, prepared: PreparedTemplate, bound: BoundTemplate) -> None:
        super().__init__(context, node, prepared, bound)
        self.graph = TaskGraph(bound.data["dag"])
        self.state.budget.spend(2 * len(self.graph.names))
        self._task_set = TaskSet(self, self.graph)
        self.tasks = self._task_set.tasks
        self._targets = set(self.graph.targets)
        self._worklist = Worklist(self.state.parallelism, self)
        for index, _ in self.graph.order:
            self._worklist.add(self.tasks[index].node.work_item)

    def invalidate(self) -> None:
        super().invalidate()
        self._worklist.keep_all()

    def visit(self) -> Work[LiveNode]:
        state = self.state
        for position in self._worklist:
            if state.budget.step():
                yield state.progress
            index, as_target = self.graph.order[position]
            task = self.tasks[index]
            if as_target:
                yield from task.visit_as_target()
            elif self._is_visited(index):
                yield from task.visit()
            self._task_set.unfinished += task.hook_nodes()
            if task.node.fulfilled and not as_target:
                for dependant in self.graph.dependants[index]:
                    self.tasks[dependant].node.wake()
        if self._is_shut_down():
            self._end(Phase.FAILED, reasons.shutdown(state, "the DAG failed at once, whatever its tasks were doing"))
        elif not self._is_surely_running():
            self._conclude()
        return self.node

    def _is_visited(self, index: int) -> bool:
        """Argo reaches a task through its dependants, but not through one that is fulfilled. Daemons are extra."""
        if index in self._targets or (self.state.release.daemons_can_fail and self.tasks[index].node.daemoned):
            return True
        return any(not self.tasks[dependant].node.fulfilled for dependant in self.graph.dependants[index])

    def _is_shut_down(self) -> bool:
        """After a shutdown a DAG waits only for the exit handlers of its targets."""
        state = self.state
        if not state.round.shutdown or (self.context.in_exit_handler and state.release.shutdown_spares_exit_dag):
            return False
        return not any(self.tasks[index].awaits_exit_handler for index in self.graph.targets)

    def _is_surely_running(self) -> bool:
        """Whether the assessment can be skipped. It cannot if it might close a TaskGroup, or panic."""
        table = self.state.table
        if table.has_broken_link or (table.closable and self.state.release.verdict_closes_task_groups):
            return False
        while self._task_set.unfinished and self._task_set.unfinished[-1].fulfilled:
            self._task_set.unfinished.pop()
        return bool(self._task_set.unfinished) and not self.state.options.thorough

    def _conclude(self) -> None:
        state, node = self.state, self.node
        targets = [self.tasks[index] for index in self.graph.targets]
        fail_fast = self.bound.data["dag"].get("failFast", True)
        assessed = assessment.assess(state, node, [(task.node, task.data) for task in targets], fail_fast)
        state.notes.stalls.pop(node, None)
        if assessed.phase == Phase.RUNNING:
            if assessed.target and assessed.target.phase:
                state.notes.stalls[node] = _unreached_reason(assessed.target)
            return
        if assessed.phase == Phase.SUCCEEDED:
            for task in self.tasks:
                if task.node.type == NodeType.TASK_GROUP:
                    task.variables_of(for_outputs=True)  # which raises for a result that is not JSON
                state.globals.publish(task.node.outputs)
            node.outputs = outputs.gather(self)
            state.memo_cache.save(node, state.table.now)
        self._end(assessed.phase, _failure_reason(assessed))

    def _end(self, phase: Phase, reason: Reason | None) -> None:
        targets = (self.tasks[index].node for index in self.graph.targets)
        self.node.links.outbound = tuple(links.outbound(target for target in targets if target.phase))
        self.state.table.mark(self.node, phase, reason=reason)

    def variables_of(self, name: str, reader: int | None) -> StepVariables | None:
        index = self.graph.index.get(name)
        if index is None or not self.tasks[index].node.phase:
            return None
        if reader is not None and not self.graph.is_ancestor(index, reader):
            return None
        return self.tasks[index].variables_of(for_outputs=reader is None)

    def visible_names(self, reader: int | None) -> Iterator[str]:
        indexes = range(len(self.tasks)) if reader is None else self.graph.ancestors(reader)
        return (self.graph.names[index] for index in indexes if self.tasks[index].node.phase)


def _failure_reason(assessed: DagAssessment) -> Reason | None:
    target, source = assessed.target, assessed.source
    if target is None or source is None:
        return None
    text = f"`{source.display_name}` {'failed' if assessed.phase == 'Failed' else 'ended in Error'}"
    if source is not target:
        text += f", and `{target.display_name}`, a last task that did not run, hands that on"
    return Reason(
        ReasonCode.CHILD_FAILED, f"{text}.", "", source.call.place, Details(child=source.name, target=target.name)
    )


def _unreached_reason(target: LiveNode) -> Reason:
    text = f"Everything has finished, but the DAG's verdict never finds `{target.display_name}`: "
    if any(parent.type == NodeType.RETRY for parent in target.links.parents):
        text += "the task before it and that task's hook both have a retry strategy, so it is taken for an attempt."
        return Reason(ReasonCode.STUCK, text, "hooks", target.call.place)
    text += "a template before it ended in an error, which left nothing to link the later tasks to."
    return Reason(ReasonCode.STUCK, text, "", target.call.place)
