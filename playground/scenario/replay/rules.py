"""A recorded run turned into a scenario that replays it.

A `status` does not say how much memory a pod had. So the run is replayed once, unedited, and each outcome notes the
memory of its pod. That is what still holds after the manifest is edited.
"""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from playground.argo.run import run as run_submission
from playground.cluster import quantity
from playground.cluster.kubelet import available_memory, has_memory_limit
from playground.cluster.pod_status import DEADLINE_MESSAGE
from playground.lang.go import duration
from playground.model.errors import ArgoError, ScenarioError
from playground.model.records import Pod
from playground.model.releases import Release
from playground.model.result import Result
from playground.model.scenario import (
    DEFAULT_MAX_RESTARTS,
    SUCCESS,
    Action,
    FailedPodRestart,
    FailureRule,
    Outcome,
    ReplayOrigin,
    Scenario,
)
from playground.model.timeline import WaitKind
from playground.scenario import prepare
from playground.scenario.file.writing import to_data
from playground.scenario.paste.classify import ClassifiedManifest, classify
from playground.scenario.replay import comparison, usage
from playground.scenario.replay.outcomes import OutcomeReader
from playground.scenario.replay.recorded import SCRIPTED, RecordedNode, RecordedRun
from playground.support import words
from playground.support.work import checkpoint
from playground.support.yaml.tree import YamlNode

_MOST_NODES_TO_TRY_RELEASES = 500
_RESTARTED = Outcome.of("rejected", 0)  # Argo keeps only the number of such pods


class FinishedPod(NamedTuple):
    """One pod of a recorded run."""

    node: RecordedNode  # with its `name`, `template` and `site`
    outcome: Outcome  # with its `pending` time and `duration`. If `node.was_interrupted`, it is made up
    seconds: int  # from its creation to its end
    memory: int | None = None  # bytes: its limit, or else its request. None if it had neither, or that is not known


class _Replay(NamedTuple):
    scenario: Scenario
    pods: list[FinishedPod]
    matches: bool


def recorded_run(text: str, workflow: str | None = None) -> RecordedRun | None:
    """The run whose nodes the manifest carries, if any."""
    found = _classify(text, workflow)
    return found and found.run


def as_scenario(text: str, workflow: str | None = None, cluster: Scenario | None = None) -> Scenario:
    """A manifest, with the failures and the likely release of the run that it records, if any.

    A replay takes the settings of the cluster from the scenario `cluster`.
    """
    blank = Scenario(text, workflow=workflow)
    if cluster:
        blank = replace(blank, controller=cluster.controller, node_memory=cluster.node_memory)
        blank = replace(blank, node_count=cluster.node_count)
    replay = _replay(blank)
    return replay.scenario if replay else blank


def finished_pods(text: str, workflow: str | None = None) -> list[FinishedPod]:
    """The pods of the run that a manifest records, in order of start. `workflow` names one of several."""
    replay = _replay(Scenario(text, workflow=workflow))
    return replay.pods if replay else []


def is_unedited(scenario: Scenario) -> bool:
    """Whether a replay is as it was built. Its release and its cluster's settings may have been corrected."""
    return scenario.replay is not None and scenario.replay.digest == _digest(scenario)


def lacks_origin(scenario: Scenario) -> bool:
    """Whether it is a replay from a file or link that has no `replay` block, and so may or may not be edited."""
    return scenario.replay is None and any(rule.assumed for rule in scenario.failures)


def _digest(scenario: Scenario) -> str:
    data = to_data(scenario)
    lines = [line.rstrip() for line in scenario.manifest.removeprefix("\ufeff").strip().splitlines()]
    parts = [lines, *(data.get(field) for field in ("failures", "actions", "parameters", "entrypoint"))]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def _classify(text: str, workflow: str | None) -> ClassifiedManifest | None:
    try:
        return classify(text, workflow) if "nodes" in text or "compressedNodes" in text else None
    except ScenarioError:
        return None  # reported when the manifest is decoded


def _replay(blank: Scenario) -> _Replay | None:
    """On the newest release that reproduces the run, or else on the newest that words its messages so."""
    found = _classify(blank.manifest, blank.workflow)
    if not (found and found.run):
        return None
    templates = {one.at("name").text: one for each in found.file.objects for one in each.spec.at("templates").items}
    blank = replace(blank, replay=ReplayOrigin())
    releases = found.run.releases[: None if len(found.run.nodes) <= _MOST_NODES_TO_TRY_RELEASES else 1]
    replays = (_replay_on(release, blank, found.run, templates) for release in releases)
    newest = next(replays)
    return newest if newest.matches else next((replay for replay in replays if replay.matches), newest)


def _replay_on(release: Release, blank: Scenario, run: RecordedRun, templates: dict[str, YamlNode]) -> _Replay:
    reader = OutcomeReader(run, templates, release)
    pods, resumes = _read_pods(run, reader), tuple(_resumes(run, reader, templates))
    controller = replace(blank.controller, failed_pod_restart=_restarts(pods) or blank.controller.failed_pod_restart)
    scenario = replace(blank, argo=release.name, controller=controller, failures=_rules(pods) + resumes)
    if (result := _simulate(scenario)) is None:
        return _Replay(scenario, pods, matches=False)
    if queued := _queued(run, result):
        pods = [_after_queue(pod, queued.get(pod.node.name, 0)) for pod in pods]

    specs = {node.name: node.pod for node in result.nodes if node.pod}
    doubted = {
        pod.node.template
        for pod in pods
        if pod.node.name in specs and usage.had_other_memory(pod.node, specs[pod.node.name], pod.seconds)
    }
    killed = {pod.node.site for pod in pods if pod.outcome.is_main_oom}
    pods = [
        _completed(pod, specs.get(pod.node.name), pod.node.template in doubted, pod.node.site in killed) for pod in pods
    ]
    scenario = replace(scenario, failures=_rules(pods) + resumes)
    if queued or any(pod.outcome.pending for pod in pods):
        result = _simulate(scenario) or result
    if shutdown := _shutdown(run, result):
        scenario = replace(scenario, actions=(shutdown,))
        result = _simulate(scenario) or result
    origin = ReplayOrigin(estimated_memory=True) if doubted else ReplayOrigin(_digest(scenario))
    return _Replay(replace(scenario, replay=origin), pods, comparison.departure(run, result) is None)


def _simulate(scenario: Scenario) -> Result | None:
    try:
        work = run_submission(prepare.prepare(scenario))
    except ScenarioError:
        return None  # reported when the manifest is decoded
    try:
        while True:
            next(work)
            checkpoint()
    except StopIteration as done:
        result: Result = done.value
        return result


def _read_pods(run: RecordedRun, reader: OutcomeReader) -> list[FinishedPod]:
    nodes = [node for node in run.nodes if node.type in SCRIPTED]
    nodes.sort(key=lambda node: (node.started_at or 0, node.retry_indexes))
    pods, next_attempts = [], dict[str, RecordedNode]()
    for node in reversed(nodes):
        seconds = reader.duration(node, next_attempts.get(node.site))
        next_attempts[node.site] = node
        if outcome := reader.outcome(node, seconds):
            pods.append(FinishedPod(node, outcome, seconds))
    return pods[::-1]


def _queued(run: RecordedRun, result: Result) -> dict[str, int]:
    """The seconds for which nodes really waited for a lock or a quota: until the end of the node that let them go."""
    real = {node.name: node for node in run.nodes}
    real_ends = {
        node.finished_at: real[node.name].finished_at
        for node in result.nodes
        if node.name in real and node.type in (*SCRIPTED, "Retry")
    }
    return {
        node.name: (real_ends.get(wait.ended_at) or 0) - (real[node.name].started_at or 0)
        for node in result.nodes
        for wait in node.waits
        if node.name in real and wait.kind in (WaitKind.LOCK, WaitKind.QUOTA) and wait.ended_at is not None
    }


def _after_queue(pod: FinishedPod, queued: int) -> FinishedPod:
    """The pod without a wait that the simulation will add itself."""
    if not 0 < queued <= pod.seconds:
        return pod
    outcome = pod.outcome if pod.node.was_interrupted else replace(pod.outcome, duration=pod.seconds - queued)
    return FinishedPod(pod.node, outcome, pod.seconds - queued)


def _completed(pod: FinishedPod, spec: Pod | None, is_manifest_doubted: bool, had_oom: bool) -> FinishedPod:
    """The pod with its memory and its wait, which take its spec to work out.

    A pod with no limit can use any amount, so its request counts only at a site that `had_oom` all the same.
    """
    if spec is None:
        return pod
    node, outcome, seconds = pod.node, pod.outcome, pod.seconds
    memory = usage.estimated_memory(node, spec, seconds) if is_manifest_doubted else available_memory(spec)
    waited = 0 if is_manifest_doubted or node.was_interrupted else usage.waited(node, spec, seconds)
    if spec.active_deadline is not None and (node.message == DEADLINE_MESSAGE or not node.was_interrupted):
        waited = max(waited, seconds - spec.active_deadline)  # it cannot have run for longer than that
    if waited > 0:
        ran = outcome.duration - waited if outcome.duration == seconds else outcome.duration
        outcome = replace(outcome, pending=waited, duration=ran)
    if memory and not node.was_interrupted and (had_oom or has_memory_limit(spec)):
        outcome = replace(outcome, memory=exact_quantity(memory))
    return FinishedPod(node, outcome, seconds, memory)


def exact_quantity(size: int) -> str:
    """Bytes as a quantity, with a unit where that loses nothing."""
    readable = words.memory(size)
    return readable if size >= words.MI and quantity.stored(readable).value == size else str(size)


def _rules(pods: list[FinishedPod]) -> tuple[FailureRule, ...]:
    """A rule for each call site, in order of start."""
    sites: dict[tuple[str, str], list[Outcome]] = {}
    for node, outcome, *_ in pods:
        sites.setdefault((node.template, node.site), []).extend([*[_RESTARTED] * node.restarts, outcome])
    return tuple(
        FailureRule(template or None, site=site, sequence=tuple(sequence), then=sequence[-1], assumed=True)
        for (template, site), sequence in sites.items()
    )


def _resumes(run: RecordedRun, reader: OutcomeReader, templates: dict[str, YamlNode]) -> Iterator[FailureRule]:
    """A rule for each suspend that a person ended before its own `duration` did."""
    for node in {node.site: node for node in run.nodes if node.type == "Suspend"}.values():
        waited = reader.duration(node)
        try:
            written = templates.get(node.template, YamlNode(None)).at("suspend", "duration").text
            is_early = waited < duration.parse(written) // duration.SECOND
        except ArgoError:
            is_early = True
        if node.phase == "Succeeded" and is_early:
            yield FailureRule(site=node.site, resume=waited, then=replace(SUCCESS, parameters=node.outputs))


def _restarts(pods: list[FinishedPod]) -> FailedPodRestart | None:
    """`failedPodRestart`, if a pod was restarted. One that was then rejected again shows its `maxRestarts`."""
    restarted = [pod for pod in pods if pod.node.restarts > 0]
    if not restarted:
        return None
    most = max(pod.node.restarts for pod in restarted)
    is_limit = any(pod.node.restarts == most and pod.outcome.exit_code is None for pod in restarted)
    limit = most if is_limit else max(most, DEFAULT_MAX_RESTARTS)
    return FailedPodRestart(True, limit)


def _shutdown(run: RecordedRun, unstopped: Result) -> Action | None:
    """The run's `argo stop` or `terminate`, placed after the same events. A real controller is slower than ours."""
    if run.shutdown not in ("Stop", "Terminate"):
        return None
    stopped_at = min((node.stopped_at for node in run.nodes if node.stopped_at is not None), default=run.duration)
    real_times, our_times = [0], [0]
    for node in run.nodes:
        if (ours := unstopped.by_name.get(node.name)) and node.type in (*SCRIPTED, "Suspend"):
            ending = (None, None) if node.was_interrupted else (node.finished_at, ours.finished_at)
            for real, our in ((node.started_at, ours.started_at), ending):
                if real is not None and our is not None and real < stopped_at:
                    real_times.append(real)
                    our_times.append(our)
    return Action("stop" if run.shutdown == "Stop" else "terminate", max(our_times) + stopped_at - max(real_times))
