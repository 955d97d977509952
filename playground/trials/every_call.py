"""Trials in which every call of a template fails. Calls differ by their parameters, so the first is not enough."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

from playground.explain import nodes
from playground.model.result import Node, Result
from playground.model.scenario import SUCCESS, FailureRule, Kind, Outcome
from playground.trials.setup import is_work

MAX_RETRIES = 20
"""How often a call fails if its `limit` is higher than this, or it has none."""

_MAX_CALLS_BY_INPUTS = 8


def plain_name(selector: str) -> str:
    """A failure rule's `template` without its library."""
    return selector.rpartition("/")[2]


def without_failures_of(template: str, rules: Sequence[FailureRule]) -> tuple[FailureRule, ...]:
    """The rules, changed so that every pod of the template succeeds."""
    return tuple(
        replace(rule, sequence=(), needs={}, then=rule.then if rule.then.kind == "success" else SUCCESS)
        if rule.template is None or plain_name(rule.template) == template
        else rule
        for rule in rules
    )


def distinct_calls(baseline: Result, template: str) -> list[Node]:
    """The first pod of each call that differs from the others: by its inputs or, of many, by its memory and limit."""
    pods = [node for node in baseline.nodes if node.template == template and is_work(node)]
    by_inputs: dict[Hashable, Node] = {}
    by_size: dict[Hashable, Node] = {}
    for pod in (pod for pod in pods if pod.attempt is None or pod.attempt.index == 0):
        size = pod.pod and (pod.pod.memory_request, pod.pod.memory_limit), retries_of(baseline, pod)
        by_size.setdefault(size, pod)
        by_inputs.setdefault((size, *nodes.call_of(baseline, pod).inputs.items()), pod)
    return list((by_inputs if len(by_inputs) <= _MAX_CALLS_BY_INPUTS else by_size).values())


def failing(baseline: Result, calls: Sequence[Node], kind: Kind, last: Kind | None = None) -> tuple[FailureRule, ...]:
    """Rules under which each call uses up its retries on `kind`, or the last one on `last`, and then succeeds."""
    return tuple(_rule(pod, kind, last or kind, retries_of(baseline, pod)) for pod in calls)


def memory_trials(baseline: Result, calls: Sequence[Node]) -> Iterator[tuple[FailureRule, ...]]:
    """The rules that take each call to its largest size, and then have it fail in some other way."""
    yield failing(baseline, calls, "oom")
    yield failing(baseline, calls, "oom", "exit")
    yield failing(baseline, calls, "oom", "deleted")


def retries_of(baseline: Result, pod: Node) -> int:
    """How often the pod's own strategy lets it fail, up to `MAX_RETRIES`."""
    if pod.attempt is None:
        return 0
    allowed = nodes.allowed_attempts(nodes.call_of(baseline, pod))
    return MAX_RETRIES if allowed is None else min(allowed - 1, MAX_RETRIES)


def _rule(pod: Node, kind: Kind, last: Kind, retries: int) -> FailureRule:
    rule = FailureRule(pod.template or None, site=pod.site)
    if pod.played and pod.played.outcome and pod.played.outcome.kind == "success":
        rule = replace(rule, then=pod.played.outcome)
    kinds = [*[kind] * (retries - 1), last][:retries]
    return replace(rule, sequence=tuple(Outcome.of(one, rule.then.duration) for one in kinds))
