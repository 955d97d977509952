"""What an upgrade to another release does to a workflow: a refusal, dropped fields, or another run."""

from collections.abc import Hashable, Iterator
from dataclasses import replace

from playground.analysis import divergence
from playground.argo.run import run
from playground.explain import nodes
from playground.explain.verdict import verdict
from playground.lint.engine.collector import CheckedRun
from playground.lint.engine.search import MAX_SLICES, Search
from playground.model.errors import ScenarioError
from playground.model.findings import Finding
from playground.model.omissions import Omission, OmissionKind
from playground.model.phases import Phase
from playground.model.reading import FieldOfOtherRelease
from playground.model.result import Result
from playground.model.scenario import FailureRule, Kind, Outcome, Scenario
from playground.model.submission import Submission
from playground.scenario.outline import spec_of, written_name
from playground.scenario.prepare import prepare
from playground.support import words
from playground.support.work import Work
from playground.trials.call_groups import can_retry
from playground.trials.setup import TrialBudget, selected_pods

REFUSED, DROPS_FIELD, CHANGES_RUN = CODES = "upgrade-refused", "upgrade-drops-field", "upgrade-changes-run"

# The search for findings leaves these out where a strategy cannot tell them apart, but releases can.
# `lost` is not among them: what changes for a lost pod is the same in every workflow, and would hide the rest.
_FURTHER_KINDS: tuple[Kind, ...] = ("oom", "preempted", "init-error", "wait-error", "rejected")


def changes(scenario: Scenario, to: str) -> Work[list[Finding | Omission]]:
    """What differs on the release `to`, under the scripted failures and those of trials, and what was not compared.

    Raises ScenarioError if the scenario cannot be read on its own release.
    """
    old = prepare(scenario)
    name = words.code(written_name(old.main), 80)
    try:
        new = prepare(scenario, to)
    except ScenarioError as error:
        return [Finding(REFUSED, "error", error.location, f"Argo {to} cannot read {name}. {error.message}")]
    found: list[Finding | Omission] = list(dropped_fields(old, new))
    before = yield from run(old)
    after = yield from run(new)
    if before.nodes and not after.nodes and not after.unfinished:
        why = words.sentence(after.reason.text if after.reason else after.message)
        message = f"Argo {to} refuses {name}, which {scenario.argo} accepts. {why}"
        return [*found, Finding(REFUSED, "error", verdict(after).location, message)]
    if before.phase == Phase.SUCCEEDED and after.phase != Phase.SUCCEEDED:
        ending = verdict(after)
        message = f"{name} succeeds on Argo {scenario.argo}, and not on {to}. {ending.headline}"
        found.append(Finding(CHANGES_RUN, "error", ending.location or spec_of(old.main).location, message))
    elif difference := divergence.first_difference(before, after):
        message = f"On Argo {to} the run of {name} differs from that on {scenario.argo}. {difference}"
        found.append(Finding(CHANGES_RUN, "warning", spec_of(old.main).location, message))
    if _outline(before) == _outline(after):  # otherwise every trial would show that difference again
        found += yield from _under_trials(old, new, before)
    return found


def dropped_fields(old: Submission, new: Submission) -> Iterator[Finding]:
    """The fields that the old release reads and the new one does not."""
    known = {fact.location for fact in old.facts if isinstance(fact, FieldOfOtherRelease)}
    for fact in new.facts:
        if isinstance(fact, FieldOfOtherRelease) and fact.location not in known:
            history = "came with" if fact.change == "added" else "was last in"
            message = (
                f"Argo {new.release.name} has no `{fact.key}` here: it {history} {fact.series}. "
                "The field is dropped, or the manifest is refused for it."
            )
            yield Finding(DROPS_FIELD, "error", fact.location, message)


def _under_trials(old: Submission, new: Submission, result: Result) -> Work[list[Finding | Omission]]:
    """For each template, the first trial that goes otherwise on the new release."""
    search = Search(old, result)
    yield from search.try_reached()
    found: dict[Hashable, Finding | Omission] = {}
    for place in search.untried:
        message = f"Not every failure of {words.code(place.at('name').value or 'inline')} was tried on both releases."
        found[place] = Omission(OmissionKind.SEARCH_STOPPED, place.location, message)
    for checked in search.collector.runs:
        template = checked.failures[0].template
        for failures in _variations(checked):
            if template in found:
                break
            budget = TrialBudget(2 * MAX_SLICES)
            before: Result | None = checked.result
            if failures != checked.failures:
                before = yield from budget.run(checked.submission_for(old), failures, checked.max_items)
            after = yield from budget.run(checked.submission_for(new), failures, checked.max_items)
            if before is None or after is None:
                message = f"A trial of {words.code(template or 'inline')} is too long to be run on both releases."
                found[template] = Omission(OmissionKind.SEARCH_STOPPED, None, message)
            elif _outline(before) != _outline(after):
                found[template] = _changed_trial(failures, before, after)
    return list(found.values())


def _variations(checked: CheckedRun) -> Iterator[tuple[FailureRule, ...]]:
    """The failures of a trial and, if that has only exit 1 and a strategy could retry it, each further kind."""
    yield checked.failures
    rule, *others = checked.failures
    only = rule.sequence[0] if len(rule.sequence) == 1 else rule.then
    pods = selected_pods(checked.result, rule)
    around = nodes.ancestors(checked.result, pods[0]) if pods else ()
    if only == Outcome.of("exit", only.duration) and any(node.strategy and can_retry(node) for node in around):
        for outcome in (Outcome.of(kind, only.duration) for kind in _FURTHER_KINDS):
            yield (replace(rule, sequence=(outcome,)) if rule.sequence else replace(rule, then=outcome), *others)


def _outline(result: Result) -> Hashable:
    """What a user would notice of a run: whether it succeeds, and its pods with their memory and start."""
    pods = ((node.name, node.started_at, node.pod) for node in result.nodes)
    sizes = frozenset((name, start, pod.memory_request, pod.memory_limit) for name, start, pod in pods if pod)
    return result.phase == Phase.SUCCEEDED, result.unfinished and result.unfinished.reason, sizes


def _changed_trial(failures: tuple[FailureRule, ...], before: Result, after: Result) -> Finding:
    template = failures[0].template or ""
    place = next((node.place for node in before.nodes if node.place and node.has_template(template)), None)
    old, new = (f"{words.count(len(one.pod_runs), 'pod')} and {_ending(one)}" for one in (before, after))
    totals = f" On {after.argo} the run has {new}; on {before.argo} it has {old}." if old != new else ""
    message = (
        f"When {words.code(template or 'inline')} fails, Argo {after.argo} acts otherwise than {before.argo}. "
        f"{divergence.first_difference(before, after)}{totals}"
    )
    return Finding(CHANGES_RUN, "warning", place and place.location, message, failures)


def _ending(result: Result) -> str:
    return "does not end" if result.unfinished else f"ends as {result.phase}"
