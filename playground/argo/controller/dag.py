"""A DAG template (`executeDAG`): visit the tasks that the targets need, then see whether that settles it."""

from collections.abc import Iterator

from playground.argo import depends
from playground.argo.controller import dag_verdict, links, outputs
from playground.argo.controller.agenda import Agenda
from playground.argo.controller.binding import Bound, Form
from playground.argo.controller.dag_graph import Graph
from playground.argo.controller.dag_task import Task
from playground.argo.controller.dag_verdict import Verdict
from playground.argo.controller.facts import Facts
from playground.argo.controller.frame import Frame
from playground.argo.controller.nodes import LiveNode
from playground.argo.controller.walk import Walk
from playground.model.document import Json
from playground.model.phases import FULFILLED, NodeType, Phase
from playground.model.reason_codes import ReasonCode
from playground.model.records import Details, Reason
from playground.support.work import Work


class Dag(Frame):
    prefix = "tasks"
    node_type = NodeType.DAG

    def __init__(self, walk: Walk, node: LiveNode, form: Form, bound: Bound, in_exit_handler: bool) -> None:
        super().__init__(walk, node, form, bound, in_exit_handler)
        self.graph = Graph(bound.data["dag"])
        walk.budget.spend(2 * len(self.graph.names))
        self.tasks = [Task(self, index) for index in range(len(self.graph.names))]
        self.unfinished: list[LiveNode] = []  # nodes that the verdict is sure to meet; some have finished since
        self._by_name = {task.data["name"]: task.data for task in self.tasks}
        self._targets = set(self.graph.targets)
        self._agenda = Agenda(walk, self)
        for index, _ in self.graph.order:
            self._agenda.add(self.tasks[index].node.unit)

    def revise(self) -> None:
        super().revise()
        self._agenda.keep_all()

    def logic(self, task: Json) -> str:
        return depends.logic(task, self._by_name)

    def visit(self) -> Work[LiveNode]:
        walk = self.walk
        for position in self._agenda:
            if walk.budget.step():
                yield walk.progress
            index, as_target = self.graph.order[position]
            task = self.tasks[index]
            if as_target:
                yield from task.visit_as_target()
            elif self._is_visited(index):
                yield from task.visit()
            self.unfinished += task.hook_nodes()
            if task.node.phase in FULFILLED and not as_target:
                for dependant in self.graph.dependants[index]:
                    self.tasks[dependant].node.unit.wake()
        if not self._is_surely_running():
            self._conclude()
        return self.node

    def _is_visited(self, index: int) -> bool:
        """Argo comes to a task from its dependants, and does not go on from one that is fulfilled."""
        if index in self._targets:
            return True
        return any(self.tasks[dependant].node.phase not in FULFILLED for dependant in self.graph.dependants[index])

    def _is_surely_running(self) -> bool:
        """Spares the search where it could only say Running. It is needed if it might close a loop, or panic."""
        table = self.walk.table
        if table.has_broken_link or (table.closable and self.walk.release.verdict_closes_task_groups):
            return False
        while self.unfinished and self.unfinished[-1].phase in FULFILLED:
            self.unfinished.pop()
        return bool(self.unfinished) and not self.walk.is_thorough

    def _conclude(self) -> None:
        walk, node = self.walk, self.node
        targets = [self.tasks[index] for index in self.graph.targets]
        fail_fast = self.bound.data["dag"].get("failFast", True)
        verdict = dag_verdict.assess(walk, node, [(task.node, task.data) for task in targets], fail_fast)
        walk.waits.pop(node, None)
        if verdict.phase == Phase.RUNNING:
            if verdict.target and verdict.target.phase:
                walk.waits[node] = _unreached(verdict.target)
            return
        if verdict.phase == Phase.SUCCEEDED:
            for task in self.tasks:
                if task.node.type == NodeType.TASK_GROUP:
                    task.facts(for_outputs=True)  # which raises for a result that is not JSON
                walk.globals.publish(task.node.outputs)
            node.outputs = outputs.gather(self)
        node.outbound = tuple(links.outbound(task.node for task in targets if task.node.phase))
        walk.table.mark(node, verdict.phase, reason=_because(verdict))

    def facts(self, name: str, viewer: int | None) -> Facts | None:
        index = self.graph.index.get(name)
        if index is None or not self.tasks[index].node.phase:
            return None
        if viewer is not None and not self.graph.is_ancestor(index, viewer):
            return None
        return self.tasks[index].facts(for_outputs=viewer is None)

    def visible_names(self, viewer: int | None) -> Iterator[str]:
        indexes = range(len(self.tasks)) if viewer is None else self.graph.ancestors(viewer)
        return (self.graph.names[index] for index in indexes if self.tasks[index].node.phase)


def _because(verdict: Verdict) -> Reason | None:
    target, source = verdict.target, verdict.source
    if target is None or source is None:
        return None
    text = f"`{source.display_name}` {'failed' if verdict.phase == 'Failed' else 'ended in Error'}"
    if source is not target:
        text += f", and `{target.display_name}`, a last task that did not run, hands that on"
    return Reason(
        ReasonCode.CHILD_FAILED, f"{text}.", "", source.call_place, Details(child=source.name, target=target.name)
    )


def _unreached(target: LiveNode) -> Reason:
    text = f"Everything has finished, but the DAG's verdict never finds `{target.display_name}`: "
    if any(parent.type == NodeType.RETRY for parent in target.linked_from):
        text += "the task before it and that task's hook both have a retry strategy, so it is taken for an attempt."
        return Reason(ReasonCode.STUCK, text, "hooks", target.call_place)
    text += "a template before it ended in an error, which left nothing to link the later tasks to."
    return Reason(ReasonCode.STUCK, text, "", target.call_place)
