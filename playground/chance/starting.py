"""Jobs to start from: what the manifest and the scripted failures say, with made-up values for the rest."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import median_low
from typing import NamedTuple

from playground.chance import templates
from playground.chance.sampler import Sampler
from playground.cluster import quantity
from playground.cluster.failure_script import FailureScript, recorded_memory
from playground.cluster.kubelet import available_memory
from playground.model.causes import CODE_FAILS, NODE_DRAINED
from playground.model.records import Pod
from playground.model.result import Result
from playground.model.scenario import (
    DEFAULT_DURATION,
    FailureRule,
    Job,
    Odds,
    Outcome,
    RandomFailure,
    Scenario,
    Spread,
)
from playground.support.words import GI, MI
from playground.support.work import Work

_DURATION = 600  # seconds
_CHANCE = 0.02
_PER_HOUR = 0.02
_MOST_FAILURES = 5
_AT_ANY_MOMENT = ("preempted", "evicted", "deleted", "lost")


class Start(NamedTuple):
    """A job for each pod template, and the run in which all pods succeed."""

    jobs: tuple[Job, ...]
    result: Result
    why_slow: str  # see `Sampler.why_slow`


def start(scenario: Scenario) -> Work[Start]:
    """Raises ScenarioError if the manifest cannot be decoded."""
    sampler = yield from Sampler.start(replace(scenario, odds=Odds((Job(),))))
    result, script = sampler.without_failures, FailureScript(scenario.failures)
    names = templates.by_qualified_name(result)
    pods: dict[str, Pod] = {}
    rules: dict[str, dict[int | None, FailureRule]] = defaultdict(dict)
    for node in result.nodes:
        if node.pod:
            name = names[node.qualified_template]
            cursor = script.find(node.full_template, node.step, node.item, node.site)
            rules[name][cursor.rule_index] = cursor.rule
            pods.setdefault(name, node.pod)
    jobs = tuple(_job(name, pod, list(rules[name].values())) for name, pod in pods.items())
    return Start(jobs, result, sampler.why_slow)


def made_up_failure(outcome: Outcome) -> RandomFailure:
    """What can strike at any moment gets a rate, and the rest a chance."""
    if outcome.kind in _AT_ANY_MOMENT:
        return RandomFailure(outcome, per_hour=_PER_HOUR, made_up=True)
    return RandomFailure(outcome, chance=_CHANCE, made_up=True)


def round_size(size: float) -> str:
    """A quantity of about that many bytes, in two or three digits."""
    unit, name = (GI, "Gi") if size >= GI else (MI, "Mi")
    return f"{max(round(size / unit, 1 if unit == GI else None), 1):.12g}{name}"


def _job(template: str, pod: Pod, rules: Sequence[FailureRule]) -> Job:
    outcomes = [outcome for rule in rules for outcome in (*rule.sequence, rule.then)]
    made_up = ["duration.p95"]

    times = [
        each.duration for each in outcomes if each.kind == "success" and each.duration not in (0, DEFAULT_DURATION)
    ]
    seconds = median_low(times) if times else min(_DURATION, (pod.active_deadline or 4 * _DURATION) // 4 or 1)
    made_up += [] if times else ["duration.median"]

    memory, size = None, available_memory(pod)
    if needs := [rule.needs["memory"] for rule in rules if "memory" in rule.needs]:
        need, text = max((quantity.stored(each).value, each) for each in needs)
        memory = Spread(text if need >= MI else "1Mi", round_size(1.5 * need))
        made_up.append("memory.p95")
    elif size:
        too_little = [recorded_memory(outcome) or size for outcome in outcomes if outcome.is_main_oom]
        need = max(too_little, default=size // 2)
        memory = Spread(round_size(need), round_size(1.5 * need))
        made_up += ["memory.median", "memory.p95"]

    # The memory accounts for OOM kills, where there is any to run out of.
    failed = [each for each in outcomes if each.kind != "success" and not (memory and each.is_main_oom)]
    endings = {
        (each.kind, each.exit_code): replace(each, duration=DEFAULT_DURATION, pending=0, memory=None) for each in failed
    }
    # Scripting one kind of failure must not make the job look safe from the others.
    kinds = {each.kind for each in failed}
    usual = [CODE_FAILS.usual.outcome] * ("exit" not in kinds)
    usual += [NODE_DRAINED.usual.outcome] * kinds.isdisjoint(_AT_ANY_MOMENT)
    failures = tuple(map(made_up_failure, [*list(endings.values())[:_MOST_FAILURES], *usual]))
    duration = Spread(seconds, 2 * seconds)
    return Job(template, duration=duration, memory=memory, failures=failures, made_up=tuple(sorted(made_up)))
