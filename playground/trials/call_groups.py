"""The calls of a workflow's pod templates, in groups that are retried alike, and the set-up of each group's trials."""

import json
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from playground.argo import depends, templates, workflow
from playground.cluster.failure_script import FailureScript
from playground.explain import nodes
from playground.model.document import Place
from playground.model.result import Node, Result
from playground.model.scenario import FailureRule, Outcome, Scenario
from playground.model.submission import Submission
from playground.scenario.outline import spec_of
from playground.scenario.prepare import prepare
from playground.support import words
from playground.support.work import Work
from playground.trials import call_paths, extraction, inspection
from playground.trials import setup as trials
from playground.trials.call_paths import CallPath
from playground.trials.setup import Trial, TrialBudget, TrialSetup

MAX_SLICES = 2_000
"""The budget for the run in which no pod fails."""

SMALL_RUN = 60
"""The most nodes of a run that is cheap enough to repeat for every trial."""

_TOO_LARGE = "The workflow is too large to be run again with other failures."
_FAILURE_RESULTS = ("Failed", "Errored", "AllFailed", "AnySucceeded", "Omitted")


class Reach(NamedTuple):
    """A run that reaches a group's calls."""

    failures: tuple[FailureRule, ...]
    result: Result
    pods: list[Node]  # the first pod of each call in the group
    namesakes: list[Node]  # likewise for all calls of the template


@dataclass(frozen=True, eq=False)
class CallGroup:
    """Calls of one pod template that have the same strategies, resources and scripted times."""

    path: CallPath  # to the first of them
    scripted: FailureRule  # the scenario's rule for it
    reach: Reach | None = None  # None if no run gets there

    @property
    def place(self) -> Place:
        return self.path[-1].template

    @property
    def template(self) -> str:
        """As `Node.qualified_template`."""
        return self.place.document.qualified(self.place.at("name").value or "")

    @property
    def key(self) -> str:
        """Identifies the group from one edit to the next."""
        return self.reach.pods[0].site if self.reach else f"{self.template}:{self.steps}"

    @property
    def steps(self) -> tuple[str, ...]:
        """The names of the steps and tasks that make the calls."""
        names = [pod.step for pod in self.reach.pods] if self.reach else [self.path[-1].call_data.get("name")]
        return tuple(dict.fromkeys(filter(None, names)))

    def has_template(self, name: str) -> bool:
        written = self.place.at("name").value or ""
        return name in (written, self.place.document.full_name(written))


class Survey(NamedTuple):
    """All call groups of a scenario: in the order of the run, and then those that it does not reach."""

    submission: Submission  # without the scenario's `actions`
    groups: list[CallGroup]

    def labels(self) -> dict[CallGroup, str]:
        """Each group's template, with its first step where that name alone is ambiguous."""
        counts = Counter(group.template for group in self.groups)
        labels = {}
        for group in self.groups:
            first = nodes.call_of(group.reach.result, group.reach.pods[0]).display_name if group.reach else ""
            step = first or next(iter(group.steps), "")
            is_ambiguous = counts[group.template] > 1 and step
            labels[group] = f"{group.template} in {step}" if is_ambiguous and group.template else group.template or step
        return labels


class GroupSetup(NamedTuple):
    """The trials of a group's first call."""

    setup: TrialSetup
    is_extracted: bool  # they run only the path to the call
    in_workflow: tuple[FailureRule, ...] | None  # the call's rule and the others, in the scenario; None if not reached
    made_up: tuple[str, ...] = ()  # the inputs that got a stand-in

    def failures(self, trial: Trial) -> tuple[FailureRule, ...]:
        """The rules that repeat a trial: in the scenario if that reaches the call, and else in the extract."""
        if self.in_workflow is None:
            return trial.failures
        (rule, *others), played = self.in_workflow, trial.failures[0]
        return (replace(rule, sequence=played.sequence, then=played.then), *others)


def survey(scenario: Scenario, result: Result) -> Work[Survey]:
    """Find the groups. `result` is the scenario's own run, which may reach more through its failures."""
    submission = prepare(replace(scenario, actions=()), result.argo)
    runs = [] if scenario.actions else [(scenario.failures, result)]
    succeeding = trials.all_succeeding(scenario.failures)
    is_new = succeeding != scenario.failures or scenario.actions
    if is_new and (baseline := (yield from TrialBudget(MAX_SLICES).run(submission, succeeding))):
        runs.insert(0, (succeeding, baseline))

    groups: list[CallGroup] = []
    for failures, run in runs:
        known = {pod.site for group in groups if group.reach for pod in group.reach.pods}
        groups += (one for one in of_run(submission, failures, run) if one.key not in known)
        yield "Finding the pod templates"
    reached, script = {group.place for group in groups}, FailureScript(scenario.failures)
    for path in call_paths.as_written(submission) if result.nodes else ():
        if (place := path[-1].template) not in reached:
            name = place.document.full_name(place.at("name").value or "")
            groups.append(CallGroup(path, script.find(name, path[-1].call_data.get("name"), None, "").rule))
    return Survey(submission, groups)


def of_run(submission: Submission, failures: tuple[FailureRule, ...], result: Result) -> list[CallGroup]:
    """The groups of the calls that a run made."""
    script = FailureScript(submission.scenario.failures)
    first_pods = {pod.site: pod for pod in reversed(result.nodes) if trials.is_work(pod)}
    overall = workflow.submit(submission).spec.get("activeDeadlineSeconds") if first_pods else None
    by_template: dict[str, list[Node]] = {}
    by_signature: dict[Hashable, tuple[FailureRule, list[Node]]] = {}
    for pod in (node for node in result.nodes if first_pods.get(node.site) is node and node.place):
        scripted = scripted_rule(script, pod)
        signature = (tuple(timings(scripted)), str(scripted.needs), *_signature(submission, result, pod, overall))
        by_signature.setdefault(signature, (scripted, []))[1].append(pod)
        by_template.setdefault(pod.qualified_template, []).append(pod)
    return [
        CallGroup(
            call_paths.of_pod(result, pods[0]),
            scripted,
            Reach(failures, result, pods, by_template[pods[0].qualified_template]),
        )
        for scripted, pods in by_signature.values()
    ]


def scripted_rule(script: FailureScript, pod: Node) -> FailureRule:
    return script.find(pod.full_template, pod.step, pod.item, pod.site).rule


def timings(rule: FailureRule) -> list[tuple[int, int]]:
    """Each pair of a duration and a time pending that a rule scripts."""
    return sorted({(outcome.duration, outcome.pending) for outcome in (*rule.sequence, rule.then)})


def longest_success(rule: FailureRule, deadline: int | None) -> Outcome:
    """The rule's success, as slow as the slowest of its outcomes but within the pod's deadline."""
    durations, waits = zip(*timings(rule), strict=True)
    duration = min(max(durations), deadline) if deadline and min(durations) <= deadline else max(durations)
    return replace(trials.without_failures(rule).then, duration=duration, pending=max(waits))


def _own_deadline(node: Node, overall: int | None) -> int | None:
    """The pod's deadline, unless that is only what was left of the workflow's, `overall`, when the pod was made."""
    deadline = node.pod and node.pod.active_deadline
    is_remainder = deadline and node.pod_runs and node.pod_runs[0].created_at + deadline + 1 == overall
    return None if is_remainder else deadline


def _signature(submission: Submission, result: Result, pod: Node, overall: int | None) -> Iterator[Hashable]:
    """All that decides how a call is retried, and how much memory its attempts get."""
    yield pod.place, pod.pod and (str((pod.pod.requests, pod.pod.limits)), _own_deadline(pod, overall))
    chain = [pod, *nodes.ancestors(result, pod)]
    has_retried_parent = any(node.attempt for node in chain[1:])
    for node in chain:
        if node.strategy:
            yield json.dumps(node.strategy.data), node.place
        if has_retried_parent and node.call_place and _is_handled(node.call_place):
            yield node.call_place
        for use in node.tags:
            if inspection.varies(use.tag, submission.release):
                names = inspection.names_in(use.tag, submission.release)
                yield use.tag, *(scope.get(name) for scope in node.variables for name in names)
        yield from (value for value in node.inputs.values() if "{{" in value)


def set_up(
    submission: Submission, group: CallGroup, budget: TrialBudget, *, prefer_whole: bool = False
) -> Work[GroupSetup | str]:
    """Prepare a group's trials, or say why there can be none.

    They run on the extracted path, unless the steps beside it matter or `prefer_whole` is set.
    """
    if group.place.is_stand_in:
        return "This template is not in the text, so its strategy is unknown."
    reach = group.reach
    if reach and not (reach.pods[0].played and reach.pods[0].played.outcome):
        return _why_no_pod(group, reach.pods[0])
    if reach is None:
        return (yield from set_up_extracted(submission, group, budget))
    if not (prefer_whole or _needs_whole_workflow(submission, reach)):
        extracted = yield from set_up_extracted(submission, group, budget)
        if not (isinstance(extracted, str) or (yield from _siblings_matter(group.path, extracted.setup))):
            return extracted
    rule, *others = failures = _in_workflow(submission, group, reach)
    is_baseline = reach.failures == trials.all_succeeding(reach.failures)
    result = reach.result if is_baseline else (yield from budget.run(submission, failures))
    if result is None:
        return _TOO_LARGE
    baseline = Trial(failures, result, trials.selected_pods(result, rule))
    if not baseline.pods:
        return "The run does not reach this call once its earlier pods succeed."
    setup = TrialSetup(
        submission, budget, rule=rule, others=tuple(others), baseline=baseline, calls=len(reach.namesakes)
    )
    return GroupSetup((yield from setup.with_short_loops()), False, failures)


def set_up_extracted(
    submission: Submission, group: CallGroup, budget: TrialBudget, *, alone: bool = False
) -> Work[GroupSetup | str]:
    """Prepare trials on the path to the call. `alone` is that of `extraction.extract`."""
    extracted, made_up = extraction.extract(submission, group.path, alone=alone)
    success = trials.without_failures(group.scripted)
    rule = FailureRule(group.place.at("name").value, then=success.then, needs=success.needs)
    if (result := (yield from budget.run(extracted, (rule,)))) is None:
        return _TOO_LARGE
    pods = trials.selected_pods(result, rule)
    if not (pods and pods[0].played and pods[0].played.outcome):
        cause = pods[0].reason.text if pods and pods[0].reason else result.message
        cause = cause or (result.unfinished.message if result.unfinished else "")
        return f"The run does not reach this template, and it could not be run alone. {words.sentence(cause)}".strip()
    if group.reach and _resources(pods[0]) != _resources(group.reach.pods[0]):
        return "This call gets another pod when it is run alone."
    setup = TrialSetup(extracted, budget, rule=rule, others=(), baseline=Trial((rule,), result, pods), calls=1)
    return GroupSetup(setup, True, group.reach and _in_workflow(submission, group, group.reach), made_up)


def _in_workflow(submission: Submission, group: CallGroup, reach: Reach) -> tuple[FailureRule, ...]:
    """A rule under which the group's first call succeeds, and then the rules that lead to it."""
    success = trials.without_failures(group.scripted)
    selector = trials.selector(submission, reach.result, [reach.pods[0], *reach.namesakes])
    rule = replace(selector, then=success.then, needs=success.needs)
    is_only_call = len(reach.namesakes) == 1 and rule.template and rule.step is None

    def is_replaced(other: FailureRule) -> bool:
        is_same = (other.step, other.item, other.site) == (rule.step, rule.item, rule.site)
        return other.template == rule.template and bool(is_same or is_only_call)

    return (rule, *(other for other in reach.failures if not is_replaced(other)))


def _resources(pod: Node) -> object:
    return pod.pod and (pod.pod.requests, pod.pod.limits, pod.pod.active_deadline)


def _siblings_matter(path: CallPath, extracted: TrialSetup) -> Work[bool]:
    """Whether the call's failure has a parent retried, which another step or task might prevent by handling it."""
    if not any(link.call and (link.is_hook or _is_handled(link.call)) for link in path[1:]):
        return False
    for failure in ("exit", "deleted"):
        trial = yield from extracted.run(then=extracted.outcome(failure))
        attempts = (node for node in trial.result.nodes if node.type in nodes.PARENT_TYPES) if trial else ()
        if trial is None or any(node.attempt and node.attempt.index for node in attempts):
            return True
    return False


def _needs_whole_workflow(submission: Submission, reach: Reach) -> bool:
    """Whether the steps beside the path can call it again, end it early, or use up the workflow's time."""
    if any(node.place and node.place.at("failFast").value for node in nodes.ancestors(reach.result, reach.pods[0])):
        return True
    if trials.is_recursive(reach.result, reach.pods[0]):
        return True
    documents = filter(None, (*submission.documents, submission.workflow_defaults))
    has_deadline = any(spec_of(one).at("activeDeadlineSeconds").value for one in documents)
    return has_deadline and len(reach.result.nodes) <= SMALL_RUN


def can_retry(retry: Node) -> bool:
    """False for the two ways in which a strategy is switched off: `limit: 0` and `expression: "false"`."""
    expression = retry.strategy.data.get("expression", "") if retry.strategy else "false"
    return nodes.allowed_attempts(retry) != 1 and expression.strip() != "false"


def _is_handled(call: Place) -> bool:
    """Whether a step's failure is excused, or a task's is one that another task waits for."""
    if call.path[-3:-1] == ("dag", "tasks") and call.at("name").value in awaited_failures(
        Place(call.document, call.path[:-3])
    ):
        return True
    return call.at("continueOn").value is not None


@lru_cache(maxsize=64)
def awaited_failures(template: Place) -> frozenset[str]:
    """The tasks of a DAG whose failure can make a `depends` true."""
    tasks: Sequence[tuple[dict[str, str], Place]] = list(templates.calls(template.value or {}, template))
    return frozenset(
        name
        for task, _ in tasks
        for name, result in depends.mentions(task)
        if result in _FAILURE_RESULTS or "!" in task.get("depends", "") or _has_alternatives(task)
    )


def _has_alternatives(task: dict[str, str]) -> bool:
    """Whether a task can run although one of several dependencies has failed."""
    return "||" in task.get("depends", "") and len(depends.dependencies(task)) > 1


def _why_no_pod(group: CallGroup, first: Node) -> str:
    name = words.code(group.template) if group.template else "the inline template"
    return f"No pod of {name} gets to run. {words.sentence(first.reason.text) if first.reason else ''}".strip()
