"""What the reader has to say about a manifest: what it assumed, undid or dropped."""

import copy
import re

from playground.model.findings import Finding, Fix, Severity
from playground.support.lines import LINE_END

MAX_REMARKS = 100
_MAX_FIX_CHARACTERS = 4_000_000  # each fix is a copy of the text, so a long text gets fewer


class Remarks:
    """The findings about one text, each at most once, though aliases bring a line up again."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.lines = tuple(LINE_END.split(text) if "\r" in text else text.split("\n"))
        self._findings: dict[tuple[int | None, str], Finding] = {}

    def copy(self) -> "Remarks":
        other = copy.copy(self)
        other._findings = dict(self._findings)
        return other

    @property
    def full(self) -> bool:
        return len(self._findings) >= MAX_REMARKS

    @property
    def can_fix(self) -> bool:
        return not self.full and len(self._findings) * len(self.text) < _MAX_FIX_CHARACTERS

    def assume(self, line: int | None, message: str, fix: Fix | None = None) -> None:
        self.add("assumed", "note", line, message, fix)

    def add(self, code: str, severity: Severity, line: int | None, message: str, fix: Fix | None = None) -> None:
        if not self.full:
            self._findings.setdefault((line, message), Finding(code, severity, line or None, message, fix=fix))

    def line(self, number: int) -> str:
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""

    def line_with(self, text: str) -> int | None:
        """The first line that holds `text`."""
        lines = () if self.full else enumerate(self.lines, 1)
        return next((number for number, line in lines if text in line), None)

    def edit(self, title: str, number: int, pattern: str, new: str) -> Fix | None:
        """A fix that puts `new` in the place of `pattern` on one line. None unless it is there exactly once."""
        line = self.line(number)
        if not self.can_fix or len(found := list(re.finditer(pattern, line))) != 1:
            return None
        return self._replace(title, number, line[: found[0].start()] + new + line[found[0].end() :])

    def insert(self, title: str, number: int, block: str) -> Fix | None:
        """A fix that adds the lines of `block` below a line."""
        if not self.can_fix:
            return None
        line_end = "\r\n" if "\r\n" in self.text else "\n"
        return self._replace(title, number, line_end.join([self.line(number), *block.rstrip("\n").split("\n")]))

    def _replace(self, title: str, number: int, line: str) -> Fix:
        parts = re.split(f"({LINE_END.pattern})", self.text, maxsplit=number)  # lines and their ends, in turn
        parts[2 * number - 2 : 2 * number - 1] = [line]
        return Fix(title, "".join(parts))

    def findings(self) -> tuple[Finding, ...]:
        findings = sorted(self._findings.values(), key=lambda finding: finding.line or 0)
        if self.full:
            message = f"Only the first {MAX_REMARKS} remarks on how the text was read are listed."
            findings.append(Finding("assumed", "note", None, message))
        return tuple(findings)
