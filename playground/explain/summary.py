"""Summary statistics of a run: pods, retries, time and memory."""

from typing import NamedTuple

from playground.explain import rounds
from playground.model.phases import Phase
from playground.model.result import Result
from playground.model.timeline import PodRun
from playground.support.words import GI


class Summary(NamedTuple):
    pods: int  # those that Kubernetes created
    retries: int  # attempts after the first, of pods, steps and DAGs alike
    duration: int  # seconds
    waited: int  # seconds of backoff, summed over all Retry nodes
    peak_memory: int | None  # the largest request of one pod, in bytes; None if no pod requests any
    gib_hours: float  # each pod's request times the time for which it held it
    wasted_gib_hours: float  # the part of that held by pods that did not succeed


def summarise(result: Result) -> Summary:
    """The whole run, with the pods that Argo made again and the rounds before an `argo retry`."""
    retries = waited = reserved = wasted = 0
    succeeded = set()
    for this in rounds.of(result):
        for node in this.result.nodes:
            if this.kept(node):
                continue
            if node.phase == Phase.SUCCEEDED and node.pod_runs:
                succeeded.add((node.name, node.pod_runs[-1].round))
            if attempt := node.attempt:
                retries += attempt.index > 0
                if attempt.decision and attempt.decision.action != "wait":
                    waited += attempt.decision.waited
    for run in result.pod_runs:
        held = (run.pod.memory_request or 0) * _seconds_scheduled(run, result.duration)
        reserved += held
        wasted += held if run.replaced or (run.node, run.round) not in succeeded else 0
    peak = max((run.pod.memory_request for run in result.pod_runs if run.pod.memory_request is not None), default=None)
    return Summary(
        len(result.pod_runs), retries, result.duration, waited, peak, reserved / GI / 3600, wasted / GI / 3600
    )


def _seconds_scheduled(run: PodRun, end_of_run: int) -> int:
    """For how long a pod held its request."""
    if run.scheduled_at is None:
        return 0
    return max((end_of_run if run.finished_at is None else run.finished_at) - run.scheduled_at, 0)
