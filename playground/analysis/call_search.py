"""The search over the failure sequences of one call, which the overview, the worst case and the risks share."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from playground.analysis.failure_graph import Edge, FailureGraph, FailurePath
from playground.argo import tags, workflow
from playground.argo.pod.status import assess
from playground.cluster import pod_status
from playground.explain import nodes
from playground.model.scenario import FailureRule, Outcome
from playground.support import words
from playground.support.work import Work
from playground.trials import call_groups, exit_codes, failure_kinds, inspection
from playground.trials.call_groups import GroupSetup
from playground.trials.failure_kinds import Failure
from playground.trials.references import strings_in
from playground.trials.setup import Trial, TrialSetup

_OF_THE_ENDING = {"lastRetry.exitCode", "lastRetry.status", "lastRetry.message"}


class Witness(NamedTuple):
    """The failures that reproduce a risk or a figure."""

    story: str  # `OOM, then exit 1`, `no failure`
    failures: tuple[FailureRule, ...]  # load these to see it
    is_own_run: bool = False  # it is the scenario as it stands, with its actions; any other is run without them


class CallSearch:
    """The explored failure graph of one call, and trial runs of the paths in it."""

    def __init__(self, prepared: GroupSetup, *, finds_risks: bool) -> None:
        self.prepared = prepared
        self.setup = prepared.setup
        self.failures: list[Failure] = []
        # There is no graph if no pod gets what the job needs: every sequence then gives the baseline.
        self.graph = FailureGraph(self.setup, finds_risks=finds_risks) if self.setup.baseline.started else None
        self.ran_out = False  # whether a trial was too large to finish
        self._trials: dict[tuple[FailurePath, int | None], Trial | None] = {((), None): self.setup.baseline}

    def add(self, failures: Sequence[Failure]) -> Work[None]:
        """Explore the sequences that have these failures too."""
        self.failures += failures
        if self.graph:
            yield from self.graph.explore(failure.outcome for failure in failures)

    @property
    def is_endless(self) -> bool:
        return self.graph is not None and self.graph.endless is not None

    def gap(self) -> str:
        """A sentence on what the search may have missed; empty if it covered every sequence."""
        first = self.setup.baseline.pods[0]
        name = words.code(first.qualified_template or first.step or "")
        if self.graph and (length := self.graph.searched_to) is not None:
            reach = f"every sequence of up to {words.count(length, 'failure')}" if length else "only some sequences"
            return f"For {name} the search covered {reach}."
        if self.ran_out:
            return f"The worst sequences of {name} are too long to run in full."
        if self.setup.rule.needs and (self.setup.depends_on_time or (first.pod and first.pod.active_deadline)):
            return f"The search does not combine what {name} needs with a time limit."
        parents = (node for node in nodes.ancestors(self.setup.baseline.result, first) if node.name != first.parent)
        if any("duration" in node.strategy.data.get("expression", "") for node in parents if node.strategy):
            return f"A running time that was not tried may have a template around {name} retried more often."
        if untried := self._may_retry_longer():
            return f"{untried} that was not tried may have {name} retried more often."
        untried = self._may_change_patch()
        return untried and f"{untried} that was not tried may give {name} more memory."

    def _may_change_patch(self) -> str:
        """What a tag in the pod's patches reads of the last attempt that has more values than were tried."""
        release = self.setup.submission.release
        found = (tag for tag in self._tags_of_patches() if inspection.reads_last_retry(tag, release))
        sources = [inspection.source_of(tag) or tag[2:-2] for tag in found]
        if not (self.graph and sources):
            return ""
        for source in sources:
            if source.count("message") > len(inspection.inspect(source, release).message_tests):
                return "A message"
            if untried := self._untried_number(source):
                return untried
        return self._untried_combination([*sources, self._retry_expression()])

    def _untried_number(self, source: str) -> str:
        if "duration" in source:
            return "A running time"
        return "" if exit_codes.are_all_named(source, self.setup.submission.release) else "An exit code"

    def _untried_combination(self, sources: Sequence[str]) -> str:
        """Each code and message is tried by itself, and not together with each other message, code or phase."""
        facts = [inspection.inspect(source, self.setup.submission.release) for source in sources]
        read = {name for one in facts for name in one.variables} & _OF_THE_ENDING
        patterns = {test.pattern for one in facts for test in one.message_tests}
        return "A combination of code, phase and message" if len(read) > 1 or len(patterns) > 1 else ""

    def _retry_expression(self) -> str:
        retry = nodes.call_of(self.setup.baseline.result, self.setup.baseline.pods[0])
        return str(retry.strategy.data.get("expression", "")) if retry.strategy else ""

    def _tags_of_patches(self) -> list[str]:
        """The tags in the pod's patches and, if those read parameters, the tags that parameters can bring in."""
        baseline = self.setup.baseline
        first, spec = baseline.pods[0], workflow.submit(self.setup.submission).spec
        holders = (first.place.value if first.place else {}, spec, spec.get("templateDefaults") or {})
        found = [tag for holder in holders for tag in tags.find(str(holder.get("podSpecPatch", "")))]
        if any("parameters" in tag for tag in found):
            bodies = (first.place.at("container"), first.place.at("script")) if first.place else ()
            in_body = {tag for body in bodies for _, text in strings_in(body) for tag in tags.find(text)}
            chain = (first, *nodes.ancestors(baseline.result, first))
            found += (use.tag for node in chain for use in node.tags if use.tag not in in_body)
        return found

    def _may_retry_longer(self) -> str:
        """What the retry expression reads that has more values than were tried, if those did not reach the limit."""
        retry = nodes.call_of(self.setup.baseline.result, self.setup.baseline.pods[0])
        source = self._retry_expression()
        if not (self.graph and source) or self.is_endless:
            return ""
        longest = max(map(len, self.graph.heaviest(lambda _: 1)), default=0)
        if longest >= (nodes.allowed_attempts(retry) or longest + 1):
            return ""
        if "message" in source:
            return "A message"
        return self._untried_number(source) or self._untried_combination([source])

    def heaviest(self, weight: Callable[[Edge], int]) -> list[FailurePath]:
        """The paths among which one maximises the sum of `weight`. The empty path is last."""
        return [*(self.graph.heaviest(weight) if self.graph else ()), ()]

    def largest(self) -> list[FailurePath]:
        """The paths among which one has the largest memory request."""
        step = max(self.graph.walk(), key=lambda step: step[1].request, default=None) if self.graph else None
        return [step[0], ()] if step else [()]

    def keeps_growing(self) -> bool:
        """Whether memory still grew where the search of a strategy with no limit stopped."""
        searched_to = self.graph.searched_to if self.graph else None
        return self.is_endless and searched_to is not None and len(self.largest()[0]) > searched_to

    def outcomes(self, path: FailurePath) -> tuple[Outcome, ...]:
        return tuple(self.failures[index].outcome for index in path)

    def run(self, path: FailurePath, then: int | None = None) -> Work[Trial | None]:
        """The trial of a path, after which pods succeed or else fail as `then`. None once the budget is spent."""
        if (path, then) not in self._trials:
            trial = yield from self.setup.run(
                self.outcomes(path), None if then is None else self.failures[then].outcome
            )
            unfinished = trial.result.unfinished if trial else None
            self.ran_out |= trial is None or (unfinished is not None and unfinished.reason == "budget")
            self._trials[path, then] = trial
        return self._trials[path, then]

    def story(self, path: FailurePath, then: int | None = None) -> str:
        runs = [(self.failures[index].label, len(list(repeats))) for index, repeats in groupby(path)]
        parts = [label if times == 1 else f"{label} × {times:,}" for label, times in runs]
        if then is not None:
            parts.append(f"{self.failures[then].label} every time")
        return ", then ".join(parts) or "no failure"


def explore(prepared: GroupSetup, scripted: FailureRule, *, finds_risks: bool = False) -> Work[CallSearch]:
    """Search with pods that take as long as the slowest that `scripted` has. The set-up's budget bounds the work."""
    setup = prepared.setup
    pod = setup.baseline.pods[0].pod
    success = call_groups.longest_success(scripted, pod.active_deadline if pod else None)
    if success != setup.rule.then:
        slow = replace(setup, rule=replace(setup.rule, then=success))
        if (baseline := (yield from slow.run())) and baseline.pods:
            setup = replace(slow, baseline=baseline)
    search = CallSearch(prepared._replace(setup=setup), finds_risks=finds_risks)
    search.ran_out = setup.rule.then != success
    yield from search.add(searched_failures(setup, scripted))
    if search.graph and search.graph.runs_out_of_time:  # then more attempts fit in if they fail at once
        yield from search.add(_at_once(search.failures, setup))
    return search


def _at_once(failures: Sequence[Failure], setup: TrialSetup) -> list[Failure]:
    """The failures after one second, but for those that are already among them."""
    key = failure_kinds.appearance(setup)
    known, quick = {key(failure.outcome) for failure in failures}, dict[Hashable, Failure]()
    for outcome, label in _kinds(setup):
        if outcome.kind != "success" and key(sudden := replace(outcome, duration=1, pending=0)) not in known:
            quick.setdefault(key(sudden), Failure(sudden, f"{label} after {words.duration(1)}"))
    return list(quick.values())


def searched_failures(setup: TrialSetup, scripted: FailureRule) -> list[Failure]:
    """One of each kind of failure that uses up an attempt. Where the time matters, it has each scripted timing."""
    kinds, slowest = _kinds(setup), (setup.duration, setup.rule.then.pending)
    others = [one for one in call_groups.timings(scripted) if one != slowest] if setup.depends_on_time else []
    key = failure_kinds.appearance(setup)
    distinct: dict[Hashable, Failure] = {}
    for duration, pending in (slowest, *others):
        for outcome, label in kinds:
            if outcome.kind == "success":
                timed = Failure(replace(outcome, pending=pending), label)
            else:
                when = f" after {words.duration(duration)}" if others else ""
                timed = Failure(replace(outcome, duration=duration, pending=pending), label + when)
            distinct.setdefault(key(timed.outcome), timed)
    return list(distinct.values())


def _kinds(setup: TrialSetup) -> list[Failure]:
    """The failures that use up an attempt. A success among them is one that outlasts the pod's deadline."""
    failures = failure_kinds.worth_trying(setup)
    failures += (
        Failure(ending.outcome, f"{cause.label} ({ending.label})")
        for cause in failure_kinds.by_cause(setup)
        for ending in cause.endings
    )
    restarts = workflow.submit(setup.submission).max_pod_restarts

    def uses_an_attempt(outcome: Outcome) -> bool:
        seen = assess(pod_status.final(outcome), {}, setup.submission.release)
        if outcome.kind in ("lost", "image-pull") or (restarts and seen.restart_message):
            return False
        return outcome.kind == "success" or seen.phase != "Succeeded"

    return [failure for failure in failures if uses_an_attempt(failure.outcome)]
