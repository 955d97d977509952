"""What a call of a pod template does after each history of outcomes, as learnt from real runs of that call alone."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from playground.argo import run as argo_run
from playground.argo.controller.state.run_state import RunOptions
from playground.argo.templates import Library
from playground.chance import blame
from playground.chance.blame import Blame
from playground.chance.draws import SUCCEEDS, DrawnCall, DrawnScript, JobModel
from playground.chance.tally import Usage, millicores
from playground.explain import nodes
from playground.lang.go import duration
from playground.model.document import Json
from playground.model.errors import ArgoError
from playground.model.phases import NodeType, Phase
from playground.model.reason_codes import ReasonCode
from playground.model.result import Node, Result
from playground.model.timeline import PodRun
from playground.support.work import checkpoint, run_to_end

UNDER_MAX_DURATION = "have a pod fail under a `maxDuration`"

_CALLER = "playground-calls-one-template"
_STAYS_PENDING = ("rejected", "init-error", "lost")


class NeedsPlainRun(Exception):
    """This run does something that cannot be put together from its calls. `why` can follow "because they"."""

    def __init__(self, why: str = "take a course that the run without failures does not show") -> None:
        self.why = why


class CallEnding(NamedTuple):
    phase: Phase  # Pending if it waits for ever
    blame: Blame | None = None


class PodTime(NamedTuple):
    seconds: int  # from its creation to its end
    wait: int  # the backoff that follows


class PlayedCall(NamedTuple):
    ending: CallEnding
    seconds: int
    pods: int
    byte_seconds: int
    millicore_seconds: int
    lost_at: int | None  # when a pod of it was last lost


@dataclass(slots=True, eq=False)
class _NextPod:
    """The pod that follows some history of outcomes, and for each outcome of its own the wait and what comes next."""

    memory: int | None  # what its need is held against
    request: int
    millicores: int
    deadline: float
    after: dict[int, "tuple[int, _NextPod | CallEnding | None]"] = field(default_factory=dict)  # None: a plain run


class CallModel:
    """The calls of one template with the same job and the same deciding inputs.

    Where time feeds the retry decisions, what was learnt holds only as far as time cannot have mattered, and other
    calls are played by the controller each time.
    """

    def __init__(self, accepted: argo_run.Accepted, call: Node, template: Json, job: JobModel, reads_time: bool):
        self._alone = _calling_only(accepted, call, template)
        self._outcomes = job.outcomes
        self._first: _NextPod | None = None
        self.window = _max_duration(call)
        waits = any(each.pending or each.container or each.kind in _STAYS_PENDING for each in job.outcomes)
        self._is_timed = (
            reads_time
            or any(outcome.kind == "image-pull" for outcome in job.outcomes)
            or (waits and not template.keys().isdisjoint(("timeout", "pendingTimeout")))
        )

    def play(self, call: DrawnCall) -> PlayedCall:
        """Raises NeedsPlainRun."""
        step: _NextPod | CallEnding | None = self._first
        now = byte_seconds = millicore_seconds = 0
        lost_at, attempts = None, call.attempts
        while type(step) is _NextPod:
            key, seconds, _ = attempt = call.draw(step.memory)
            attempts.append(attempt)
            outcome = self._outcomes[key]
            if seconds > step.deadline:
                key, seconds = ~key, int(step.deadline)
            if key not in step.after:
                return self._play_for_real(call)
            now += outcome.pending + seconds
            byte_seconds += seconds * step.request
            millicore_seconds += seconds * step.millicores
            if key > 0 and outcome.kind == "lost":
                lost_at = now
            wait, step = step.after[key]
            now += wait
        if not attempts or now >= self.window:
            return self._play_for_real(call)
        if not isinstance(step, CallEnding):
            raise NeedsPlainRun
        return PlayedCall(step, now, len(attempts), byte_seconds, millicore_seconds, lost_at)

    def pod_times(self, call: DrawnCall) -> list[PodTime]:
        """Those of a call that has been played. Raises NeedsPlainRun unless they would be the same after any delay."""
        step: _NextPod | CallEnding | None = self._first
        times = []
        for key, seconds, _ in call.attempts:
            outcome = self._outcomes[key]
            if not isinstance(step, _NextPod) or outcome.kind == "lost":
                raise self._irregular()
            if seconds > step.deadline:
                key, seconds = ~key, int(step.deadline)
            wait, step = step.after.get(key, (0, None))
            times.append(PodTime(outcome.pending + seconds, wait))
        if not isinstance(step, CallEnding) or step.phase == Phase.PENDING:
            raise self._irregular()
        return times

    def _irregular(self) -> NeedsPlainRun:
        return NeedsPlainRun(UNDER_MAX_DURATION) if self.window < math.inf else NeedsPlainRun()

    def _play_for_real(self, call: DrawnCall) -> PlayedCall:
        checkpoint()
        call.attempts.clear()
        result = run_to_end(argo_run.play(self._alone, RunOptions(script=DrawnScript((), lambda *_: call))))
        group = next((node for node in result.nodes if node.type == NodeType.STEP_GROUP), None)
        if group is None or group.name not in result.children:
            raise NeedsPlainRun
        node = result.children[group.name][0]
        pods, is_regular = _regular_pods(result, node)
        ending = _ending(result, group, node, call) if is_regular else None
        seconds = group.finished_at or 0
        succeeded = ending is not None and not ending.blame
        is_timeless = self.window == math.inf or (succeeded and seconds < self.window)
        if is_timeless and (not self._is_timed or (succeeded and len(pods) == 1)):
            self._learn(pods, call, ending, seconds)
        if ending is None:
            raise self._irregular()
        losses = [pod.finished_at for pod in pods if pod.played.outcome and pod.played.outcome.kind == "lost"]
        return PlayedCall(ending, seconds, *Usage.of(pods, seconds), losses[-1] if losses else None)

    def _learn(self, pods: Sequence[PodRun], call: DrawnCall, ending: CallEnding | None, ends_at: int) -> None:
        played = list(zip(pods, call.attempts, strict=False))  # a pod that no node takes draws nothing
        steps = [
            _NextPod(
                attempt.memory, run.pod.memory_request or 0, millicores(run.pod), run.pod.active_deadline or math.inf
            )
            for run, attempt in played
        ]
        if not steps:
            return
        step: _NextPod | CallEnding | None = self._first or steps[0]
        self._first = self._first or steps[0]
        for number, (run, attempt) in enumerate(played, 1):
            if not isinstance(step, _NextPod):
                return
            key = ~attempt.outcome if attempt.seconds > step.deadline else attempt.outcome
            starts_at, following = (pods[number].created_at, steps[number]) if steps[number:] else (ends_at, ending)
            _, step = step.after.setdefault(key, (max(starts_at - (run.finished_at or 0), 0), following))


def _regular_pods(result: Result, call: Node) -> tuple[list[PodRun], bool]:
    """The call's pods up to the first attempt that got none, and whether there is no such attempt."""
    pods: list[PodRun] = []
    for attempt in nodes.attempts_of(result, call) or [call]:
        if not attempt.pod_runs:
            return pods, False
        pods += attempt.pod_runs
    return pods, True


def _ending(result: Result, group: Node, node: Node, call: DrawnCall) -> CallEnding | None:
    """None unless the call's caller sees nothing of it but a phase and the usual outputs."""
    if result.unfinished:
        blamed = blame.of_run(result)
        return CallEnding(Phase.PENDING, blamed) if blamed and blamed.fault == ReasonCode.NO_ROOM else None
    if group.phase == Phase.ERROR or (group.reason and group.reason.rule != ReasonCode.CHILD_FAILED):
        return None
    if any(pod.stopped or pod.finished_at is None for pod in result.pod_runs):
        return None
    if node.phase == Phase.SUCCEEDED:
        return CallEnding(node.phase) if call.attempts[-1].outcome == SUCCEEDS else None
    return CallEnding(node.phase, blame.of_node(result, node))


def _max_duration(call: Node) -> float:
    """The seconds within which a call that succeeds has not been touched by its `maxDuration`."""
    backoff = call.strategy.data.get("backoff", {}) if call.strategy else {}
    try:
        return (
            duration.parse(str(backoff["maxDuration"])) // duration.SECOND - 1 if "maxDuration" in backoff else math.inf
        )
    except ArgoError:
        return 0


def _calling_only(accepted: argo_run.Accepted, call: Node, template: Json) -> argo_run.Accepted:
    """The workflow with an entrypoint that makes this one call, and with no deadline or exit handler."""
    assert call.place
    workflow, document = accepted.workflow, call.place.document
    own = accepted.library.root.templates.get(call.template)
    reference = {"name": document.name, "template": call.template, "clusterScope": document.kind.startswith("Cluster")}
    step = {
        "name": call.step or "call",
        **({"template": call.template} if own and own.place == call.place else {"templateRef": reference}),
        "arguments": _arguments(call.inputs, template),
    }
    # Its own `limit` keeps a default strategy from running the call twice.
    caller = {"name": _CALLER, "steps": [[step]], "retryStrategy": {"limit": 0}}
    spec = {
        key: value for key, value in workflow.spec.items() if key not in ("onExit", "hooks", "activeDeadlineSeconds")
    }
    spec |= {"entrypoint": _CALLER, "templates": [*spec.get("templates", ()), caller]}
    workflow = replace(workflow, spec=spec)
    return accepted._replace(workflow=workflow, library=Library(workflow))


def _arguments(inputs: Mapping[str, str], template: Json) -> Json:
    artifacts = template.get("inputs", {}).get("artifacts", ())
    return {
        "parameters": [{"name": name, "value": value} for name, value in inputs.items()],
        "artifacts": [{"name": artifact["name"], "raw": {"data": "1"}} for artifact in artifacts],
    }
