"""Checks of a run against a scenario's `expect`."""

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
class ExpectationCheck:
    """One field of `expect`, compared with the run."""

    field: tuple[str, ...]  # its keys under `expect`
    label: str
    expected: str
    actual: str
    passed: bool


def check(expect: Expect, result: Result) -> list[ExpectationCheck]:
    """One check per field that is set. `result.findings` should hold all findings, those of trial runs too."""
    return list(_checks(expect, result))


def _checks(expect: Expect, result: Result) -> Iterator[ExpectationCheck]:
    summary = summarise(result)
    reason = result.unfinished.reason if result.unfinished else None
    why_unfinished = _UNFINISHED[reason] if reason else ""
    why_more_pods = why_unfinished if reason in _CUT_SHORT else ""
    if expect.phase is not None:
        actual = f"{result.phase} ({why_unfinished})" if why_unfinished else result.phase
        known = reason not in ("budget", "not-simulated")
        yield ExpectationCheck(("phase",), "Phase", expect.phase, actual, known and result.phase == expect.phase)
    if expect.pods:
        yield _check_bounds("pods", "Pods", expect.pods, summary.pods, int, "{:,}".format, why_more_pods)
    if expect.duration:
        yield _check_bounds(
            "duration", "Time", expect.duration, summary.duration, _seconds, words.duration, why_unfinished
        )
    if expect.peak_memory:
        peak = summary.peak_memory or 0
        why_more_memory = why_more_pods if reason != "endless" else ""
        yield _check_bounds(
            "peakMemory", "Peak memory", expect.peak_memory, peak, _bytes, words.memory, why_more_memory
        )
    if expect.gib_hours:
        yield _check_bounds(
            "gibHours", "GiB-hours", expect.gib_hours, summary.gib_hours, float, words.decimal, why_more_pods
        )
    for template, sizes in expect.memory.items():
        yield _check_requests(result, template, sizes)
    if expect.findings is not None:
        codes = list(dict.fromkeys(finding.code for finding in result.findings if finding.severity != "note"))
        expected = f"none but {words.listing(expect.findings, 20)}" if expect.findings else "none"
        passed = set(codes) <= set(expect.findings)
        yield ExpectationCheck(
            ("findings",), "Warnings and errors", expected, words.listing(codes, 20) or "none", passed
        )


def _check_bounds(
    field: str,
    label: str,
    bounds: Bounds,
    value: Number,
    parse: Callable[[str], Number],
    display: Callable[[Number], str],
    why_unfinished: str,
) -> ExpectationCheck:
    """Check a value against its bounds. With `why_unfinished` it could still grow, so it meets no upper bound."""
    low, high = (None if end is None else parse(end) for end in (bounds.min, bounds.max))
    if low is not None and high is not None:
        expected = display(low) if low == high else f"{display(low)} to {display(high)}"
    else:
        expected = f"at least {display(low or 0)}" if high is None else f"at most {display(high)}"
    passed = (low is None or value >= low) and (high is None or (value <= high and not why_unfinished))
    return ExpectationCheck(
        (field,),
        label,
        expected,
        f"{display(value)} so far ({why_unfinished})" if why_unfinished else display(value),
        passed,
    )


def _check_requests(result: Result, template: str, sizes: Sequence[str]) -> ExpectationCheck:
    pods = sorted(
        (node.started_at or 0, node.name, node.pod.requests.get("memory"), node.pod.memory_request or 0)
        for node in result.nodes
        if node.pod and node.has_template(template)
    )
    actual = _list_sizes([text or "none" for _, _, text, _ in pods])
    passed = [size for *_, size in pods] == [_bytes(size) for size in sizes]
    return ExpectationCheck(("memory", template), f"Memory of {template}", _list_sizes(sizes), actual, passed)


def _list_sizes(sizes: Sequence[str], most: int = 30) -> str:
    rest = f" and {len(sizes) - most:,} more" if len(sizes) > most else ""
    return ", ".join(sizes[:most]) + rest or "no pods"


def _seconds(text: str) -> int:
    return duration.parse(text) // 10**9


def _bytes(text: str) -> int:
    return quantity.parse(text).value
