"""The logic of `check`: finds the files, and checks each against its `expect` or for findings."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from playground.analysis import expect
from playground.cli import source as sources
from playground.cli.full_run import run_with_findings
from playground.cli.source import BadInput, SourceText
from playground.explain.verdict import verdict
from playground.model.errors import ScenarioError
from playground.model.findings import Finding
from playground.model.location import Location
from playground.model.phases import Phase
from playground.model.result import Result
from playground.model.scenario import Expect, Scenario
from playground.scenario.file.format import with_alternative
from playground.scenario.objects import RUNNABLE
from playground.support import words
from playground.support.yaml import tree as yaml_text

SUFFIXES = (".yaml", ".yml", ".json")

_WORKFLOW_OR_SCENARIO = re.compile(rf"""^(kind: *["']?({"|".join(RUNNABLE)})\b|scenario: *\d)""", re.MULTILINE)

Status = Literal["passed", "failed", "unreadable"]


@dataclass(frozen=True)
class FileResult:
    """The outcome of checking one file. Line numbers count in the file, not in its manifest."""

    path: str
    status: Status
    summary: str
    problems: Sequence[Finding] = ()  # all that keeps it from passing
    checks: Sequence[expect.ExpectationCheck] = ()
    verdict: str = ""  # how the run went, where that helps


@dataclass
class CheckReport:
    """The outcomes of all files, and the paths of those that were skipped."""

    files: list[FileResult] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)

    def count(self, status: Status) -> int:
        return sum(file.status == status for file in self.files)

    @property
    def exit_status(self) -> int:
        return 2 if self.count("unreadable") else 1 if self.count("failed") else 0


def check_all(paths: Sequence[str], only_argo: bool) -> CheckReport:
    """Check files and folders. Raises BadInput if there is nothing to check, so a wrong path fails in CI."""
    report = CheckReport()
    for path, is_named in dict(_files(paths)).items():
        try:
            source = sources.read(path) if is_named and not only_argo else _read_if_checkable(path)
            if source:
                report.files.append(_check(source))
            else:
                report.passed_over.append(path)
        except BadInput as error:
            problem = Finding("unreadable", "error", _on_line(error.line), error.message)
            report.files.append(FileResult(error.name or path, "unreadable", "Cannot be read.", [problem]))
    if not report.files and not only_argo:
        raise BadInput(f"There is no Argo manifest or scenario in {', '.join(paths)}.")
    return report


def _files(paths: Sequence[str]) -> Iterator[tuple[str, bool]]:
    """Each file, and whether it was given by name. Hidden folders are left out."""
    for path in paths:
        if not os.path.isdir(path):
            yield path, True
            continue
        for folder, folders, names in os.walk(path, onerror=_reraise):
            folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "node_modules")
            found = (os.path.normpath(os.path.join(folder, name)) for name in sorted(names))
            yield from ((file, False) for file in found if file.lower().endswith(SUFFIXES) and os.path.isfile(file))


def _reraise(error: OSError) -> None:
    raise error


def _read_if_checkable(path: str) -> SourceText | None:
    """The file, or None if it is another tool's, even one that is too large or in an unknown encoding."""
    try:
        source = sources.read(path)
    except BadInput:
        if os.path.isfile(path) and os.access(path, os.R_OK):
            with open(path, encoding="utf-8", errors="replace") as file:
                if not _WORKFLOW_OR_SCENARIO.search(file.read(yaml_text.MAX_CHARACTERS)):
                    return None
        raise
    return source if _is_checkable(source.text) else None


def _is_checkable(text: str) -> bool:
    """Whether it holds a scenario or an Argo workflow. Broken YAML that looks like one is reported, not passed over."""
    if "argoproj.io" not in text and "scenario" not in text:  # saves parsing most of a repository's YAML
        return False
    try:
        documents = yaml_text.parse(text).documents
    except ScenarioError:
        return bool(_WORKFLOW_OR_SCENARIO.search(text))
    objects = [one for document in documents for one in (document, *document.at("items").items)]
    return any(
        {"scenario", "manifest"} <= one.fields.keys()
        or (one.at("kind").value in RUNNABLE and str(one.at("apiVersion").value).startswith("argoproj.io/"))
        for one in objects
    )


def _check(source: SourceText) -> FileResult:
    scenario = source.scenario()
    if scenario.lesson and scenario.lesson.solution and scenario.expect:
        return _check_solution(source, scenario.expect, with_alternative(scenario, scenario.lesson.solution))
    result = run_with_findings(source, scenario)
    warnings = [replace(one, location=_on_line(source.line(one.line))) for one in _warnings(result)]
    if scenario.expect:
        checked = _check_expectations(source, scenario.expect, result, warnings)
        unmatched = (one.message for one in result.findings if one.code == "names-nothing")
        return replace(checked, verdict=" ".join([checked.verdict, *unmatched]).strip())
    if source.is_scenario:
        return FileResult(source.name, "passed", "It has no `expect` to be held to.", verdict=verdict(result).headline)
    if warnings:
        counts = Counter(one.severity for one in warnings)
        summary = words.listing([words.count(counts[severity], severity) for severity in sorted(counts)])
        return FileResult(source.name, "failed", f"{summary}.", warnings)
    caveat = verdict(result).headline if result.phase != Phase.SUCCEEDED else ""
    return FileResult(source.name, "passed", "No warning or error.", verdict=caveat)


def _check_solution(source: SourceText, goal: Expect, solved: Scenario) -> FileResult:
    """A lesson's `expect` is the goal of its task, so it is checked on the solution."""
    line = source.line_of("lesson", "solution")
    try:
        result = run_with_findings(SourceText(source.name, solved.manifest), solved)
    except BadInput as error:
        raise BadInput(f"The solution cannot be read. {error.message}", source.name, line) from None
    warnings = [replace(one, location=_on_line(line)) for one in _warnings(result)]
    checked = _check_expectations(source, goal, result, warnings)
    return replace(checked, summary=f"With the lesson's solution: {checked.summary}")


def _check_expectations(source: SourceText, goal: Expect, result: Result, warnings: Sequence[Finding]) -> FileResult:
    checks = expect.check(goal, result)
    problems = []
    for check in checks:
        if not check.passed:
            message = f"{check.label}: expected {check.expected}, got {check.actual}."
            problems.append(Finding("expect", "error", _on_line(source.line_of("expect", *check.field)), message))
            if check.field == ("findings",):
                problems += [one for one in warnings if one.code not in (goal.findings or ())]
    met = f"{sum(check.passed for check in checks)} of {words.count(len(checks), 'expectation')} met."
    if problems:
        return FileResult(source.name, "failed", met, problems, checks, verdict(result).headline)
    return FileResult(source.name, "passed", met, checks=checks)


def _on_line(line: int | None) -> Location | None:
    return None if line is None else Location(line)


def _warnings(result: Result) -> list[Finding]:
    """The warnings and errors, including Argo's rejection of the manifest."""
    found = [finding for finding in result.findings if finding.severity != "note"]
    if not result.nodes and not result.unfinished and not any(one.severity == "error" for one in found):
        found.append(Finding("invalid-spec", "error", verdict(result).location, result.message))
    return sorted(found, key=lambda one: one.line or 0)
