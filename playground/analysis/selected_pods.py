"""The pods that an entry of `expect.steps` selects, and the figures that it can hold them to."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from playground.model.phases import Phase
from playground.model.result import Node, Result
from playground.model.scenario import StepExpect
from playground.model.timeline import PodRun


class SelectedPod(NamedTuple):
    run: PodRun
    node: Node  # as it was when the pod's round ended

    @property
    def succeeded(self) -> bool:
        return self.node.phase == Phase.SUCCEEDED and self.run.replaced is None


def select(step: StepExpect, result: Result) -> list[SelectedPod]:
    """In order of creation, with the pods that Argo made again and those that `argo retry` dropped."""
    rounds = [*(applied.before for applied in result.actions if applied.before), result]
    found = ((run, rounds[run.round]) for run in result.pod_runs)
    return [
        SelectedPod(run, node)
        for run, ended in found
        if (node := ended.by_name.get(run.node)) and _matches(step, node, ended)
    ]


def waits(pods: Sequence[SelectedPod]) -> list[int]:
    """The seconds from each pod's end to the next pod of the same call, whatever the wait was for."""
    calls: dict[tuple[int, str], list[PodRun]] = {}
    for pod in pods:
        calls.setdefault((pod.run.round, pod.node.site), []).append(pod.run)
    return [
        later.created_at - (later.created_at if earlier.finished_at is None else earlier.finished_at)
        for runs in calls.values()
        for earlier, later in pairwise(runs)
    ]


def most_at_once(pods: Sequence[SelectedPod]) -> int:
    runs = [pod.run for pod in pods if pod.run.scheduled_at is not None]
    starts = [(run.scheduled_at, 1) for run in runs]
    ends = [(run.finished_at, -1) for run in runs if run.finished_at is not None]
    return max(accumulate(change for _, change in sorted(starts + ends)), default=0)


def durations(pods: Sequence[SelectedPod], end_of_run: int) -> list[int]:
    """From each pod's creation to its end."""
    return [(end_of_run if pod.run.finished_at is None else pod.run.finished_at) - pod.run.created_at for pod in pods]


def last_of_each_call(pods: Sequence[SelectedPod]) -> list[SelectedPod]:
    return list({pod.node.site: pod for pod in pods}.values())


def _matches(step: StepExpect, node: Node, result: Result) -> bool:
    return (
        (step.template is None or node.has_template(step.template))
        and step.step in (None, node.step)
        and step.item in (None, node.item)
        and (step.under is None or any(outer.step == step.under for outer in _around(node, result)))
    )


def _around(node: Node, result: Result) -> Iterator[Node]:
    """The node and those that it is drawn under."""
    outer: Node | None = node
    while outer:
        yield outer
        outer = result.by_name.get(outer.parent or "")
