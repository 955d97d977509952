"""The random draws of a run, and the failure script that hands them to the kubelet.

A draw is a hash of the seed, the run, the call site and the attempt. It depends on nothing else, so it is the same
on every machine, in any order, and for every manifest that has that call site.
"""

import math
import re
import struct
from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import replace
from hashlib import blake2s
from itertools import accumulate
from statistics import NormalDist
from typing import NamedTuple

from playground.cluster import quantity
from playground.cluster.failure_script import Cursor, FailureScript
from playground.model.result import Node
from playground.model.scenario import DEFAULT_DURATION, SUCCESS, FailureRule, Job, Outcome, Scenario, Spread
from playground.support.words import MI

SUCCEEDS, RUNS_OUT_OF_MEMORY, _FIRST_FAILURE = 0, 1, 2
"""Indexes into `JobModel.outcomes`."""

_WORDS = struct.Struct("<8I")
_RANGE = 2**32
_LONGEST = 365 * 86_400  # seconds
_LARGEST = 2**60  # bytes
_NORMAL = NormalDist()
_Z95 = _NORMAL.inv_cdf(0.95)
_INCIDENTAL = re.compile(r"\[\d+\]|(?<=\d):[^)]*")  # a step group's number, and an item's text


class LogNormal(NamedTuple):
    median: int
    sigma: float  # 0 for a single value

    @classmethod
    def of(cls, median: int, p95: int | None) -> "LogNormal":
        return cls(median, math.log(p95 / median) / _Z95 if p95 and median else 0)

    def at(self, word: int) -> float:
        return self.median * math.exp(self.sigma * _NORMAL.inv_cdf((word + 0.5) / _RANGE))

    def share_up_to(self, value: int) -> float:
        if not self.sigma or value <= 0:
            return float(self.median <= value)
        return _NORMAL.cdf(math.log(value / self.median) / self.sigma)


class JobModel:
    """One entry of `odds.jobs`, in the numbers that draws need."""

    def __init__(self, job: Job, index: int) -> None:
        self.job, self.index = job, index
        duration, memory = job.duration or Spread(DEFAULT_DURATION), job.memory or Spread("0")
        self.duration = LogNormal.of(duration.median, duration.p95)
        self.memory = LogNormal.of(_bytes(memory.median), None if memory.p95 is None else _bytes(memory.p95))
        self.samples = [(None if size is None else _bytes(size), seconds) for size, seconds in job.samples]
        self.needs_memory = bool(self.memory.median or any(need for need, _ in self.samples))
        self.outcomes = (SUCCESS, Outcome.of("oom"), *(failure.outcome for failure in job.failures))
        self.chances = list(accumulate((failure.chance or 0) * _RANGE for failure in job.failures))
        self.rates = list(accumulate((failure.per_hour or 0) / 3600 for failure in job.failures))
        self.rate = self.rates[-1] if self.rates else 0

    def share_that_fits(self, memory: int) -> float:
        """The share of jobs that need no more than this many bytes."""
        by_spread = self.memory.share_up_to(memory // MI * MI if self.memory.sigma else memory)
        shares = [by_spread if need is None else need <= memory for need, _ in self.samples] or [by_spread]
        return math.fsum(shares) / len(shares)


class DrawnAttempt(NamedTuple):
    outcome: int  # an index into `JobModel.outcomes`
    seconds: int
    memory: int | None  # what its pod had, in bytes


class Site(NamedTuple):
    """A call site whose pods match a job."""

    name: str
    template: str  # as `DOCUMENT/TEMPLATE`
    job: JobModel
    key: bytes  # what its draws depend on
    success: Outcome  # with the outputs that `failures` gives it


class DrawnCall:
    """What one call site draws in one run: a duration and a need, and then an outcome for each pod."""

    __slots__ = ("_first", "_key", "attempts", "duration", "need", "site")

    def __init__(self, site: Site, run_key: bytes) -> None:
        self.site, self._key = site, run_key + site.key
        self.attempts: list[DrawnAttempt] = []
        words = self._first = _WORDS.unpack(blake2s(self._key).digest())
        job = site.job
        need, duration = job.samples[words[0] * len(job.samples) // _RANGE] if job.samples else (None, None)
        # Rounding also hides the last bit of `exp`, in which C libraries differ.
        if need is None:
            need = math.ceil(job.memory.at(words[1]) / MI) * MI if job.memory.sigma else job.memory.median
        if duration is None:
            duration = (round(job.duration.at(words[2])) or 1) if job.duration.sigma else job.duration.median
        self.need: int = need if need < _LARGEST else _LARGEST
        self.duration: int = duration if duration < _LONGEST else _LONGEST

    def draw(self, memory: int | None) -> DrawnAttempt:
        """How the next pod ends if it has this much memory: at the earliest of a `perHour` failure, OOM and its end."""
        job, number = self.site.job, len(self.attempts)
        words = _WORDS.unpack(blake2s(b"%s/%d" % (self._key, number)).digest()) if number else self._first
        outcome, seconds = SUCCEEDS, self.duration
        if memory is not None and memory < self.need:
            outcome, seconds = RUNS_OUT_OF_MEMORY, round(seconds * job.job.oom_at) or min(seconds, 1)
        elif job.chances and words[3] < job.chances[-1]:
            outcome = _FIRST_FAILURE + bisect(job.chances, words[3])
        if job.rate and (strikes_at := -math.log((words[4] + 0.5) / _RANGE) / job.rate) < seconds:
            outcome, seconds = _FIRST_FAILURE + bisect(job.rates, words[5] / _RANGE * job.rate), math.ceil(strikes_at)
        return DrawnAttempt(outcome, seconds, memory)

    def outcome_of(self, attempt: DrawnAttempt) -> Outcome:
        outcome = self.site.success if attempt.outcome == SUCCEEDS else self.site.job.outcomes[attempt.outcome]
        return replace(outcome, duration=attempt.seconds)

    def is_foregone(self, attempt: DrawnAttempt) -> bool:
        """Whether drawing again would not help the next pod, so that retries with no `limit` may be endless."""
        if attempt.outcome == RUNS_OUT_OF_MEMORY:
            return bool(self.attempts) and self.attempts[-1].memory == attempt.memory
        return attempt.outcome == SUCCEEDS or self.site.job.job.failures[attempt.outcome - _FIRST_FAILURE].chance == 1


class Jobs:
    """A scenario's jobs, and the call sites that they match."""

    def __init__(self, scenario: Scenario, workflow_name: str) -> None:
        jobs = scenario.odds.jobs if scenario.odds else ()
        self.models = [JobModel(job, index) for index, job in enumerate(jobs)]
        self._selectors = FailureScript([FailureRule(job.template, job.step, job.item, job.site) for job in jobs])
        self._failures = FailureScript([rule for rule in scenario.failures if _first_success(rule)])
        self._workflow_name = workflow_name
        self._sites: dict[tuple[str, str], Site | None] = {}

    def site(self, template: str, step: str | None, item: int | None, name: str) -> Site | None:
        """None if no job matches. Renaming the workflow, or moving a step to another group, keeps the draws."""
        if (template, name) not in self._sites:
            site = None
            if (index := self._selectors.find(template, step, item, name).rule_index) is not None:
                key = _INCIDENTAL.sub("", name.removeprefix(self._workflow_name)).encode(errors="replace")
                rule = self._failures.find(template, step, item, name).rule
                site = Site(name, template, self.models[index], key, _success_under(rule))
            self._sites[template, name] = site
        return self._sites[template, name]

    def site_of(self, node: Node) -> Site | None:
        return self.site(node.full_template, node.step, node.item, node.site)


class DrawnScript(FailureScript):
    """The outcomes of one run: drawn for the call sites that `call_for` knows, and scripted for the others."""

    def __init__(
        self, rules: Sequence[FailureRule], call_for: Callable[[str, str | None, int | None, str], DrawnCall | None]
    ) -> None:
        super().__init__(rules)
        self._call_for = call_for
        self.calls: dict[tuple[str, str], DrawnCall] = {}
        self._call: DrawnCall | None = None  # that of the last `find`
        self._next = DrawnAttempt(SUCCEEDS, 0, None)

    def find(self, template: str, step: str | None, item: int | None, site: str) -> Cursor:
        cursor = super().find(template, step, item, site)
        self._call = self.calls.get((template, site)) or self._call_for(template, step, item, site)
        if self._call is None:
            return cursor
        self.calls[template, site] = self._call
        return cursor._replace(rule=FailureRule(resume=cursor.rule.resume, then=cursor.rule.then))

    def peek_at_size(self, cursor: Cursor, memory: int | None) -> tuple[Outcome, int | None]:
        if (call := self._call) is None:
            return super().peek_at_size(cursor, memory)
        self._next = call.draw(memory)
        return call.outcome_of(self._next), None if call.is_foregone(self._next) else 0

    def peek(self, cursor: Cursor) -> tuple[Outcome, int | None]:
        return self.peek_at_size(cursor, self._next.memory) if self._call else super().peek(cursor)

    def advance(self, cursor: Cursor, position: int | None) -> None:
        if self._call:
            self._call.attempts.append(self._next)
        else:
            super().advance(cursor, position)


class SureCall(DrawnCall):
    """A call whose first pod succeeds in a second."""

    def draw(self, memory: int | None) -> DrawnAttempt:
        return DrawnAttempt(SUCCEEDS, 1, memory)


def run_key(seed: int, run: int) -> bytes:
    return b"%d/%d/" % (seed, run)


def _bytes(text: str) -> int:
    return quantity.stored(text).value


def _first_success(rule: FailureRule) -> Outcome | None:
    return next((outcome for outcome in (*rule.sequence, rule.then) if outcome.kind == "success"), None)


def _success_under(rule: FailureRule) -> Outcome:
    scripted = _first_success(rule) or SUCCESS
    return replace(SUCCESS, result=scripted.result, parameters=scripted.parameters)
