"""What the reader has to say about a manifest: what it assumed, undid or dropped."""

import difflib
import re
from collections.abc import Iterable

from playground.model.findings import Finding, Fix, Severity
from playground.model.yaml_text import Node

MAX_REMARKS = 100
"""Each can carry a mended copy of the text, so their number is bounded."""

LINE_END = re.compile(r"\r\n?|\n")


class Remarks:
    """The findings about one text, each at most once, though aliases bring a line up again."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.lines = tuple(LINE_END.split(text))
        self._findings: dict[tuple[int | None, str], Finding] = {}

    @property
    def full(self) -> bool:
        return len(self._findings) >= MAX_REMARKS

    def assume(self, line: int | None, message: str, fix: Fix | None = None) -> None:
        self.add("assumed", "note", line, message, fix)

    def add(self, code: str, severity: Severity, line: int | None, message: str, fix: Fix | None = None) -> None:
        if not self.full:
            self._findings.setdefault((line, message), Finding(code, severity, line or None, message, fix=fix))

    def line(self, number: int) -> str:
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""

    def edit(self, title: str, number: int, pattern: str, new: str) -> Fix | None:
        """A fix that puts `new` in the place of `pattern` on one line. None unless it is there exactly once."""
        if self.full or len(found := list(re.finditer(pattern, self.line(number)))) != 1:
            return None
        lines = re.split(f"({LINE_END.pattern})", self.text)  # lines and their ends, in turn
        line = self.line(number)
        lines[2 * number - 2] = line[: found[0].start()] + new + line[found[0].end() :]
        return Fix(title, "".join(lines))

    def findings(self) -> tuple[Finding, ...]:
        findings = sorted(self._findings.values(), key=lambda finding: finding.line or 0)
        if self.full:
            message = f"Only the first {MAX_REMARKS} remarks on how the text was read are listed."
            findings.append(Finding("assumed", "note", None, message))
        return tuple(findings)


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known word that `word` is most likely a misspelling of."""
    by_lower = {name.lower(): name for name in known}
    close = difflib.get_close_matches(re.sub("[-_ ]", "", word[:60].lower()), by_lower, n=1, cutoff=0.72)
    return by_lower[close[0]] if close else None


def short(text: str) -> str:
    """A user's text, cut to fit in a sentence."""
    return text if len(text) <= 60 else text[:57] + "..."


def describe(node: Node) -> str:
    """What YAML made of a value, for a message about its type."""
    value = node.value
    if isinstance(value, dict | list):
        return "a mapping" if isinstance(value, dict) else "a list"
    if isinstance(value, str):
        return f'the text "{short(value)}"'
    if isinstance(value, bool):
        return f"the boolean {str(value).lower()}"
    return "nothing" if value is None else f"the number {short(node.source or str(value))}"
