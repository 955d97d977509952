"""What a check gives: a finding that still knows its place in the manifest, and how it might be mended."""

from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from playground.lint.edits.changes import FixProposal
from playground.model.document import Place
from playground.model.findings import Finding, Severity

SEVERITIES: dict[str, Severity] = {
    "invalid-spec": "error",
    "never-ends": "error",
    "expression-broken": "error",
    "patch-broken": "error",
    "pod-refused": "error",
    "strategy-broken": "error",
    "run-error": "error",
    "no-exit-code": "error",
    "not-in-this-release": "error",
    "tag-left-as-text": "warning",
    "string-vs-number": "warning",
    "message-never-matches": "warning",
    "memory-falls": "warning",
    "limit-not-raised": "warning",
    "outgrows-nodes": "warning",
    "retries-multiply": "warning",
    "max-duration-cuts-retries": "warning",
    "deadline-cuts-retries": "warning",
    "fail-fast-cuts-retries": "warning",
    "no-limit": "warning",
    "continue-on-hides-failure": "warning",
    "hook-taken-for-attempt": "warning",
    "setting-has-no-effect": "warning",
    "unknown-field": "warning",
    "policy-skips-failure": "note",
    "memory-grows-without-oom": "note",
    "waits-for-a-person": "note",
    "names-nothing": "note",
    "not-simulated": "note",
    "search-stopped": "note",
}
RANKS = {"error": 0, "warning": 1, "note": 2}


class Diagnostic(NamedTuple):
    code: str
    place: Place | None
    message: str
    about: str = ""  # the text at fault: it picks the line, and tells two findings on one field apart
    remedies: Callable[[], Iterable[FixProposal]] = tuple  # best first
    shown: bool = True  # whether the run did go wrong, or only would
    other_severity: Severity | None = None
    near: int | None = None  # the line for a place that has none, such as a default of the controller's

    @property
    def severity(self) -> Severity:
        return self.other_severity or SEVERITIES[self.code]

    @property
    def line(self) -> int | None:
        place = self.place
        return (place and ((self.about and place.line_with(self.about)) or place.line)) or self.near

    @property
    def cause(self) -> Hashable:
        """The same for every run that meets this mistake, and after an edit has moved its line."""
        if self.place is None:
            return self.code, self.near, self.about
        return self.code, self.place.document.kind, self.place.document.name, self.place.path, self.about

    def finding(self) -> Finding:
        return Finding(self.code, self.severity, self.line, self.message)
