"""One task of a DAG (`executeDAGTask`)."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from playground.argo import tags
from playground.argo.controller import binding, conditions, dag_depends, expansion, links, member
from playground.argo.controller.agenda import Agenda, Unit
from playground.argo.controller.dag_verdict import worst_item
from playground.argo.controller.expansion import Resolved
from playground.argo.controller.facts import Facts
from playground.argo.controller.faults import Fault, Refused, TimedOut, TooDeep, explain
from playground.argo.controller.global_scope import Reading
from playground.argo.controller.member import Member
from playground.argo.controller.nodes import LiveNode
from playground.argo.controller.scope import Scope
from playground.lang.go import json as go_json
from playground.model.document import Json, Place
from playground.model.errors import ArgoError
from playground.model.phases import COMPLETED, FULFILLED, NodeType, Phase
from playground.model.reason_codes import ReasonCode
from playground.model.records import Details, Reason
from playground.support.work import Work

if TYPE_CHECKING:
    from playground.argo.controller.dag import Dag


class Task:
    def __init__(self, dag: "Dag", index: int) -> None:
        self._dag = dag
        self._walk = dag.walk
        self._index = index
        self.place = dag.form.template.place.at("dag", "tasks", index)
        unresolved = Resolved(self.data, {})
        self.node = member.node_for(
            dag, dag.node, dag.node, Unit(dag.node.unit), self.data["name"], unresolved, self.place
        )
        self.whole = Member(dag, self.node, unresolved, self.place)
        self.scope_fault: ArgoError | None = None  # that of a loop among its ancestors

        self._fulfilled_dependencies = 0
        self._items: dict[str, Member] = {}  # all that there have ever been, by name
        self._planned: list[Member] = []
        self._agenda: Agenda | None = None
        self._reading: Reading | None = None
        self._revision = -1
        self._loop: Facts | ArgoError | None = None

    @property
    def data(self) -> Json:
        """As the template has it. Hooks are always read from this, so they never see a loop's item."""
        task: Json = self._dag.bound.data["dag"]["tasks"][self._index]
        return task

    @property
    def _dependencies(self) -> Sequence[int]:
        return self._dag.graph.dependencies[self._index]

    def visit(self) -> Work[None]:
        node = self.node
        try:
            if node.phase in FULFILLED or node.phase == Phase.RUNNING:
                if self.scope_fault:
                    raise self.scope_fault
                if "hooks" in self.data and not (yield from self.whole.hooks.run(self.data, self._hook_scope)):
                    return
            if node.phase in FULFILLED:
                yield from self._see_to_finished()
                return
        except ArgoError as error:
            self._walk.table.mark(node, Phase.ERROR, error.message, explain(error, self.place))
            return
        if (node.phase or self._is_due()) and (yield from self._plan()):
            yield from self._run()

    def visit_as_target(self) -> Work[None]:
        """A target's hooks are tried again, and this time a fault is raised on the DAG."""
        if not self.node.phase:
            return
        if self.scope_fault:
            raise self.scope_fault
        if self._walk.table.has_broken_link:  # Argo reads every ancestor here, which may be enough to panic
            for index in self._dag.graph.ancestors(self._index):
                self._walk.budget.spend(1)
                links.speaker(self._dag.tasks[index].node, self._walk.table)
        if member.has_hooks(self.data):
            yield from self.whole.hooks.run(self.data, self._hook_scope)
            if self.node.phase in COMPLETED and self._walk.release.target_exit_handlers_run_in_dag:
                yield from self.whole.hooks.run_exit(self.data, self._hook_scope)

    def _see_to_finished(self) -> Work[None]:
        """Argo resolves a finished task's template and arguments once more, as they are written."""
        walk, phase = self._walk, self.node.phase
        form = binding.form_of(walk, member.template_of(self._dag, self.data, self.place))
        try:
            binding.bind_inputs(walk, form, self.data.get("arguments", {}), check_locations=False)
            if "{{=" in form.text_without_inputs and self.node.type == NodeType.SKIPPED:
                binding.substitute(walk, form.data | {"inputs": {}}, form.text_without_inputs, {}, {})
        except ArgoError as error:
            walk.table.mark(self.node, Phase.ERROR, error.message, explain(error, self.place))
        if phase in COMPLETED:
            yield from self._run_exit_handler(self.whole)

    def _run_exit_handler(self, owner: Member) -> Work[bool]:
        """A fault stays in the handler's node, and only holds up what comes next."""
        if not member.has_hooks(self.data):
            return True
        try:
            return (
                yield from owner.hooks.run_exit(self.data, lambda text, place: self._hook_scope(text, place, owner))
            )
        except ArgoError:
            return False

    def _hook_scope(self, text: str, place: Place, owner: Member | None = None) -> Scope:
        scope = Scope(self._dag, self._index, text, place)
        scope.facts.parameters[f"tasks.{self.data['name']}.status"] = (owner or self.whole).node.phase.value
        return scope

    def _is_due(self) -> bool:
        """Wait for every dependency, hooks included. If the condition then fails, make the node that says so."""
        dag, indexes = self._dag, self._dependencies
        if not indexes:
            return True
        while self._fulfilled_dependencies < len(indexes):
            if dag.tasks[indexes[self._fulfilled_dependencies]].node.phase not in FULFILLED:
                return False
            self._fulfilled_dependencies += 1
        dependencies = [dag.tasks[index] for index in indexes]
        if not all(links.hooks_fulfilled(task.node) for task in dependencies):
            return False

        self.scope_fault = next(
            (fault for task in dependencies if (fault := task.scope_fault or task.loop_fault())), None
        )
        field = "depends" if "depends" in self.data else "dependencies"
        try:
            nodes = {task.data["name"]: task.node for task in dependencies}
            if dag_depends.is_met(self._walk, dag.logic(self.data), nodes):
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
        self.whole.skip(phase, message, reason)
        self._connect()

    def _connect(self) -> None:
        dag, nodes = self._dag, [self._dag.tasks[index].node for index in self._dependencies]
        parents = links.outbound(nodes) if nodes else [dag.node]
        for parent in parents:
            self._walk.table.link(parent, self.node)
        self._walk.table.has_broken_link |= not parents
        if any(parent.type != NodeType.RETRY for parent in parents):
            dag.unfinished.append(self.node)

    def _plan(self) -> Work[bool]:
        walk, dag = self._walk, self._dag
        if self._revision == dag.revision and not walk.globals.is_stale(self._reading) and not self.scope_fault:
            return True
        text = go_json.marshal(self.data, False)
        reading = walk.globals.read(text, self.node.unit)
        walk.waits.pop(self.node, None)
        try:
            if self.scope_fault:
                raise self.scope_fault
            scope = Scope(dag, self._index, text, self.place)
            try:
                self.whole.resolved = expansion.resolve(self.data, scope, self.place)
            except tags.MissingReference as missing:
                walk.waits[self.node] = expansion.wait_reason(missing, self.data, self.place)
                return False
            parts = yield from expansion.expand(self.whole.resolved, scope)
        except ArgoError as error:
            self._skip(Phase.ERROR, error.message, explain(error, self.place))
            return False

        self._reading, self._revision = reading, dag.revision
        if not expansion.is_loop(self.data):
            return True
        if not parts:
            self._skip(Phase.SKIPPED, expansion.EMPTY_LOOP, expansion.empty_loop_reason(self.data, self.place))
            return False
        if not self.node.phase:
            self._connect()
            self.node.template = member.template_name(self.data)
            walk.table.create(self.node, NodeType.TASK_GROUP, Phase.RUNNING)
        if expansion.is_loop(self.whole.resolved.step):
            self._plan_items(parts)
        return True

    def _plan_items(self, parts: list[Resolved]) -> None:
        dag = self._dag
        for each in self._planned:
            each.node.unit.entries = ()
        self._planned, self._agenda = [], Agenda(self._walk, dag)
        for part in parts:
            name = part.step["name"]
            if name not in self._items:
                node = member.node_for(
                    dag, dag.node, self.node, Unit(self.node.unit), self.data["name"], part, self.place
                )
                self._items[name] = Member(dag, node, part, self.place)
            self._items[name].resolved = part
            self._planned.append(self._items[name])
            self._agenda.add(self._items[name].node.unit)

    def _run(self) -> Work[None]:
        if self._agenda is None:
            yield from self._run_member(self.whole)
            return
        for index in self._agenda:
            if self._walk.budget.step():
                yield self._walk.progress
            if not (yield from self._run_member(self._planned[index])):
                self._agenda.keep(index)
                return
        if self.node.unfulfilled_children <= len(self.node.children) - len(self._planned) and all(
            each.node.phase in FULFILLED for each in self._planned
        ):
            self._close_group()

    def _close_group(self) -> None:
        worst = worst_item(self.node)
        if worst is None:
            self._walk.table.mark(self.node, Phase.SUCCEEDED)
            return
        text = f"A loop takes the phase of its last unsuccessful item, `{worst.display_name}`."
        self._walk.table.mark(
            self.node,
            worst.phase,
            reason=Reason(ReasonCode.CHILD_FAILED, text, "", self.place, Details(child=worst.name)),
        )

    def _run_member(self, each: Member) -> Work[bool]:
        """Says whether the loop goes on to its next item."""
        table, node, step = self._walk.table, each.node, each.resolved.step
        if not node.phase:
            if each is self.whole:
                self._connect()
            else:
                table.link(self.node, node)
            try:
                if not conditions.proceeds(step, self.place):
                    each.skip(Phase.SKIPPED, *conditions.skipped(step, self.place))
                    return True
            except Fault as fault:
                each.skip(Phase.ERROR, fault.message, fault.reason)
                node.unit.wake()
                return True

        shown = node
        try:
            shown = yield from each.call.visit(step, each.resolved.tags)
        except Refused:  # if `failFast` has just ended the node, Argo still holds the copy from before
            return bool(node.phase)
        except TooDeep:
            pass
        except TimedOut as error:
            table.mark(node, Phase.FAILED, error.message)
            return False
        except ArgoError as error:
            table.mark(
                node,
                Phase.ERROR,
                f"task '{node.name}' errored: {error.message}",
                node.reason or explain(error, self.place),
            )
            return False
        if shown.phase in COMPLETED:
            return (yield from self._run_exit_handler(each))
        return bool(node.phase)

    def loop_fault(self) -> ArgoError | None:
        """What keeps a finished loop's outputs from being gathered. It fails everything that depends on the loop."""
        if self.node.type != NodeType.TASK_GROUP:
            return None
        if self._loop is None:
            try:
                member.check_loop_template(self._dag, self.data, self.place)
                self._loop = self.aggregate(with_retried=True)
            except ArgoError as error:
                self._loop = error
        return self._loop if isinstance(self._loop, ArgoError) else None

    def aggregate(self, with_retried: bool) -> Facts:
        prefix, facts = f"tasks.{self.data['name']}", Facts()
        items = (
            node
            for node in self.node.children
            if not node.hooked and not node.retried and (with_retried or node.type != NodeType.RETRY)
        )
        try:
            facts.add_loop(prefix, items)
        finally:
            if question := facts.unscripted.get(f"{prefix}.outputs.result"):
                self._walk.ask(question._replace(location=self.place.location))
        return facts

    def facts(self, for_outputs: bool) -> Facts:
        release, node, prefix, facts = self._walk.release, self.node, f"tasks.{self.data['name']}", Facts()
        if node.type == NodeType.TASK_GROUP:
            if for_outputs:
                facts = self.aggregate(release.dag_outputs_keep_retried_items)
            elif not self.loop_fault() and isinstance(self._loop, Facts):
                facts.update(self._loop)
            if not (for_outputs or release.loops_have_status):
                return facts
        facts.add_node(self._walk, prefix, node)
        facts.add_skipped(prefix, member.skipped_template(self._dag, node, self.data, self.place), with_artifacts=False)
        return facts

    def hook_nodes(self) -> list[LiveNode]:
        if not member.has_hooks(self.data):
            return []
        return [call.node for call in self.whole.hooks.calls.values() if call.node in self.node.children]
