"""The search for findings that the scripted failures do not reach. It makes trial runs, call by call.

A trial of the whole workflow costs as much as the workflow is large. So the search makes one only where the steps
around a call can change the answer, or while that is cheap. Every other template is run alone, and calls that are
retried alike share their trials. The cost is then linear in the number of templates.
"""

from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

from playground.lint.engine import isolation
from playground.lint.engine.calls import PodCall, pod_calls
from playground.lint.engine.collector import Collector
from playground.lint.engine.isolation import IsolatedTemplate
from playground.lint.engine.run_index import RunIndex
from playground.lint.engine.template_trials import TemplateTrials
from playground.model.document import Place
from playground.model.phases import NodeType
from playground.model.result import Node, Result
from playground.model.scenario import FailureRule, Outcome
from playground.model.submission import Submission
from playground.support.work import Work
from playground.trials import setup as trials
from playground.trials.setup import SHORT_LOOP_ITEMS, Trial, TrialBudget, TrialSetup

MAX_SLICES = 400
"""The fixed part of each budget, which lasts for about 3,000 nodes. It is also the most for one template alone."""

SLICES_PER_CALL = 100
"""What each call of a pod template adds to the budgets."""

MAX_TRIAL_NODES = 1_000  # a larger run is not repeated
_SMALL_RUN_NODES = 200  # the trials of one template fit in `MAX_SLICES`


class _ReachedCall(NamedTuple):
    """A call, and a run that reaches it."""

    call: PodCall
    failures: tuple[FailureRule, ...]
    run: RunIndex


class Search:
    """`tried` has the signatures of the calls that had their trials. Searches in one repository may share it."""

    def __init__(self, submission: Submission, result: Result, tried: set[Hashable] | None = None) -> None:
        self.collector = Collector()
        self.collector.add_own_run(submission, result)
        self.entered: set[Place] = set()  # the templates that some run of the whole workflow called
        self.untried: list[Place] = []  # the templates that did not get all of their trials
        self._submission = trials.without_actions(submission)
        self._result = result
        self._has_actions = bool(submission.scenario.actions)
        self._tried = set() if tried is None else tried
        self._tried_flows: set[Hashable] = set()
        self._reached: list[_ReachedCall] = []
        self._known_calls: set[Hashable] = set()
        self._checked_baselines = [submission.scenario.failures]  # by their failure rules
        self._max_items: int | None = None

    def try_reached(self) -> Work[None]:
        """Try each call that the scenario's own run reaches, or that a trial does."""
        failures = self._submission.scenario.failures
        if self._has_actions and (alone := (yield from TrialBudget(MAX_SLICES).run(self._submission, failures))):
            self._result = alone
        start = yield from self._with_short_loops()
        self._discover(failures, start)
        self._discover(failures, self._result)
        allowance = MAX_SLICES + SLICES_PER_CALL * len(self._reached)
        budget, budget_alone = TrialBudget(MAX_SLICES + allowance), TrialBudget(allowance)
        for reached in self._reached:  # trials add to the list
            call, size = reached.call, len(reached.run.result.nodes)
            isolated = isolation.for_call(reached.run, call.pod) if self._is_untried(call.signature) else None
            is_cheap = budget.left > allowance and size <= _SMALL_RUN_NODES
            with_strategy = (call.can_outer_retry and self._is_untried(call.outer_signature)) or (
                self._is_untried(call.signature) and (is_cheap or isolated is None)
            )
            if (with_strategy or self._has_untried_flow(call)) and size <= MAX_TRIAL_NODES:
                yield from self._try_in_workflow(reached, budget, with_strategy)
            if isolated and self._is_untried(call.signature):
                yield from self._try_alone(isolated, budget_alone, call.signature)
            is_left = self._is_untried(call.signature) or self._is_untried(call.outer_signature)
            if (is_left or self._has_untried_flow(call)) and call.pod.place:
                self.untried.append(call.pod.place)

    def try_unreached(self) -> Work[None]:
        """Try each pod template that no run reached."""
        run = RunIndex(self._submission, self._result)
        if not self._result.nodes:
            return
        places = [place for place in isolation.pod_templates(run) if place not in self.entered]
        budget = TrialBudget(MAX_SLICES + SLICES_PER_CALL * len(places))
        for place in places:
            if not (yield from self._try_alone(IsolatedTemplate(place), budget)):
                self.untried.append(place)

    def _is_untried(self, signature: Hashable) -> bool:
        return signature is not None and signature not in self._tried

    def _has_untried_flow(self, call: PodCall) -> bool:
        if not call.can_outer_retry and self._is_untried(call.outer_signature):
            return True
        return call.flow_signature is not None and call.flow_signature not in self._tried_flows

    def _with_short_loops(self) -> Work[Result]:
        """The run to start from. A large one has its loops cut short, unless it then ends in another way."""
        whole = self._result
        is_over_limit = whole.unfinished is not None and whole.unfinished.reason == "budget"
        has_long_loop = any((node.item or 0) >= SHORT_LOOP_ITEMS for node in whole.nodes)
        if is_over_limit or (has_long_loop and len(whole.nodes) > _SMALL_RUN_NODES):
            failures = self._submission.scenario.failures
            short = yield from TrialBudget(MAX_SLICES).run(self._submission, failures, SHORT_LOOP_ITEMS)
            if short and (is_over_limit or short.phase == whole.phase):
                self._max_items = SHORT_LOOP_ITEMS
                return short
        return whole

    def _discover(self, failures: tuple[FailureRule, ...], result: Result) -> None:
        """Record the calls that a run reached. Some run only once another has failed."""
        self.entered.update(node.place for node in result.nodes if node.place and _was_called(node))
        if self._known_calls.issuperset((pod.place, pod.call_place) for pod in filter(trials.is_work, result.nodes)):
            return
        run = RunIndex(self._submission, result)
        for call in pod_calls(run):
            if (key := (call.pod.place, call.pod.call_place)) not in self._known_calls:
                self._known_calls.add(key)
                self._reached.append(_ReachedCall(call, failures, run))

    def _try_in_workflow(self, reached: _ReachedCall, budget: TrialBudget, with_strategy: bool) -> Work[None]:
        if budget.left <= 0:
            return
        yield "Looking for mistakes"
        call = reached.call
        scenario = replace(self._submission.scenario, failures=tuple(map(_without_failed_outputs, reached.failures)))
        setup = yield from trials.set_up(
            scenario, reached.run.result, call.pod.qualified_template, budget, call.pod.call_place, self._max_items
        )
        if setup is None or not setup.baseline.pods:
            return
        if setup.others not in self._checked_baselines:
            self._checked_baselines.append(setup.others)
            self.collector.add(self._submission, setup.baseline, None, self._max_items)
        with_all_items = yield from setup.with_a_start()
        setup = yield from with_all_items.with_short_loops()
        runner = TemplateTrials(setup, self.collector)
        if with_strategy:
            yield from runner.try_strategy()
            if self._max_items is None:
                yield from runner.try_other_calls(with_all_items)
            if runner.is_complete:
                self._tried.update((call.signature, call.outer_signature if call.can_outer_retry else None))
        if self._has_untried_flow(call):
            yield from runner.try_recursion()
            yield from runner.try_flow()
            if runner.is_complete:
                self._tried_flows.add(call.flow_signature)
                self._tried.add(None if call.can_outer_retry else call.outer_signature)
        for trial in (setup.baseline, *runner.trials):
            self._discover(trial.failures, trial.result)

    def _try_alone(self, isolated: IsolatedTemplate, shared: TrialBudget, signature: Hashable = None) -> Work[bool]:
        """Returns whether the template had all of its trials. Without a `signature`, it takes that of its first run."""
        yield "Looking for mistakes"
        granted = min(shared.left, MAX_SLICES)
        budget, submission = TrialBudget(granted), isolated.as_entrypoint(self._submission)
        result = yield from budget.run(submission, (FailureRule(then=isolated.success),))
        pods = tuple(filter(trials.is_work, result.nodes)) if result else ()
        is_complete = bool(pods)
        if result and pods:
            rule = FailureRule(pods[0].qualified_template, then=isolated.success)
            baseline = Trial((rule,), result, pods)
            self.collector.add(submission, baseline, isolated)
            signature = signature or pod_calls(RunIndex(submission, result))[0].signature
            if self._is_untried(signature):
                setup = TrialSetup(submission, budget, rule=rule, others=(), baseline=baseline, calls=1)
                runner = TemplateTrials(setup, self.collector, isolated)
                yield from runner.try_strategy()
                if is_complete := runner.is_complete:
                    self._tried.add(signature)
        shared.left -= granted - budget.left
        return is_complete


def _was_called(node: Node) -> bool:
    """Whether the node's template ran. A step that was skipped has a template too."""
    return node.type != NodeType.SKIPPED or node.attempt is not None


def _without_failed_outputs(rule: FailureRule) -> FailureRule:
    """Drop the outputs of failed pods. A trial turns those pods into successes, which would write something else."""

    def without_outputs(outcome: Outcome) -> Outcome:
        return outcome if outcome.kind == "success" else replace(outcome, result=None, parameters={})

    return replace(rule, sequence=tuple(map(without_outputs, rule.sequence)), then=without_outputs(rule.then))
