"""Holding a run to a scenario's `expect`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from playground.cluster import quantity
from playground.explain.summary import summarise
from playground.lang.go import duration
from playground.model.result import Result
from playground.model.scenario import Bounds, Expect
from playground.support import words

Number = TypeVar("Number", int, float)

_UNFINISHED = {
    "hangs": "never ends",
    "endless": "retries for ever",
    "suspended": "suspended",
    "budget": "stopped at a limit of the playground",
    "not-simulated": "not simulated to its end",
}
_CUT_SHORT = ("endless", "budget", "not-simulated")  # the real run would have more pods than ours


@dataclass(frozen=True)
class Check:
    field: tuple[str, ...]  # its keys under `expect`
    label: str
    expected: str
    actual: str
    passed: bool


def check(expect: Expect, result: Result) -> list[Check]:
    """One check per field that is set. `result.findings` should hold all findings, those of trial runs too."""
    return list(_checks(expect, result))


def _checks(expect: Expect, result: Result) -> Iterator[Check]:
    summary = summarise(result)
    reason = result.unfinished.reason if result.unfinished else None
    open_end = _UNFINISHED[reason] if reason else ""
    more_pods = open_end if reason in _CUT_SHORT else ""
    if expect.phase is not None:
        actual = f"{result.phase} ({open_end})" if open_end else result.phase
        known = reason not in ("budget", "not-simulated")
        yield Check(("phase",), "Phase", expect.phase, actual, known and result.phase == expect.phase)
    if expect.pods:
        yield _within("pods", "Pods", expect.pods, summary.pods, int, "{:,}".format, more_pods)
    if expect.duration:
        yield _within("duration", "Time", expect.duration, summary.duration, _seconds, words.duration, open_end)
    if expect.peak_memory:
        peak = summary.peak_memory or 0
        grows = more_pods if reason != "endless" else ""
        yield _within("peakMemory", "Peak memory", expect.peak_memory, peak, _bytes, words.memory, grows)
    if expect.gib_hours:
        yield _within("gibHours", "GiB-hours", expect.gib_hours, summary.gib_hours, float, words.decimal, more_pods)
    for template, sizes in expect.memory.items():
        yield _requests(result, template, sizes)
    if expect.findings is not None:
        codes = list(dict.fromkeys(finding.code for finding in result.findings if finding.severity != "note"))
        expected = f"none but {words.listing(expect.findings, 20)}" if expect.findings else "none"
        passed = set(codes) <= set(expect.findings)
        yield Check(("findings",), "Warnings and errors", expected, words.listing(codes, 20) or "none", passed)


def _within(
    field: str,
    label: str,
    bounds: Bounds,
    value: Number,
    read: Callable[[str], Number],
    say: Callable[[Number], str],
    open_end: str,
) -> Check:
    """`open_end` says why the value could still grow; then no upper bound is met."""
    low, high = (None if end is None else read(end) for end in (bounds.min, bounds.max))
    if low is not None and high is not None:
        expected = say(low) if low == high else f"{say(low)} to {say(high)}"
    else:
        expected = f"at least {say(low or 0)}" if high is None else f"at most {say(high)}"
    passed = (low is None or value >= low) and (high is None or (value <= high and not open_end))
    return Check((field,), label, expected, f"{say(value)} so far ({open_end})" if open_end else say(value), passed)


def _requests(result: Result, template: str, sizes: Sequence[str]) -> Check:
    pods = sorted(
        (node.started_at or 0, node.name, node.pod.requests.get("memory"), node.pod.memory_request or 0)
        for node in result.nodes
        if node.pod and node.template == template
    )
    actual = _series([text or "none" for _, _, text, _ in pods])
    passed = [size for *_, size in pods] == [_bytes(size) for size in sizes]
    return Check(("memory", template), f"Memory of {template}", _series(sizes), actual, passed)


def _series(sizes: Sequence[str], most: int = 30) -> str:
    rest = f" and {len(sizes) - most:,} more" if len(sizes) > most else ""
    return ", ".join(sizes[:most]) + rest or "no pods"


def _seconds(text: str) -> int:
    return duration.parse(text) // 10**9


def _bytes(text: str) -> int:
    return quantity.parse(text).value
