"""Trial runs that look for the failures which the user did not think of.

Each template that is retried meets each kind of failure once, then an OOM followed by each other kind if its pods
differ from one attempt to the next, and at last one failure over and over. Short sequences come first, so the proof
of a finding is a short one.
"""

from collections import deque
from collections.abc import Hashable, Sequence
from dataclasses import replace
from math import prod
from typing import NamedTuple

from playground.argo.controller.expansion import is_loop
from playground.insight import nodes, trials
from playground.insight.findings import checks, messages, syntax
from playground.insight.findings.evidence import Evidence
from playground.insight.findings.lead import Lead
from playground.insight.trials import Bench, Trial
from playground.model.result import Node, Result
from playground.model.scenario import DEFAULT_DURATION, Kind, Outcome, Rule
from playground.model.slices import Sliced
from playground.model.submission import Submission

MAX_SLICES = 400
"""What the trial runs of one manifest may take in all: about 150 small runs, or a few thousand pods."""
MAX_PODS = 256
"""Where the limits allow one call more pods than this, or any number, it fails `_LONG_SEQUENCE` times."""

_LONG_SEQUENCE = 20
_CHARACTERS_PER_SLICE = 5_000  # a run validates the whole manifest before it counts any work
_MOST_NAMED = 4
_TIMED = ("max-duration-cuts-retries", "deadline-cuts-retries")
# A lost pod has no outputs, and few manifests provide for that. Of these, only what a plain failure shows is told.
_ONLY_FOR_PLAIN_FAILURES = ("never-ends", "run-error", "tag-left-as-text")
_REACTIONS = frozenset(("continueOn", "depends", "hooks", "onExit"))


class Case(NamedTuple):
    lead: Lead
    failures: tuple[Rule, ...] | None = None  # None if it comes from the scenario's own run


class Search:
    def __init__(self, submission: Submission, result: Result) -> None:
        self.cases = {cause: Case(lead) for cause, lead in checks.examine(submission, result).items()}
        self.untried: list[str] = []  # the templates that the allowance did not reach
        self._submission = submission
        self._allowance = trials.Allowance(MAX_SLICES)
        self._queue: deque[tuple[str, tuple[Rule, ...], Result]] = deque()
        self._templates: set[str] = set()
        self._tried: set[Hashable] = set()
        self._calm = [submission.scenario.failures]  # the rules of the calm runs that have been examined
        self._enqueue(submission.scenario.failures, result)

    def run(self) -> Sliced[None]:
        while self._queue and self._allowance.left > 0:
            template, failures, result = self._queue[0]
            yield f"Trying failures of {template or 'an inline template'}"
            scenario = replace(self._submission.scenario, failures=failures)
            if bench := (yield from trials.bench(scenario, result, template, self._allowance)):
                yield from self._try_template(bench)
            if self._allowance.left > 0:
                self._queue.popleft()
        self.untried = [template for template, _, _ in self._queue]

    def _enqueue(self, failures: tuple[Rule, ...], result: Result) -> None:
        """Some templates run only once another has failed."""
        for node in result.nodes:
            if node.template not in self._templates and trials.is_work(node):
                self._templates.add(node.template)
                add = self._queue.insert if node.attempt else lambda _, entry: self._queue.append(entry)
                add(min(len(self._queue), 1), (node.template, failures, result))

    def _try_template(self, bench: Bench) -> Sliced[None]:
        calm = bench.calm
        self._allowance.left -= len(calm.result.nodes) // 1_000
        if not calm.pods:
            return
        if bench.others not in self._calm:
            self._calm.append(bench.others)
            self._note(calm, is_plain=True)
        around = list(nodes.ancestors(calm.result, calm.pods[0]))
        retries = [node for node in around if node.strategy]
        varies = any(
            "retries" in use.tag or "lastRetry" in use.tag for one in (calm.pods[0], *around) for use in one.tags
        )
        setup = (
            bench.rule.template if varies else None,
            bench.duration,
            *(one.strategy and one.strategy.layers for one in retries),
        )
        if retries and setup not in self._tried:
            self._tried.add(setup)
            yield from self._try_strategy(bench, retries, varies)
        yield from self._try_flow(bench, retries)

    def _try_strategy(self, bench: Bench, retries: Sequence[Node], varies: bool) -> Sliced[None]:
        sources = [source for one in retries if one.strategy and (source := one.strategy.data.get("expression"))]
        sources += [use.tag[3:-2] for use in bench.calm.pods[0].tags if use.tag[2] == "=" and "lastRetry" in use.tag]
        kinds: list[Kind] = ["exit", "evicted", "deleted"]
        if sources or varies:
            kinds += ["oom", "preempted", "init-error"]
        retried = []
        for outcome in (*map(bench.outcome, kinds), *self._named(bench, sources)):
            trial = yield from self._try(bench, [outcome])
            if trial and len(trial.pods) > 1:
                retried.append(outcome)

        oom = bench.outcome("oom")
        if varies and oom in retried:
            for outcome in retried:
                if outcome.kind in ("exit", "preempted", "deleted"):
                    yield from self._try(bench, [oom, outcome])
            yield from self._try_always(bench, retries, oom, is_steady=False)
        elif retried:
            yield from self._try_always(bench, retries, retried[0], is_steady=not sources and not varies)

    def _named(self, bench: Bench, sources: Sequence[str]) -> list[Outcome]:
        """The exit codes that the expressions spell out, and the messages that they just miss."""
        release = self._submission.release
        named = {pair for source in sources for pair in syntax.shape_of(source, release).named}
        codes = {
            value for name, value in named if name == "lastRetry.exitCode" and value.isdecimal() and len(value) < 4
        }
        missed = [miss.outcome for source in sources for _, miss in messages.misses(source, release)]
        return [
            *map(bench.outcome, sorted(set(map(int, codes)) - {0, 1})[:_MOST_NAMED]),
            *[replace(one, duration=bench.duration) for one in missed if one.message or one.kind == "wait-error"][
                :_MOST_NAMED
            ],
        ]

    def _try_flow(self, bench: Bench, retries: Sequence[Node]) -> Sliced[None]:
        """What follows when the template fails for good. There is nothing to see unless some step reacts to that."""
        evidence = Evidence(self._submission, bench.calm.result)
        holders = [*(call.data for call in evidence.calls), *(layer.value or {} for layer in evidence.layers)]
        fails_fast = retries and any(place.at("failFast").value for place in evidence.parents)
        if not fails_fast and all(_REACTIONS.isdisjoint(holder) for holder in holders):
            return
        yield from self._try_always(bench, retries, bench.outcome("exit"), is_steady=False)
        step = bench.calm.pods[0].step
        readers = (call.data for call in evidence.calls if not (call.data.get("name") == step and is_loop(call.data)))
        if any(f"{step}.exitCode" in str(reader) for reader in readers):
            yield from self._try_always(bench, retries, bench.outcome("deleted"), is_steady=False)

    def _try_always(self, bench: Bench, retries: Sequence[Node], outcome: Outcome, is_steady: bool) -> Sliced[None]:
        """With no limit, the run itself soon sees that like attempts go on for ever, unless a clock could end them."""
        limits = [nodes.allowed_attempts(retry) for retry in retries]
        if None in limits:
            pod, backoffs = (
                bench.calm.pods[0].pod,
                [one.strategy.data.get("backoff", ()) for one in retries if one.strategy],
            )
            is_short = (
                is_steady and not (pod and pod.active_deadline) and not any("maxDuration" in one for one in backoffs)
            )
        else:
            is_short = prod(filter(None, limits)) <= MAX_PODS
        yield from self._try(bench, *(([], outcome) if is_short else ([outcome] * _LONG_SEQUENCE, None)))

    def _try(self, bench: Bench, sequence: Sequence[Outcome], then: Outcome | None = None) -> Sliced[Trial | None]:
        self._allowance.left -= len(self._submission.scenario.manifest) // _CHARACTERS_PER_SLICE
        if (trial := (yield from bench.run(sequence, then))) is None:
            return None
        is_plain = all(outcome.kind in ("exit", "oom") for outcome in (*sequence, *filter(None, [then])))
        if self._note(trial, is_plain):
            failures = _hurried(trial.failures)
            if result := (yield from self._allowance.run(self._submission, failures)):
                self._note(Trial(failures, result, ()), is_plain)
        return trial

    def _note(self, trial: Trial, is_plain: bool) -> bool:
        """Keep what a trial shows. True if time ran out for pods whose length nobody gave: no warning yet."""
        self._enqueue(trial.failures, trial.result)
        outcomes = (node.played.outcome for node in trial.result.nodes if node.played and not node.played.override)
        is_length_assumed = trial.failures[0].then.duration == DEFAULT_DURATION or any(
            outcome and outcome.duration == DEFAULT_DURATION for outcome in outcomes
        )
        is_in_doubt = False
        for cause, lead in checks.examine(self._submission, trial.result).items():
            if _is_beside_the_point(lead, trial.result, is_plain):
                continue
            known = self.cases.get(cause)
            if lead.code in _TIMED and is_length_assumed:
                is_in_doubt = is_in_doubt or known is None or known.lead.severity == "note"
                if lead.code == "deadline-cuts-retries":
                    continue
                lead = lead._replace(other_severity="note")
            if known and not known.lead.shown and lead.code == "retries-multiply":
                lead = lead._replace(message=known.lead.message)  # a run that succeeds has counted every step
            if known is None or checks.outweighs(lead, known.lead):
                self.cases[cause] = Case(lead, trial.failures)
        return is_in_doubt


def _is_beside_the_point(lead: Lead, result: Result, is_plain: bool) -> bool:
    """`no-limit` and `outgrows-nodes` say themselves that the run would not end."""
    if lead.code == "never-ends" and result.unfinished and result.unfinished.cause:
        return not is_plain or result.unfinished.cause.rule in ("endless", "no-room")
    return not is_plain and lead.code in _ONLY_FOR_PLAIN_FAILURES


def _hurried(failures: tuple[Rule, ...]) -> tuple[Rule, ...]:
    """The same failures, with every pod whose length nobody gave as short as can be."""

    def short(outcome: Outcome) -> Outcome:
        return replace(outcome, duration=1) if outcome.duration == DEFAULT_DURATION else outcome

    rules = (*failures, Rule())
    return tuple(replace(rule, sequence=tuple(map(short, rule.sequence)), then=short(rule.then)) for rule in rules)
