"""The scenario's `expect`, checked against the run."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from playground.analysis import expect
from playground.analysis.expect import ExpectationCheck
from playground.app.state.derived import PLOT_PAUSE
from playground.app.state.run import Run
from playground.app.state.store import Store
from playground.model.findings import Finding
from playground.model.scenario import Expect
from playground.support.work import Work


class Goals(NamedTuple):
    """The checks of a scenario's `expect`."""

    checks: tuple[ExpectationCheck, ...] = ()
    fresh: bool = False  # whether the run that was checked is of the current scenario

    @property
    def unmet(self) -> int:
        return sum(not check.passed for check in self.checks)


class GoalChecker:
    """Checks `expect` after each run, for as long as `is_needed()` is true."""

    def __init__(self, store: Store, is_needed: Callable[[], bool]) -> None:
        self._store = store
        self._is_needed = is_needed
        self._job = store.derive(_check, self._inputs, pause=PLOT_PAUSE)

    @property
    def goals(self) -> Goals:
        if (inputs := self._inputs()) is None:
            return Goals()
        is_fresh = self._job.fresh and (inputs[1] is None or self._store.findings.fresh)
        return (self._job.value or Goals())._replace(fresh=is_fresh)

    def _inputs(self) -> tuple[Expect, tuple[Finding, ...] | None] | None:
        expected, findings = self._store.scenario.expect, self._store.findings.value
        if expected is None or not self._is_needed():
            return None
        if expected.findings is None:
            return expected, None
        return None if findings is None else (expected, findings)


def _check(run: Run, expected: Expect, findings: tuple[Finding, ...] | None) -> Work[Goals]:
    yield "Checking the run"
    result = run.result if findings is None else replace(run.result, findings=findings)
    cases = yield from expect.check_cases(expected, run.scenario)
    return Goals((*expect.check(expected, result), *cases))
