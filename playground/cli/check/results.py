"""The report of `check`: the problems of each file, what was passed over, and the exit status."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from playground.analysis import expect, upgrade
from playground.cli.check.overviews import RenderedOverview
from playground.lint.rules import not_in_this_release, setting_has_no_effect, unknown_field
from playground.model.findings import SEVERITY_RANK, Finding
from playground.support import words

Status = Literal["passed", "incomplete", "failed", "unreadable"]

DEAD_FIELD_CODES = (
    *(rule.RULE.code for rule in (unknown_field, not_in_this_release, setting_has_no_effect)),
    upgrade.DROPS_FIELD,
)


@dataclass(frozen=True)
class Problem:
    """A finding, or something that was not checked."""

    finding: Finding
    path: str  # of the file that it is in, as the user would write it
    fails: bool  # by `failOn`
    repeats: tuple[Finding, ...] = ()  # the same dead field further down the file

    @property
    def count(self) -> int:
        return 1 + len(self.repeats)


@dataclass
class FileResult:
    """The outcome of checking one file. Line numbers count in the file, not in its manifest."""

    path: str
    problems: list[Problem] = field(default_factory=list)  # warnings and errors, and notes if those fail
    omissions: list[Problem] = field(default_factory=list)
    notes: list[Problem] = field(default_factory=list)
    choices: list[Problem] = field(default_factory=list)  # which of two definitions was taken
    overviews: list[RenderedOverview] = field(default_factory=list)
    has_stand_ins: bool = False
    checks: Sequence[expect.ExpectationCheck] = ()
    expectations: str = ""  # the summary of a scenario
    verdict: str = ""  # how the run went, where that helps

    @property
    def status(self) -> Status:
        if any(problem.finding.code == "unreadable" for problem in self.problems):
            return "unreadable"
        if any(problem.fails for problem in self.problems):
            return "failed"
        return "incomplete" if self.omissions else "passed"

    @property
    def summary(self) -> str:
        if self.status == "unreadable":
            return "Cannot be read."
        counts = Counter(problem.finding.severity for problem in self.problems)
        listed = words.listing([words.count(counts[one], one) for one in SEVERITY_RANK if counts[one]])
        if self.omissions and not (listed or self.expectations):
            return "Not fully checked."
        found = self.expectations or f"{listed or 'No warning or error'}."
        return f"{found} Not fully checked." if self.omissions else found


class PassedOverFile(NamedTuple):
    """A file, or a document of one, that was not checked because it is not a workflow or was excluded."""

    path: str
    reason: str
    line: int | None = None  # of a document in a file whose other documents were checked


@dataclass
class CheckReport:
    files: list[FileResult] = field(default_factory=list)
    passed_over: list[PassedOverFile] = field(default_factory=list)
    ignored: int = 0  # problems, by a comment or by their code
    releases: list[str] = field(default_factory=list)
    assumed_release: str | None = None  # if no release was given, and a manifest has a problem on this one
    upgrade_to: str | None = None
    fixed: list[Problem] = field(default_factory=list)

    def count(self, status: Status) -> int:
        return sum(file.status == status for file in self.files)

    @property
    def exit_status(self) -> int:
        if self.count("unreadable"):
            return 2
        return int(any(one.fails for file in self.files for one in (*file.problems, *file.omissions)))
