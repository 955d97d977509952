"""Summary statistics of a run: pods, retries, time and memory."""

from typing import NamedTuple

from playground.model.phases import Phase
from playground.model.result import Node, Result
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
    pods = retries = waited = reserved = wasted = 0
    peak = None
    for node in result.nodes:
        if attempt := node.attempt:
            retries += attempt.index > 0
            if attempt.decision and attempt.decision.action != "wait":
                waited += attempt.decision.waited
        if node.pod is None:
            continue
        pods += 1
        if (request := node.pod.memory_request) is not None:
            peak = max(peak or 0, request)
            held = request * _seconds_scheduled(node, result.duration)
            reserved += held
            wasted += held if node.phase != Phase.SUCCEEDED else 0
    return Summary(pods, retries, result.duration, waited, peak, reserved / GI / 3600, wasted / GI / 3600)


def _seconds_scheduled(node: Node, end_of_run: int) -> int:
    """For how long a pod held its request. One with no finish time held it as long as its outcome lasts."""
    if node.played is None or node.played.outcome is None or node.started_at is None:
        return 0
    if node.finished_at is not None:
        return node.finished_at - node.started_at
    return min(node.played.outcome.duration, end_of_run - node.started_at)
