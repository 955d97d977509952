"""Combining the worst sequences of single calls into failures for the whole workflow.

Each call fails as often as it may, and then succeeds. Under a steps or DAG template that is retried, the call which
ends last fails for good in every attempt but the last, so that all of them run again. If a run of these failures has
all the pods that the plan counts, no failures can give more.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from playground.argo.controller.retry.decision import policy_of
from playground.explain import nodes
from playground.model.phases import Phase
from playground.model.reason_codes import ReasonCode
from playground.model.result import Node, Result
from playground.model.scenario import FailureRule, Outcome
from playground.trials import call_groups
from playground.trials.setup import is_work

MAX_PODS = 12_000
"""The most pods of a plan."""

_ATTEMPTS_WITH_NO_LIMIT = 3


class Option(NamedTuple):
    """One way for a call to go, as measured by running it alone."""

    sequence: tuple[Outcome, ...]  # one for each pod that takes an outcome, the last success included
    story: str
    phase: Phase
    pods: int
    value: int  # of the measure that is being maximised


class TooManyPods(Exception):
    """The plan would have more than `MAX_PODS`."""


class SequencePlan:
    """The sequence of outcomes for each call site."""

    def __init__(self, baseline: Result, options: Mapping[str, Sequence[Option]], attempts: Mapping[str, int]) -> None:
        """`options` are by call site. `attempts` are those of retried parents that stop before their `limit`."""
        self._baseline = baseline
        self._options = options
        self._attempts = attempts
        self._has_calls = {
            node.name for pod in baseline.nodes if is_work(pod) for node in (pod, *nodes.ancestors(baseline, pod))
        }
        self.sequences: dict[str, list[Outcome]] = {}
        self.parents: dict[str, int] = {}  # the planned attempts of each retried parent, by site
        self.stories: Counter[str] = Counter()
        self.pods = 0
        self.may_wait_longer = False  # a parent could wait out one more backoff, and then not retry
        self.is_maximal = True  # every call goes in one of its worst ways
        for root in baseline.children.get(None, ()):
            self._add(root, None)

    @property
    def story(self) -> str:
        if set(self.stories) == {"no failure"} or not self.stories:
            return "no failure"
        if any(attempts > 1 for attempts in self.parents.values()):
            return "every call uses all its retries, in every attempt of its parents"
        (story, calls), *others = self.stories.most_common()
        return (
            "every call uses all its retries" if others else f"{story}, in all {calls:,} calls" if calls > 1 else story
        )

    def _add(self, node: Node, failure: Phase | None) -> None:
        """Plan one run of a node, which fails in that phase or succeeds."""
        children = [child for child in self._baseline.children.get(node.name, ()) if child.name in self._has_calls]
        if node.site in self._options and (is_work(node) or (children and is_work(children[0]) and node.strategy)):
            self._add_call(node.site, failure)
        elif node.strategy and children:
            allowed = (nodes.allowed_attempts(node) or _ATTEMPTS_WITH_NO_LIMIT) if call_groups.can_retry(node) else 1
            self.parents[node.site] = attempts = self._attempts.get(node.site, allowed)
            self.may_wait_longer |= "backoff" in node.strategy.data and attempts < (nodes.allowed_attempts(node) or 0)
            for _ in range(attempts - 1):
                self._add(children[0], Phase.ERROR if policy_of(node.strategy.data) == "OnError" else Phase.FAILED)
            self._add(children[0], failure)
        elif children:
            last = max(reversed(children), key=lambda child: child.finished_at or 0)
            for child in children:
                self._add(child, failure if child is last else None)

    def _add_call(self, site: str, failure: Phase | None) -> None:
        options = self._options[site]
        chosen = max(
            options,
            key=lambda one: ((one.phase == Phase.SUCCEEDED) == (failure is None), one.value, one.phase == failure),
        )
        self.is_maximal &= chosen.value == max(one.value for one in options)
        self.sequences.setdefault(site, []).extend(chosen.sequence)
        self.stories[chosen.story] += 1
        self.pods += max(chosen.pods, 1)
        if self.pods > MAX_PODS:
            raise TooManyPods

    def stopped_early(self, result: Result) -> dict[str, tuple[int, bool]]:
        """The parents that a run of the plan retried less often: their attempts, and if any failure would end so."""
        stopped: dict[str, tuple[int, bool]] = {}
        for node in result.nodes:
            if node.strategy and node.site in self.parents and node.site not in stopped:
                attempts = nodes.attempts_of(result, node)
                if 0 < len(attempts) < self.parents[node.site] and (decision := nodes.decision_after(attempts[-1])):
                    read = set(decision.reason.details.variables or ())
                    is_certain = decision.reason.rule == ReasonCode.EXPRESSION and read.isdisjoint(
                        ("lastRetry.status", "lastRetry.duration")
                    )
                    stopped[node.site] = len(attempts), is_certain
        return stopped

    def unlimited_parents(self) -> list[str]:
        """The sites of the parents that the plan retries and no `limit` bounds."""
        retries = (node for node in self._baseline.nodes if node.strategy and node.site not in self._attempts)
        return [
            node.site for node in retries if self.parents.get(node.site, 1) > 1 and nodes.allowed_attempts(node) is None
        ]


def rules(pods: Sequence[Node], bodies: Mapping[str, FailureRule]) -> tuple[FailureRule, ...]:
    """Few rules that give each pod's site its body: one for each template, after one for each site that differs."""
    by_template: dict[tuple[str, str | None], list[Node]] = {}
    for pod in pods:
        by_template.setdefault((pod.qualified_template, None if pod.template else pod.step), []).append(pod)
    exceptions: list[FailureRule] = []
    general = []
    for (template, step), calls in by_template.items():
        texts = {pod.site: repr(bodies[pod.site]) for pod in calls}
        usual = Counter(texts.values()).most_common(1)[0][0]
        exceptions += (
            replace(bodies[site], template=template or None, site=site) for site, text in texts.items() if text != usual
        )
        body = next(bodies[site] for site, text in texts.items() if text == usual)
        general.append(replace(body, template=template or None, step=step))
    return (*exceptions, *general)
