"""The scenario's `expect`, checked against the run."""

from dataclasses import replace

from playground.app.jobs import Job
from playground.app.run import Run
from playground.app.store import Store
from playground.insight import expect
from playground.insight.expect import Check
from playground.model.slices import Sliced

_PAUSE = 0.05  # enough for the plot to go first


def checks(store: Store) -> tuple[list[Check], bool]:
    """The last checks, and whether they are of the scenario as it stands."""
    wanted = store.scenario.expect
    if wanted is None:
        return [], True
    findings = None if wanted.findings is None else store.findings

    found = findings.value if findings else None

    def work(run: Run) -> Sliced[list[Check]]:
        yield "Checking the run"
        return expect.check(wanted, run.result if found is None else replace(run.result, findings=found))

    job: Job[list[Check]] = store.later("checks", work, found)  # pause=_PAUSE
    return job.value or [], job.fresh and (findings is None or findings.fresh)
