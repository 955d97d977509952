"""Trial runs: the scenario again, with other failures for one template.

Every other pod succeeds, with the outputs and durations scripted for it, unless the template is only reached through
their failures. Of a template with many calls, only the first one fails.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from playground.argo.run import run
from playground.cluster.kubelet import Kubelet
from playground.explain import nodes
from playground.lang import expr
from playground.model.document import Document
from playground.model.result import Node, Result
from playground.model.scenario import SUCCESS, FailureRule, Kind, Outcome, Scenario
from playground.model.submission import Submission
from playground.scenario.outline import calls_in, outline, spec_of
from playground.scenario.prepare import prepare
from playground.support import words
from playground.support.work import Work

_NODES_PER_SLICE = 8
_STEPS_PER_SLICE = 3_000
_SKETCH_ITEMS = 2
_CLOCK = re.compile(r"maxDuration|\bnow ?\(|sprig\.now|(?:workflow|lastRetry)\.duration")


class TrialBudget:
    """What a search may still spend on runs, in the slices that they take. A slice is a few milliseconds."""

    def __init__(self, slices: int) -> None:
        self.left = slices

    def run(
        self, submission: Submission, failures: tuple[FailureRule, ...], most_items: int | None = None
    ) -> Work[Result | None]:
        """None if the allowance ends before the run does. The result has only the reader's findings."""
        work = run(replace(submission, scenario=replace(submission.scenario, failures=failures)), most_items=most_items)
        yield "Trying other failures"  # a small run never pauses
        while self.left > 0:
            steps = expr.steps_taken()
            try:
                progress = next(work)
            except StopIteration as done:
                result: Result = done.value
                self.left -= len(result.nodes) // _NODES_PER_SLICE
                return result
            finally:  # a run cannot pause inside an expression, so a slice with a costly one counts as many
                self.left -= 1 + (expr.steps_taken() - steps) // _STEPS_PER_SLICE
            yield progress
        return None


class Trial(NamedTuple):
    failures: tuple[FailureRule, ...]  # all of the scenario's rules, ready to be loaded
    result: Result
    pods: tuple[Node, ...]  # those of the call under trial, in order, with the attempts that got no pod

    @property
    def started(self) -> list[Node]:
        """The pods that ran, and so took an outcome."""
        return [pod for pod in self.pods if pod.played and pod.played.outcome]


@dataclass(frozen=True, eq=False, repr=False)
class TrialSetup:
    """One call of a template, set up for trials."""

    submission: Submission
    allowance: TrialBudget
    rule: FailureRule  # selects the call; its `then` is a success with the scripted duration and outputs
    others: tuple[FailureRule, ...]
    calm: Trial  # the run in which the call succeeds at once
    calls: int  # of the template in that run
    most_items: int | None = None  # of each loop, in a sketch

    @cached_property
    def text(self) -> str:
        """All that the controller was given, as JSON, to tell what the workflow never mentions."""
        return json.dumps([*(one.data for one in self._documents), dict(self.submission.scenario.parameters)])

    @cached_property
    def watches_clock(self) -> bool:
        """Whether the time at which a pod starts can change what becomes of it."""
        has_deadline = any("activeDeadlineSeconds" in (spec_of(one).value or ()) for one in self._documents)
        return has_deadline or bool(_CLOCK.search(self.text))

    @property
    def _documents(self) -> tuple[Document, ...]:
        return *self.submission.documents, *filter(None, [self.submission.workflow_defaults])

    @property
    def duration(self) -> int:
        """How long a failing pod runs: as long as one that succeeds, but not past its deadline."""
        pod = self.calm.pods[0].pod
        return min(self.rule.then.duration, (pod and pod.active_deadline) or self.rule.then.duration)

    def outcome(self, failure: Kind | int) -> Outcome:
        """A kind of failure, or an exit code."""
        if isinstance(failure, int):
            return Outcome("exit", failure, self.duration)
        return Outcome.of(failure, self.duration)

    def run(
        self, sequence: Sequence[Outcome] = (), then: Outcome | None = None, *, every_call: bool = False
    ) -> Work[Trial | None]:
        """The call ends as `sequence` says, and then as `then`, or else succeeds. None once the allowance is spent."""
        rule = replace(self.rule, sequence=tuple(sequence), then=then or self.rule.then)
        if every_call and rule.template:
            rule = replace(rule, step=None, item=None, site=None, shared=False)
        failures = (rule, *self.others)
        result = yield from self.allowance.run(self.submission, failures, self.most_items)
        return None if result is None else Trial(failures, result, _selected(result, rule))

    def for_step(self, step: str | None) -> "TrialSetup":
        """For failing another step that calls the template. Its calm run stays that of the first."""
        return replace(self, rule=replace(self.rule, step=step, item=None, site=None))

    def sketch(self) -> Work["TrialSetup"]:
        """A cheaper bench whose loops are cut short, if the call fares the same on it; else this one."""
        whole = self.calm.result
        if all((node.item or 0) < _SKETCH_ITEMS for node in whole.nodes):
            return self
        cut = replace(self, most_items=_SKETCH_ITEMS)
        if (calm := (yield from cut.run())) is None or _course(calm) != _course(self.calm):
            return self
        if self.watches_clock and calm.result.duration != whole.duration:
            return self
        return replace(cut, calm=calm)


def bench(scenario: Scenario, result: Result, template: str, allowance: TrialBudget) -> Work[TrialSetup | None]:
    """`result` is the scenario's own run. None if no pod of the template is reached, or the allowance ends first."""
    submission = prepare(scenario, result.argo)
    calmed = _calmed(scenario.failures)
    kept = tuple(_calm(rule) if rule.template == template else rule for rule in scenario.failures)
    for rules in (calmed,) if kept == calmed else (calmed, kept):
        quiet = result if rules == scenario.failures else (yield from allowance.run(submission, rules))
        if quiet is None:
            return None
        if pods := [node for node in quiet.nodes if node.template == template and is_work(node)]:
            first = pods[0]
            scripted = Kubelet(scenario).rule_for(first.template, first.step, first.item, first.site)
            rule = replace(_selector(submission, quiet, pods), then=_calm(scripted or FailureRule()).then)
            calls = len({pod.site for pod in pods})
            if calls == 1:
                rules = tuple(other for other in rules if other.template != template)
            return TrialSetup(
                submission, allowance, rule, rules, Trial((rule, *rules), quiet, _selected(quiet, rule)), calls
            )
    return None


def obstacle(template: str, bench: TrialSetup | None, allowance: TrialBudget) -> str:
    """Why no failure can be tried, where there is no bench or no pod on it runs."""
    name = words.code(template) if template else "the inline template"
    if bench is not None:
        first = bench.calm.pods[0]
        return f"No pod of {name} gets to run. {words.sentence(first.reason.text) if first.reason else ''}".strip()
    if allowance.left <= 0:
        return "The workflow is too large to be run again with other failures."
    return f"The run never reaches {name}, so it has no pod to fail."


def is_work(node: Node) -> bool:
    """A pod, or an attempt that was meant to be one."""
    return node.type in nodes.WORK_TYPES or (node.type == "Skipped" and node.attempt is not None)


def _course(trial: Trial) -> tuple[object, ...]:
    return trial.result.phase, [(pod.name, pod.pod) for pod in trial.pods]


def _calmed(rules: Sequence[FailureRule]) -> tuple[FailureRule, ...]:
    """Rules that no longer say anything are dropped, unless they shield pods from a later one."""
    calm = [_calm(rule) for rule in rules]
    while calm and calm[-1].then == SUCCESS and not calm[-1].sequence and calm[-1].resume is None:
        calm.pop()
    return tuple(calm)


def _calm(rule: FailureRule) -> FailureRule:
    """The rule without its failures. Where it has no success of its own, one takes as long as its first failure."""
    successes = tuple(outcome for outcome in rule.sequence if outcome.kind == "success")
    if rule.shared and successes:  # recursion counts on its results to differ
        then = rule.then if rule.then.kind == "success" else successes[-1]
        return replace(rule, sequence=successes, then=then, needs={}, assumed=False)
    model = next((one for one in (*successes, rule.then, *rule.sequence) if one != SUCCESS), SUCCESS)
    then = replace(model, kind="success", exit_code=0, message=None)
    return replace(rule, sequence=(), then=then, needs={}, assumed=False)


def _selector(submission: Submission, result: Result, pods: Sequence[Node]) -> FailureRule:
    """The simplest rule that selects the first call alone. Under recursion it follows that call down."""
    first = pods[0]
    steps = next((one.steps for one in outline(submission).templates if one.name == first.template), ())
    step = first.step if len(steps) > 1 or not first.template else None
    rule = FailureRule(first.template or None, step, first.item)
    if _recurs(result, first):
        return replace(rule, shared=True)
    if any(pod.site != first.site and _selects(rule, pod) for pod in pods):
        return FailureRule(first.template or None, site=first.site)
    return rule


def _recurs(result: Result, node: Node) -> bool:
    """Whether a template around the node calls itself, or another one around it."""
    around: set[str] = set()
    for parent in reversed(list(nodes.ancestors(result, node))):
        if parent.type in nodes.PARENT_TYPES and parent.place and parent.template:
            around.add(parent.template)
            calls = calls_in(parent.place)
            if any((call.at("template").value or call.at("templateRef", "template").value) in around for call in calls):
                return True
    return False


def _selects(rule: FailureRule, node: Node) -> bool:
    return (
        node.template == (rule.template or "")
        and rule.step in (None, node.step)
        and rule.item in (None, node.item)
        and rule.site in (None, node.site)
    )


def _selected(result: Result, rule: FailureRule) -> tuple[Node, ...]:
    return tuple(node for node in result.nodes if is_work(node) and _selects(rule, node))
