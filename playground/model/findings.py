"""Findings: the problems and notes that are reported about a manifest."""

from dataclasses import dataclass
from typing import Literal

from playground.model.document import Json
from playground.model.location import Location
from playground.model.scenario import FailureRule

Severity = Literal["error", "warning", "note"]
SEVERITY_RANK: dict[Severity, int] = {"error": 0, "warning": 1, "note": 2}


@dataclass(frozen=True)
class Fix:
    """An automatic edit that resolves a finding."""

    title: str
    manifest: str  # the whole text after the change


@dataclass(frozen=True)
class Finding:
    """A problem or a note, as the user sees it."""

    code: str
    severity: Severity
    location: Location | None  # in the manifest as the user gave it
    message: str
    failures: tuple[FailureRule, ...] | None = None  # failures that show it, if the scripted ones do not
    fix: Fix | None = None

    @property
    def line(self) -> int | None:
        return self.location.line if self.location else None

    def to_dict(self) -> Json:
        return {"code": self.code, "severity": self.severity, "line": self.line, "message": self.message}
