"""Checks of a run against a scenario's `expect`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

from playground.analysis import replay, selected_pods
from playground.analysis.selected_pods import SelectedPod
from playground.argo.run import run
from playground.cluster import quantity
from playground.explain.replay import what_is_guessed
from playground.explain.summary import summarise
from playground.lang.go import duration
from playground.model.errors import ScenarioError
from playground.model.replay import ReplayReport
from playground.model.result import Result
from playground.model.scenario import Bounds, Case, Expect, Scenario, StepExpect
from playground.scenario.prepare import prepare
from playground.support import words
from playground.support.work import Work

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

    field: tuple[str, ...]  # its keys and list indexes under `expect`
    label: str
    expected: str
    actual: str
    passed: bool


class CaseResult(NamedTuple):
    """One entry of `expect.cases`, compared with its own run."""

    case: Case
    checks: tuple[ExpectationCheck, ...]

    @property
    def misses(self) -> list[ExpectationCheck]:
        return [check for check in self.checks if not check.passed]


def check(expect: Expect, result: Result) -> list[ExpectationCheck]:
    """One check per field that is set, but for `cases`. `result.findings` should hold those of trial runs too."""
    return [_unless_guessed(one, result.replay) for one in _checks(expect, result)]


def try_case(case: Case, scenario: Scenario) -> Work[CaseResult]:
    try:
        result = yield from run(prepare(tried := case.applied_to(scenario)))
    except ScenarioError as error:  # the case's release cannot decode it
        return CaseResult(case, (ExpectationCheck((), "Manifest", "readable", words.plain(error.message), False),))
    report = yield from replay.assess(tried, result)
    return CaseResult(case, tuple(check(case.expect, replace(result, replay=report))))


def check_cases(expect: Expect, scenario: Scenario) -> Work[list[ExpectationCheck]]:
    """The checks of all `cases`, each labelled with its case."""
    checks = []
    for index, case in enumerate(expect.cases):
        for one in (yield from try_case(case, scenario)).checks:
            label = f"{case.title.removesuffix('.')}: {one.label}"
            checks.append(replace(one, field=("cases", str(index), "expect", *one.field), label=label))
    return checks


def _unless_guessed(one: ExpectationCheck, report: ReplayReport | None) -> ExpectationCheck:
    """A guess meets no expectation. A need that leaves the phase as it is can still change the pods and their time."""
    if report is None or not one.passed or one.field == ("findings",):
        return one
    if report.is_certain and (one.field == ("phase",) or not any(site.assumed_enough for site in report.memory)):
        return one
    return replace(one, actual=f"{one.actual}, but {words.plain(what_is_guessed(report))}", passed=False)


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
    for index, step in enumerate(expect.steps):
        for one in _step_checks(step, result, why_more_pods):
            yield replace(one, field=("steps", str(index), *one.field))
    if expect.findings is not None:
        codes = list(dict.fromkeys(finding.code for finding in result.findings if finding.severity != "note"))
        expected = f"none but {words.listing(expect.findings, 20)}" if expect.findings else "none"
        passed = set(codes) <= set(expect.findings)
        yield ExpectationCheck(
            ("findings",), "Warnings and errors", expected, words.listing(codes, 20) or "none", passed
        )


def _step_checks(step: StepExpect, result: Result, why_more_pods: str) -> Iterator[ExpectationCheck]:
    pods, name = selected_pods.select(step, result), _name_of(step)
    counts = (
        ("pods", f"Pods of {name}", step.pods, len(pods)),
        ("succeeded", f"Successes of {name}", step.succeeded, sum(pod.succeeded for pod in pods)),
        ("atOnce", f"Pods of {name} at once", step.at_once, selected_pods.most_at_once(pods)),
    )
    for field, label, bounds, count in counts:
        if bounds:
            yield _check_bounds(field, label, bounds, count, int, "{:,}".format, why_more_pods)

    last = selected_pods.last_of_each_call(pods)
    ends = [pod.run.finished_at for pod in pods]
    end = [None if None in ends else max(filter(None, ends), default=0)] if ends else []
    durations = selected_pods.durations(pods, result.duration)
    for field, label, bounds, times in (
        ("duration", f"Each pod of {name}", step.duration, durations),
        ("finishedAt", f"End of {name}", step.finished_at, end),
    ):
        if bounds:
            yield _check_each(field, label, bounds, times, _seconds, words.duration, why_more_pods)
    for field, label, bounds, sizes in (
        ("lastRequest", f"Last request of {name}", step.last_request, [pod.run.pod.memory_request for pod in last]),
        ("lastLimit", f"Last limit of {name}", step.last_limit, [pod.run.pod.memory_limit for pod in last]),
    ):
        if bounds:
            yield _check_each(field, label, bounds, sizes, _bytes, words.memory, why_more_pods)

    for one in _list_checks(step, name, pods):
        yield replace(one, passed=one.passed and not why_more_pods)


def _list_checks(step: StepExpect, name: str, pods: Sequence[SelectedPod]) -> Iterator[ExpectationCheck]:
    if step.waits is not None:
        waits = selected_pods.waits(pods)
        expected, actual = (_listed([*map(words.duration, each)], "none") for each in (step.waits, waits))
        yield ExpectationCheck(("waits",), f"Waits of {name}", expected, actual, waits == list(step.waits))
    if step.memory is not None:
        actual = _listed([pod.run.pod.requests.get("memory", "none") for pod in pods])
        passed = [pod.run.pod.memory_request or 0 for pod in pods] == [_bytes(size) for size in step.memory]
        yield ExpectationCheck(("memory",), f"Memory of {name}", _listed(step.memory), actual, passed)
    for parameter, wanted in step.inputs.items():
        values = [pod.node.inputs.get(parameter) for pod in pods]
        actual = _listed(["none" if value is None else value for value in values])
        label = f"Input {parameter} of {name}"
        yield ExpectationCheck(("inputs", parameter), label, _listed(wanted), actual, values == list(wanted))


def _name_of(step: StepExpect) -> str:
    item = "" if step.item is None else f", item {step.item}"
    under = f" under {step.under}" if step.under else ""
    return step.title or f"{step.step or step.template or 'any step'}{under}{item}"


def _check_each(
    field: str,
    label: str,
    bounds: Bounds,
    values: Sequence[int | None],
    parse: Callable[[str], int],
    display: Callable[[int], str],
    why_unfinished: str,
) -> ExpectationCheck:
    """The check of the first value that is out of bounds. It fails too if there is no value, or one is missing."""
    known = [value for value in values if value is not None]
    checks = [_check_bounds(field, label, bounds, value, parse, display, why_unfinished) for value in known or [0]]
    worst = next((one for one in checks if not one.passed), checks[0])
    if not values or len(known) < len(values):
        return replace(worst, actual="none" if values else "no pods", passed=False)
    return worst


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
    actual = _listed([text or "none" for _, _, text, _ in pods])
    passed = [size for *_, size in pods] == [_bytes(size) for size in sizes]
    return ExpectationCheck(("memory", template), f"Memory of {template}", _listed(sizes), actual, passed)


def _listed(values: Sequence[str], if_empty: str = "no pods", most: int = 30) -> str:
    rest = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(values[:most]) + rest or if_empty


def _seconds(text: str) -> int:
    return duration.parse(text) // 10**9


def _bytes(text: str) -> int:
    return quantity.parse(text).value
