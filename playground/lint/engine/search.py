"""The search for findings that the scripted failures do not reach. It makes trial runs, template by template."""

from dataclasses import replace
from typing import NamedTuple

from playground.explain import nodes
from playground.lint.engine import isolation
from playground.lint.engine.collector import Collector
from playground.lint.engine.run_index import RunIndex
from playground.lint.engine.template_trials import CHARACTERS_PER_SLICE, TemplateTrials, reacts_to_failure
from playground.model.result import Result
from playground.model.scenario import FailureRule, Outcome
from playground.model.submission import Submission
from playground.support.work import Work
from playground.trials import setup as trials
from playground.trials.setup import Trial, TrialBudget, TrialSetup

MAX_SLICES = 400
"""The budget for trials of the whole workflow, and again for those of templates alone: about 3,000 nodes each."""

MAX_TRIAL_NODES = 1_000  # in a larger run, the budget would not last for the trials of one template


class ReachedTemplate(NamedTuple):
    """A template, and a run that reaches it."""

    template: str
    is_retried: bool
    failures: tuple[FailureRule, ...]
    result: Result


class Search:
    """Tries each template in the whole workflow while the budget lasts, and then the remaining ones alone."""

    def __init__(self, submission: Submission, result: Result) -> None:
        self.collector = Collector()
        self.collector.add_own_run(submission, result)
        self._submission = submission
        self._result = result
        self._reached: dict[str, ReachedTemplate] = {}
        self._done: set[str] = set()
        self._tried_signatures: list[object] = []
        self._checked_baselines = [submission.scenario.failures]  # by their failure rules

    def run(self) -> Work[list[str]]:
        """Make the trials. Returns the templates that the budget did not last for."""
        self._discover(self._submission.scenario.failures, self._result)
        # A large run is cheap with its loops cut short. That needs a baseline to compare with: a run with no failures.
        may_shrink = not (
            self._submission.scenario.failures or self._result.unfinished or _retries_a_parent(self._result)
        )
        budget = TrialBudget(MAX_SLICES if may_shrink or len(self._result.nodes) <= MAX_TRIAL_NODES else 0)
        while budget.left > 0 and (waiting := self._waiting()):
            reached = max(waiting, key=lambda one: one.is_retried)
            yield from self._try_in_workflow(reached, budget)
            if budget.left > 0:
                self._done.add(reached.template)

        if not self._result.nodes:
            return []
        run = RunIndex(self._submission, self._result)
        # A template alone shows all that its own strategy does, but nothing of the steps around it.
        needs_workflow = _retries_a_parent(self._result) or reacts_to_failure(run)
        untried = {reached.template: None for reached in self._waiting() if needs_workflow or reached.is_retried}
        budget = TrialBudget(MAX_SLICES + min(budget.left, 0))  # one costly expression can overdraw it by far
        for isolated in isolation.candidates(run):
            if isolated.name not in self._done:
                yield from self._try_alone(isolated, budget)
                if budget.left <= 0:
                    untried[isolated.name] = None
                elif not needs_workflow:
                    untried.pop(isolated.name, None)
        return list(untried)

    def _waiting(self) -> list[ReachedTemplate]:
        return [reached for template, reached in self._reached.items() if template not in self._done]

    def _discover(self, failures: tuple[FailureRule, ...], result: Result) -> None:
        """Record the templates that a run reached. Some run only once another has failed."""
        for node in result.nodes:
            if node.qualified_template not in self._reached and trials.is_work(node):
                self._reached[node.qualified_template] = ReachedTemplate(
                    node.qualified_template, node.attempt is not None, failures, result
                )

    def _try_in_workflow(self, reached: ReachedTemplate, budget: TrialBudget) -> Work[None]:
        yield "Looking for mistakes"
        budget.left -= 1
        scenario = replace(self._submission.scenario, failures=tuple(map(_without_failed_outputs, reached.failures)))
        setup = yield from trials.set_up(scenario, reached.result, reached.template, budget)
        if setup is None or not setup.baseline.pods:
            return
        if setup.others not in self._checked_baselines:
            self._checked_baselines.append(setup.others)
            self.collector.add(self._submission, setup.baseline, None)
        with_all_items = setup
        if not _retries_a_parent(setup.baseline.result):  # `retries-multiply` counts the pods of every item
            setup = yield from setup.with_short_loops()
        if len(setup.baseline.result.nodes) > MAX_TRIAL_NODES:
            budget.left = min(budget.left, 0)
            return
        runner = TemplateTrials(setup, self.collector)
        if runner.retry_signature not in self._tried_signatures:
            self._tried_signatures.append(runner.retry_signature)
            yield from runner.try_strategy()
        yield from runner.try_other_calls(with_all_items)
        yield from runner.try_recursion()
        yield from runner.try_flow()
        for trial in (setup.baseline, *runner.trials):
            self._discover(trial.failures, trial.result)

    def _try_alone(self, isolated: isolation.IsolatedTemplate, budget: TrialBudget) -> Work[None]:
        if budget.left <= 0:
            return
        yield "Looking for mistakes"
        budget.left -= len(self._submission.scenario.manifest) // CHARACTERS_PER_SLICE
        submission, rule = isolated.as_entrypoint(self._submission), FailureRule(isolated.name, then=isolated.success)
        result = yield from budget.run(submission, (rule,))
        if result and (pods := tuple(filter(trials.is_work, result.nodes))):
            baseline = Trial((rule,), result, pods)
            self.collector.add(submission, baseline, isolated)
            setup = TrialSetup(submission, budget, rule=rule, others=(), baseline=baseline, calls=1)
            yield from TemplateTrials(setup, self.collector, isolated).try_strategy()


def _retries_a_parent(result: Result) -> bool:
    """Whether a strategy is around a steps or DAG template."""
    return any(node.attempt and node.type in nodes.PARENT_TYPES for node in result.nodes)


def _without_failed_outputs(rule: FailureRule) -> FailureRule:
    """Drop the outputs of failed pods. A trial turns those pods into successes, which would write something else."""

    def without_outputs(outcome: Outcome) -> Outcome:
        return outcome if outcome.kind == "success" else replace(outcome, result=None, parameters={})

    return replace(rule, sequence=tuple(map(without_outputs, rule.sequence)), then=without_outputs(rule.then))
