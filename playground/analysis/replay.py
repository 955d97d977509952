"""Holding a replay's result against its recording: what is known, what is guessed, and what `argo retry` would do."""

from collections.abc import Iterator
from dataclasses import replace

from playground.argo.run import run
from playground.cluster.failure_script import call_path, recorded_memory
from playground.cluster.kubelet import available_memory, has_memory_limit
from playground.explain import rounds
from playground.explain.nodes import WORK_TYPES
from playground.model.phases import FAILED_OR_ERROR, Phase
from playground.model.replay import Guess, GuessKind, MemoryBounds, ReplayReport, Rerun, RetryPreview, SiteMemory
from playground.model.result import Node, Result
from playground.model.scenario import Action, FailureRule, Scenario
from playground.scenario.prepare import prepare
from playground.scenario.replay import comparison, rules
from playground.scenario.replay.recorded import RecordedRun
from playground.support import words
from playground.support.work import Work

_MORE_THAN_ANY_POD = 2**60


def assess(scenario: Scenario, result: Result) -> Work[ReplayReport | None]:
    """None unless the manifest records a run."""
    recorded = rules.recorded_run(scenario.manifest, scenario.workflow)
    if recorded is None:
        return None
    yield "Comparing with the recorded run"
    departure = comparison.departure(recorded, result)
    report = ReplayReport(
        "running" if not recorded.is_finished else "departs" if departure else "matches",
        recorded.phase,
        departure,
        memory=tuple(_memory(scenario, result)),
        was_retried=recorded.was_retried,
        is_memory_estimated=bool(scenario.replay and scenario.replay.estimated_memory),
    )
    if recorded.is_finished and (not rules.is_unedited(scenario) or _has_other_memory(result)):
        report = report._replace(state="unverified" if rules.lacks_origin(scenario) else "edited")
    if report.state == "matches":
        retry = (yield from _preview_retry(scenario, result)) if result.phase in FAILED_OR_ERROR else None
        return report._replace(retry=retry)
    if not any(rule.site for rule in scenario.failures):
        return report._replace(has_own_failures=True)
    report = report._replace(guesses=tuple(_guesses(scenario, recorded, result)))
    if any(site.assumed_enough for site in report.memory):
        report = yield from _with_greatest_needs(report, scenario, result)
    return report


def memory_bounds(rule: FailureRule) -> MemoryBounds:
    """A success with no more memory than an OOM had shows that the need varies, and so bounds nothing."""
    sized = [(outcome, size) for outcome in rule.sequence if (size := recorded_memory(outcome))]
    killed = max((size for outcome, size in sized if outcome.is_main_oom), default=None)
    passed = (size for outcome, size in sized if outcome.kind == "success" and size > (killed or 0))
    return MemoryBounds(killed, min(passed, default=None))


def suggested_need(bounds: MemoryBounds) -> str | None:
    """A need to try after an OOM: the least with which the job then succeeded, or else 1.5 times what it had."""
    if bounds.more_than is None:
        return None
    return rules.exact_quantity(bounds.at_most or -(-bounds.more_than * 3 // 2 // words.MI) * words.MI)


def _pods_by_site(result: Result) -> dict[str, list[Node]]:
    sites: dict[str, list[Node]] = {}
    for node in result.nodes:
        if node.type in WORK_TYPES and node.played:
            sites.setdefault(node.site, []).append(node)
    return sites


def _size(node: Node) -> int | None:
    return node.pod and available_memory(node.pod)


def _label(node: Node) -> str:
    """The name of the node's call site."""
    return node.display_name.removesuffix(f"({node.attempt.index})") if node.attempt else node.display_name


def _had(node: Node) -> int | None:
    """The memory of the real pod whose outcome this one got."""
    return recorded_memory(node.played.outcome) if node.played and node.played.outcome else None


def _is_resized(node: Node) -> bool:
    """Whether the pod is held to other memory than the real one. A request alone holds none that was not held."""
    if (had := _had(node)) is None:
        return node.pod is not None and has_memory_limit(node.pod)
    return _size(node) != had


def _has_other_memory(result: Result) -> bool:
    """Another release or controller setting can change the pods of an unedited manifest."""
    return any(_had(node) not in (None, _size(node)) for node in result.nodes)


def _memory(scenario: Scenario, result: Result) -> Iterator[SiteMemory]:
    for site, pods in _pods_by_site(result).items():
        played = pods[0].played
        if not played or played.rule is None or (rule := scenario.failures[played.rule]).site is None:
            continue
        bounds, need = memory_bounds(rule), played.needs_memory
        passed = (_size(pod) for pod in pods if pod.phase == Phase.SUCCEEDED and _is_resized(pod))
        enough = min(filter(None, passed), default=None) if need is None else None
        if enough and bounds.at_most and enough >= bounds.at_most:
            enough = None
        if bounds.more_than or enough or (need is not None and not bounds.allows(need)):
            yield SiteMemory(site, _label(pods[0]), bounds, need, enough)


def _with_greatest_needs(report: ReplayReport, scenario: Scenario, result: Result) -> Work[ReplayReport]:
    """Run again with each job in doubt needing all that the recording allows."""
    doubted = (one for one in report.memory if one.assumed_enough)
    needs = {call_path(one.site): str(one.bounds.at_most or _MORE_THAN_ANY_POD) for one in doubted}
    failures = tuple(
        replace(rule, needs={**rule.needs, "memory": need})
        if (need := rule.site and needs.get(call_path(rule.site)))
        else rule
        for rule in scenario.failures
    )
    worst = yield from run(prepare(replace(scenario, failures=failures), result.argo))
    pods = _pods_by_site(worst)
    memory = tuple(
        one._replace(most_given=max(filter(None, map(_size, pods.get(one.site, ()))), default=None))
        if one.assumed_enough
        else one
        for one in report.memory
    )
    return report._replace(memory=memory, phase_at_most_need=None if worst.phase == result.phase else worst.phase)


def _guesses(scenario: Scenario, recorded: RecordedRun, result: Result) -> Iterator[Guess]:
    real = {call_path(node.name): node for node in recorded.nodes}
    real_sites = {call_path(node.site) for node in recorded.nodes}
    failed = {call_path(node.site): node.template for node in recorded.nodes if node.phase in FAILED_OR_ERROR}
    sites = {call_path(site): pods for site, pods in _pods_by_site(result).items()}
    failed_elsewhere = {template for site, template in failed.items() if site not in sites}
    for site, pods in sites.items():
        for node in pods:
            played, was = node.played, real.get(call_path(node.name))
            if not (played and played.outcome) or played.override:
                continue
            rule = None if played.rule is None else scenario.failures[played.rule]
            kind: GuessKind | None = None
            if site not in real_sites:
                kind = None if rule else "renamed" if any(map(node.has_template, failed_elsewhere)) else "never-ran"
            elif was and was.was_interrupted and node.phase == Phase.SUCCEEDED:
                kind = "interrupted" if was.is_finished else "still-running"
            elif rule is None and site in failed:
                kind = "cleared"
            elif played.outcome.is_main_oom and played.outcome.memory is None and _size(node) and rule and rule.assumed:
                kind = "oom-at-unknown-size"
            elif played.assumed and rule and not rule.then.is_main_oom:  # else `_memory` has the doubt
                kind = "extra-attempt"
            elif played.assumed and not _size(node):
                kind = "extra-attempt" if played.outcome.is_main_oom else "no-limit"
            elif _may_have_other_disk(node):
                kind = "disk"
            if kind:
                yield Guess(kind, node.name, _label(node))


def _may_have_other_disk(node: Node) -> bool:
    """Whether the pod was evicted for its disk, and sets a size for that. A replay does not note the real pod's."""
    outcome = node.played and node.played.outcome
    if not (outcome and node.pod and outcome.kind == "evicted"):
        return False
    is_for_disk = outcome.message is None or "ephemeral" in outcome.message
    return is_for_disk and "ephemeral-storage" in {*node.pod.requests, *node.pod.limits}


def _preview_retry(scenario: Scenario, result: Result) -> Work[RetryPreview]:
    retried = yield from run(prepare(with_retry(scenario), result.argo))
    action = retried.actions[-1] if retried.actions else None
    if action is None or action.refusal:
        return RetryPreview(refusal=action.refusal.text if action and action.refusal else "")
    before, after = _pods_by_site(result), _pods_by_site(retried)
    dropped = action.deleted | action.reset
    remaining = [pods[-1] for pods in before.values() if pods[-1].name not in dropped]
    reruns = []
    for site, pods in before.items():
        new = [pod for pod in after.get(site, ()) if (pod.started_at or 0) >= action.at]
        if new and (first := new[0].played) and first.rule is not None:
            sizes, killed = tuple(filter(None, map(_size, new))), memory_bounds(scenario.failures[first.rule]).more_than
            is_too_little = bool(sizes and killed and sizes[0] <= killed)
            reruns.append(Rerun(site, _label(pods[0]), _size(pods[-1]), sizes, is_too_little))
    again = {rerun.site for rerun in reruns}
    return RetryPreview(
        kept=tuple(pod.name for pod in remaining if pod.phase == Phase.SUCCEEDED),
        reruns=tuple(reruns),
        left_failed=tuple(_label(pod) for pod in remaining if pod.phase in FAILED_OR_ERROR and pod.site not in again),
        left_without_pod=tuple(map(_label, rounds.left_without_pod(rounds.of(retried)[-1]))),
    )


def with_retry(scenario: Scenario) -> Scenario:
    """The scenario with an `argo retry` a minute after its end."""
    return replace(scenario, actions=(*scenario.actions, Action("retry", after=60)))
