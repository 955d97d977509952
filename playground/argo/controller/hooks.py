"""Lifecycle hooks and exit handlers (`hooks.go`, `exit_handler.go`)."""

import json
from collections.abc import Callable

from playground.argo import tags
from playground.argo.controller import conditions
from playground.argo.controller.call import Call
from playground.argo.controller.faults import Fault, first_line
from playground.argo.controller.frame import Frame
from playground.argo.controller.links import speaker
from playground.argo.controller.nodes import LiveNode
from playground.argo.controller.scope import Scope
from playground.argo.controller.walk import Walk
from playground.lang.go import json as go_json
from playground.model.document import Json, Place
from playground.model.errors import ArgoError
from playground.model.phases import FULFILLED, NodeType
from playground.model.reason_codes import ReasonCode
from playground.model.records import Reason, TagUse
from playground.support.work import Work

ScopeFor = Callable[[str, Place], Scope]
"""Gives the scope in which a hook's text is read."""


def exit_hook(holder: Json, workflow_arguments: Json) -> Json | None:
    """`onExit` comes before `hooks.exit`. With no arguments of its own, a handler gets the workflow's."""
    hook: Json | None = {"template": holder["onExit"]} if holder.get("onExit") else holder.get("hooks", {}).get("exit")
    if hook is None or hook.get("arguments"):
        return hook
    return hook | {"arguments": workflow_arguments}


class Hooks:
    """The hooks of one node: a step's or task's, or with no frame the workflow's."""

    def __init__(self, walk: Walk, owner: LiveNode, frame: Frame | None) -> None:
        self._walk = walk
        self._owner = owner
        self._frame = frame
        self.calls: dict[str, Call] = {}

    def run(self, holder: Json, scope_for: ScopeFor | None = None) -> Work[bool]:
        """Try each hook's condition. One that has fired goes on. Says whether all that have fired are done."""
        done = True
        for name, hook in holder.get("hooks", {}).items():
            if name == "exit":
                continue
            call = self._call(f".hooks.{name}", "hooks", name)
            if not hook.get("expression"):
                raise ArgoError(f"Expression required for hook {call.node.name}")
            scope = self._scope(hook, call, scope_for)
            if self._holds(hook, call, scope) or call.node.phase:
                has_outputs = speaker(self._owner, self._walk.table).outputs is not None
                node = yield from self._visit(call, hook, holder, scope if has_outputs else None)
                self._walk.table.link(self._owner, call.node)
                done &= node.phase in FULFILLED
        return done

    def run_exit(self, holder: Json, scope_for: ScopeFor) -> Work[bool]:
        """Run the exit handler of a completed step or task. Says whether there is nothing left to wait for."""
        table = self._walk.table
        if (hook := exit_hook(holder, self._walk.spec.get("arguments", {}))) is None:
            return True
        speaker(self._owner, table)  # which panics if an earlier pass linked a handler that it could not start
        call = self.exit_call(holder)
        scope = self._scope(hook, call, scope_for)
        if hook.get("expression") and not self._holds(hook, call, scope):
            return True
        arguments, log = self._arguments(hook, holder, scope)
        try:
            node = yield from call.visit(hook | {"arguments": arguments}, log)
        except ArgoError:
            table.link(self._owner, call.node)
            if not call.node.phase and self._owner.type == NodeType.RETRY:
                table.has_broken_link = True
                self._owner.unit.wake()
            raise
        table.link(self._owner, call.node)
        self._stay_awake(call)
        return node.phase in FULFILLED

    def exit_call(self, holder: Json) -> Call:
        return self._call(".onExit", *(["onExit"] if holder.get("onExit") else ["hooks", "exit"]))

    def _call(self, suffix: str, *keys: str) -> Call:
        if suffix not in self.calls:
            owner, frame = self._owner, self._frame
            place = owner.call_place.at(*keys) if frame and owner.call_place else self._walk.workflow.place(*keys)
            node = LiveNode(
                owner.name + suffix,
                owner.site + suffix,
                owner.unit,
                owner if frame else None,
                owner.boundary,
                None,
                owner.item,
                place,
            )
            node.hooked = node.is_hook = True
            self.calls[suffix] = Call(self._walk, node, frame, in_exit_handler=suffix == ".onExit")
        return self.calls[suffix]

    def _scope(self, hook: Json, call: Call, scope_for: ScopeFor | None) -> Scope | None:
        if scope_for is None or call.node.call_place is None:
            return None
        text = go_json.marshal(hook)
        self._walk.globals.read(text, self._owner.unit)
        self._walk.budget.spend(5)
        return scope_for(text, call.node.call_place)

    def _holds(self, hook: Json, call: Call, scope: Scope | None) -> bool:
        walk = self._walk
        variables = scope.variables if scope else walk.globals.values
        try:
            return conditions.holds(hook["expression"], variables, walk.release, walk.table.now)
        except ArgoError as error:
            text = f"The condition of `{call.node.display_name}` cannot be evaluated: {first_line(error.cause)}."
            place = call.node.call_place and call.node.call_place.at("expression")
            raise Fault(error.message, Reason(ReasonCode.HOOK_BROKEN, text, "hooks", place)) from None

    def _visit(self, call: Call, hook: Json, holder: Json, scope: Scope | None) -> Work[LiveNode]:
        arguments, log = self._arguments(hook, holder, scope)
        node = yield from call.visit(hook | {"arguments": arguments}, log)
        self._stay_awake(call)
        return node

    def _stay_awake(self, call: Call) -> None:
        """A running hook is called in every pass, and fails if it then finds `spec.parallelism` used up."""
        if self._walk.is_limited and call.node.phase not in FULFILLED:
            self._owner.unit.wake()

    def _arguments(self, hook: Json, holder: Json, scope: Scope | None) -> tuple[Json, dict[str, TagUse]]:
        """`resolveExitTmplArgument`, which adds the owner's output parameters but not its exit code."""
        arguments = hook.get("arguments", {})
        log: dict[str, TagUse] = {}
        if scope is None or not arguments:
            return arguments, log
        walk = self._walk
        if outputs := speaker(self._owner, walk.table).outputs:
            scope.facts.add_outputs(f"{scope.frame.prefix}.{holder['name']}", outputs, empty="")
        text = go_json.marshal(scope.without_absent(arguments), False)
        text = tags.replace_references(text, scope.variables, walk.release, (), now=walk.table.now, log=log)
        return scope.with_artifacts(json.loads(text), "unable to resolve references: "), log
