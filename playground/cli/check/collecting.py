"""From the results of the jobs to the report of `check`: each problem once, and under the file that has it."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Literal

from playground.analysis import upgrade
from playground.cli.check.batches import Batch
from playground.cli.check.jobs import JobResult
from playground.cli.check.results import DEAD_FIELD_CODES, CheckReport, FileResult, PassedOverFile, Problem
from playground.lint.ignore_comments import is_ignored
from playground.model.findings import SEVERITY_RANK, Finding
from playground.model.location import Location
from playground.model.omissions import Omission
from playground.model.scenario import Scenario
from playground.scenario.repository import PassReason
from playground.support import words

_ABOUT_TEXT = (*DEAD_FIELD_CODES, "unreadable")  # the same for each workflow that reads the file


def collect(report: CheckReport, batch: Batch, results: Sequence[JobResult]) -> None:
    """Add the results of one batch to the report."""
    _Collector(batch, report).add_all(results)
    report.releases = sorted({*report.releases, *(result.release for result in results if result.release)})
    report.upgrade_to = batch.options.upgrade_to


class _Collector:
    """Sorts the results of one batch into files."""

    def __init__(self, batch: Batch, report: CheckReport) -> None:
        self._batch = batch
        self._settings = batch.project.settings
        self._report = report
        self._files: dict[str, FileResult] = {}
        self._first_job: dict[Hashable, JobResult] = {}
        self._found_in_own_file: set[Hashable] = set()
        self._has_job: set[str] = set()
        self._ignored: set[Hashable] = set()

    def add_all(self, results: Sequence[JobResult]) -> None:
        batch = self._batch
        errors: list[tuple[str, int | None, str]] = [(key, None, message) for key, message in batch.errors.items()]
        errors += [(key, error.line, error.message) for key, error in batch.project.repository.unreadable]
        self._has_job = {result.key for result in results}
        self._found_in_own_file = {
            (one.code, one.location) for result in results for one in result.findings if one.file == result.key
        }
        for key, line, message in errors:
            if key in batch.names and key not in self._has_job:
                finding = Finding("unreadable", "error", Location(line, file=key) if line else None, message)
                self._file(key).problems.append(self._problem(finding, key))
        for result in results:
            self._add(result)
        for result in results:
            self._add_stopped_runs(result)
        for file in self._files.values():
            file.problems = _grouped(file.problems)
        has_problem = any(self._files[result.key].problems for result in results if not result.is_scenario)
        if has_problem and not self._settings.has_release:
            self._report.assumed_release = self._settings.scenario.argo
        self._report.files += [self._files[key] for key in batch.names if key in self._files]
        self._report.passed_over += self._passed_over()
        self._report.ignored += len(self._ignored)

    def _add(self, result: JobResult) -> None:
        own = self._file(result.key)
        own.checks, own.expectations, own.verdict = result.checks, result.summary, result.verdict
        self._ignored.update((one.code, one.location) for one in result.ignored if one.severity != "note")
        own.overviews += result.overviews
        own.has_stand_ins |= result.has_stand_ins
        own.choices += [self._problem(one, result.key) for one in _distinct(result.choices)]
        for finding in _distinct(result.findings):
            is_shown = finding.severity != "note" or self._settings.fail_on == "note"
            if self._is_ignored(finding):
                self._ignored.update([(finding.code, finding.location)] if is_shown else [])
            elif file := self._file_for(finding, result):
                is_elsewhere = finding.file not in (None, result.key) and finding.code not in _ABOUT_TEXT
                if is_shown and is_elsewhere and (file is own or finding.file not in self._has_job):
                    finding = replace(finding, message=f"In a run of {words.code(own.path, 200)}: {finding.message}")
                problem = self._problem(finding, result.key, always_fails=result.is_scenario)
                (file.problems if is_shown else file.notes).append(problem)
        known = {(one.finding.message, one.finding.line) for one in own.omissions}
        for finding in _distinct(map(_as_finding, result.omissions)):
            if (finding.message, finding.line) not in known:
                accepted = replace(finding, severity="note") if self._is_ignored(finding) else finding
                problem = self._problem(accepted, result.key)
                own.omissions.append(replace(problem, fails=problem.fails and not self._is_ignored(finding)))

    def _file_for(self, finding: Finding, result: JobResult) -> FileResult | None:
        """The file that answers for a finding, or None if it is listed already.

        A scenario answers for all that its run meets, and a workflow for what an upgrade changes in it. So does a
        caller for an error that a library has only when it is called in that way, as without a volume.
        """
        is_callers_fault = (
            finding.severity == "error"
            and finding.failures is None
            and (finding.code, finding.location) not in self._found_in_own_file
            and finding.code not in _ABOUT_TEXT
        )
        if result.is_scenario or finding.code in (upgrade.REFUSED, upgrade.CHANGES_RUN):
            return self._file(result.key)
        if is_callers_fault and finding.file != result.key:
            return self._file(result.key)
        if not self._is_first(finding, result):
            return None
        return self._file(finding.file if finding.file and finding.file in self._batch.names else result.key)

    def _add_stopped_runs(self, result: JobResult) -> None:
        """An error that is ignored, or listed under another file, still keeps the rest from being checked."""
        file = self._file(result.key)
        if all(one.finding.severity != "error" for one in file.problems):
            for finding in _distinct(map(_as_finding, result.stopped_by_error)):
                file.omissions.append(
                    Problem(replace(finding, severity="note"), self._name(finding, result.key), False)
                )

    def _name(self, finding: Finding, key: str) -> str:
        return self._batch.name(finding.file or key)

    def _is_first(self, finding: Finding, result: JobResult) -> bool:
        """Whether no earlier job has reported this. Each caller of a library meets its problems."""
        key = finding.code, finding.severity, finding.location or result.key
        return self._first_job.setdefault(key, result) is result

    def _is_ignored(self, finding: Finding) -> bool:
        text = self._batch.project.texts.get(finding.file or "", "")
        line = finding.location and finding.location._replace(file=None)
        is_silenced = finding.code in self._settings.ignore or is_ignored(Scenario(text), finding.code, line)
        return is_silenced and finding.code not in ("unreadable", "expect")

    def _problem(self, finding: Finding, key: str, always_fails: bool = False) -> Problem:
        fails = always_fails or SEVERITY_RANK[finding.severity] <= SEVERITY_RANK[self._settings.fail_on]
        return Problem(finding, self._name(finding, key), fails)

    def _file(self, key: str) -> FileResult:
        return self._files.setdefault(key, FileResult(self._batch.name(key)))

    def _passed_over(self) -> Iterator[PassedOverFile]:
        reasons: dict[str, str] = {}
        for location, reason, *_ in self._batch.project.repository.passed_over:
            key = location.file or ""
            if key in self._files and self._files[key].status != "unreadable" and reason is not PassReason.NOT_ARGO:
                yield PassedOverFile(self._batch.name(key), str(reason), location.line)
            reasons.setdefault(key, str(reason))
        for key, name in self._batch.names.items():
            if key not in self._files:
                yield PassedOverFile(name, reasons.get(key, str(PassReason.NOT_ARGO)))
        yield from (PassedOverFile(*pair) for pair in self._batch.skipped.items())


def _as_finding(omission: Omission) -> Finding:
    """Where something stood in, it is only a note."""
    severity: Literal["note", "warning"] = "note" if omission.has_substitute else "warning"
    return Finding(str(omission.kind), severity, omission.location, omission.message)


def _distinct(findings: Iterable[Finding]) -> Iterable[Finding]:
    """Without the repeats that several runs of one object give."""
    distinct: dict[Hashable, Finding] = {}
    for finding in findings:
        distinct.setdefault((finding.code, finding.location, finding.message), finding)
    return distinct.values()


def _grouped(problems: Sequence[Problem]) -> list[Problem]:
    """The problems by line, with each dead field once."""
    groups: dict[Hashable, list[Problem]] = {}
    for problem in sorted(problems, key=lambda one: (one.finding.code != "expect", one.path, one.finding.line or 0)):
        finding = problem.finding
        key = (finding.code, finding.message, problem.path) if finding.code in DEAD_FIELD_CODES else id(problem)
        groups.setdefault(key, []).append(problem)
    return [replace(first, repeats=tuple(one.finding for one in rest)) for first, *rest in groups.values()]
