"""Trial runs: the scenario again, with other failures for one template.

Every other pod succeeds, with the outputs and durations scripted for it, unless the template is only reached through
their failures. Of a template with many calls, only the first one fails. What a job `needs` holds in every trial.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from playground.argo.run import run
from playground.cluster.kubelet import Kubelet
from playground.explain import nodes
from playground.lang import expr
from playground.model.document import Place
from playground.model.phases import NodeType
from playground.model.result import Node, Result
from playground.model.scenario import SUCCESS, FailureRule, Kind, Outcome, Scenario
from playground.model.submission import Submission
from playground.scenario.outline import calls_in, outline, spec_of
from playground.scenario.prepare import prepare
from playground.support.work import Work
from playground.trials.references import References, of_submission

_NODES_PER_SLICE = 8
_STEPS_PER_SLICE = 3_000
SHORT_LOOP_ITEMS = 2


class TrialBudget:
    """The work that a search may still spend on trial runs, in slices of a few milliseconds."""

    def __init__(self, slices: int) -> None:
        self.left = slices

    def run(
        self, submission: Submission, failures: tuple[FailureRule, ...], max_items: int | None = None
    ) -> Work[Result | None]:
        """Run the submission with other failures, without linting it. None if the budget runs out first."""
        work = run(replace(submission, scenario=replace(submission.scenario, failures=failures)), most_items=max_items)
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
    """One trial run."""

    failures: tuple[FailureRule, ...]  # all of the scenario's rules, ready to be loaded
    result: Result
    pods: tuple[Node, ...]  # those of the call under trial, in order, with the attempts that got no pod

    @property
    def started(self) -> list[Node]:
        """The pods that took an outcome from the trial's rule, also where Argo then made another for the same node."""
        return [pod for pod in self.pods if takes_outcome(pod) or len(pod.pod_runs) > 1]


@dataclass(frozen=True, eq=False, repr=False)
class TrialSetup:
    """One call of a template, set up for trials."""

    submission: Submission
    budget: TrialBudget
    rule: FailureRule  # selects the call; its `then` is a success with the scripted duration and outputs
    others: tuple[FailureRule, ...]
    baseline: Trial  # the run in which the call succeeds at once
    calls: int  # of the template in that run
    max_items: int | None = None  # of each loop, if the loops are cut short

    @cached_property
    def references(self) -> References:
        """What the manifest uses. It includes the retry expressions around the call, with their parameters replaced."""
        references = of_submission(self.submission)
        around = nodes.ancestors(self.baseline.result, self.baseline.pods[0])
        references.add([node.strategy.data for node in around if node.strategy])
        return references

    @cached_property
    def depends_on_time(self) -> bool:
        """Whether the time at which a pod starts can change what becomes of it."""
        documents = filter(None, (*self.submission.documents, self.submission.workflow_defaults))
        return (
            any("activeDeadlineSeconds" in (spec_of(document).value or ()) for document in documents)
            or "maxDuration" in self.references.fields
            or "now" in self.references.builtins
            or self.references.reads("sprig.now", "workflow.duration", "lastRetry.duration")
        )

    @property
    def duration(self) -> int:
        """How long a failing pod runs: as long as one that succeeds, but not past its deadline."""
        pod = self.baseline.pods[0].pod
        return min(self.rule.then.duration, (pod and pod.active_deadline) or self.rule.then.duration)

    def outcome(self, failure: Kind | int) -> Outcome:
        """A kind of failure, or an exit code."""
        if isinstance(failure, int):
            return Outcome("exit", failure, self.duration)
        return Outcome.of(failure, self.duration)

    def run(
        self, sequence: Sequence[Outcome] = (), then: Outcome | None = None, *, every_call: bool = False
    ) -> Work[Trial | None]:
        """The call ends as `sequence` says, and then as `then`, or else succeeds. None once the budget is spent."""
        rule = replace(self.rule, sequence=tuple(sequence), then=then or self.rule.then)
        if every_call and rule.template:
            rule = replace(rule, step=None, item=None, site=None, shared=False)
        failures = (rule, *self.others)
        result = yield from self.budget.run(self.submission, failures, self.max_items)
        return None if result is None else Trial(failures, result, selected_pods(result, rule))

    def with_a_start(self) -> Work["TrialSetup"]:
        """If no attempt gets what the job needs, a copy with no need, so that other failures get their turn."""
        if self.baseline.started or not self.rule.needs:
            return self
        modest = replace(self, rule=replace(self.rule, needs={}))
        baseline = yield from modest.run()
        return replace(modest, baseline=baseline) if baseline and baseline.pods else self

    def with_short_loops(self) -> Work["TrialSetup"]:
        """A cheaper copy whose loops are cut short, if that leaves the call unchanged; otherwise this one."""
        whole = self.baseline.result
        if all((node.item or 0) < SHORT_LOOP_ITEMS for node in whole.nodes):
            return self
        cut = replace(self, max_items=SHORT_LOOP_ITEMS)
        if (baseline := (yield from cut.run())) is None or _signature(baseline) != _signature(self.baseline):
            return self
        if self.depends_on_time and baseline.result.duration != whole.duration:
            return self
        return replace(cut, baseline=baseline)


def set_up(
    scenario: Scenario,
    result: Result,
    template: str,
    budget: TrialBudget,
    call: Place | None = None,
    max_items: int | None = None,
) -> Work[TrialSetup | None]:
    """Prepare trials of a template's first call, or of the step or task at `call`.

    `result` is the scenario's own run, with its loops cut to `max_items` if that is given.
    None if no pod of the template is reached, or the budget runs out first.
    """
    submission = prepare(scenario, result.argo)
    succeeding = all_succeeding(scenario.failures)
    kept = tuple(without_failures(rule) if rule.template == template else rule for rule in scenario.failures)
    for rules in (succeeding,) if kept == succeeding else (succeeding, kept):
        baseline = result if rules == scenario.failures else (yield from budget.run(submission, rules, max_items))
        if baseline is None:
            return None
        pods = [node for node in baseline.nodes if node.has_template(template) and is_work(node)]
        pods.sort(key=lambda pod: call not in (None, pod.call_place))
        if pods and call in (None, pods[0].call_place):
            first = pods[0]
            scripted = Kubelet(scenario).rule_for(first.qualified_template, first.step, first.item, first.site)
            success = without_failures(scripted or FailureRule())
            rule = replace(selector(submission, baseline, pods), then=success.then, needs=success.needs)
            calls = len({pod.site for pod in pods})
            if calls == 1:
                rules = tuple(other for other in rules if other.template != template)
            trial = Trial((rule, *rules), baseline, selected_pods(baseline, rule))
            return TrialSetup(
                submission, budget, rule=rule, others=rules, baseline=trial, calls=calls, max_items=max_items
            )
    return None


def without_actions(submission: Submission) -> Submission:
    """For trials: an `argo stop` would cut them short, and an `argo retry` would erase what they show."""
    scenario = submission.scenario
    return replace(submission, scenario=replace(scenario, actions=())) if scenario.actions else submission


def is_work(node: Node) -> bool:
    """Whether the node takes a scripted outcome, or is an attempt whose pod could not be built."""
    return node.type in nodes.WORK_TYPES or (node.type == NodeType.SKIPPED and node.attempt is not None)


def takes_outcome(node: Node) -> bool:
    """Whether a pod ran with what its job needs. One that has less fails, and leaves its outcome to the next."""
    return bool(node.played and node.played.outcome and node.played.override != "needs")


def _signature(trial: Trial) -> tuple[object, ...]:
    return trial.result.phase, [(pod.name, pod.pod) for pod in trial.pods]


def all_succeeding(rules: Sequence[FailureRule]) -> tuple[FailureRule, ...]:
    """The rules without their failures. Trailing rules that then have no effect are dropped."""
    kept = [without_failures(rule) for rule in rules]
    while kept and kept[-1].then == SUCCESS and not (kept[-1].sequence or kept[-1].needs) and kept[-1].resume is None:
        kept.pop()
    return tuple(kept)


def without_failures(rule: FailureRule) -> FailureRule:
    """The rule without its failures. Where it has no success of its own, one takes as long as its first failure."""
    successes = tuple(outcome for outcome in rule.sequence if outcome.kind == "success")
    if rule.shared and successes:  # recursion counts on its results to differ
        then = rule.then if rule.then.kind == "success" else successes[-1]
        return replace(rule, sequence=successes, then=then, assumed=False)
    model = next((one for one in (*successes, rule.then, *rule.sequence) if one != SUCCESS), SUCCESS)
    then = replace(model, kind="success", exit_code=0, message=None, container=None, reason=None)
    return replace(rule, sequence=(), then=then, assumed=False)


def selector(submission: Submission, result: Result, pods: Sequence[Node]) -> FailureRule:
    """The simplest rule that selects the first call alone. Under recursion it follows that call down."""
    first = pods[0]
    steps = _callers(submission).get(first.qualified_template, ())
    step = first.step if len(steps) > 1 or not first.template else None
    rule = FailureRule(first.qualified_template or None, step, first.item)
    if is_recursive(result, first):
        return replace(rule, shared=True)
    if any(pod.site != first.site and _selects(rule, pod) for pod in pods):
        return FailureRule(first.qualified_template or None, site=first.site)
    return rule


@lru_cache(maxsize=4)
def _callers(submission: Submission) -> dict[str, tuple[str, ...]]:
    return {template.name: template.steps for template in outline(submission).templates}


def is_recursive(result: Result, node: Node) -> bool:
    """Whether a template around the node calls itself, or another one around it."""
    around: set[tuple[str, str]] = set()
    for parent in reversed(list(nodes.ancestors(result, node))):
        if parent.type in nodes.PARENT_TYPES and parent.place and parent.template:
            around.add((parent.place.document.name, parent.template))
            if not around.isdisjoint(_callees(parent.place)):
                return True
    return False


@lru_cache(maxsize=64)
def _callees(template: Place) -> set[tuple[str, str]]:
    return {_callee(call) for call in calls_in(template)}


def _callee(call: Place) -> tuple[str, str]:
    """The names of the document and the template that a step or task calls."""
    reference = call.value.get("templateRef") or {"name": call.document.name, "template": call.value.get("template")}
    return reference.get("name", ""), reference.get("template") or ""


def _selects(rule: FailureRule, node: Node) -> bool:
    return (
        node.has_template(rule.template or "")
        and rule.step in (None, node.step)
        and rule.item in (None, node.item)
        and rule.site in (None, node.site)
    )


def selected_pods(result: Result, rule: FailureRule) -> tuple[Node, ...]:
    return tuple(node for node in result.nodes if is_work(node) and _selects(rule, node))
