"""Putting what was measured into a scenario's `odds`."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from playground.model.errors import ScenarioError
from playground.model.scenario import Job, Odds, Sample, Scenario
from playground.scenario.evidence.history import RunHistory
from playground.support import words


def with_job(scenario: Scenario, job: Job) -> Scenario:
    """The job takes the place of its template's own. It comes before any job that has no selectors."""
    odds = scenario.odds or Odds()
    jobs = [*odds.jobs, Job()]
    position = next(index for index, each in enumerate(jobs) if _covers(each, job.template))
    is_same = jobs[position].template == job.template
    return replace(scenario, odds=replace(odds, jobs=(*odds.jobs[:position], job, *odds.jobs[position + is_same :])))


def with_samples(scenario: Scenario, template: str | None, samples: Sequence[Sample]) -> Scenario:
    """The template's job keeps its failures, and whichever of memory and duration the samples lack."""
    job = next((each for each in (scenario.odds or Odds()).jobs if _covers(each, template)), Job())
    memory = job.memory if samples[0].memory is None else None
    duration = job.duration if samples[0].duration is None else None
    job = replace(job, template=template, samples=tuple(samples), memory=memory, duration=duration)
    made_up = tuple(figure for figure in job.made_up if getattr(job, figure.partition(".")[0]))
    return with_job(scenario, replace(job, made_up=made_up))


def with_history(
    scenario: Scenario, history: RunHistory, has_pods: Callable[[str], bool]
) -> tuple[Scenario, list[str]]:
    """With a job for each of the history's templates that the workflow has, and their names. Raises ScenarioError."""
    used = [template for template in history.estimates if has_pods(template)]
    if not used:
        found = words.listing([words.code(template) for template in history.estimates])
        raise ScenarioError(f"These runs have no template in common with the workflow. Their pods have {found}.")
    for template in used:
        scenario = with_job(scenario, history.estimates[template].job)
    return scenario, used


def _covers(job: Job, template: str | None) -> bool:
    """Whether the job is for all of the template's pods."""
    return job.template in (None, template) and (job.step, job.item, job.site) == (None, None, None)
