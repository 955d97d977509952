"""The scenario's `expect`, checked against the run."""

from dataclasses import replace
from typing import NamedTuple

from playground.analysis import expect
from playground.analysis.expect import Check
from playground.app.state.run import Run
from playground.app.state.store import Store
from playground.model.scenario import FailureRule
from playground.support.work import Work

_PAUSE = 0.05  # enough for the plot to go first


class Goals(NamedTuple):
    checks: tuple[Check, ...] = ()
    failures: tuple[FailureRule, ...] = ()  # of the run that was checked
    fresh: bool = False  # whether that is the scenario as it stands

    @property
    def unmet(self) -> int:
        return sum(not check.passed for check in self.checks)


def of(store: Store, listed: bool) -> Goals:
    """Where they are not `listed`, but only counted, they wait for a pause in the typing."""
    wanted = store.scenario.expect
    if wanted is None:
        return Goals()
    findings = None if wanted.findings is None else store.findings
    found = findings.value if findings else None
    if findings and found is None:
        return Goals()

    def work(run: Run) -> Work[Goals]:
        yield "Checking the run"
        result = run.result if found is None else replace(run.result, findings=found)
        return Goals(tuple(expect.check(wanted, result)), run.scenario.failures)

    job = store.later("goals", work, found, pause=_PAUSE if listed else None)
    return (job.value or Goals())._replace(fresh=job.fresh and (findings is None or findings.fresh))
