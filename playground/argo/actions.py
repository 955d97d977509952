"""A scenario's `actions`: `argo stop` and `terminate` during a run, and `argo retry` after it."""

from collections import deque
from functools import partial

from playground.argo.controller.pods import reconciliation
from playground.argo.controller.state.run_state import Round, RunState
from playground.argo.manual_retry import RetryPlan, plan_retry
from playground.argo.workflow import spec_after_retry
from playground.model.errors import ArgoError
from playground.model.reason_codes import ReasonCode
from playground.model.records import Details, Reason
from playground.model.result import AppliedAction, Result
from playground.model.scenario import Action
from playground.support import words


class Actions:
    """Runs the actions in order, and records those that took place."""

    def __init__(self, state: RunState) -> None:
        self._state = state
        self._to_come = deque(state.scenario.actions)
        self._parameters: dict[str, str] = {}  # those that the retries so far have set
        self.applied: list[AppliedAction] = []
        # In a recorded run the field was set by `argo stop` on the way, and the replay has that as an action.
        if (strategy := state.spec.get("shutdown")) in ("Stop", "Terminate") and state.scenario.replay is None:
            state.round.shutdown = strategy

    def schedule_shutdowns(self) -> None:
        """Schedule the stops and terminations that come before the next retry."""
        state, time = self._state, self._state.table.now
        while self._to_come and self._to_come[0].do != "retry":
            action = self._to_come.popleft()
            if action.at >= state.round.started_at:
                time = max(time, action.at)
                state.round.will_shut_down = True
                state.events.schedule(time, partial(self._shut_down, action, state.round), late=True)

    def _shut_down(self, action: Action, meant_for: Round) -> None:
        if meant_for is self._state.round:
            meant_for.shutdown = "Stop" if action.do == "stop" else "Terminate"
            self.applied.append(AppliedAction(action, self._state.table.now))

    def retry(self, ended: Result) -> bool:
        """Run the next `argo retry` on a workflow that has ended. Returns whether the workflow runs again."""
        if ended.unfinished or not self._to_come:
            return False
        state, action = self._state, self._to_come.popleft()
        time = ended.duration + action.after
        try:
            plan = plan_retry(state.table, ended.phase, action, state.release)
        except ArgoError as error:
            text = f"Argo refused `argo retry`: {words.sentence(error.cause or error.message)}"
            refusal = Reason(ReasonCode.RETRY_REFUSED, text, details=Details(cause=error.message))
            self.applied.append(AppliedAction(action, time, refusal=refusal))
            return False
        deleted, reset = (frozenset(node.name for node in nodes) for nodes in (plan.deleted, plan.reset))
        self.applied.append(AppliedAction(action, time, before=ended, deleted=deleted, reset=reset - deleted))
        self._restart(plan, action, time)
        return True

    def _restart(self, plan: RetryPlan, action: Action, time: int) -> None:
        state = self._state
        state.table.now = time
        for node in plan.deleted:
            if pod := state.pods.existing.get(node):
                reconciliation.delete(state, pod)
        state.table.restart(plan.deleted, plan.reset)
        state.notes.stalls.clear()
        state.round = Round(number=state.round.number + 1, started_at=time)
        self._parameters |= action.parameters
        state.use_spec(spec_after_retry(state.workflow, state.spec, self._parameters))
