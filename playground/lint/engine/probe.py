"""The failures that one template is put through. Short sequences come first, so a finding's proof is a short one."""

import re
from collections.abc import Sequence
from dataclasses import replace
from math import prod

from playground.explain import nodes
from playground.lint.engine.collector import Collector
from playground.lint.engine.isolation import Solo
from playground.lint.engine.run_index import RunIndex
from playground.lint.rules import messages
from playground.model.scenario import DEFAULT_DURATION, FailureRule, Outcome
from playground.support.work import Work
from playground.trials import failure_kinds, inspection
from playground.trials.setup import Trial, TrialSetup

MAX_PODS = 256
"""Where the limits allow one call more pods than this, or any number, it fails `_LONG_SEQUENCE` times."""

MAX_OTHER_STEPS = 6
"""Of the further steps that call one template, so many are failed too, where that can mean something else."""

_LONG_SEQUENCE = 20
_EXIT_CODE_OF = re.compile(r"\b(?:steps|tasks)\W{1,4}([\w-]++)\W{1,8}exitCode")
CHARACTERS_PER_SLICE = 5_000  # a run validates the whole manifest before it counts any work
_REACTIONS = frozenset(("continueOn", "depends", "hooks", "onExit"))


class Probe:
    def __init__(self, bench: TrialSetup, casebook: Collector, solo: Solo | None = None) -> None:
        self.trials: list[Trial] = []
        self._bench = bench
        self._casebook = casebook
        self._solo = solo
        first = bench.calm.pods[0]
        around = list(nodes.ancestors(bench.calm.result, first))
        self._retries = [node for node in around if node.strategy]
        self._strategies = [node.strategy for node in around if node.strategy]
        tags = dict.fromkeys(use.tag for node in (first, *around) for use in node.tags)
        self._varies = any(map(inspection.varies, tags))
        # The expressions that can tell one failure from another
        self._tests = [tag[3:-2] for tag in tags if "lastRetry" in tag]
        self._remembers = bool(self._tests)
        self._tests += filter(None, (strategy.data.get("expression") for strategy in self._strategies))

    @property
    def setup(self) -> object:
        """Templates for which this is the same are retried in the same way."""
        layers = [strategy.layers for strategy in self._strategies]
        return self._varies and self._bench.rule.template, self._bench.duration, layers

    def try_strategy(self) -> Work[None]:
        """Each kind of failure once; then an OOM before each, if a pod can tell them apart; then one over and over."""
        if not self._retries:
            return
        retried = []
        for outcome in self._kinds():
            trial = yield from self._try([outcome])
            if trial and len(trial.pods) > 1:
                retried.append(outcome)
        oom = self._bench.outcome("oom")
        if self._remembers and oom in retried:
            for outcome in retried:
                if outcome != oom:
                    yield from self._try([oom, outcome])
        if retried:
            yield from self._try_always(oom if self._varies and oom in retried else retried[0])

    def try_flow(self) -> Work[None]:
        """What follows when the template fails for good. There is nothing to see unless some step reacts to that."""
        bench = self._bench
        if not reacts_to_failure(RunIndex(bench.submission, bench.calm.result)):
            return
        read = set(_EXIT_CODE_OF.findall(bench.text))
        first = bench.calm.pods[0]
        callers = dict.fromkeys(node.step for node in bench.calm.result.nodes if node.template == first.template)
        others = [step for step in callers if step and step != first.step]
        telling = [step for step in others if step in read or '"continueOn"' in bench.text]
        for step in (first.step, *sorted(telling, key=lambda step: step not in read)[:MAX_OTHER_STEPS]):
            self._bench = bench if step == first.step else bench.for_step(step)
            yield from self._try_always(bench.outcome("exit"))
            if step in read:
                yield from self._try_always(bench.outcome("deleted"))

    def _kinds(self) -> list[Outcome]:
        bench = self._bench
        if not self._tests:
            few = [bench.outcome("exit"), bench.outcome("evicted"), bench.outcome("deleted")]
            return [*few, bench.outcome("oom")] if self._varies else few
        kinds = [failure.outcome for failure in failure_kinds.worth_trying(bench) if failure.outcome.kind != "success"]
        misses = (miss for source in self._tests for _, miss in messages.misses(source, bench.submission.release))
        return kinds + [replace(miss.outcome, duration=bench.duration) for miss in misses if miss.outcome.message]

    def _try_always(self, outcome: Outcome) -> Work[None]:
        """With no limit, a run soon sees that like attempts go on for ever, unless a clock or a test could end them."""
        limits = [nodes.allowed_attempts(retry) for retry in self._retries]
        if None in limits:
            pod = self._bench.calm.pods[0].pod
            has_window = any("maxDuration" in strategy.data.get("backoff", ()) for strategy in self._strategies)
            is_short = not (self._varies or self._tests or has_window or (pod and pod.active_deadline))
        else:
            is_short = prod(filter(None, limits)) <= MAX_PODS
        yield from self._try([], outcome) if is_short else self._try([outcome] * _LONG_SEQUENCE)

    def _try(self, sequence: Sequence[Outcome], then: Outcome | None = None) -> Work[Trial | None]:
        bench = self._bench
        yield f"Trying failures of {bench.rule.template or 'an inline template'}"
        bench.allowance.left -= len(bench.submission.scenario.manifest) // CHARACTERS_PER_SLICE
        if (trial := (yield from bench.run(sequence, then))) is None:
            return None
        self.trials.append(trial)
        if self._casebook.add(bench.submission, trial, self._solo, bench.most_items):
            failures = _hurried(trial.failures)
            if result := (yield from bench.allowance.run(bench.submission, failures, bench.most_items)):
                self._casebook.add(bench.submission, Trial(failures, result, ()), self._solo, bench.most_items)
        return trial


def reacts_to_failure(evidence: RunIndex) -> bool:
    """Whether a failed step can do more in this workflow than fail it."""
    holders = [*(call.data for call in evidence.calls), *(layer.value or {} for layer in evidence.layers)]
    fails_fast = any(place.at("failFast").value for place in evidence.parents)
    return fails_fast or not all(map(_REACTIONS.isdisjoint, holders))


def _hurried(failures: tuple[FailureRule, ...]) -> tuple[FailureRule, ...]:
    """The same failures, with every pod whose length nobody gave as short as can be."""

    def short(outcome: Outcome) -> Outcome:
        return replace(outcome, duration=1) if outcome.duration == DEFAULT_DURATION else outcome

    rules = (*failures, FailureRule())
    return tuple(replace(rule, sequence=tuple(map(short, rule.sequence)), then=short(rule.then)) for rule in rules)
