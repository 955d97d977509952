"""Steps that run side by side (`executeStepGroup`)."""

from functools import partial

from playground.argo import tags
from playground.argo.controller import conditions, expansion, member, scope
from playground.argo.controller.agenda import Agenda, Unit
from playground.argo.controller.expansion import Resolved
from playground.argo.controller.facts import Facts
from playground.argo.controller.faults import Fault, Refused, TimedOut, TooDeep, explain
from playground.argo.controller.frame import Frame
from playground.argo.controller.global_scope import Reading
from playground.argo.controller.member import Member
from playground.argo.controller.nodes import LiveNode
from playground.argo.controller.scope import Scope
from playground.lang.go import json as go_json
from playground.model.document import Json, Place
from playground.model.errors import ArgoError
from playground.model.phases import COMPLETED, FAILED_OR_ERROR, FULFILLED, NodeType, Phase
from playground.model.reason_codes import ReasonCode
from playground.model.records import Details, Reason
from playground.support.work import Work


class StepGroup:
    def __init__(self, frame: Frame, index: int, unit: Unit) -> None:
        self._frame = frame
        self._walk = frame.walk
        self._index = index
        self._place = frame.form.template.place.at("steps", index)
        owner, suffix = frame.node, f"[{index}]"
        self.node = LiveNode(
            owner.name + suffix, owner.site + suffix, unit, owner, owner, None, owner.item, self._place
        )

        self._members: dict[str, Member] = {}  # all that there have ever been, by name
        self._planned: list[Member] = []
        self._starts = Agenda(self._walk, frame)
        self._reading: Reading | None = None
        self._source: tuple[int, list[Json]] | None = None

        self.children: list[Member] = []  # those that are linked to the group, in that order
        self._positions: dict[str, int] = {}
        self._checks = Agenda(self._walk, frame)
        self._unsettled: set[int] = set()
        self._loops: dict[str, Facts] = {}

    @property
    def _steps(self) -> list[Json]:
        steps: list[Json] = self._frame.bound.data["steps"][self._index] or []
        return steps

    @property
    def _is_planned(self) -> bool:
        return self._source == (self._frame.revision, self._steps) and not self._walk.globals.is_stale(self._reading)

    @property
    def has_work(self) -> bool:
        """Whether walking a finished group again could change anything. An empty one has the next as its child."""
        return not (self.children and self._is_planned and self._starts.is_idle and self._checks.is_idle)

    def visit(self) -> Work[Phase]:
        """Gives the phase that the Steps node is to act on. Raises the fault of an exit handler."""
        before = self.node.phase
        if not self._is_planned and not (yield from self._plan()):
            return self.node.phase
        if not (yield from self._start_members()):
            return self.node.phase
        if not (yield from self._check_children()):
            return before
        self._conclude()
        return self.node.phase

    def _plan(self) -> Work[bool]:
        """Substitute into all the steps, then expand their loops. A fault in either starts no step at all."""
        walk, frame, steps = self._walk, self._frame, self._steps
        texts = [go_json.marshal(step, False) for step in steps]
        reading = walk.globals.read("".join(texts), self.node.unit)
        walk.waits.pop(self.node, None)
        scopes, resolved, planned = {}, {}, []
        order = list(range(len(steps)))
        if walk.release.resolves_steps_concurrently:  # Go runs its newest goroutine first, so that fault is reported
            order = order[-1:] + order[:-1]
        prefix, place = walk.release.step_fault_prefix, self._place
        try:
            for position in order:
                if walk.budget.step():
                    yield walk.progress
                step, place = steps[position], self._place.at(position)
                scopes[position] = Scope(frame, self._index, texts[position], place)
                try:
                    resolved[position] = expansion.resolve(step, scopes[position], place)
                except tags.MissingReference as missing:
                    walk.waits[self.node] = expansion.wait_reason(missing, step, place)
                    return False
            prefix = ""
            for position, whole in sorted(resolved.items()):
                place = self._place.at(position)
                parts = yield from expansion.expand(whole, scopes[position])
                planned += [self._member(whole.step["name"], part, place) for part in parts]
                if not parts and not (empty := self._member(whole.step["name"], whole, place)).node.phase:
                    empty.skip(Phase.SKIPPED, expansion.EMPTY_LOOP, expansion.empty_loop_reason(whole.step, place))
                    self._link(empty)
        except ArgoError as error:
            walk.table.mark(self.node, Phase.ERROR, prefix + error.message, explain(error, place))
            return False

        for each in self._planned:
            self._starts.remove(each.node.unit)
            each.is_called = False
        self._planned, self._starts = planned, Agenda(walk, frame)
        for each in planned:
            self._starts.add(each.node.unit)
        self._checks.keep_all()
        self._reading, self._source = reading, (frame.revision, steps)
        return True

    def _member(self, step: str, resolved: Resolved, place: Place) -> Member:
        name = resolved.step["name"]
        if name not in self._members:
            node = member.node_for(self._frame, self.node, self.node, Unit(self.node.unit), step, resolved, place)
            self._members[name] = Member(self._frame, node, resolved, place)
        self._members[name].resolved = resolved
        return self._members[name]

    def _link(self, child: Member) -> None:
        if child.node not in self.node.children:
            self._walk.table.link(self.node, child.node)
            self._positions[child.resolved.step["name"]] = len(self.children)
            self.children.append(child)
            self._checks.add(child.node.unit)

    def _start_members(self) -> Work[bool]:
        """Call the steps in order. A raised fault ends the group, and abandons the steps that are running."""
        table = self._walk.table
        for index in self._starts:
            each = self._planned[index]
            step, node = each.resolved.step, each.node
            try:
                if "when" in step and not self._passes_when(each):
                    if self._walk.budget.step():
                        yield self._walk.progress
                    continue
                yield from each.call.visit(step, each.resolved.tags)
            except (Refused, TooDeep):
                pass
            except ArgoError as error:
                self._starts.keep(index)
                if isinstance(error, TimedOut):
                    table.mark(self.node, Phase.FAILED, error.message, _because_of(node, "timed out"))
                    return False
                self._link(each)
                if (
                    isinstance(error, Fault)
                    and error.reason.rule == ReasonCode.WHEN_BROKEN
                    and error.reason.place == each.place.at("when")
                ):
                    table.mark(self.node, Phase.ERROR, error.message, _because_of(node, "has a broken `when`"))
                else:
                    message = f"step group deemed errored due to child {node.name} error: {error.message}"
                    reason = _because_of(node, "raised an error, which `continueOn` cannot excuse")
                    table.mark(self.node, Phase.ERROR, message, reason if node.phase else explain(error, each.place))
                return False
            if node.phase:
                each.is_called = True
                self._link(each)
        return True

    def _passes_when(self, each: Member) -> bool:
        step = each.resolved.step
        try:
            if conditions.proceeds(step, each.place):
                return True
        except Fault as fault:
            each.skip(Phase.ERROR, fault.message, fault.reason)
            raise
        if not each.node.phase:
            each.skip(Phase.SKIPPED, *conditions.skipped(step, each.place))
            self._link(each)
        return False

    def _check_children(self) -> Work[bool]:
        """See to hooks and exit handlers, in order of creation, up to the first child with an unfinished hook."""
        for index in self._checks:
            if self._walk.budget.step():
                yield self._walk.progress
            child = self.children[index]
            step, node = child.resolved.step, child.node
            settled = node.phase in FULFILLED
            if child.is_called and member.has_hooks(step):
                scope_for = partial(self._hook_scope, index)
                try:
                    done = yield from child.hooks.run(step, scope_for)
                except ArgoError as error:
                    self._walk.table.mark(self.node, Phase.ERROR, error.message, explain(error, child.place))
                    done = False
                if not done:
                    self._checks.keep(index)
                    return False
                if node.phase in COMPLETED:
                    try:
                        settled = yield from child.hooks.run_exit(step, scope_for)
                    except ArgoError:
                        self._checks.keep(index)
                        raise
            (self._unsettled.discard if settled else self._unsettled.add)(index)
        return True

    def _hook_scope(self, index: int, text: str, place: Place) -> Scope:
        """A hook also sees the status of its own step, and of those created before it, by display name."""
        hook_scope = Scope(self._frame, self._index, text, place)
        own, names = self.children[index], scope.mentions(text)
        if names is None:
            others = self.children[:index]
        else:
            others = [self.children[at] for name in names if (at := self._positions.get(name, index)) < index]
        self._walk.budget.spend(10 * len(others))
        for other in others:
            other.node.watch(own.node.unit)
        for each in (*others, own):
            hook_scope.facts.parameters[f"steps.{each.resolved.step['name']}.status"] = each.node.phase.value
        return hook_scope

    def _conclude(self) -> None:
        table, node = self._walk.table, self.node
        if self._unsettled or node.unfulfilled_children:
            if self._walk.release.waits_for_descendants:  # even a group that had ended
                table.mark(node, Phase.RUNNING)
            return
        for child in self.children:
            phase = child.node.phase
            if phase in FAILED_OR_ERROR and not (child.is_called and member.is_excused(child.resolved.step, phase)):
                reason = _because_of(child.node, "failed" if phase == Phase.FAILED else "ended in Error")
                table.mark(node, Phase.FAILED, f"child '{table.id_of(child.node)}' failed", reason)
                return
        table.mark(node, Phase.SUCCEEDED)

    def gather_loops(self) -> None:
        """Aggregate the outputs of each looped step. A fault is raised on the Steps node."""
        items: dict[str, list[Member]] = {}
        for child in self.children:
            if child.resolved.item is not None and child.node.type != NodeType.SKIPPED and child.node.step:
                items.setdefault(child.node.step, []).append(child)
        for name, members in items.items():
            member.check_loop_template(self._frame, members[0].resolved.step, members[0].place)
            facts = self._loops[name] = Facts()
            members.sort(key=lambda each: each.resolved.item or 0)
            try:
                facts.add_loop(f"steps.{name}", (each.node for each in members))
            finally:
                if question := facts.unscripted.get(f"steps.{name}.outputs.result"):
                    self._walk.ask(question._replace(location=members[0].place.location))

    def facts(self, name: str) -> Facts:
        walk, prefix, facts = self._walk, f"steps.{name}", Facts()
        if (single := self._members.get(name)) and single.node.phase:
            facts.add_node(walk, prefix, single.node)
            template = member.skipped_template(self._frame, single.node, single.resolved.step, single.place)
            facts.add_skipped(prefix, template, with_artifacts=True)
            return facts
        if name in self._loops:
            facts.update(self._loops[name])
        if walk.release.loops_have_status:  # that of the whole group, other steps included
            facts.add_node(walk, prefix, self.node)
        return facts


def _because_of(child: LiveNode, what: str) -> Reason:
    return Reason(
        ReasonCode.CHILD_FAILED, f"`{child.display_name}` {what}.", "", child.call_place, Details(child=child.name)
    )
