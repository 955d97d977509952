"""What is kept of each drawn run, and of many."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from playground.chance import blame
from playground.chance.blame import Blame
from playground.chance.draws import SUCCEEDS, DrawnCall
from playground.cluster import quantity
from playground.model.records import Pod
from playground.model.result import Result
from playground.model.timeline import PodRun


class Usage(NamedTuple):
    """What some pods requested for their `main` containers, times the time for which they held it."""

    pods: int = 0
    byte_seconds: int = 0
    millicore_seconds: int = 0

    @classmethod
    def of(cls, pod_runs: Iterable[PodRun], until: int) -> "Usage":
        pods = memory = cpu = 0
        for run in pod_runs:
            pods += 1
            if run.scheduled_at is not None:
                seconds = (until if run.finished_at is None else run.finished_at) - run.scheduled_at
                memory += seconds * (run.pod.memory_request or 0)
                cpu += seconds * millicores(run.pod)
        return cls(pods, memory, cpu)


class RunRecord(NamedTuple):
    """One drawn run. One that did not finish has no duration or usage."""

    blame: Blame | None  # None if it succeeded
    duration: int = 0
    usage: Usage = Usage()

    @classmethod
    def of(cls, result: Result) -> "RunRecord":
        if result.unfinished:
            return cls(blame.of_run(result))
        return cls(blame.of_run(result), result.duration, Usage.of(result.pod_runs, result.duration))


@dataclass
class Tally:
    """The records of some runs. Merging tallies in any order gives the same estimate."""

    runs: int = 0
    plain_runs: int = 0  # those that were played pod by pod
    fallbacks: Counter[str] = field(default_factory=Counter)  # those that could not be put together, by why not
    blames: Counter[Blame] = field(default_factory=Counter)
    simplest: dict[Blame, tuple[int, int]] = field(default_factory=dict)  # how many calls failed, and the run's number
    jobs: set[int] = field(default_factory=set)  # the indexes of those that matched a pod
    # Of the runs that finished:
    durations: list[int] = field(default_factory=list)
    pods: list[int] = field(default_factory=list)
    byte_seconds: list[int] = field(default_factory=list)
    millicore_seconds: list[int] = field(default_factory=list)

    def add(self, run: int, record: RunRecord, calls: Iterable[DrawnCall]) -> None:
        self.runs += 1
        if record.blame:
            self.blames[record.blame] += 1
            failed = sum(call.attempts[-1].outcome != SUCCEEDS for call in calls if call.attempts)
            self._offer(record.blame, (failed, run))
        if not record.blame or record.blame.ending == "failed":
            self.durations.append(record.duration)
            self.pods.append(record.usage.pods)
            self.byte_seconds.append(record.usage.byte_seconds)
            self.millicore_seconds.append(record.usage.millicore_seconds)

    def merge(self, other: "Tally") -> None:
        self.runs += other.runs
        self.plain_runs += other.plain_runs
        self.fallbacks += other.fallbacks
        self.blames += other.blames
        self.jobs |= other.jobs
        for each, example in other.simplest.items():
            self._offer(each, example)
        self.durations += other.durations
        self.pods += other.pods
        self.byte_seconds += other.byte_seconds
        self.millicore_seconds += other.millicore_seconds

    def _offer(self, blamed: Blame, example: tuple[int, int]) -> None:
        self.simplest[blamed] = min(example, self.simplest.get(blamed, example))


def millicores(pod: Pod) -> int:
    return quantity.stored(pod.requests["cpu"]).nanos // 10**6 if "cpu" in pod.requests else 0
