"""One template's finished pods, summed up as a job of `odds`."""

import math
import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from playground.model.causes import causes_of
from playground.model.scenario import Job, Outcome, RandomFailure, Spread
from playground.scenario.evidence.memory_fit import Z95, NeedBounds, fit_memory
from playground.scenario.evidence.samples import memory_text
from playground.scenario.file.odds import MAX_FAILURES
from playground.scenario.replay.rules import FinishedPod
from playground.support import words
from playground.support.words import MI

FEW_CALLS = 30
FEW_FAILURES = 5
_AT_ANY_MOMENT = ("preempted", "evicted", "deleted", "lost")

Call = Sequence[FinishedPod]
"""The attempts of one call site in one run."""


class FittedJob(NamedTuple):
    """A job, with a sentence for each of its figures that says what the figure rests on."""

    job: Job
    calls: int
    pods: int
    notes: tuple[str, ...]


def estimate(template: str, calls: Sequence[Call]) -> FittedJob:
    pods = [pod for call in calls for pod in call]
    bounds = [_bounds(call) for call in calls]
    starved = [pod for call, need in zip(calls, bounds, strict=True) for pod in call if _had_too_little(pod, need)]
    others = [pod for call, need in zip(calls, bounds, strict=True) for pod in call if not _had_too_little(pod, need)]
    duration, duration_note = _duration(pods)
    memory, memory_note = _memory([each for each in bounds if any(each)])
    failures, failure_notes = _failures(others, starved, duration.median)
    oom_at = _relative_duration(starved, duration.median) if starved else 1.0
    job = Job(template, duration=duration, memory=memory, oom_at=round(oom_at * 20) / 20, failures=failures)
    notes = [memory_note, duration_note, *failure_notes]
    if len(calls) < FEW_CALLS:
        notes.append(f"All this rests on only {words.count(len(calls), 'call')}, so it is rough.")
    return FittedJob(job, len(calls), len(pods), tuple(notes))


def _succeeded(pod: FinishedPod) -> bool:
    return pod.node.phase == "Succeeded"


def _is_oom(pod: FinishedPod) -> bool:
    return pod.outcome.is_main_oom and not _succeeded(pod)


def _bounds(call: Call) -> NeedBounds:
    """An OOM kill at a size with which the call later passed is no bound. It counts as a random failure."""
    at_most = min((pod.memory for pod in call if pod.memory and _succeeded(pod)), default=None)
    kills = (pod.memory for pod in call if pod.memory and _is_oom(pod) and pod.memory < (at_most or math.inf))
    return NeedBounds(max(kills, default=None), at_most)


def _had_too_little(pod: FinishedPod, need: NeedBounds) -> bool:
    return bool(_is_oom(pod) and pod.memory and need.above and pod.memory <= need.above)


def _memory(bounds: list[NeedBounds]) -> tuple[Spread[str] | None, str]:
    if not bounds:
        return None, "Nothing is known of its memory."
    if not any(each.above for each in bounds):
        sizes = sorted({each.at_most or 0 for each in bounds})
        passed = f"{words.count(len(bounds), 'call')} passed with {words.listing([*map(words.memory, sizes)])}"
        if len(sizes) > 1:
            return None, f"{passed}. How much they needed is not known, so memory is left out."
        return Spread(memory_text(sizes[0])), f"{passed}. They may need less, but are taken to need it all."
    fit = fit_memory(bounds)
    kills = sorted({each.above for each in bounds if each.above})
    shown = [f"{sum((each.above or 0) >= size for each in bounds):,} more than {words.memory(size)}" for size in kills]
    fitting = sum((each.at_most or math.inf) <= kills[0] for each in bounds)
    ranges = words.listing([f"{fitting:,} are known to need at most {words.memory(kills[0])}", *shown])
    method = (
        "That does not show how widely needs spread: a p95 of twice the median is made up."
        if fit.is_spread_assumed
        else "The median and p95 are those of the log-normal curve that fits best."
    )
    note = f"Of {words.count(len(bounds), 'call')}, {ranges}. {method}"
    return Spread(_rounded_memory(fit.median), _rounded_memory(fit.p95)), note


def _rounded_memory(size: float) -> str:
    return f"{max(1, round(_two_digits(size / MI)))}Mi"


def _two_digits(value: float) -> float:
    return float(f"{value:.2g}")


def _duration(pods: list[FinishedPod]) -> tuple[Spread[int], str]:
    logs = [math.log(max(pod.outcome.duration, 1)) for pod in pods if _succeeded(pod)]
    if not logs:
        longest = max(1, *(pod.outcome.duration for pod in pods))
        return Spread(
            longest
        ), "No pod succeeded, so its duration is that of the longest attempt, and may be too short."
    mu, sigma = statistics.fmean(logs), statistics.stdev(logs) if len(logs) > 1 else 0
    median, p95 = round(math.exp(mu)), round(math.exp(mu + Z95 * sigma))
    return Spread(
        median, p95 if p95 > median else None
    ), f"Its duration is from {words.count(len(logs), 'success', 'successes')}."


def _relative_duration(pods: list[FinishedPod], usual: int) -> float:
    """How far into the usual duration these pods ended."""
    return min(1.0, statistics.median(pod.outcome.duration for pod in pods) / usual)


def _failures(
    others: list[FinishedPod], starved: list[FinishedPod], usual: int
) -> tuple[tuple[RandomFailure, ...], list[str]]:
    """A failure of the cluster that tends to strike early gets a rate. Any other gets a chance per attempt."""
    groups: dict[tuple[object, ...], list[FinishedPod]] = defaultdict(list)
    for pod in others:
        if not _succeeded(pod):
            groups[pod.outcome.kind, pod.outcome.exit_code, pod.outcome.container, pod.outcome.reason].append(pod)
    ranked = sorted(groups.values(), key=len, reverse=True)[:MAX_FAILURES]
    if not ranked:
        rare = f" One that hits 1 attempt in {len(others) // 3:,} could have been missed." if len(others) >= 9 else ""
        return (), [f"No failure{' but OOM kills' if starved else ''} was seen.{rare}"]

    is_rate = [_strikes_at_any_moment(each, usual) for each in ranked]
    ran_to_end = len(others) - sum(len(each) for each, rate in zip(ranked, is_rate, strict=True) if rate)
    seconds = max(1, sum(pod.outcome.duration for pod in others + starved))
    failures, notes = [], []
    for group, rate in zip(ranked, is_rate, strict=True):
        outcome = _usual_outcome(group)
        if rate:
            failures.append(RandomFailure(outcome, per_hour=_two_digits(len(group) * 3600 / seconds)))
            basis = f"{len(group):,} in {words.duration(seconds)} of running"
        else:
            failures.append(RandomFailure(outcome, chance=math.floor(len(group) / ran_to_end * 10_000) / 10_000))
            basis = f"{len(group):,} of {words.count(ran_to_end, 'attempt')}"
        notes.append(f"{_label(outcome)}: {basis}{', too few to be sure of the rate' * (len(group) < FEW_FAILURES)}.")
    return tuple(failures), notes


def _strikes_at_any_moment(pods: list[FinishedPod], usual: int) -> bool:
    """The geometric mean of such moments is 1/e of the duration. The cut is halfway between that and all of it."""
    moment = statistics.geometric_mean(max(pod.outcome.duration, 1) for pod in pods)
    return pods[0].outcome.kind in _AT_ANY_MOMENT and moment < usual * math.exp(-0.5)


def _usual_outcome(pods: list[FinishedPod]) -> Outcome:
    first = pods[0].outcome
    message = statistics.mode(pod.outcome.message for pod in pods)
    return Outcome(first.kind, first.exit_code, message=message, container=first.container, reason=first.reason)


def _label(outcome: Outcome) -> str:
    causes = causes_of(replace(outcome, message=None))
    return f"{causes[0][0].label} ({words.outcome(outcome)})".capitalize() if causes else words.outcome(outcome)
