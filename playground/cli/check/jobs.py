"""The units of work of `check`: one Argo object with all of its templates, or one file that holds a scenario."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple, TypeVar

from playground import lint
from playground.analysis import expect, other_releases, upgrade
from playground.cli.check.batches import Batch
from playground.cli.check.first_run import first_run
from playground.cli.check.overviews import RenderedOverview, render_overviews
from playground.lint.engine import omissions
from playground.lint.registry import HANG_CODES
from playground.lint.rule import Diagnostic
from playground.lint.rules import (
    assumed,
    invalid_spec,
    names_nothing,
    not_simulated,
    run_error,
    search_stopped,
)
from playground.model.errors import ScenarioError
from playground.model.findings import SEVERITY_RANK, Finding
from playground.model.location import Location
from playground.model.omissions import Omission, OmissionKind
from playground.model.reading import Assumption, AssumptionKind, StandIn
from playground.model.result import Result
from playground.model.scenario import Scenario
from playground.scenario.parsing import parse_file
from playground.scenario.prepare import prepare
from playground.scenario.repository import PassReason, Target, passed_over
from playground.support import words
from playground.support.work import run_to_end

_NOT_REPORTED = (names_nothing.RULE, not_simulated.RULE, search_stopped.RULE)  # the last two come as omissions
_ENDS_A_RUN = (invalid_spec.RULE.code, run_error.RULE.code, *HANG_CODES)

_Problem = TypeVar("_Problem", Finding, Omission)


class CheckJob(NamedTuple):
    """An object of a file, by the targets that cover it. With no target, the file is read as `run` reads it."""

    key: str
    targets: tuple[Target, ...] = ()


@dataclass
class JobResult:
    """What one job found. The `file` of each location, and of each fix's `files`, is a key of the project."""

    key: str
    findings: list[Finding] = field(default_factory=list)
    omissions: list[Omission] = field(default_factory=list)
    ignored: list[Finding] = field(default_factory=list)  # by a comment
    choices: list[Finding] = field(default_factory=list)  # the notes on which of two definitions was taken
    stopped_by_error: list[Omission] = field(default_factory=list)  # an error, perhaps in another file, says why
    overviews: list[RenderedOverview] = field(default_factory=list)
    release: str | None = None  # None if nothing ran
    has_stand_ins: bool = False
    is_scenario: bool = False
    summary: str = ""  # of a scenario
    verdict: str = ""
    checks: list[expect.ExpectationCheck] = field(default_factory=list)


def find_jobs(batch: Batch) -> list[CheckJob]:
    """The jobs, in the order of the files."""
    repository = batch.project.repository
    objects: dict[str, dict[str, list[Target]]] = {}
    for target in repository.covering_targets:
        objects.setdefault(target.path, {}).setdefault(target.name, []).append(target)
    patches = {one.location.file for one in repository.passed_over if one.reason is PassReason.KUSTOMIZE_PATCH}
    whole_files = {*repository.scenario_files, *(batch.named - patches - batch.errors.keys())}
    jobs = []
    for key in batch.names:
        if key in objects:
            jobs += [CheckJob(key, tuple(targets)) for targets in objects[key].values()]
        elif key in whole_files:
            jobs.append(CheckJob(key))
    return jobs


class CheckedManifest(NamedTuple):
    scenario: Scenario
    result: Result
    entered: set[Location | None]  # where the templates are written that the run and its trials called


class ManifestChecker:
    """Checks manifests. It remembers the calls that have had their trials, so a library's are not repeated."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._tried: set[Hashable] = set()

    def check_object(self, job: CheckJob) -> JobResult:
        """Run the object's targets, and then each of its templates that no run has called."""
        project, found = self._batch.project, JobResult(job.key)
        entered: set[Location | None] = set()
        runs: list[tuple[Scenario, Result]] = []
        for target in self._targets(job, entered):
            scenario = project.repository.scenario(target, project.settings.scenario)
            try:
                checked = self.check(scenario, found)
            except ScenarioError as error:
                location = _in_project(scenario, error.location) or target.location
                self._add_unreadable(found, location, error)
                break
            entered |= checked.entered
            if self._batch.options.with_overview and len(runs) < len(job.targets):
                runs.append((checked.scenario, checked.result))
        found.overviews += render_overviews(self._batch, job.key, runs)
        return found

    def check(self, scenario: Scenario, found: JobResult, tries_unreached: bool = False) -> CheckedManifest:
        """Add the problems of one run and its trials."""
        scenario, result = first_run(scenario)
        submission = prepare(scenario)
        found.release = scenario.argo
        found.has_stand_ins |= any(isinstance(fact, StandIn) for fact in submission.facts)
        options = lint.LintOptions(
            tried=self._tried,
            tries_unreached=tries_unreached,
            reports=partial(self._reports, scenario),
            fixes=lambda one: self._batch.options.with_fixes and self._is_shown(one),
        )
        report = run_to_end(lint.examine(scenario, result, options))
        left_out, elsewhere = list(report.omissions), self._where_it_runs(scenario, result)
        if any(one.severity == "error" for one in (*report.findings, *report.ignored)):
            left_out = [one for one in left_out if one.kind is not OmissionKind.RUN_STOPPED]
            stops = omissions.of_ending(submission, result, ())
            found.stopped_by_error += (_placed(scenario, _with_remark(one, elsewhere)) for one in stops)
        problems: list[Finding | Omission] = [_with_remark(one, elsewhere) for one in report.findings]
        problems += (_with_remark(one, elsewhere) for one in left_out)
        if release := self._batch.options.upgrade_to:
            problems += run_to_end(upgrade.changes(scenario, release))
        choices = {
            fact.location
            for fact in submission.facts
            if isinstance(fact, Assumption) and fact.kind is AssumptionKind.NEAREST_DEFINITION
        }
        found.ignored += [_moved(scenario, one) for one in report.ignored]
        for problem in problems:
            if isinstance(problem, Omission):
                found.omissions.append(_placed(scenario, problem))
            elif problem.code == assumed.RULE.code and problem.location in choices:
                found.choices.append(_moved(scenario, problem))
            elif problem.code != search_stopped.RULE.code:
                found.findings.append(_moved(scenario, problem))
        return CheckedManifest(scenario, result, {_in_project(scenario, place.location) for place in report.entered})

    def _add_unreadable(self, found: JobResult, location: Location, error: ScenarioError) -> None:
        """A variable that a deployment replaces is no mistake, unless the user has asked for that very file."""
        text = self._batch.project.texts.get(location.file or "", "")
        if found.key not in self._batch.named and passed_over.has_variable(text, location.line):
            message = "Nothing was run, because this variable is not rendered. Pipe the rendered text to `check -`."
        else:
            found.findings.append(Finding("unreadable", "error", location, error.message))
            message = "Nothing was run, because of what cannot be read here."
        found.stopped_by_error.append(Omission(OmissionKind.RUN_STOPPED, location, message))

    def _where_it_runs(self, scenario: Scenario, result: Result) -> str:
        """A sentence, if the run is broken on a release that was only assumed and not on some other."""
        if self._batch.project.settings.has_release or self._batch.options.upgrade_to:
            return ""
        releases = run_to_end(other_releases.that_run(scenario, result))
        return f"That is on {scenario.argo}, which was assumed: it runs on {words.listing(releases)}." * bool(releases)

    def _targets(self, job: CheckJob, entered: set[Location | None]) -> Iterator[Target]:
        """`entered` grows while this is iterated."""
        yield from job.targets
        first = job.targets[0]
        written = parse_file(self._batch.project.texts[job.key]).select(first.name)
        started = {target.template for target in job.targets}
        for name, node in written.templates.items() if written else ():
            location = Location(node.line, node.column or None, job.key)
            if name and name not in started and location not in entered:
                yield first._replace(template=name, location=location)

    def _reports(self, scenario: Scenario, diagnostic: Diagnostic) -> bool:
        """A file that is only read for another is not held to what is wrong with its text alone."""
        if diagnostic.is_before_run:
            return True
        location = _in_project(scenario, diagnostic.location)
        is_elsewhere = location is not None and location.file not in self._batch.names
        is_about_text = diagnostic.place is None and not diagnostic.in_trials and diagnostic.rule is not assumed.RULE
        return diagnostic.rule not in _NOT_REPORTED and not (is_elsewhere and is_about_text)

    def _is_shown(self, diagnostic: Diagnostic) -> bool:
        settings = self._batch.project.settings
        lowest = max(SEVERITY_RANK["warning"], SEVERITY_RANK[settings.fail_on])
        return SEVERITY_RANK[diagnostic.severity] <= lowest and diagnostic.code not in settings.ignore


def _with_remark(problem: _Problem, remark: str) -> _Problem:
    """Add a remark to a problem that says why the run without failures did not get to its end."""
    if isinstance(problem, Omission):
        is_cause = problem.kind is OmissionKind.RUN_STOPPED
    else:
        is_cause = problem.code in _ENDS_A_RUN and problem.failures is None
    return replace(problem, message=f"{problem.message} {remark}") if remark and is_cause else problem


def _in_project(scenario: Scenario, location: Location | None) -> Location | None:
    return location and location._replace(file=location.file or scenario.path)


def _placed(scenario: Scenario, omission: Omission) -> Omission:
    return replace(omission, location=_in_project(scenario, omission.location))


def _moved(scenario: Scenario, finding: Finding) -> Finding:
    """The finding with the project's keys for its files. Its fix then has every changed text in `files`."""
    if fix := finding.fix:
        own = {scenario.path or "": fix.manifest} if fix.manifest != scenario.manifest else {}
        fix = replace(fix, manifest="", files={**own, **fix.files})
    return replace(finding, location=_in_project(scenario, finding.location), fix=fix)
