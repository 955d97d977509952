"""The two ways to play a drawn run: pod by pod through the controller, or put together from its calls."""

import math
from collections.abc import Callable, Hashable
from typing import NamedTuple

from playground.argo import run as argo_run
from playground.argo.controller.pods.reconciliation import LOST_RESULT_TIMEOUT
from playground.argo.controller.state.run_state import RunOptions
from playground.chance.calls import NeedsPlainRun
from playground.chance.draws import DrawnCall, DrawnScript, Jobs, Site, SureCall
from playground.chance.parts import ComposedRun, Part
from playground.chance.plan import CallsMeet, Planner
from playground.chance.tally import RunRecord, Usage
from playground.model.phases import COMPLETED, Phase
from playground.model.result import Node, Result
from playground.support.work import Work

_DEADLINE_MARGIN = 3  # seconds before the workflow's deadline from which Argo stops or refuses pods


class PlayedRun(NamedTuple):
    record: RunRecord
    calls: list[DrawnCall]


class PlainPlayer:
    """Plays runs through the controller."""

    def __init__(self, accepted: argo_run.Accepted, jobs: Jobs) -> None:
        self._accepted, self._jobs = accepted, jobs

    def play(self, key: bytes) -> Work[PlayedRun]:
        result, calls = yield from self.result(lambda site: DrawnCall(site, key))
        return PlayedRun(RunRecord.of(result), calls)

    def result(self, make_call: Callable[[Site], DrawnCall]) -> Work[tuple[Result, list[DrawnCall]]]:
        def call_for(template: str, step: str | None, item: int | None, name: str) -> DrawnCall | None:
            site = self._jobs.site(template, step, item, name)
            return site and make_call(site)

        script = DrawnScript(self._accepted.scenario.failures, call_for)
        result = yield from argo_run.play(self._accepted, RunOptions(script=script))
        return result, [call for call in script.calls.values() if call.attempts]


class ComposingPlayer:
    """Puts runs together from their calls. Making one raises CallsMeet if the workflow does not allow that."""

    def __init__(self, accepted: argo_run.Accepted, jobs: Jobs, without_failures: Result) -> None:
        if without_failures.phase != Phase.SUCCEEDED:
            raise CallsMeet("the run does not succeed even when no job fails")
        self._workflow, self._plain = accepted.workflow, PlainPlayer(accepted, jobs)
        self._handler_name = f"{accepted.workflow.name}.onExit"
        self._planner = Planner(accepted, jobs)
        self._entrypoint = self._planner.plan(without_failures, without_failures.children[None][0])
        self._handlers: dict[Phase, Part | None] = {}  # by the entrypoint's phase; None if it cannot be planned
        self._has_handler = (handler := self._handler_in(without_failures)) is not None
        if handler:
            plan = self._planner.plan(without_failures, handler)
            phases = [Phase.SUCCEEDED] if self._planner.heeds_status(without_failures) else COMPLETED
            self._handlers = dict.fromkeys(phases, plan)

    def play(self, key: bytes) -> Work[tuple[PlayedRun, set[Hashable]]]:
        """The run, and the ways in which its steps failed. Raises NeedsPlainRun."""
        run = ComposedRun(key)
        end, failure = self._entrypoint.play(0, run)
        if self._has_handler and end < math.inf:
            handler = yield from self._handler(failure.phases if failure else frozenset({Phase.SUCCEEDED}), key)
            end, failure_of_handler = handler.play(end, run)
            failure = failure or failure_of_handler
        if not self._workflow.release.nodes_await_task_results:
            end = max(end, run.lost_at + LOST_RESULT_TIMEOUT)
        deadline = self._workflow.spec.get("activeDeadlineSeconds")
        if deadline is not None and end + _DEADLINE_MARGIN > deadline:
            raise NeedsPlainRun("reach the workflow's `activeDeadlineSeconds`")
        if len(run.stuck) > 1:
            raise NeedsPlainRun
        if run.stuck:
            record = RunRecord(run.stuck.pop())
        else:
            usage = Usage(run.pods, run.byte_seconds, run.millicore_seconds)
            record = RunRecord(failure and failure.blame, int(end), usage)
        return PlayedRun(record, run.calls), {*run.failed} or {Phase.SUCCEEDED}

    def _handler(self, phases: frozenset[Phase], key: bytes) -> Work[Part]:
        """The exit handler may do something else for each phase, which the first run with that phase shows."""
        phase = min(phases)
        if len(phases) == 1 and phase not in self._handlers:
            result, _ = yield from self._plain.result(
                lambda site: (SureCall if site.name.startswith(self._handler_name) else DrawnCall)(site, key)
            )
            node = self._handler_in(result)
            try:
                is_usable = node and not result.unfinished and result.phase == phase
                self._handlers[phase] = self._planner.plan(result, node) if node and is_usable else None
            except CallsMeet:
                self._handlers[phase] = None
        handler = self._handlers.get(phase)
        if handler is None or any(self._handlers.get(each) != handler for each in phases):
            raise NeedsPlainRun
        return handler

    def _handler_in(self, result: Result) -> Node | None:
        return result.by_name.get(self._handler_name)
