"""Calls that start side by side, with and without a `parallelism` that makes them wait for each other."""

import math
from collections.abc import Sequence
from heapq import heappop, heappush, heapreplace
from typing import NamedTuple

from playground.chance.calls import UNDER_MAX_DURATION, NeedsPlainRun, PodTime
from playground.chance.parts import ComposedRun, Drawn, Ending, Fixed, Part


class AllAtOnce(NamedTuple):
    parts: Sequence[Part]

    def play_all(self, start: float, run: ComposedRun) -> list[Ending]:
        return [part.play(start, run) for part in self.parts]


class TemplateQueue(NamedTuple):
    """Calls of steps or DAG templates under their caller's `parallelism`. Each keeps its place until it ends."""

    parts: Sequence[Part]
    limit: int

    def play_all(self, start: float, run: ComposedRun) -> list[Ending]:
        free_at, endings = [start] * self.limit, []
        for part in self.parts:
            endings.append(part.play(free_at[0], run) if free_at[0] < math.inf else (math.inf, None))
            heapreplace(free_at, endings[-1][0])
        return endings


class PodQueue(NamedTuple):
    """Calls of pod templates under `parallelism`. A call gives up its place during a backoff, and the first goes first.

    A template's limit holds back every retry while it is reached, and none while it is not. The workflow's counts each.
    """

    parts: Sequence[Drawn | Fixed]
    template_limit: float
    workflow_limit: float

    def play_all(self, start: float, run: ComposedRun) -> list[Ending]:
        failures, timelines = [], []
        for part in self.parts:
            failures.append(part.play(start, run)[1])
            timelines.append(part.pod_times(run))
        starts, ends = self._schedule(timelines, start)
        for part, timeline, first, last in zip(self.parts, timelines, starts, ends, strict=True):
            if len(timeline) > 1 and isinstance(part, Drawn) and last - first >= part.model.window:
                raise NeedsPlainRun(UNDER_MAX_DURATION)
        return list(zip(ends, failures, strict=True))

    def _schedule(self, timelines: Sequence[Sequence[PodTime]], now: float) -> tuple[list[float], list[float]]:
        """When each call starts, and when it ends."""
        starts, ends = [now] * len(timelines), [now] * len(timelines)
        unstarted = [index for index in reversed(range(len(timelines))) if timelines[index]]
        running: list[tuple[float, int, int]] = []  # when the pod ends, its call, and its number in that
        backing_off: list[tuple[float, int, int]] = []  # likewise, for when the pod is due
        due: list[tuple[int, int]] = []
        while True:
            while running and running[0][0] <= now:
                _, index, number = heappop(running)
                ends[index] = now + timelines[index][number].wait
                if number + 1 < len(timelines[index]):
                    heappush(backing_off, (ends[index], index, number + 1))
            while backing_off and backing_off[0][0] <= now:
                heappush(due, heappop(backing_off)[1:])
            if len(running) < self.template_limit:
                while due and len(running) < self.workflow_limit:
                    index, number = heappop(due)
                    heappush(running, (now + timelines[index][number].seconds, index, number))
                while unstarted and len(running) < min(self.template_limit, self.workflow_limit):
                    starts[index := unstarted.pop()] = now
                    heappush(running, (now + timelines[index][0].seconds, index, 0))
            if not (running or backing_off):
                return starts, ends
            now = min(running[0][0] if running else math.inf, backing_off[0][0] if backing_off else math.inf)
