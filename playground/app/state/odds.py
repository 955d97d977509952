"""What the parts of the Odds tab share: the odds in force, and the job that is on show."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from playground.app.state.store import Store
from playground.chance import starting, templates
from playground.model.errors import ScenarioError
from playground.model.scenario import Job, Odds, Scenario
from playground.support import words


class JobChoice(NamedTuple):
    """An entry of the list of jobs: one of the odds, or the starting job of a template that has none."""

    key: str
    label: str
    job: Job
    position: int | None  # in `odds.jobs`


class OddsState:
    """A scenario with no jobs gets starting ones, which join it at the first change made from the tab."""

    def __init__(self, store: Store, is_needed: Callable[[], bool]) -> None:
        self._store = store
        self.chosen = ""  # the key of a JobChoice
        self.start = store.derive(lambda run: starting.start(run.scenario), lambda: () if is_needed() else None)
        self._is_needed = is_needed

    @property
    def odds(self) -> Odds:
        own = self._store.scenario.odds or Odds()
        return own if own.jobs or not self.start.value else replace(own, jobs=self.start.value.jobs)

    @property
    def scenario(self) -> Scenario:
        return replace(self._store.scenario, odds=self.odds)

    @property
    def is_ready(self) -> bool:
        """Whether work on `scenario` is needed, and can begin."""
        return self._is_needed() and self.start.fresh

    def has_pods(self, template: str) -> bool:
        return self.start.value is not None and templates.has_pods(self.start.value.result, template)

    def choices(self) -> list[JobChoice]:
        jobs = self.odds.jobs
        listed = [JobChoice(f"job-{index}", self._label(job), job, index) for index, job in enumerate(jobs)]
        covered = {job.template for job in jobs if (job.step, job.item, job.site) == (None, None, None)}
        for job in self.start.value.jobs if self.start.value and None not in covered else ():
            if job.template not in covered:
                listed.append(JobChoice(f"new-{job.template}", f"{job.template} (no odds)", job, None))
        return listed

    @property
    def shown(self) -> JobChoice | None:
        """The job that was chosen, else that of the template in the plot."""
        plotted = self._store.series.template if self._store.series else None

        def rank(one: JobChoice) -> tuple[bool, ...]:
            return one.key != self.chosen, one.position is None, one.job.template != plotted

        return min(self.choices(), key=rank, default=None)

    def job(self, index: int) -> Job:
        if index >= len(self.odds.jobs):
            raise ScenarioError("That job is gone.")
        return self.odds.jobs[index]

    def with_job(self, index: int, job: Job | None) -> Odds:
        """The odds with one job replaced, or with None removed."""
        jobs = self.odds.jobs
        return replace(self.odds, jobs=(*jobs[:index], *([job] if job else []), *jobs[index + 1 :]))

    def change(self, message: str = "", **fields: Any) -> None:
        """One step of the history, which also keeps the odds and the job on show. A `message` comes with Undo."""
        self.chosen = self.shown.key if self.shown else ""
        if self._store.change(**{"odds": self.odds, **fields}) and message:
            self._store.toast(message, undo=True)

    def _label(self, job: Job) -> str:
        others = [f"{name} {value}" for name in ("step", "item", "site") if (value := getattr(job, name)) is not None]
        label = words.shorten(", ".join(filter(None, [job.template, *others])) or "All pods", 80)
        return f"{label} (no pod)" if job.template and not self.has_pods(job.template) else label
