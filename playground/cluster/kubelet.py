"""The node that runs the pods: it ends each one as the scenario's `failures` say, unless something overrides that."""

from functools import lru_cache
from typing import Literal, NamedTuple

from playground.cluster import quantity
from playground.model.records import AppliedOutcome, Override, Pod
from playground.model.scenario import FailureRule, Kind, Outcome, Scenario

EXECUTOR_FAULT = 64
"""The exit code with which Argo's own containers report a failure."""

_TERMINATED = 143
_EVICTED = "The node was low on resource: ephemeral-storage."
_PREEMPTED = "Pod was terminated in response to imminent node shutdown."
_NO_RULE = FailureRule()


class Ending(NamedTuple):
    """How one container ended."""

    exit_code: int
    reason: str = "Error"
    message: str = ""


class PodStatus(NamedTuple):
    """What Kubernetes reports. A container is None if it has no ending to report."""

    phase: Literal["Pending", "Succeeded", "Failed", "Deleted"]
    message: str = ""
    init: Ending | None = None
    main: Ending | None = None
    wait: Ending | None = None


class PodPlan(NamedTuple):
    ends_at: int | None  # None for a pod that is never scheduled
    played: AppliedOutcome
    status: PodStatus  # at `ends_at`


_COMPLETED = Ending(0, "Completed")
_UNSCHEDULABLE = PodStatus("Pending", "Unschedulable: 0/1 nodes are available: 1 Insufficient memory.")
_PAST_DEADLINE = PodStatus(
    "Failed", "Pod was active on the node longer than the specified deadline", _COMPLETED, Ending(_TERMINATED)
)


class Kubelet:
    """Keeps each call site's place in its sequence, so it serves one run."""

    def __init__(self, scenario: Scenario) -> None:
        self._rules = scenario.failures
        self._room = None if scenario.node_memory is None else quantity.stored(scenario.node_memory).value
        self._positions: dict[tuple[int | None, str | None], int] = {}

        # A replay has a rule for every call site, so rules are looked up by their selectors and never scanned.
        self._first_with: dict[tuple[object, ...], int] = {}
        for index, rule in enumerate(self._rules):
            self._first_with.setdefault((rule.template, rule.step, rule.item, rule.site), index)
        self._shapes = {tuple(selector is not None for selector in selectors) for selectors in self._first_with}

    def rule_for(self, template: str, step: str | None, item: int | None, site: str) -> FailureRule | None:
        """The first rule whose selectors all match."""
        index = self._find(template, step, item, site)
        return None if index is None else self._rules[index]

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
    ) -> PodPlan:
        """Settle how a pod will end. `pod` is None for an http or plugin template; `cut_off` is `ARGO_DEADLINE`."""
        index = self._find(template, step, item, site)
        rule = _NO_RULE if index is None else self._rules[index]
        needs_memory = quantity.stored(rule.needs["memory"]).value if "memory" in rule.needs else None
        if pod and self._room is not None and (pod.memory_request or 0) > self._room:
            return PodPlan(None, AppliedOutcome(None, "no-room", index, needs_memory=needs_memory), _UNSCHEDULABLE)

        place = (index, None if rule.shared else site)
        taken = self._positions.get(place, 0)
        position = taken if taken < len(rule.sequence) else None
        outcome = rule.then if position is None else rule.sequence[position]
        override: Override = ""
        if pod and rule.needs and (kind := _starvation(pod, rule)):
            outcome, override = Outcome.of(kind, outcome.duration), "needs"
        elif position is not None:
            self._positions[place] = taken + 1

        if pod and pod.active_deadline is not None and pod.active_deadline < outcome.duration:
            outcome, override = Outcome("exit", _TERMINATED, pod.active_deadline), "deadline"
        if pod and cut_off is not None and cut_off < now + outcome.duration:
            outcome, override = Outcome("exit", _TERMINATED, max(cut_off - now, 0)), "cut-off"

        status = _PAST_DEADLINE if override == "deadline" else _status(outcome.kind, outcome.exit_code, outcome.message)
        assumed = rule.assumed and position is None and override != "needs"
        return PodPlan(
            now + outcome.duration, AppliedOutcome(outcome, override, index, position, assumed, needs_memory), status
        )

    def _find(self, template: str, step: str | None, item: int | None, site: str) -> int | None:
        first = None
        for by_template, by_step, by_item, by_site in self._shapes:
            index = self._first_with.get(
                (
                    template if by_template else None,
                    step if by_step else None,
                    item if by_item else None,
                    site if by_site else None,
                )
            )
            if index is not None and (first is None or index < first):
                first = index
        return first


def _starvation(pod: Pod, rule: FailureRule) -> Kind | None:
    """How a pod ends that has less than it needs. It has its limit, or with no limit its request."""
    shortages: tuple[tuple[str, Kind], ...] = (("memory", "oom"), ("ephemeral-storage", "evicted"))
    for resource, kind in shortages:
        has, needs = pod.limits.get(resource) or pod.requests.get(resource), rule.needs.get(resource)
        if has and needs and quantity.stored(has).nanos < quantity.stored(needs).nanos:
            return kind
    return None


@lru_cache(maxsize=256)
def _status(kind: Kind, exit_code: int | None, message: str | None) -> PodStatus:
    main = Ending(exit_code) if exit_code else _COMPLETED
    match kind:
        case "deleted":
            return PodStatus("Deleted")
        case "init-error":
            return PodStatus("Failed", init=_executor_fault(message, "artifact failed to load"))
        case "wait-error":
            return PodStatus("Failed", "", _COMPLETED, main, _executor_fault(message, "artifact failed to save"))
        case "evicted" | "preempted":
            message = message or (_EVICTED if kind == "evicted" else _PREEMPTED)
            return PodStatus("Failed", message) if exit_code is None else PodStatus("Failed", message, _COMPLETED, main)
        case "exit" | "oom" if exit_code:
            main = Ending(exit_code, "OOMKilled" if kind == "oom" else "Error", message or "")
            return PodStatus("Failed", "", _COMPLETED, main, _COMPLETED)
    return PodStatus("Succeeded", "", _COMPLETED, _COMPLETED, _COMPLETED)


def _executor_fault(message: str | None, default: str) -> Ending:
    return Ending(EXECUTOR_FAULT, message=default if message is None else message)
