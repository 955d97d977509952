"""A node that has attempts (the retry block of `executeTemplate`): which attempt runs, and with what variables."""

from playground.argo.controller import parallelism, quirks, synchronization
from playground.argo.controller.errors import ExplainedError
from playground.argo.controller.retry import variables as retry_variables
from playground.argo.controller.retry.decision import RetryDecider, RetryResult, describe_policy
from playground.argo.controller.retry.endless import EndlessRetryDetector
from playground.argo.controller.scope import binding
from playground.argo.controller.scope.binding import BoundTemplate
from playground.argo.controller.scope.boundary import Boundary, CallContext
from playground.argo.controller.state.links import leaves_fulfilled
from playground.argo.controller.state.nodes import LiveNode, NodeRecord
from playground.argo.controller.state.prepared_templates import PreparedTemplate
from playground.argo.templates import POD_TYPES
from playground.model.document import Json
from playground.model.phases import FAILED_OR_ERROR, NodeType, Phase
from playground.model.reason_codes import ReasonCode
from playground.model.records import Attempt, Decision, Details, Reason, Strategy


class RetryNode:
    """Applies each retry decision to the node, and makes its attempts."""

    __slots__ = ("_context", "_endless", "_node", "_state")

    def __init__(self, context: CallContext, node: LiveNode) -> None:
        self._context = context
        self._state = context.state
        self._node = node
        self._endless = EndlessRetryDetector()

    def next_to_visit(
        self, prepared: PreparedTemplate, bound: BoundTemplate, settings: Json
    ) -> tuple[LiveNode | None, int | None]:
        """The attempt whose body is to be visited, if any, and the time at which `maxDuration` stops a new one."""
        state, node = self._state, self._node
        if not node.phase:
            node.inputs = bound.inputs
            state.table.create(node, NodeType.RETRY, Phase.RUNNING)
        if node.hooked and node.created_in_pass == state.table.pass_number:
            node.retried = True  # a hook shares one flag with its attempts
        if node.record.strategy is None or node.record.strategy.data != settings:
            node.record.strategy = Strategy(settings, prepared.strategy_layers)
        if not node.links.attempts:
            return self._new_attempt(), None

        last, result = node.links.attempts[-1], None
        if self.is_over(last):
            result = self._decide(last, node.record.strategy, bound)
            if result.decision.action == "wait":
                return None, None
        elif last.daemoned and not node.daemoned:
            state.table.set_phase(node, last.phase, daemoned=True)
            state.table.mark(node, last.phase)
        if self._is_settled():
            node.outputs = last.outputs
            synchronization.release(state, node, bound.data)
            if result and not node.ended:
                node.wake()  # a daemon that is to be retried is made again once something after it runs
            return None, None
        if result:
            attempt = self._new_attempt()
            if (ended_at := last.pods.ended_at if last.finished_at is None else last.finished_at) is not None:
                parallelism.record_late_retry(state, attempt, ended_at + result.decision.waited)
            return attempt, result.cut_off
        if self._needs_visit(last, prepared):
            return last, None
        quirks.start_stray_pod(self._context, node, last, prepared, bound)
        return None, None

    def _is_settled(self) -> bool:
        """From 3.7 a Retry that ends over an unfinished descendant falls through, and starts one more attempt."""
        node = self._node
        if not node.fulfilled:
            return False
        is_failed_daemon = node.daemoned and node.phase in FAILED_OR_ERROR
        return not self._state.release.waits_for_descendants or is_failed_daemon or leaves_fulfilled(node)

    def is_over(self, attempt: LiveNode) -> bool:
        """Up to 3.6 an attempt that is a daemon is over as soon as it is ready."""
        return attempt.ended if self._state.release.daemons_can_fail else attempt.fulfilled

    def _needs_visit(self, attempt: LiveNode, prepared: PreparedTemplate) -> bool:
        """A pod runs by itself. Argo also takes a hook, or a later task with a strategy, for a running attempt."""
        if prepared.type not in POD_TYPES:
            return attempt.parent is self._node or attempt.call.is_hook
        return attempt.parent is self._node and not attempt.call.is_hook and attempt not in self._state.pods.existing

    def _decide(self, last: LiveNode, strategy: Strategy, bound: BoundTemplate) -> RetryResult:
        state, node = self._state, self._node
        try:
            result = RetryDecider(state, node, strategy).decide()
        except ExplainedError as error:
            if last.record.attempt:
                last.record.attempt.decision = Decision("error", error.reason)
            state.table.mark(node, Phase.ERROR, error.message, error.reason)
            raise
        decision = result.decision
        if decision.action == "retry":
            self._endless.before_retry(state, node, strategy, bound.text)
        if last.record.attempt:
            last.record.attempt.decision = decision
        if last.call.is_hook:
            text = f"Argo took the hook `{last.display_name}` for the latest attempt, because it has a retry strategy."
            node.record.reason = Reason(
                ReasonCode.HOOK_TAKEN_FOR_ATTEMPT, text, "hooks", last.call.place, Details(child=last.name)
            )

        if decision.action == "succeed":
            node.outputs = last.outputs
            state.table.mark(node, Phase.SUCCEEDED)
        else:
            if result.until is not None and result.message != node.message:
                state.events.schedule(result.until, node.wake)
            state.table.mark(node, last.phase if decision.action == "stop" else node.phase, result.message)
        return result

    def _new_attempt(self) -> LiveNode:
        node = self._node
        name = f"{node.name}({len(node.links.attempts)})"
        attempt = LiveNode(
            name,
            node.call._replace(is_hook=False) if node.call.is_hook else node.call,
            node.work_item,
            parent=node,
            boundary=node.boundary,
            template=node.template,
            hooked=node.hooked,
            retried=True,
            starts_silently=node.starts_silently,
            record=NodeRecord(place=node.record.place),
        )
        return self._state.table.claim(attempt)

    def bind(
        self, attempt: LiveNode, prepared: PreparedTemplate, bound: BoundTemplate, body: Boundary | None
    ) -> BoundTemplate:
        """The template with the retry variables replaced. `body` is that of a steps or DAG attempt that has begun."""
        state, node = self._state, self._node
        is_new = attempt not in node.links.children
        variables = retry_variables.for_body(state, node.links.attempts, len(node.links.attempts) - (not is_new))
        if is_new:
            attempt.record.attempt = Attempt(len(node.links.attempts), variables)
            state.table.link(node, attempt)
        elif attempt.record.attempt and (attempt.pods.first or attempt.current_wait) and not body:
            attempt.record.attempt = Attempt(attempt.record.attempt.index, variables)  # for a pod that is made later
        elif body and body.source == (bound.text, variables):
            return body.bound

        local = variables
        if prepared.type in POD_TYPES:
            local = variables | {"pod.name": state.table.pod_name_of(attempt)}
        log = dict(node.record.tags)
        try:
            substituted = binding.substitute(state, bound.data, bound.text, local, log)
        finally:
            if is_new or prepared.type in POD_TYPES:
                attempt.record.tags = log
        if body:
            body.source = (bound.text, variables)
        return substituted


def record_passed_up(retry: LiveNode, attempt: LiveNode, strategy: Json) -> None:
    """Record why no retry follows an error that is raised to the caller before the strategy is consulted."""
    if attempt.record.attempt and retry.record.strategy:
        text = f"Not retried: the phase is Error, and {describe_policy(strategy)} covers only Failed."
        place = retry.record.strategy.place("retryPolicy")
        reason = Reason(ReasonCode.ERROR_PASSED_UP, text, "retryStrategy.retryPolicy", place)
        attempt.record.attempt.decision = Decision("error", reason)
