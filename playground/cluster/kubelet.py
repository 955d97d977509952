"""The simulated scheduler and kubelet: they turn a pod's scripted outcome into a timeline of statuses.

An outcome is overridden if no node takes the pod, if the pod has less than it `needs`, or if a deadline comes first.
"""

from collections.abc import Collection
from dataclasses import replace
from typing import Literal, NamedTuple

from playground.cluster import pod_status, quantity
from playground.cluster.failure_script import Cursor, FailureScript, known_oom
from playground.cluster.hosts import Hosts
from playground.cluster.pod_status import EXECUTOR_ERROR, SIGTERM_EXIT, PodStatus
from playground.model.pod_summary import ContainerNames, InPlaceRetries
from playground.model.records import AppliedOutcome, Pod
from playground.model.scenario import FailureRule, Outcome, Scenario

TaskResult = Literal["none", "incomplete", "complete"]
"""The state of the WorkflowTaskResult that Argo's `wait` container files when it starts and completes as it ends."""


class PodEvent(NamedTuple):
    """A change in a pod's status."""

    at: int
    status: PodStatus
    task_result: TaskResult = "none"
    waits_for: Literal["", "node", "image"] = ""


class PodPlan(NamedTuple):
    """What will happen to a pod unless Argo stops it first."""

    played: AppliedOutcome
    host: str | None  # None if it is never scheduled, or if the scenario does not count its nodes
    events: tuple[PodEvent, ...]  # in order of time; the first is at the pod's creation
    containers: ContainerNames = ContainerNames()

    @property
    def status(self) -> PodStatus:
        """The last status."""
        return self.events[-1].status

    @property
    def ends_at(self) -> int | None:
        """None for a pod that waits or serves for ever."""
        return None if self.status.phase in ("Pending", "Running") else self.events[-1].at


class Kubelet:
    """Plans the pods of one run. It keeps each call site's position in its sequence of outcomes."""

    def __init__(self, scenario: Scenario, script: FailureScript | None = None) -> None:
        self._script = script or FailureScript(scenario.failures)
        self._node_memory = None if scenario.node_memory is None else quantity.stored(scenario.node_memory).value
        self._hosts = Hosts(scenario.node_count) if scenario.node_count else None

    def rule_for(self, template: str, step: str | None, item: int | None, site: str) -> FailureRule | None:
        """The first rule whose selectors all match."""
        cursor = self._script.find(template, step, item, site)
        return None if cursor.rule_index is None else cursor.rule

    def start(
        self,
        pod: Pod | None,
        *,
        template: str,
        step: str | None,
        item: int | None,
        site: str,
        now: int,
        cut_off: int | None,
        avoid_hosts: Collection[str] = (),
        daemon: bool = False,
    ) -> PodPlan:
        """Plan a new pod. `pod` is None for an http or plugin template, and `cut_off` is `ARGO_DEADLINE`."""
        cursor = self._script.find(template, step, item, site)
        if pod is None:
            return _plan_request(self._take_outcome(cursor, None), now)

        host = None
        if self._node_memory is not None and _memory_request(pod) > self._node_memory:
            return _unscheduled(AppliedOutcome(None, "no-room"), cursor, PodEvent(now, pod_status.NO_MEMORY))
        if self._hosts and not (host := self._hosts.pick(pod.summary.host_rules, avoid_hosts)):
            status = pod_status.no_matching_node(self._hosts.count)
            return _unscheduled(AppliedOutcome(None, "no-host"), cursor, PodEvent(now, status))

        played, events = _timeline(self._take_outcome(cursor, pod), pod, now, cut_off, daemon)
        return PodPlan(played, host, events, pod.summary.containers)

    def stop(self, plan: PodPlan, now: int) -> tuple[PodEvent, ...]:
        """The events that replace those after `now` when Argo gives the pod up."""
        if plan.ends_at is not None and plan.ends_at <= now:
            return ()
        current = [event for event in plan.events if event.at <= now][-1]
        task_result: TaskResult = "none" if current.task_result == "none" else "complete"
        if current.waits_for:
            return (PodEvent(now + 1, pod_status.DELETED, task_result),)
        return (PodEvent(now + 1, pod_status.final(Outcome("exit", SIGTERM_EXIT), plan.containers), task_result),)

    def _take_outcome(self, cursor: Cursor, pod: Pod | None) -> AppliedOutcome:
        """The pod's outcome before any deadline acts. One that is overridden stays in the sequence."""
        memory = pod and available_memory(pod)
        outcome, position = self._script.peek_at_size(cursor, memory)
        played = AppliedOutcome(outcome, "", cursor.rule_index, position, needs_memory=_needed_memory(cursor.rule))
        retries = pod.summary.in_place_retries if pod else InPlaceRetries()
        if pod and cursor.rule.needs and (shortage := _shortage(pod, cursor.rule, outcome)):
            return played._replace(outcome=shortage, override="needs")
        if oom := known_oom(cursor.rule, position, memory):
            return played._replace(outcome=oom, override="needs")
        if never_run := _without_running(retries, outcome):
            return played._replace(outcome=never_run, position=None, tries=0)
        self._script.advance(cursor, position)
        is_known = outcome.is_main_oom and outcome.memory is not None
        played = played._replace(assumed=cursor.rule.assumed and position is None and not is_known)
        return self._retry_in_place(cursor, played, outcome, pod) if pod and retries.tries > 1 else played

    def _retry_in_place(self, cursor: Cursor, played: AppliedOutcome, first: Outcome, pod: Pod) -> AppliedOutcome:
        """Apply a `containerSet.retryStrategy` (the retry loop of Argo's `emissary`).

        An exit that names its container is one try, and the next outcome follows in the same pod. Any other outcome
        says how the pod ends.
        """
        (max_tries, delay), names = pod.summary.in_place_retries, pod.summary.containers
        last, tries, duration = first, 1, first.duration
        while tries < max_tries and _is_command_failure(last, names):
            following, position = self._script.peek(cursor)
            if _starts_main(following, names):
                self._script.advance(cursor, position)
                last = following
                played = played._replace(assumed=cursor.rule.assumed and position is None)
            repeats = max_tries - tries if position is None and _is_command_failure(last, names) else 1
            if last is not following:  # a failure to start is left for the next pod, and this one keeps failing
                repeats = max_tries - tries
            tries += repeats
            duration += repeats * ((delay or 0) + last.duration)
        return played._replace(outcome=replace(last, duration=duration, pending=first.pending), tries=tries)


def available_memory(pod: Pod) -> int | None:
    """The bytes that a job's need is held against."""
    return min((quantity.stored(each).value for each in _available(pod, "memory")), default=None)


def has_memory_limit(pod: Pod) -> bool:
    return bool(_limits(pod, "memory"))


def _limits(pod: Pod, resource: str) -> list[str]:
    return [each[resource] for each in (pod.limits, pod.summary.pod_level_limits) if resource in each]


def _available(pod: Pod, resource: str) -> list[str]:
    """A pod has the lowest of its limits, or with no limit its request."""
    return _limits(pod, resource) or ([pod.requests[resource]] if resource in pod.requests else [])


def _memory_request(pod: Pod) -> int:
    """The bytes that are held against `nodeMemory`: the pod-level request if there is one, and else `main`'s."""
    pod_level = pod.summary.pod_level_requests.get("memory")
    return quantity.stored(pod_level).value if pod_level else pod.memory_request or 0


def _needed_memory(rule: FailureRule) -> int | None:
    return quantity.stored(rule.needs["memory"]).value if "memory" in rule.needs else None


def _unscheduled(played: AppliedOutcome, cursor: Cursor, event: PodEvent) -> PodPlan:
    played = played._replace(rule=cursor.rule_index, needs_memory=_needed_memory(cursor.rule))
    return PodPlan(played, None, (event._replace(waits_for="node"),))


def _plan_request(played: AppliedOutcome, now: int) -> PodPlan:
    """Argo's agent runs http and plugin templates, so there are no containers: a request only succeeds or fails."""
    outcome = played.outcome
    assert outcome
    status = PodStatus("Succeeded")
    if pod_status.final(outcome).phase != "Succeeded":
        status = PodStatus("Failed", message=outcome.message or "")
    return PodPlan(
        played, None, (PodEvent(now, PodStatus("Running")), PodEvent(now + outcome.duration, status, "complete"))
    )


def _shortage(pod: Pod, rule: FailureRule, scripted: Outcome) -> Outcome | None:
    """The outcome of a pod that has less than it needs."""
    for resource in ("memory", "ephemeral-storage"):
        limits, available = _limits(pod, resource), _available(pod, resource)
        needed = rule.needs.get(resource)
        if needed and any(quantity.stored(each).nanos < quantity.stored(needed).nanos for each in available):
            outcome = Outcome.of("oom" if resource == "memory" else "evicted", scripted.duration)
            if outcome.kind == "evicted" and limits:
                message = f"Pod ephemeral local storage usage exceeds the total limit of containers {limits[0]}. "
                outcome = replace(outcome, message=message)
            return replace(outcome, pending=scripted.pending)
    return None


def _without_running(retries: InPlaceRetries, scripted: Outcome) -> Outcome | None:
    """The outcome of a container set whose own `retryStrategy` keeps its commands from running at all."""
    if retries.delay is None:
        return Outcome("exit", EXECUTOR_ERROR, 0, pending=scripted.pending)
    return Outcome("success", 0, 0, pending=scripted.pending) if retries.tries < 1 else None


def _is_command_failure(outcome: Outcome, names: ContainerNames) -> bool:
    """Whether it is one failed try of a command. An OOM kill takes the whole container, and the retry loop with it."""
    container = outcome.container
    return outcome.kind == "exit" and bool(outcome.exit_code) and container != "wait" and container in names.regular


def _starts_main(outcome: Outcome, names: ContainerNames) -> bool:
    return outcome.kind not in ("rejected", "image-pull") and not pod_status.failed_init_container(outcome, names)


def _timeline(
    played: AppliedOutcome, pod: Pod, now: int, cut_off: int | None, daemon: bool
) -> tuple[AppliedOutcome, tuple[PodEvent, ...]]:
    """The outcome after the deadlines have acted, and the events that lead to it."""
    outcome, names = played.outcome, pod.summary.containers
    assert outcome
    starts_at, is_pulling = now + outcome.pending, outcome.kind == "image-pull"
    duration = None if is_pulling or (daemon and outcome.kind == "success") else outcome.duration
    if pod.active_deadline is not None and (duration is None or pod.active_deadline < duration):
        duration = pod.active_deadline
        if is_pulling:
            outcome = replace(outcome, duration=duration)
        else:
            outcome = Outcome("exit", SIGTERM_EXIT, duration, pending=outcome.pending)
        played = played._replace(outcome=outcome, override="deadline")
    if cut_off is not None and not is_pulling and (duration is None or cut_off < starts_at + duration):
        duration = max(cut_off - starts_at, 0)
        outcome = Outcome("exit", SIGTERM_EXIT, duration, pending=outcome.pending)
        played = played._replace(outcome=outcome, override="cut-off")

    events = [PodEvent(now, pod_status.NO_MEMORY, waits_for="node")] if outcome.pending else []
    events.append(start := _start_event(outcome, pod, starts_at))
    if duration is None:
        return played, tuple(events)

    ends_at, task_result = starts_at + duration, start.task_result
    if task_result == "incomplete" and outcome.kind != "lost" and outcome.container != "wait":
        task_result = "complete"
    if outcome.kind == "deleted" and outcome.exit_code:
        events.append(PodEvent(ends_at, pod_status.running(names, outcome.exit_code), start.task_result))
    if played.override == "deadline":
        events.append(PodEvent(ends_at, pod_status.past_deadline(names, main_started=not is_pulling), task_result))
    else:
        events.append(PodEvent(ends_at, pod_status.final(outcome, names), task_result))
    return played, tuple(events)


def _start_event(outcome: Outcome, pod: Pod, at: int) -> PodEvent:
    """The pod's first status on its node. It stays Pending if `main` never starts."""
    names = pod.summary.containers
    if outcome.kind == "image-pull":
        return PodEvent(at, pod_status.pulling(names, pod.image), "incomplete", "image")
    if not _starts_main(outcome, names):
        return PodEvent(at, pod_status.STARTING)
    leaves_no_trace = outcome.kind in ("evicted", "preempted") and outcome.exit_code is None
    return PodEvent(at, pod_status.running(names), "none" if leaves_no_trace else "incomplete")
