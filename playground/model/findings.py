"""Findings: the problems and notes that are reported about a manifest."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from playground.model.document import Json
from playground.model.location import Location
from playground.model.scenario import FailureRule, Scenario

Severity = Literal["error", "warning", "note"]
SEVERITY_RANK: dict[Severity, int] = {"error": 0, "warning": 1, "note": 2}


class MemoryCurves(NamedTuple):
    """The memory of one call's attempts under the same failures, before and after a fix."""

    call: str
    failures: str  # in words
    kind: str  # `limit` or `request`
    before: tuple[int, ...]  # bytes; 0 where it is not set
    after: tuple[int, ...]


@dataclass(frozen=True)
class Fix:
    """An automatic edit that resolves a finding."""

    title: str
    manifest: str  # the whole text after the change, which is as before if only `files` change
    files: Mapping[str, str] = field(default_factory=dict, hash=False)  # the new text of each file that changes
    is_verified: bool = False  # whether it passed all the runs that a fix is held to
    runs: int = 0  # how many it passed
    caveats: tuple[str, ...] = ()  # sentences on what else it changes
    curves: tuple[MemoryCurves, ...] = ()  # if it changes the memory
    comments: tuple[str, ...] = ()  # the user's, on the fields that it changes: they may no longer be true

    @classmethod
    def between(cls, title: str, before: Scenario, after: Scenario) -> "Fix":
        changed = {path: text for path, text in after.files.items() if text != before.files[path]}
        return cls(title, after.manifest, changed)

    @property
    def file(self) -> str | None:
        """The first of the scenario's `files` that changes; None if only the manifest does."""
        return next(iter(self.files), None)

    def apply(self, scenario: Scenario) -> Scenario:
        return replace(scenario, manifest=self.manifest, files={**scenario.files, **self.files})


@dataclass(frozen=True)
class Finding:
    """A problem or a note, as the user sees it."""

    code: str
    severity: Severity
    location: Location | None  # in the text as the user gave it
    message: str
    failures: tuple[FailureRule, ...] | None = None  # failures that show it, if the scripted ones do not
    fix: Fix | None = None

    @property
    def line(self) -> int | None:
        return self.location.line if self.location else None

    @property
    def file(self) -> str | None:
        """A key of the scenario's `files`, or None for the manifest."""
        return self.location.file if self.location else None

    def to_dict(self) -> Json:
        return {
            "code": self.code,
            "severity": self.severity,
            "file": self.file,
            "line": self.line,
            "message": self.message,
        }
