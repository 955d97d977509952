"""One call of a template (`executeTemplate`): bind it, let it in, retry it, and run its body."""

from collections.abc import Mapping

from playground.argo.controller import binding, parallelism, pods, retry, retry_variables, suspend, timeouts
from playground.argo.controller.binding import Bound, Form
from playground.argo.controller.endless import Lookout
from playground.argo.controller.faults import Fault, TooDeep, explain
from playground.argo.controller.frame import Frame
from playground.argo.controller.global_scope import Reading
from playground.argo.controller.links import leaves_fulfilled
from playground.argo.controller.nodes import LiveNode
from playground.argo.controller.walk import Walk
from playground.argo.templates import POD_TYPES
from playground.model.document import Json
from playground.model.errors import ArgoError
from playground.model.phases import FULFILLED, NodeType, Phase
from playground.model.reason_codes import ReasonCode
from playground.model.records import Attempt, Decision, Details, Reason, Strategy, TagUse
from playground.support.work import Work

MAX_DEPTH = 100


class Call:
    """It lasts from pass to pass only to remember what Argo works out anew each time."""

    __slots__ = ("_bound", "_form", "_holder", "_in_exit_handler", "_lookout", "_reading", "caller", "node", "walk")

    _bound: Bound
    _form: Form

    def __init__(self, walk: Walk, node: LiveNode, caller: Frame | None, in_exit_handler: bool) -> None:
        self.walk = walk
        self.node = node
        self.caller = caller
        self._in_exit_handler = in_exit_handler
        self._holder: Json | None = None
        self._reading: Reading | None = None
        self._lookout: Lookout | None = None

    def visit(self, holder: Json, tags: Mapping[str, TagUse] = {}) -> Work[LiveNode]:
        """`holder` is the step, task or hook, with its arguments resolved; `tags` says how they were."""
        walk, node = self.walk, self.node
        if walk.budget.step():
            yield walk.progress
        walk.depth += 1
        try:
            if holder != self._holder or walk.depth >= MAX_DEPTH or walk.globals.is_stale(self._reading):
                self._bind(holder, tags)
            if node.phase in FULFILLED:
                return node
            template = self._bound.data
            if "timeout" in template:
                timeouts.enforce(walk, node, template, self._form.template.place)
            parallelism.admit(walk, node, template, self.caller)
            strategy = template.get("retryStrategy", walk.spec.get("retryStrategy"))
            if strategy is None:
                return (yield from self._run_body(node, self._bound, None))
            return (yield from self._run_attempt(holder, strategy))
        finally:
            walk.depth -= 1

    def _bind(self, holder: Json, tags: Mapping[str, TagUse]) -> None:
        walk, node = self.walk, self.node
        log = dict(tags)
        try:
            if walk.depth >= MAX_DEPTH:
                raise self._too_deep()
            scope = self.caller.form.template.scope if self.caller else walk.library.root
            form = self._form = binding.form_of(walk, walk.library.resolve(scope, holder, node.call_place))
            node.template, node.place = form.data.get("name", ""), form.template.place
            arguments = holder.get("arguments", {})
            # A pod is made once, so only other templates need waking when a variable that they read moves.
            watcher = None if form.type in POD_TYPES else node.unit
            self._reading = walk.globals.read(str(arguments), watcher, form.moving)
            self._holder = None
            self._bound = binding.bind(walk, form, arguments, self._names(holder), log)
            self._holder = holder
        except ArgoError as error:
            if not node.phase:
                node.tags = log
            self._fail(node, error)
            raise
        if not node.phase:
            node.quiet = form.type in POD_TYPES and "timeout" not in form.data and "hooks" not in holder
            node.tags = log

    def _names(self, holder: Json) -> dict[str, str]:
        walk, form, node = self.walk, self._form, self.node
        is_task = self.caller is not None and self.caller.prefix == "tasks" and not node.is_hook
        names = {"node.name": node.name, "tasks.name" if is_task else "steps.name": holder.get("name", "")}
        # Up to 3.5 this is settled before `templateDefaults` is merged, so a default strategy comes too late.
        seen = form.data if walk.release.pod_name_follows_default_strategy else form.template.data
        if form.type in POD_TYPES and "retryStrategy" not in seen and "retryStrategy" not in walk.spec:
            names["pod.name"] = walk.table.pod_name_of(node)
        return names

    def _too_deep(self) -> TooDeep:
        address = f"https://argo-workflows.readthedocs.io/en/{self.walk.release.docs_version}/scaling/"
        text = f"Argo stops at {MAX_DEPTH} nested calls, and each retry that it starts at once counts as one."
        reason = Reason(ReasonCode.TOO_DEEP, text, "", self.node.call_place or self.node.place)
        return TooDeep(f"Maximum recursion depth exceeded. See {address}#maximum-recursion-depth", reason)

    def _fail(self, node: LiveNode, error: ArgoError) -> None:
        """A fault before the body makes a node of type Skipped, if there is none yet."""
        reason = explain(error, node.place or node.call_place)
        if node.phase:
            self.walk.table.mark(node, Phase.ERROR, error.message, reason)
        else:
            self.walk.table.create(node, NodeType.SKIPPED, Phase.ERROR, error.message, reason)

    def _run_body(self, node: LiveNode, bound: Bound, cut_off: int | None) -> Work[LiveNode]:
        walk, form = self.walk, self._form
        if not node.phase:
            node.inputs, node.variables = bound.inputs, (walk.globals.values, bound.variables)
        try:
            if form.type in ("steps", "dag"):
                return (yield from self._frame(node, bound).visit())
            if form.type == "suspend":
                suspend.visit(walk, node, bound.data, form.template.place)
            elif not node.phase or pods.takes_over(node, form):
                pods.start(walk, node, form, bound, self.caller, cut_off, self._in_exit_handler)
        except ArgoError as error:
            walk.table.mark(node, Phase.ERROR, error.message, node.reason or explain(error, node.place))
            strategy = bound.data.get("retryStrategy", walk.spec.get("retryStrategy"))
            if strategy is None:
                raise
            if retry.policy_of(strategy) not in ("Always", "OnError", "OnTransientError"):
                self._record_passed_up(node, strategy)
                raise
        return node

    def _frame(self, node: LiveNode, bound: Bound) -> Frame:
        if node.body is None:
            # These call templates in turn, so they cannot be imported above.
            from playground.argo.controller import dag, steps

            kind = steps.Steps if self._form.type == "steps" else dag.Dag
            if not node.phase:
                self.walk.table.create(node, kind.node_type, Phase.RUNNING)
            node.body = kind(self.walk, node, self._form, bound, self._in_exit_handler)
        frame: Frame = node.body
        frame.rebind(bound)
        return frame

    def _run_attempt(self, holder: Json, settings: Json) -> Work[LiveNode]:
        walk, node = self.walk, self.node
        if not node.phase:
            node.inputs, node.retried = self._bound.inputs, node.hooked  # a hook shares one flag with its attempts
            walk.table.create(node, NodeType.RETRY, Phase.RUNNING)
        if node.strategy is None or node.strategy.data != settings:
            node.strategy = Strategy(settings, self._form.strategy_layers)

        cut_off = None
        last = node.attempts[-1] if node.attempts else None
        if last and last.phase in FULFILLED:
            ruling = self._decide(last, node.strategy)
            if ruling.decision.action == "wait":
                return node
            # From 3.7 a Retry that ends over an unfinished descendant falls through, and starts one more attempt.
            if node.phase in FULFILLED and (not walk.release.waits_for_descendants or leaves_fulfilled(node)):
                node.outputs = last.outputs
                return node
            cut_off, last = ruling.cut_off, None
        if last and (self._form.type in POD_TYPES or not (last.parent is node or last.is_hook)):
            if last.is_hook and not last.has_stray_pod and self._form.type in pods.MADE_FOR_ANY_NODE:
                self._start_stray(last)
            return node  # a pod runs by itself

        attempt = last or self._next_attempt()
        shown = yield from self._run_body(attempt, self._bind_attempt(attempt), cut_off)
        if node.phase in FULFILLED or shown.phase not in FULFILLED:
            return node
        try:
            return (yield from self.visit(holder))
        except ArgoError as error:
            walk.table.mark(shown, Phase.ERROR, error.message)
            raise

    def _start_stray(self, hook: LiveNode) -> None:
        walk, node, bound = self.walk, self.node, self._bound
        hook.has_stray_pod = True
        stray = LiveNode(
            hook.name, hook.site, node.unit, node, item=node.item, template=node.template, place=node.place
        )
        variables = retry_variables.for_body(walk, node.attempts, len(node.attempts) - 1)
        local = variables | {"pod.name": walk.table.pod_name_of(stray)}
        try:
            bound = binding.substitute(walk, bound.data, bound.text, local, {})
            pods.start_stray(walk, stray, hook, self._form, bound, self.caller, self._in_exit_handler)
        except ArgoError as error:
            walk.table.mark(hook, Phase.ERROR, error.message, explain(error, node.place))

    def _decide(self, last: LiveNode, strategy: Strategy) -> retry.Ruling:
        walk, node = self.walk, self.node
        try:
            ruling = retry.Hearing(walk, node, strategy).rule()
        except Fault as fault:
            if last.attempt:
                last.attempt.decision = Decision("error", fault.reason)
            walk.table.mark(node, Phase.ERROR, fault.message, fault.reason)
            raise
        decision = ruling.decision
        if decision.action == "retry":
            self._lookout = self._lookout or Lookout()
            self._lookout.before_retry(walk, node, strategy, self._bound.text)
        if last.attempt:
            last.attempt.decision = decision
        if last.is_hook:
            text = f"Argo took the hook `{last.display_name}` for the latest attempt, because it has a retry strategy."
            node.reason = Reason(
                ReasonCode.HOOK_TAKEN_FOR_ATTEMPT, text, "hooks", last.call_place, Details(child=last.name)
            )

        if decision.action == "succeed":
            node.outputs = last.outputs
            walk.table.mark(node, Phase.SUCCEEDED)
        else:
            if ruling.until is not None and ruling.message != node.message:
                walk.at(ruling.until, node.unit.wake)
            walk.table.mark(node, last.phase if decision.action == "stop" else Phase.RUNNING, ruling.message)
        return ruling

    def _next_attempt(self) -> LiveNode:
        node = self.node
        name = f"{node.name}({len(node.attempts)})"
        attempt = LiveNode(name, node.site, node.unit, node, node.boundary, node.step, node.item, node.call_place)
        attempt.retried, attempt.hooked, attempt.quiet = True, node.hooked, node.quiet
        attempt.template, attempt.place = node.template, node.place
        return attempt

    def _bind_attempt(self, attempt: LiveNode) -> Bound:
        walk, node, bound = self.walk, self.node, self._bound
        is_new = not attempt.phase
        variables = retry_variables.for_body(walk, node.attempts, len(node.attempts) - (not is_new))
        if is_new:
            attempt.attempt = Attempt(len(node.attempts), variables)
            walk.table.link(node, attempt)
        elif attempt.body and attempt.body.source == (bound.text, variables):
            return attempt.body.bound  # type: ignore[no-any-return]

        local = variables
        if self._form.type in POD_TYPES:
            local = variables | {"pod.name": walk.table.pod_name_of(attempt)}
        log = dict(node.tags)
        try:
            result = binding.substitute(walk, bound.data, bound.text, local, log)
        except ArgoError as error:
            self._fail(attempt, error)
            raise
        finally:
            if is_new:
                attempt.tags = log
        if attempt.body:
            attempt.body.source = (bound.text, variables)
        return result

    def _record_passed_up(self, attempt: LiveNode, strategy: Json) -> None:
        if attempt.attempt and self.node.strategy:
            text = f"Not retried: the phase is Error, and {retry.describe_policy(strategy)} covers only Failed."
            place = self.node.strategy.place("retryPolicy")
            attempt.attempt.decision = Decision(
                "error", Reason(ReasonCode.ERROR_PASSED_UP, text, "retryStrategy.retryPolicy", place)
            )
