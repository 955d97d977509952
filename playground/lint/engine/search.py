"""Trial runs that look for the failures which the user did not think of, template by template."""

from dataclasses import replace
from typing import NamedTuple

from playground.explain import nodes
from playground.lint.engine import isolation
from playground.lint.engine.collector import Collector
from playground.lint.engine.probe import CHARACTERS_PER_SLICE, Probe, reacts_to_failure
from playground.lint.engine.run_index import RunIndex
from playground.model.result import Result
from playground.model.scenario import FailureRule, Outcome
from playground.model.submission import Submission
from playground.support.work import Work
from playground.trials import setup as trials
from playground.trials.setup import Trial, TrialBudget, TrialSetup

MAX_SLICES = 400
"""What trials of the whole workflow may take, and those of single templates again: some 3,000 nodes each."""

LARGEST_RUN = 1_000  # nodes; the allowance would not last for the trials of one template


class Subject(NamedTuple):
    """A template, and a run that reaches it."""

    template: str
    is_retried: bool
    failures: tuple[FailureRule, ...]
    result: Result


class Search:
    def __init__(self, submission: Submission, result: Result) -> None:
        self.casebook = Collector(submission, result)
        self._submission = submission
        self._result = result
        self._subjects: dict[str, Subject] = {}
        self._done: set[str] = set()
        self._setups: list[object] = []
        self._calm = [submission.scenario.failures]  # the rules of the runs that have been examined as they are

    def run(self) -> Work[list[str]]:
        """Gives the templates that the allowance did not last for."""
        self._discover(self._submission.scenario.failures, self._result)
        # A sketch of a large run is cheap, but only with no failure scripted is there a calm run to hold it against.
        may_shrink = not (self._submission.scenario.failures or self._result.unfinished or _wraps(self._result))
        allowance = TrialBudget(MAX_SLICES if may_shrink or len(self._result.nodes) <= LARGEST_RUN else 0)
        while allowance.left > 0 and (waiting := self._waiting()):
            subject = max(waiting, key=lambda one: one.is_retried)
            yield from self._try_in_workflow(subject, allowance)
            if allowance.left > 0:
                self._done.add(subject.template)

        if not self._result.nodes:
            return []
        evidence = RunIndex(self._submission, self._result)
        # A template alone shows all that its own strategy does, but nothing of the steps around it.
        needs_workflow = _wraps(self._result) or reacts_to_failure(evidence)
        untried = {subject.template: None for subject in self._waiting() if needs_workflow or subject.is_retried}
        allowance = TrialBudget(MAX_SLICES + min(allowance.left, 0))  # one costly expression can overdraw it by far
        for solo in isolation.solos(evidence):
            if solo.name not in self._done:
                yield from self._try_alone(solo, allowance)
                if allowance.left <= 0:
                    untried[solo.name] = None
                elif not needs_workflow:
                    untried.pop(solo.name, None)
        return list(untried)

    def _waiting(self) -> list[Subject]:
        return [subject for template, subject in self._subjects.items() if template not in self._done]

    def _discover(self, failures: tuple[FailureRule, ...], result: Result) -> None:
        """Some templates run only once another has failed."""
        for node in result.nodes:
            if node.template not in self._subjects and trials.is_work(node):
                self._subjects[node.template] = Subject(node.template, node.attempt is not None, failures, result)

    def _try_in_workflow(self, subject: Subject, allowance: TrialBudget) -> Work[None]:
        yield "Looking for mistakes"
        allowance.left -= 1
        scenario = replace(self._submission.scenario, failures=tuple(map(_without_failed_outputs, subject.failures)))
        bench = yield from trials.bench(scenario, subject.result, subject.template, allowance)
        if bench is None or not bench.calm.pods:
            return
        if bench.others not in self._calm:
            self._calm.append(bench.others)
            self.casebook.add(self._submission, bench.calm, None)
        if not _wraps(bench.calm.result):  # `retries-multiply` counts the pods of every item
            bench = yield from bench.sketch()
        if len(bench.calm.result.nodes) > LARGEST_RUN:
            allowance.left = min(allowance.left, 0)
            return
        probe = Probe(bench, self.casebook)
        if probe.setup not in self._setups:
            self._setups.append(probe.setup)
            yield from probe.try_strategy()
        yield from probe.try_flow()
        for trial in (bench.calm, *probe.trials):
            self._discover(trial.failures, trial.result)

    def _try_alone(self, solo: isolation.Solo, allowance: TrialBudget) -> Work[None]:
        if allowance.left <= 0:
            return
        yield "Looking for mistakes"
        allowance.left -= len(self._submission.scenario.manifest) // CHARACTERS_PER_SLICE
        submission, rule = solo.of(self._submission), FailureRule(solo.name, then=solo.success)
        result = yield from allowance.run(submission, (rule,))
        if result and (pods := tuple(filter(trials.is_work, result.nodes))):
            calm = Trial((rule,), result, pods)
            self.casebook.add(submission, calm, solo)
            yield from Probe(TrialSetup(submission, allowance, rule, (), calm, 1), self.casebook, solo).try_strategy()


def _wraps(result: Result) -> bool:
    """Whether a strategy is around a steps or DAG template."""
    return any(node.attempt and node.type in nodes.PARENT_TYPES for node in result.nodes)


def _without_failed_outputs(rule: FailureRule) -> FailureRule:
    """A trial turns failures into successes, and what a failed pod wrote does not say what it would write then."""

    def bare(outcome: Outcome) -> Outcome:
        return outcome if outcome.kind == "success" else replace(outcome, result=None, parameters={})

    return replace(rule, sequence=tuple(map(bare, rule.sequence)), then=bare(rule.then))
