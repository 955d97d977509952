"""Lifecycle hooks and exit handlers (`hooks.go`, `exit_handler.go`)."""

import json
from collections.abc import Callable

from playground.argo import tags
from playground.argo.controller import conditions, quirks
from playground.argo.controller.call import TemplateCall
from playground.argo.controller.errors import ExplainedError, first_line
from playground.argo.controller.scope.boundary import CallContext
from playground.argo.controller.scope.local_scope import LocalScope
from playground.argo.controller.state.links import reporting_node
from playground.argo.controller.state.nodes import CallSite, LiveNode
from playground.lang.go import json as go_json
from playground.model.document import Json, Place
from playground.model.errors import ArgoError
from playground.model.reason_codes import ReasonCode
from playground.model.records import Details, Reason, TagUse
from playground.support.work import Work

ScopeFor = Callable[[str, Place], LocalScope]
"""Gives the scope in which a hook's text is read."""


def exit_hook(holder: Json, workflow_arguments: Json) -> Json | None:
    """`onExit` comes before `hooks.exit`. With no arguments of its own, a handler gets the workflow's."""
    hook: Json | None = {"template": holder["onExit"]} if holder.get("onExit") else holder.get("hooks", {}).get("exit")
    if hook is None or hook.get("arguments"):
        return hook
    return hook | {"arguments": workflow_arguments}


class Hooks:
    """The hooks of one node: a step's, a task's or the workflow's."""

    def __init__(self, context: CallContext, owner: LiveNode) -> None:
        self._context = context
        self._state = context.state
        self._owner = owner
        self.calls: dict[str, TemplateCall] = {}

    def run(self, holder: Json, scope_for: ScopeFor | None = None) -> Work[bool]:
        """Start each hook whose condition holds, and continue those started. Returns whether all of them are done."""
        done = True
        for name, hook in holder.get("hooks", {}).items():
            if name == "exit":
                continue
            call = self._call(f".hooks.{name}", "hooks", name)
            if not hook.get("expression"):
                raise ArgoError(f"Expression required for hook {call.node.name}")
            scope = self._scope(hook, call, scope_for)
            if self._holds(hook, call, scope) or call.node.phase:
                has_outputs = reporting_node(self._owner, self._state.table).outputs is not None
                node = yield from self._visit(call, hook, holder, scope if has_outputs else None)
                self._state.table.link(self._owner, call.node)
                done &= node.fulfilled
        return done

    def run_exit(self, holder: Json, scope_for: ScopeFor) -> Work[bool]:
        """Run the exit handler of a completed step or task. Returns whether it is done, or there is none."""
        table = self._state.table
        if (hook := exit_hook(holder, self._state.spec.get("arguments", {}))) is None:
            return True
        if self._state.round.stops(in_exit_handler=True):
            return True
        reporting_node(self._owner, table)  # which panics if an earlier pass linked a handler that it could not start
        call = self.exit_call(holder)
        scope = self._scope(hook, call, scope_for)
        if hook.get("expression") and not self._holds(hook, call, scope):
            return True
        arguments, log = self._arguments(hook, holder, scope)
        try:
            node = yield from call.visit(hook | {"arguments": arguments}, log)
        except ArgoError:
            table.link(self._owner, call.node)
            quirks.note_unstarted_handler(table, self._owner, call.node)
            raise
        table.link(self._owner, call.node)
        self._keep_visiting(call)
        return node.fulfilled

    def exit_call(self, holder: Json) -> TemplateCall:
        return self._call(".onExit", *(["onExit"] if holder.get("onExit") else ["hooks", "exit"]))

    def _call(self, suffix: str, *keys: str) -> TemplateCall:
        if suffix not in self.calls:
            owner, boundary = self._owner, self._context.caller
            place = owner.call.place.at(*keys) if boundary and owner.call.place else self._state.workflow.place(*keys)
            node = LiveNode(
                owner.name + suffix,
                CallSite(owner.call.site + suffix, item=owner.call.item, place=place, is_hook=True),
                owner.work_item,
                parent=owner if boundary else None,
                boundary=owner.boundary,
                hooked=True,
            )
            context = self._context._replace(in_exit_handler=suffix == ".onExit")
            self.calls[suffix] = TemplateCall(context, self._state.table.claim(node))
        return self.calls[suffix]

    def _scope(self, hook: Json, call: TemplateCall, scope_for: ScopeFor | None) -> LocalScope | None:
        if scope_for is None or call.node.call.place is None:
            return None
        text = go_json.marshal(hook)
        self._state.globals.read(text, self._owner.work_item)
        self._state.budget.spend(5)
        return scope_for(text, call.node.call.place)

    def _holds(self, hook: Json, call: TemplateCall, scope: LocalScope | None) -> bool:
        state = self._state
        variables = scope.variables if scope else state.globals.values
        try:
            return conditions.holds(hook["expression"], variables, state.release, state.table.now)
        except ArgoError as error:
            text = f"The condition of `{call.node.display_name}` cannot be evaluated: {first_line(error.cause)}."
            place = call.node.call.place and call.node.call.place.at("expression")
            raise ExplainedError(
                error.message, Reason(ReasonCode.HOOK_BROKEN, text, "hooks", place, Details(cause=error.cause))
            ) from None

    def _visit(self, call: TemplateCall, hook: Json, holder: Json, scope: LocalScope | None) -> Work[LiveNode]:
        arguments, log = self._arguments(hook, holder, scope)
        node = yield from call.visit(hook | {"arguments": arguments}, log)
        self._keep_visiting(call)
        return node

    def _keep_visiting(self, call: TemplateCall) -> None:
        """A running hook is called in every pass, and fails if it then finds `spec.parallelism` used up."""
        if self._state.parallelism.is_limited and not call.node.fulfilled:
            self._owner.wake()

    def _arguments(self, hook: Json, holder: Json, scope: LocalScope | None) -> tuple[Json, dict[str, TagUse]]:
        """`resolveExitTmplArgument`, which adds the owner's output parameters but not its exit code."""
        arguments = hook.get("arguments", {})
        log: dict[str, TagUse] = {}
        if scope is None or not arguments:
            return arguments, log
        state = self._state
        if outputs := reporting_node(self._owner, state.table).outputs:
            scope.local.add_outputs(f"{scope.boundary.prefix}.{holder['name']}", outputs, empty="")
        text = go_json.marshal(scope.without_absent(arguments), False)
        text = tags.replace_references(text, scope.variables, state.release, (), now=state.table.now, log=log)
        return scope.with_artifacts(json.loads(text), "unable to resolve references: "), log
