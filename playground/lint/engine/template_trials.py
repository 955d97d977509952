"""The trial runs of one template. Short sequences of failures come first, so a finding is reproduced by a short one."""

from collections.abc import Sequence
from dataclasses import replace
from math import prod

from playground.explain import nodes
from playground.lint.common import message_patterns
from playground.lint.engine.collector import Collector
from playground.lint.engine.isolation import IsolatedTemplate
from playground.model.scenario import DEFAULT_DURATION, FailureRule, Outcome
from playground.support.work import Work
from playground.trials import call_groups, every_call, failure_kinds, inspection
from playground.trials.setup import Trial, TrialSetup

MAX_PODS = 256
"""Where the limits allow one call more pods than this, or any number, it fails `_LONG_SEQUENCE` times."""

MAX_NODES_FOR_EVERY_CALL = 300
"""In a larger run only the first item of each loop is tried."""

_LONG_SEQUENCE = 20
_CHARACTERS_PER_SLICE = 5_000  # a run validates the whole manifest before it counts any work


class TemplateTrials:
    """Runs the trials of one template, and hands each to the collector."""

    def __init__(self, setup: TrialSetup, collector: Collector, isolated: IsolatedTemplate | None = None) -> None:
        self.trials: list[Trial] = []
        self.is_complete = True  # until the budget runs out
        self._setup = setup
        self._collector = collector
        self._isolated = isolated
        first = setup.baseline.pods[0]
        around = list(nodes.ancestors(setup.baseline.result, first))
        self._retries = [node for node in around if node.strategy]
        self._strategies = [node.strategy for node in around if node.strategy]
        release = setup.submission.release
        tags = dict.fromkeys(use.tag for node in (first, *around) for use in node.tags)
        self._varies = any(inspection.varies(tag, release) for tag in tags)
        # The expressions that can tell one failure from another
        self._expressions = [inspection.source_of(tag) for tag in tags if inspection.reads_last_retry(tag, release)]
        self._reads_last_retry = bool(self._expressions)
        retrying = [node.strategy for node in self._retries if node.strategy and call_groups.can_retry(node)]
        self._expressions += filter(None, (strategy.data.get("expression") for strategy in retrying))

    def try_strategy(self) -> Work[None]:
        """Each kind of failure once; then an OOM before each, if a pod can tell them apart; then one over and over."""
        if not self._retries:
            return
        retried = []
        for outcome in self._kinds():
            trial = yield from self._try([outcome])
            if trial and len(trial.pods) > 1:
                retried.append(outcome)
        oom = self._setup.outcome("oom")
        if self._reads_last_retry and oom in retried:
            for outcome in retried:
                if outcome != oom:
                    yield from self._try([oom, outcome])
            longest = every_call.retries_of(self._setup.baseline.result, self._setup.baseline.pods[0])
            if longest > 2 and (other := next((one for one in retried if one != oom), None)):
                yield from self._try([*[oom] * (longest - 1), other])
        if retried:
            yield from self._try_always(oom if self._varies and oom in retried else retried[0])

    def try_other_calls(self, with_all_items: TrialSetup) -> Work[None]:
        """Take every call to its largest size, if the pods change with each retry and the calls differ."""
        baseline = with_all_items.baseline
        calls = every_call.distinct_calls(baseline.result, baseline.pods[0].template) if self._varies else []
        if len(calls) < 2 or len(baseline.result.nodes) > MAX_NODES_FOR_EVERY_CALL:
            return
        for rules in every_call.memory_trials(baseline.result, calls):
            failures = (*rules, *baseline.failures)
            if result := (yield from with_all_items.budget.run(with_all_items.submission, failures)):
                self._collector.add(with_all_items.submission, Trial(failures, result, ()), None)

    def try_recursion(self) -> Work[None]:
        """OOMs and then another failure, if a template around the pod calls itself, and so may retry it by hand."""
        setup = self._setup
        pod = setup.baseline.pods[0].pod
        if setup.rule.shared and pod and (pod.memory_limit or pod.memory_request):
            for ooms in (1, 2):
                for other in (setup.outcome("exit"), setup.outcome("preempted"), setup.outcome("deleted")):
                    yield from self._try([*[setup.outcome("oom")] * ooms, other])

    def try_flow(self) -> Work[None]:
        """Make the call fail for good, and again with no exit code if a later step reads that."""
        setup = self._setup
        step = setup.baseline.pods[0].step
        yield from self._try_always(setup.outcome("exit"))
        if not setup.references.variables.isdisjoint((f"steps.{step}.exitCode", f"tasks.{step}.exitCode")):
            yield from self._try_always(setup.outcome("deleted"))

    def _kinds(self) -> list[Outcome]:
        setup = self._setup
        if not self._expressions:
            few = [setup.outcome("exit"), setup.outcome("evicted"), setup.outcome("deleted")]
            return [*few, setup.outcome("oom")] if self._varies else few
        kinds = [failure.outcome for failure in failure_kinds.worth_trying(setup) if failure.outcome.kind != "success"]
        misses = (
            miss
            for source in self._expressions
            for _, miss in message_patterns.near_misses(source, setup.submission.release)
        )
        return kinds + [replace(miss.outcome, duration=setup.duration) for miss in misses if miss.outcome.message]

    def _try_always(self, outcome: Outcome) -> Work[None]:
        """Fail every pod if that run is short, and otherwise only the first `_LONG_SEQUENCE`.

        With no limit it is short if all attempts are alike, because the controller then detects an endless retry.
        """
        limits = [nodes.allowed_attempts(retry) for retry in self._retries]
        if None in limits:
            pod = self._setup.baseline.pods[0].pod
            has_window = any("maxDuration" in strategy.data.get("backoff", ()) for strategy in self._strategies)
            is_short = not (self._varies or self._expressions or has_window or (pod and pod.active_deadline))
        else:
            is_short = prod(filter(None, limits)) <= MAX_PODS
        yield from self._try([], outcome) if is_short else self._try([outcome] * _LONG_SEQUENCE)

    def _try(self, sequence: Sequence[Outcome], then: Outcome | None = None) -> Work[Trial | None]:
        setup = self._setup
        yield f"Trying failures of {setup.rule.template or 'an inline template'}"
        if not self._isolated:
            setup.budget.left -= len(setup.submission.scenario.manifest) // _CHARACTERS_PER_SLICE
        if (trial := (yield from setup.run(sequence, then))) is None:
            self.is_complete = False
            return None
        self.trials.append(trial)
        if self._collector.add(setup.submission, trial, self._isolated, setup.max_items):
            failures = _with_short_pods(trial.failures)
            if result := (yield from setup.budget.run(setup.submission, failures, setup.max_items)):
                self._collector.add(setup.submission, Trial(failures, result, ()), self._isolated, setup.max_items)
        return trial


def _with_short_pods(failures: tuple[FailureRule, ...]) -> tuple[FailureRule, ...]:
    """The same failures, with one second for every pod that has the default duration."""

    def short(outcome: Outcome) -> Outcome:
        return replace(outcome, duration=1) if outcome.duration == DEFAULT_DURATION else outcome

    rules = (*failures, FailureRule())
    return tuple(replace(rule, sequence=tuple(map(short, rule.sequence)), then=short(rule.then)) for rule in rules)
