"""Steps that run side by side (`executeStepGroup`)."""

from functools import partial

from playground.argo import tags
from playground.argo.controller import child_call, conditions
from playground.argo.controller.child_call import ChildCall
from playground.argo.controller.errors import ExplainedError, MaxDepthExceeded, ParallelismReached, TimedOut, explain
from playground.argo.controller.scope import expansion
from playground.argo.controller.scope.boundary import Boundary
from playground.argo.controller.scope.expansion import ResolvedStep
from playground.argo.controller.scope.local_scope import LocalScope, mentions
from playground.argo.controller.scope.step_variables import StepVariables
from playground.argo.controller.state.global_scope import GlobalsRead
from playground.argo.controller.state.nodes import CallSite, LiveNode
from playground.argo.controller.state.worklist import WorkItem, Worklist
from playground.lang.go import json as go_json
from playground.model.document import Json, Place
from playground.model.errors import ArgoError
from playground.model.phases import FAILED_OR_ERROR, NodeType, Phase
from playground.model.reason_codes import ReasonCode
from playground.model.records import Details, Reason
from playground.support.work import Work


class StepGroup:
    """One group of a running steps template. A visit resolves its steps, starts them, then runs their hooks."""

    def __init__(self, boundary: Boundary, index: int, work_item: WorkItem) -> None:
        self._boundary = boundary
        self._state = boundary.state
        self._index = index
        self._place = boundary.prepared.template.place.at("steps", index)
        owner, suffix = boundary.node, f"[{index}]"
        call = CallSite(owner.call.site + suffix, item=owner.call.item, place=self._place)
        self.node = self._state.table.claim(
            LiveNode(owner.name + suffix, call, work_item, parent=owner, boundary=owner)
        )

        self._calls: dict[str, ChildCall] = {}  # every call that was ever planned, by name
        self._planned: list[ChildCall] = []
        self._to_start = Worklist(self._state.parallelism, boundary)
        self._globals_read: GlobalsRead | None = None
        self._source: tuple[int, list[Json]] | None = None

        self.children: list[ChildCall] = []  # those that are linked to the group, in that order
        self._positions: dict[str, int] = {}
        self._to_check = Worklist(self._state.parallelism, boundary)
        self._unsettled: set[int] = set()
        self._loops: dict[str, StepVariables] = {}
        self._adopt_children()

    def _adopt_children(self) -> None:
        """Take over the nodes that `argo retry` has kept. A finished group is not resolved again."""
        positions = {step["name"]: position for position, step in enumerate(self._steps)}
        for node in list(self.node.links.children):
            if node.call.step and node.call.step in positions:
                position, name = positions[node.call.step], node.name.removeprefix(f"{self.node.name}.")
                item = None if name == node.call.step else node.call.item
                resolved = ResolvedStep(self._steps[position] | {"name": name}, {}, item)
                self._link(self._child_call(node.call.step, resolved, self._place.at(position)))

    @property
    def _steps(self) -> list[Json]:
        steps: list[Json] = self._boundary.bound.data["steps"][self._index] or []
        return steps

    @property
    def _is_planned(self) -> bool:
        return self._source == (self._boundary.revision, self._steps) and not self._state.globals.is_stale(
            self._globals_read
        )

    @property
    def has_work(self) -> bool:
        """Whether visiting a finished group again could change anything. An empty one has the next as its child."""
        return not (self.children and self._is_planned and self._to_start.is_idle and self._to_check.is_idle)

    def visit(self) -> Work[Phase]:
        """Returns the phase that the Steps node acts on. Raises the error of an exit handler."""
        before = self.node.phase
        if not self._is_planned and not (yield from self._plan()):
            return self.node.phase
        if not (yield from self._start_children()):
            return self.node.phase
        if not (yield from self._check_children()):
            return before
        self._conclude()
        return self.node.phase

    def _plan(self) -> Work[bool]:
        """Substitute into all the steps, then expand their loops. An error in either starts no step at all."""
        state, boundary, steps = self._state, self._boundary, self._steps
        texts = [go_json.marshal(step, False) for step in steps]
        globals_read = state.globals.read("".join(texts), self.node.work_item)
        state.notes.stalls.pop(self.node, None)
        scopes, resolved, planned = {}, {}, []
        order = list(range(len(steps)))
        if state.release.resolves_steps_concurrently:  # Go runs its newest goroutine first, so that error is reported
            order = order[-1:] + order[:-1]
        prefix, place = state.release.step_fault_prefix, self._place
        try:
            for position in order:
                if state.budget.step():
                    yield state.progress
                step, place = steps[position], self._place.at(position)
                scopes[position] = LocalScope(boundary, self._index, texts[position], place)
                try:
                    resolved[position] = expansion.resolve(step, scopes[position], place)
                except tags.MissingReference as missing:
                    state.notes.stalls[self.node] = expansion.wait_reason(missing, step, place)
                    return False
            prefix = ""
            for position, unexpanded in sorted(resolved.items()):
                place = self._place.at(position)
                parts = yield from expansion.expand(unexpanded, scopes[position])
                planned += [self._child_call(unexpanded.step["name"], part, place) for part in parts]
                if not parts and not (empty := self._child_call(unexpanded.step["name"], unexpanded, place)).node.phase:
                    empty.skip(Phase.SKIPPED, expansion.EMPTY_LOOP, expansion.empty_loop_reason(unexpanded.step, place))
                    self._link(empty)
        except ArgoError as error:
            state.table.mark(self.node, Phase.ERROR, prefix + error.message, explain(error, place))
            return False

        for each in self._planned:
            self._to_start.remove(each.node.work_item)
            each.is_called = False
        self._planned, self._to_start = planned, Worklist(state.parallelism, boundary)
        for each in planned:
            self._to_start.add(each.node.work_item)
        self._to_check.keep_all()
        self._globals_read, self._source = globals_read, (boundary.revision, steps)
        return True

    def _child_call(self, step: str, resolved: ResolvedStep, place: Place) -> ChildCall:
        name = resolved.step["name"]
        if name not in self._calls:
            node = child_call.node_for(self._boundary, self.node, step, resolved, place)
            self._calls[name] = ChildCall(self._boundary, node, resolved, place)
        self._calls[name].resolved = resolved
        return self._calls[name]

    def _link(self, child: ChildCall) -> None:
        if child.resolved.step["name"] not in self._positions:
            self._state.table.link(self.node, child.node)
            self._positions[child.resolved.step["name"]] = len(self.children)
            self.children.append(child)
            self._to_check.add(child.node.work_item)

    def _start_children(self) -> Work[bool]:
        """Call the steps in order. A raised error ends the group, and abandons the steps that are running."""
        table = self._state.table
        for index in self._to_start:
            each = self._planned[index]
            step, node = each.resolved.step, each.node
            try:
                if not node.phase:
                    each.record_resolution()
                if "when" in step and not self._passes_when(each):
                    if self._state.budget.step():
                        yield self._state.progress
                    continue
                yield from each.call.visit(step, each.resolved.tags)
            except (ParallelismReached, MaxDepthExceeded):
                pass
            except ArgoError as error:
                self._to_start.keep(index)
                if isinstance(error, TimedOut):
                    table.mark(self.node, Phase.FAILED, error.message, _child_reason(node, "timed out"))
                    return False
                self._link(each)
                if (
                    isinstance(error, ExplainedError)
                    and error.reason.rule == ReasonCode.WHEN_BROKEN
                    and error.reason.place == each.place.at("when")
                ):
                    table.mark(self.node, Phase.ERROR, error.message, _child_reason(node, "has a broken `when`"))
                else:
                    message = f"step group deemed errored due to child {node.name} error: {error.message}"
                    reason = _child_reason(node, "raised an error, which `continueOn` cannot excuse")
                    table.mark(self.node, Phase.ERROR, message, reason if node.phase else explain(error, each.place))
                return False
            if node.phase:
                each.is_called = True
                self._link(each)
        return True

    def _passes_when(self, each: ChildCall) -> bool:
        step = each.resolved.step
        try:
            if conditions.proceeds(step, each.place):
                return True
        except ExplainedError as error:
            each.skip(Phase.ERROR, error.message, error.reason)
            raise
        if not each.node.phase:
            each.skip(Phase.SKIPPED, *conditions.skipped(step, each.place))
            self._link(each)
        return False

    def _check_children(self) -> Work[bool]:
        """Run hooks and exit handlers, in order of creation, up to the first child with an unfinished hook."""
        for index in self._to_check:
            if self._state.budget.step():
                yield self._state.progress
            child = self.children[index]
            step, node = child.resolved.step, child.node
            settled = node.fulfilled
            if child.is_called and child_call.has_hooks(step):
                scope_for = partial(self._hook_scope, index)
                try:
                    done = yield from child.hooks.run(step, scope_for)
                except ArgoError as error:
                    self._state.table.mark(self.node, Phase.ERROR, error.message, explain(error, child.place))
                    done = False
                if not done:
                    self._to_check.keep(index)
                    return False
                if node.completed:
                    try:
                        settled = yield from child.hooks.run_exit(step, scope_for)
                    except ArgoError:
                        self._to_check.keep(index)
                        raise
            (self._unsettled.discard if settled else self._unsettled.add)(index)
        return True

    def _hook_scope(self, index: int, text: str, place: Place) -> LocalScope:
        """A hook also sees the status of its own step, and of those created before it, by display name."""
        hook_scope = LocalScope(self._boundary, self._index, text, place)
        own, names = self.children[index], mentions(text)
        if names is None:
            others = self.children[:index]
        else:
            others = [self.children[at] for name in names if (at := self._positions.get(name, index)) < index]
        self._state.budget.spend(10 * len(others))
        for other in others:
            other.node.watch(own.node.work_item)
        for each in (*others, own):
            hook_scope.local.parameters[f"steps.{each.resolved.step['name']}.status"] = each.node.phase.value
        return hook_scope

    def _conclude(self) -> None:
        table, node = self._state.table, self.node
        if self._unsettled or node.links.unfulfilled_children:
            if self._state.release.waits_for_descendants:  # even a group that had ended
                table.mark(node, Phase.RUNNING)
            return
        for child in self.children:
            phase = child.node.phase
            if phase in FAILED_OR_ERROR and not (child.is_called and child_call.is_excused(child.resolved.step, phase)):
                reason = _child_reason(child.node, "failed" if phase == Phase.FAILED else "ended in Error")
                table.mark(node, Phase.FAILED, f"child '{table.id_of(child.node)}' failed", reason)
                return
        table.mark(node, Phase.SUCCEEDED)

    def gather_loops(self) -> None:
        """Aggregate the outputs of each looped step. An error is raised on the Steps node."""
        items: dict[str, list[ChildCall]] = {}
        for child in self.children:
            if child.resolved.item is not None and child.node.type != NodeType.SKIPPED and child.node.call.step:
                items.setdefault(child.node.call.step, []).append(child)
        for name, members in items.items():
            child_call.check_loop_template(self._boundary, members[0].resolved.step, members[0].place)
            variables = self._loops[name] = StepVariables()
            members.sort(key=lambda each: each.resolved.item or 0)
            try:
                variables.add_loop(f"steps.{name}", (each.node for each in members))
            finally:
                if output := variables.unscripted.get(f"steps.{name}.outputs.result"):
                    self._state.notes.add_unscripted(output._replace(location=members[0].place.location))

    def variables_of(self, name: str) -> StepVariables:
        state, prefix, variables = self._state, f"steps.{name}", StepVariables()
        if (single := self._calls.get(name)) and single.node.phase:
            variables.add_node(state, prefix, single.node)
            self._boundary.note_read(single.node)
            template = child_call.skipped_template(self._boundary, single.node, single.resolved.step, single.place)
            variables.add_skipped(prefix, template, with_artifacts=True)
            return variables
        if name in self._loops:
            variables.update(self._loops[name])
        if state.release.loops_have_status:  # that of the whole group, other steps included
            variables.add_node(state, prefix, self.node)
        return variables


def _child_reason(child: LiveNode, what: str) -> Reason:
    return Reason(
        ReasonCode.CHILD_FAILED, f"`{child.display_name}` {what}.", "", child.call.place, Details(child=child.name)
    )
