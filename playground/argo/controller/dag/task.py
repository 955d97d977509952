"""One task of a DAG (`executeDAGTask`)."""

from collections.abc import Sequence

from playground.argo import depends, tags
from playground.argo.controller import child_call, conditions, quirks, synchronization
from playground.argo.controller.child_call import ChildCall
from playground.argo.controller.dag import depends_logic
from playground.argo.controller.dag.assessment import last_failed_item
from playground.argo.controller.dag.graph import TaskGraph
from playground.argo.controller.errors import ExplainedError, MaxDepthExceeded, ParallelismReached, TimedOut, explain
from playground.argo.controller.scope import binding, expansion
from playground.argo.controller.scope.boundary import Boundary
from playground.argo.controller.scope.expansion import ResolvedStep
from playground.argo.controller.scope.local_scope import LocalScope
from playground.argo.controller.scope.step_variables import StepVariables
from playground.argo.controller.state import links
from playground.argo.controller.state.global_scope import GlobalsRead
from playground.argo.controller.state.nodes import LiveNode
from playground.argo.controller.state.prepared_templates import PreparedTemplate
from playground.argo.controller.state.worklist import Worklist
from playground.lang.go import json as go_json
from playground.model.document import Json, Place
from playground.model.errors import ArgoError
from playground.model.phases import COMPLETED, NodeType, Phase
from playground.model.reason_codes import ReasonCode
from playground.model.records import Details, Reason
from playground.support.work import Work


class TaskSet:
    """The tasks of one running DAG, through which each finds the others."""

    def __init__(self, boundary: Boundary, graph: TaskGraph) -> None:
        self.boundary = boundary
        self.graph = graph
        self.unfinished: list[LiveNode] = []  # nodes that the DAG's assessment will reach; some have finished since
        self.tasks = [DagTask(self, index) for index in range(len(graph.names))]
        self.by_name = {task.data["name"]: task.data for task in self.tasks}


class DagTask:
    """One task. A loop has a TaskGroup as its node, and a `ChildCall` for each item."""

    def __init__(self, siblings: TaskSet, index: int) -> None:
        dag = self._dag = siblings.boundary
        self._siblings = siblings
        self._state = dag.state
        self._index = index
        self.place = dag.prepared.template.place.at("dag", "tasks", index)
        unresolved = ResolvedStep(self.data, {})
        self.node = child_call.node_for(dag, dag.node, self.data["name"], unresolved, self.place)
        self.own_call = ChildCall(dag, self.node, unresolved, self.place)
        self.scope_error: ArgoError | None = None  # that of a loop among its ancestors

        self._fulfilled_dependencies = 0
        self._items: dict[str, ChildCall] = {}  # every item that was ever planned, by name
        self._planned: list[ChildCall] = []
        self._worklist: Worklist | None = None
        self._globals_read: GlobalsRead | None = None
        self._revision = -1
        self._loop: StepVariables | ArgoError | None = None

    @property
    def data(self) -> Json:
        """The task as the template has it. Hooks are always read from this, so they never see a loop's item."""
        task: Json = self._dag.bound.data["dag"]["tasks"][self._index]
        return task

    @property
    def _dependencies(self) -> Sequence[int]:
        return self._siblings.graph.dependencies[self._index]

    def visit(self) -> Work[None]:
        node = self.node
        try:
            if node.fulfilled or node.phase == Phase.RUNNING:
                if self.scope_error:
                    raise self.scope_error
                if "hooks" in self.data and not (yield from self.own_call.hooks.run(self.data, self._hook_scope)):
                    return
            if node.ended or (node.fulfilled and not self._state.release.daemons_can_fail):
                yield from self._visit_finished()
                return
        except ArgoError as error:
            self._state.table.mark(node, Phase.ERROR, error.message, explain(error, self.place))
            return
        if (node.phase or self._is_ready()) and (yield from self._plan()):
            yield from self._run()

    def visit_as_target(self) -> Work[None]:
        """A target's hooks are tried again, and this time an error is raised on the DAG."""
        if not self.node.phase:
            return
        if self.scope_error:
            raise self.scope_error
        ancestors = self._siblings.graph.ancestors(self._index)
        quirks.read_ancestors(self._state, (self._siblings.tasks[index].node for index in ancestors))
        if child_call.has_hooks(self.data):
            yield from self.own_call.hooks.run(self.data, self._hook_scope)
            if self.node.completed and self._state.release.target_exit_handlers_run_in_dag:
                yield from self.own_call.hooks.run_exit(self.data, self._hook_scope)

    def _visit_finished(self) -> Work[None]:
        """Argo resolves a finished task's template and arguments once more, as they are written."""
        state, phase = self._state, self.node.phase
        prepared = state.templates.prepare(child_call.template_of(self._dag, self.data, self.place))
        try:
            binding.bind_inputs(state, prepared, self.data.get("arguments", {}), check_locations=False)
            if "synchronization" in prepared.data:
                synchronization.release(state, self.node, self._bind_as_written(prepared))
            if "{{=" in prepared.text_without_inputs and self.node.type == NodeType.SKIPPED:
                binding.substitute(state, prepared.data | {"inputs": {}}, prepared.text_without_inputs, {}, {})
        except ArgoError as error:
            state.table.mark(self.node, Phase.ERROR, error.message, explain(error, self.place))
        if phase in COMPLETED:
            yield from self._run_exit_handler(self.own_call)

    def _bind_as_written(self, prepared: PreparedTemplate) -> Json:
        """A lock whose name comes from another task's output gets a different name here, and is never released."""
        inputs = binding.bind_inputs(self._state, prepared, self.data.get("arguments", {}), check_locations=False)
        data = {"inputs": inputs, "synchronization": prepared.data["synchronization"]}
        return binding.substitute(self._state, data, go_json.marshal(data, False), {}, {}).data

    def _run_exit_handler(self, owner: ChildCall) -> Work[bool]:
        """An error stays in the handler's node, and only blocks what comes next."""
        if not child_call.has_hooks(self.data):
            return True
        try:
            return (
                yield from owner.hooks.run_exit(self.data, lambda text, place: self._hook_scope(text, place, owner))
            )
        except ArgoError:
            return False

    def _hook_scope(self, text: str, place: Place, owner: ChildCall | None = None) -> LocalScope:
        scope = LocalScope(self._dag, self._index, text, place)
        scope.local.parameters[f"tasks.{self.data['name']}.status"] = (owner or self.own_call).node.phase.value
        return scope

    def _is_ready(self) -> bool:
        """Wait for every dependency, hooks included. If the condition then fails, make the node that says so."""
        indexes = self._dependencies
        if not indexes:
            return True
        while self._fulfilled_dependencies < len(indexes):
            if not self._siblings.tasks[indexes[self._fulfilled_dependencies]].node.fulfilled:
                return False
            self._fulfilled_dependencies += 1
        dependencies = [self._siblings.tasks[index] for index in indexes]
        if not all(links.hooks_fulfilled(task.node) for task in dependencies):
            return False

        self.scope_error = next(
            (error for task in dependencies if (error := task.scope_error or task.loop_error())), None
        )
        field = "depends" if "depends" in self.data else "dependencies"
        try:
            nodes = {task.data["name"]: task.node for task in dependencies}
            if depends_logic.is_met(self._state, depends.logic(self.data, self._siblings.by_name), nodes):
                return True
            phases = ", ".join(f"`{name}` {node.phase}" for name, node in list(nodes.items())[:5])
            reason = Reason(
                ReasonCode.OMITTED, f"Omitted, because `{field}` is not met: {phases}.", field, self.place.at(field)
            )
            self._skip(Phase.OMITTED, "omitted: depends condition not met", reason)
        except ArgoError as error:
            self._skip(Phase.ERROR, error.message, explain(error, self.place.at(field)))
        return False

    def _skip(self, phase: Phase, message: str, reason: Reason) -> None:
        self.own_call.skip(phase, message, reason)
        self._connect()

    def _connect(self) -> None:
        dag, nodes = self._dag, [self._siblings.tasks[index].node for index in self._dependencies]
        parents = links.outbound(nodes) if nodes else [dag.node]
        quirks.link_under_all(self._state.table, parents, self.node)
        if any(parent.type != NodeType.RETRY for parent in parents):
            self._siblings.unfinished.append(self.node)

    def _plan(self) -> Work[bool]:
        state, dag = self._state, self._dag
        if self._revision == dag.revision and not state.globals.is_stale(self._globals_read) and not self.scope_error:
            return True
        text = go_json.marshal(self.data, False)
        globals_read = state.globals.read(text, self.node.work_item)
        if (stall := state.notes.stalls.get(self.node)) and stall.rule == ReasonCode.MISSING_VALUE:
            del state.notes.stalls[self.node]
        try:
            if self.scope_error:
                raise self.scope_error
            scope = LocalScope(dag, self._index, text, self.place)
            try:
                self.own_call.resolved = expansion.resolve(self.data, scope, self.place)
            except tags.MissingReference as missing:
                state.notes.stalls[self.node] = expansion.wait_reason(missing, self.data, self.place)
                return False
            parts = yield from expansion.expand(self.own_call.resolved, scope)
        except ArgoError as error:
            self._skip(Phase.ERROR, error.message, explain(error, self.place))
            return False

        self._globals_read, self._revision = globals_read, dag.revision
        if not expansion.is_loop(self.data):
            return True
        if not parts:
            self._skip(Phase.SKIPPED, expansion.EMPTY_LOOP, expansion.empty_loop_reason(self.data, self.place))
            return False
        if not self.node.phase:
            self._connect()
            self.node.template = child_call.template_name(self.data)
            state.table.create(self.node, NodeType.TASK_GROUP, Phase.RUNNING)
        if expansion.is_loop(self.own_call.resolved.step):
            self._plan_items(parts)
        return True

    def _plan_items(self, parts: list[ResolvedStep]) -> None:
        dag = self._dag
        for each in self._planned:
            each.node.work_item.entries = ()
        self._planned, self._worklist = [], Worklist(self._state.parallelism, dag)
        for part in parts:
            name = part.step["name"]
            if name not in self._items:
                node = child_call.node_for(dag, self.node, self.data["name"], part, self.place)
                self._items[name] = ChildCall(dag, node, part, self.place)
            self._items[name].resolved = part
            self._planned.append(self._items[name])
            self._worklist.add(self._items[name].node.work_item)

    def _run(self) -> Work[None]:
        if self._worklist is None:
            yield from self._run_child(self.own_call)
            return
        for index in self._worklist:
            if self._state.budget.step():
                yield self._state.progress
            if not (yield from self._run_child(self._planned[index])):
                self._worklist.keep(index)
                return
        if self.node.links.unfulfilled_children <= len(self.node.links.children) - len(self._planned) and all(
            each.node.fulfilled for each in self._planned
        ):
            self._close_group()

    def _close_group(self) -> None:
        last_failed = last_failed_item(self.node)
        if last_failed is None:
            self._state.table.mark(self.node, Phase.SUCCEEDED)
            return
        text = f"A loop takes the phase of its last unsuccessful item, `{last_failed.display_name}`."
        self._state.table.mark(
            self.node,
            last_failed.phase,
            reason=Reason(ReasonCode.CHILD_FAILED, text, "", self.place, Details(child=last_failed.name)),
        )

    def _run_child(self, each: ChildCall) -> Work[bool]:
        """Returns whether the loop continues to its next item."""
        table, node, step = self._state.table, each.node, each.resolved.step
        if not node.phase:
            if each is self.own_call:
                self._connect()
            else:
                table.link(self.node, node)
            each.record_resolution()
            try:
                if not conditions.proceeds(step, self.place):
                    each.skip(Phase.SKIPPED, *conditions.skipped(step, self.place))
                    return True
            except ExplainedError as error:
                each.skip(Phase.ERROR, error.message, error.reason)
                node.wake()
                return True

        returned = node
        try:
            returned = yield from each.call.visit(step, each.resolved.tags)
        except ParallelismReached:  # if `failFast` has just ended the node, Argo still holds the copy from before
            return bool(node.phase)
        except MaxDepthExceeded:
            pass
        except TimedOut as error:
            table.mark(node, Phase.FAILED, error.message)
            return False
        except ArgoError as error:
            table.mark(
                node,
                Phase.ERROR,
                f"task '{node.name}' errored: {error.message}",
                node.record.reason or explain(error, self.place),
            )
            return False
        if returned.completed:
            return (yield from self._run_exit_handler(each))
        return bool(node.phase)

    def loop_error(self) -> ArgoError | None:
        """The error in aggregating a finished loop's outputs. It fails everything that depends on the loop."""
        if self.node.type != NodeType.TASK_GROUP:
            return None
        if self._loop is None:
            try:
                child_call.check_loop_template(self._dag, self.data, self.place)
                self._loop = self.aggregate(with_retried=True)
            except ArgoError as error:
                self._loop = error
        return self._loop if isinstance(self._loop, ArgoError) else None

    def aggregate(self, with_retried: bool) -> StepVariables:
        prefix, variables = f"tasks.{self.data['name']}", StepVariables()
        items = (
            node
            for node in self.node.links.children
            if not node.hooked and not node.retried and (with_retried or node.type != NodeType.RETRY)
        )
        try:
            variables.add_loop(prefix, items)
        finally:
            if output := variables.unscripted.get(f"{prefix}.outputs.result"):
                self._state.notes.add_unscripted(output._replace(location=self.place.location))
        return variables

    def variables_of(self, for_outputs: bool) -> StepVariables:
        release, node, prefix, variables = self._state.release, self.node, f"tasks.{self.data['name']}", StepVariables()
        if node.type == NodeType.TASK_GROUP:
            if for_outputs:
                variables = self.aggregate(release.dag_outputs_keep_retried_items)
            elif not self.loop_error() and isinstance(self._loop, StepVariables):
                variables.update(self._loop)
            if not (for_outputs or release.loops_have_status):
                return variables
        variables.add_node(self._state, prefix, node)
        self._dag.note_read(node)
        variables.add_skipped(
            prefix, child_call.skipped_template(self._dag, node, self.data, self.place), with_artifacts=False
        )
        return variables

    @property
    def awaits_exit_handler(self) -> bool:
        return self.node.completed and any(
            child.name == f"{self.node.name}.onExit" and child.phase and not child.fulfilled
            for child in self.node.links.children
        )

    def hook_nodes(self) -> list[LiveNode]:
        if not child_call.has_hooks(self.data):
            return []
        return [call.node for call in self.own_call.hooks.calls.values() if call.node in self.node.links.children]
