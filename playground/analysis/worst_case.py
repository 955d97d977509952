"""The worst case of a workflow: the most pods, time and memory that any failures of any of its pods can lead to.

Every figure is that of a real run, so it is a lower bound. It is marked as an upper bound too in two cases: the
workflow has one call, and all its sequences were searched; or the worst sequences of all calls fit into one run
(`combination`).
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from playground.analysis import bound_gaps, call_search, combination
from playground.analysis.bound_gaps import MEASURES, Gap, Measure
from playground.analysis.call_search import CallSearch, Witness
from playground.analysis.combination import Option, SequencePlan
from playground.analysis.failure_graph import FailurePath
from playground.argo import workflow
from playground.cluster.failure_script import FailureScript
from playground.explain import nodes
from playground.model.phases import Phase
from playground.model.result import Node, Result
from playground.model.scenario import FailureRule, Outcome, Scenario
from playground.model.submission import Submission
from playground.scenario.prepare import prepare
from playground.support import words
from playground.support.work import Work
from playground.trials import call_groups
from playground.trials import setup as trials
from playground.trials.call_groups import CallGroup
from playground.trials.setup import TrialBudget

MAX_SLICES = 700
"""The budget of each stage: the set-up, the searches, and the runs of each figure."""

MAX_GROUPS_IN_WHOLE_WORKFLOW = 3
"""Where calls affect each other, how many are searched in the whole workflow too."""

_MAX_CORRECTIONS = 4
_TOO_LARGE = Gap("The workflow is too large to be searched in full.")
_COMPLETE = "Complete: unless a node dies, no failures in any call of any template give more."
_IF_RUN_AGAIN: Mapping[Measure, str] = {"pods": "+ 1 for each lost pod", "duration": "+ the time of each lost pod"}
_IF_AWAITED: Mapping[Measure, str] = {"duration": "+ up to 2 min if a pod is lost"}
_VALUES: Mapping[Measure, Callable[[Result], int]] = {
    "pods": lambda result: len(result.pod_runs),
    "duration": lambda result: result.duration,
    "memory": lambda result: max((run.pod.memory_request or 0 for run in result.pod_runs), default=0),
}


@dataclass(frozen=True)
class Extreme:
    """The highest value that was found for one measure."""

    value: int | None  # pods, seconds or bytes; None if the witness goes on for ever
    witness: Witness
    is_bound: bool = False  # no failures give more, but for `if_lost`; otherwise the true figure is at least this
    if_lost: str = ""  # what pods that are lost with their node can add: `+ 1 for each lost pod`


@dataclass(frozen=True)
class WorstCase:
    coverage: str  # whether the figures are bounds, and if not, why
    assumptions: str = ""
    pods: Extreme | None = None  # None if nothing could be run
    duration: Extreme | None = None
    peak_memory: Extreme | None = None  # None also if no pod requests any

    @property
    def extremes(self) -> dict[Measure, Extreme]:
        found = zip(MEASURES, (self.pods, self.duration, self.peak_memory), strict=True)
        return {measure: extreme for measure, extreme in found if extreme}

    @property
    def complete(self) -> bool:
        return bool(self.extremes) and all(extreme.is_bound for extreme in self.extremes.values())


def search(scenario: Scenario, result: Result, slices: int = MAX_SLICES) -> Work[WorstCase]:
    """`result` is the scenario's own run, which no figure is ever below."""
    if not any(map(trials.is_work, result.nodes)):
        return WorstCase("The run has no pod, so there is no failure to try.")
    found = _Search(prepare(replace(scenario, actions=()), result.argo), slices)
    yield from found.run()
    if scenario.actions:
        found.gaps.append(Gap("The search leaves out `argo stop` and `argo retry`."))
    found.add_own_run(result, Witness("the failures as scripted", scenario.failures, is_own_run=True))
    return found.worst_case()


class _Search:
    """Collects the worst runs, and the reasons why there may be worse."""

    def __init__(self, submission: Submission, slices: int) -> None:
        self._submission = submission
        self._slices = slices
        self._budget = TrialBudget(slices)
        self._script = FailureScript(submission.scenario.failures)
        self._worst: dict[Measure, Extreme] = {}
        self._durations: set[int] = set()
        self._results: dict[str, Result | None] = {}
        self.gaps: list[Gap] = []

    def run(self) -> Work[None]:
        submission = self._submission
        rules = tuple(replace(rule, needs={}) for rule in trials.all_succeeding(submission.scenario.failures))
        if (baseline := (yield from self._budget.run(submission, rules))) is None:
            self.gaps.append(_TOO_LARGE)
            return
        self.gaps += bound_gaps.of_workflow(submission, baseline)
        groups = call_groups.of_run(submission, rules, baseline)
        pods = [pod for group in groups if group.reach for pod in group.reach.pods]
        self._durations = {max(call_groups.timings(group.scripted))[0] for group in groups}
        is_recursive = any(trials.is_recursive(baseline, group.reach.pods[0]) for group in groups if group.reach)
        if is_recursive:
            self.gaps.append(Gap("The workflow is recursive, and not every combination of failures was tried."))
        elif len(pods) > 1:
            self.gaps += bound_gaps.of_combination(submission, baseline)
            yield from self._combine(baseline, groups, pods)
        if len(pods) == 1 or any(gap.measures == MEASURES for gap in self.gaps):
            yield from self._search_in_whole_workflow(is_only_call=len(pods) == 1)

    def add_own_run(self, result: Result, witness: Witness) -> None:
        before = dict(self._worst)
        self._record(result, witness)
        if beaten := tuple(one for one in before if self._worst[one] is not before[one]):
            self.gaps.append(Gap("The scripted failures give more than any that the search combines.", beaten))

    def worst_case(self) -> WorstCase:
        open_ended = {measure for gap in self.gaps for measure in gap.measures}
        if_lost = _IF_RUN_AGAIN if self._submission.release.nodes_await_task_results else _IF_AWAITED
        pods, duration, memory = (
            replace(extreme, is_bound=True)
            if (extreme := self._worst[one]).value is None
            else replace(extreme, is_bound=one not in open_ended, if_lost=if_lost.get(one, ""))
            for one in MEASURES
        )
        found = WorstCase("", self._assumptions(), pods, duration, None if memory.value == 0 else memory)
        open_ended = {measure for measure, extreme in found.extremes.items() if not extreme.is_bound}
        reasons = list(dict.fromkeys(gap.sentence for gap in self.gaps if open_ended.intersection(gap.measures)))
        if not reasons:
            return replace(found, coverage=_COMPLETE)
        return replace(found, coverage=f"Not complete, so there may be worse. {' '.join(reasons[:3])}")

    def _assumptions(self) -> str:
        time = "the longest time scripted for it"
        if len(self._durations) == 1:
            time = words.duration(min(self._durations))
        release = self._submission.release
        lost = "runs again, outside any limit" if release.nodes_await_task_results else "holds up the workflow's end"
        need = ", have the need that you stated" * any(rule.needs for rule in self._submission.scenario.failures)
        return (
            f"On Argo {release.name} a pod that is lost with its node {lost}. "
            f"Each pod is taken to pull its image{need} and run for {time}, or until its deadline."
        )

    def _record(self, result: Result, witness: Witness) -> None:
        reason = result.unfinished.reason if result.unfinished else None
        if reason in ("budget", "not-simulated"):
            self.gaps.append(Gap("Some failures lead to a run that cannot be simulated to its end."))
        hangs = reason == "hangs" and not result.questions  # with a made-up output, the manifest may not be to blame
        if reason == "hangs" and not hangs:
            self.gaps.append(Gap("The run can stall on a value that was made up. Script the outputs that it reads."))
        for measure in MEASURES:
            is_unbounded = (reason == "endless" and measure != "memory") or (hangs and measure == "duration")
            self._offer(measure, None if is_unbounded else _VALUES[measure](result), witness)

    def _offer(self, measure: Measure, value: int | None, witness: Witness) -> None:
        known = self._worst.get(measure)
        if known is None or (known.value is not None and (value is None or value > known.value)):
            self._worst[measure] = Extreme(value, witness)

    def _try(self, witness: Witness) -> Work[Result | None]:
        """Run failures in the whole workflow, and keep what is worse than before."""
        if (key := repr(witness.failures)) not in self._results:
            self._results[key] = result = yield from TrialBudget(self._slices).run(self._submission, witness.failures)
            if result is None:
                self.gaps.append(_TOO_LARGE)
            else:
                self._record(result, witness)
        return self._results[key]

    def _search_in_whole_workflow(self, is_only_call: bool) -> Work[None]:
        """Search the first calls one at a time, while the others succeed."""
        failures = trials.all_succeeding(self._submission.scenario.failures)
        self._budget.left = self._slices
        if (reaching := (yield from self._try(Witness("no failure", failures)))) is None:
            return
        if not is_only_call and len(reaching.nodes) > call_groups.SMALL_RUN:
            return
        groups = call_groups.of_run(self._submission, failures, reaching)[:MAX_GROUPS_IN_WHOLE_WORKFLOW]
        for group in groups:
            self._budget.left = self._slices if is_only_call else self._slices // 2 // MAX_GROUPS_IN_WHOLE_WORKFLOW
            prepared = yield from call_groups.set_up(self._submission, group, self._budget, prefer_whole=True)
            if isinstance(prepared, str):
                continue
            searched = yield from call_search.explore(prepared, group.scripted)
            self.gaps += [Gap(gap)] if (gap := searched.gap()) else []
            paths = [*searched.heaviest(lambda edge: edge.pods), *searched.heaviest(lambda edge: edge.seconds)]
            plans = [(path, None) for path in sorted(dict.fromkeys((*paths, *searched.largest())), key=len)]
            endless = searched.graph.endless if searched.graph else None
            for path, then in (*plans, *filter(None, [endless])):
                rule = replace(searched.setup.rule, sequence=searched.outcomes(path))
                rule = rule if then is None else replace(rule, then=searched.failures[then].outcome)
                story = searched.story(path, then) + (
                    "" if is_only_call or not group.template else f" in {group.template}"
                )
                witness = Witness(story, (rule, *searched.setup.others))
                yield from self._try(witness)
            if searched.keeps_growing():
                self._offer("memory", None, witness)

    def _combine(self, baseline: Result, groups: Sequence[CallGroup], pods: Sequence[Node]) -> Work[None]:
        """Search each group alone, and run the combination of their worst sequences."""
        options: dict[Measure, dict[str, list[Option]]] = {measure: {} for measure in MEASURES}
        self._budget.left = self._slices * 2
        for group in groups:
            yield f"Searching the failures of {group.template or 'an inline template'}"
            found = yield from self._search_alone(group, baseline, pods)
            for measure in MEASURES:
                options[measure] |= {pod.site: found[measure] for pod in (group.reach.pods if group.reach else ())}

        site, largest = max(
            ((site, option) for site, found in options["memory"].items() for option in found),
            key=lambda pair: pair[1].value,
        )
        result = yield from self._try(Witness(largest.story, self._rules(pods, {site: largest.sequence})))
        if result and _VALUES["memory"](result) < largest.value:
            self.gaps.append(Gap("One call could ask for more memory if the run got that far.", ("memory",)))
        for measure in ("pods", "duration"):
            if not (yield from self._run_plan(baseline, pods, options[measure])):
                self.gaps.append(Gap("The worst sequences of all calls do not fit into one run.", (measure,)))

    def _search_alone(
        self, group: CallGroup, baseline: Result, pods: Sequence[Node]
    ) -> Work[dict[Measure, list[Option]]]:
        """The worst ways for one call to go when no parent is retried, by each measure."""
        succeeds = Option((), "no failure", Phase.SUCCEEDED, 1, 0)
        prepared = yield from call_groups.set_up_extracted(self._submission, group, self._budget, alone=True)
        if isinstance(prepared, str) or group.reach is None:
            name = words.code(group.template or group.steps[0])
            self.gaps.append(_TOO_LARGE if self._budget.left <= 0 else Gap(f"{name} could not be searched alone."))
            return {measure: [succeeds] for measure in MEASURES}
        searched = yield from call_search.explore(prepared, group.scripted)
        if (
            searched.graph
            and searched.graph.meets_errors
            and any(node.attempt and node.type in nodes.PARENT_TYPES for node in baseline.nodes)
        ):
            self.gaps.append(Gap("Some failures lead to an error, which a parent may retry in other ways."))
        if searched.graph and (endless := searched.graph.endless):
            site = group.reach.pods[0].site
            rules = self._rules(pods, {site: searched.outcomes(endless[0])}, searched.failures[endless[1] or 0].outcome)
            witness = Witness(f"{searched.story(*endless)} in {group.template or group.steps[0]}", rules)
            yield from self._try(witness)
            self.gaps.append(Gap("A call can be retried until something else stops it.", ("pods", "duration")))
            if searched.keeps_growing() and self._worst["pods"].value is None:
                self._offer("memory", None, witness)
        left, self._budget.left = self._budget.left, self._slices
        found = {
            "pods": (yield from _options(searched, searched.heaviest(lambda edge: edge.pods), "pods")),
            "duration": (yield from _options(searched, searched.heaviest(lambda edge: edge.seconds), "duration")),
            "memory": (yield from _options(searched, searched.largest(), "memory")),
        }
        self._budget.left = left
        self.gaps += [Gap(gap)] if (gap := searched.gap()) else []
        return {measure: found[measure] or [succeeds] for measure in MEASURES}

    def _run_plan(self, baseline: Result, pods: Sequence[Node], options: Mapping[str, list[Option]]) -> Work[bool]:
        """Run the combination, with fewer attempts for parents that stop early. Returns whether it is the worst."""
        attempts: dict[str, int] = {}
        is_certain = True
        for _ in range(_MAX_CORRECTIONS):
            try:
                plan = SequencePlan(baseline, options, attempts)
            except combination.TooManyPods:
                self.gaps.append(_TOO_LARGE)
                return False
            if (result := (yield from self._try(Witness(plan.story, self._rules(pods, plan.sequences))))) is None:
                return False
            if not (stopped := plan.stopped_early(result)):
                break
            attempts |= {site: count for site, (count, _) in stopped.items()}
            is_certain &= all(certain for _, certain in stopped.values())
        else:
            return False
        if plan.may_wait_longer:
            self.gaps.append(Gap("A steps or DAG template can wait out a backoff and then not retry.", ("duration",)))
        if plan.unlimited_parents():
            for failure in (Outcome.of("exit"), Outcome.of("deleted")):
                rules = self._rules(pods, dict.fromkeys(plan.sequences, ()), failure)
                yield from self._try(Witness(f"{words.outcome(failure)} every time", rules))
            return False
        deadline = workflow.submit(self._submission).spec.get("activeDeadlineSeconds")
        is_cut_short = result.unfinished or (deadline is not None and result.duration >= int(deadline))
        pods_made = sum(1 for node in result.nodes if trials.is_work(node) and node.played)
        return is_certain and plan.is_maximal and pods_made == plan.pods and not is_cut_short

    def _rules(
        self, pods: Sequence[Node], sequences: Mapping[str, Sequence[Outcome]], then: Outcome | None = None
    ) -> tuple[FailureRule, ...]:
        """The rules under which each site plays its sequence and then `then`. Needs and outputs stay as scripted."""
        bodies = {}
        for pod in pods:
            scripted = call_groups.scripted_rule(self._script, pod)
            success = call_groups.longest_success(scripted, pod.pod.active_deadline if pod.pod else None)
            sequence = [
                replace(one, result=success.result, parameters=success.parameters) if one.kind == "success" else one
                for one in sequences.get(pod.site, ())
            ]
            last = then if then and pod.site in sequences else success
            while sequence and sequence[-1] == last:
                sequence.pop()
            bodies[pod.site] = FailureRule(sequence=tuple(sequence), then=last, needs=scripted.needs)
        rules = combination.rules(pods, bodies)
        replaced = {(rule.template, rule.step, rule.item, rule.site) for rule in rules}
        others = trials.all_succeeding(self._submission.scenario.failures)  # for steps that only failures reach
        return (*rules, *(one for one in others if (one.template, one.step, one.item, one.site) not in replaced))


def _options(searched: CallSearch, paths: Iterable[FailurePath], measure: Measure) -> Work[list[Option]]:
    """Run each path alone. A success that follows it takes all the time that the pod's deadline leaves."""
    options = []
    for path in sorted(paths, key=len):
        if (trial := (yield from searched.run(path))) is None:
            continue
        sequence, result = searched.outcomes(path), trial.result
        value = _VALUES[measure](result)
        if len(trial.started) > len(path):
            success, pod = searched.setup.rule.then, trial.started[-1].pod
            if measure == "duration" and pod and pod.active_deadline and result.phase == Phase.SUCCEEDED:
                slow = replace(success, duration=pod.active_deadline)
                if (
                    slower := (yield from searched.setup.run([*sequence, slow]))
                ) and slower.result.phase == result.phase:
                    success, value = slow, slower.result.duration
            sequence = (*sequence, *[success] * (len(trial.started) - len(path)))
        pods = sum(1 for node in trial.pods if node.played)
        options.append(Option(sequence, searched.story(path), result.phase, pods, value))
    return options
