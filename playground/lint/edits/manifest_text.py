"""The user's text, addressed by line, column and offset."""

import re
from collections.abc import Iterator

from playground.model.document import Span
from playground.model.location import Location
from playground.support.lines import LINE_END

_MARGIN = re.compile(r"(?:[^\S\r\n]|>|-(?=\s))*")


class ManifestText:
    def __init__(self, text: str) -> None:
        self.text = text
        self.line_end = found[0] if (found := LINE_END.search(text)) else "\n"
        breaks = list(LINE_END.finditer(text))
        self._starts = [0, *(each.end() for each in breaks)]
        self._ends = [*(each.start() for each in breaks), len(text)]

    def bounds(self, span: Span) -> tuple[int, int]:
        """The offsets of a span. Where a column is not known, it covers the whole line without its line end."""
        start, last = self.offset(Location(span.first, span.column)), min(span.last, len(self._ends))
        return start, self.offset(Location(last, span.end_column)) if span.end_column else self._ends[last - 1]

    def offset(self, location: Location) -> int:
        return self._starts[location.line - 1] + (location.column or 1) - 1

    def line_start(self, at: int) -> int:
        return max(self.text.rfind("\n", 0, at), self.text.rfind("\r", 0, at)) + 1

    def margin(self, at: int) -> str:
        """The indentation, with any `>` quoting, that aligns a new line with the first word of the line at `at`."""
        found = _MARGIN.match(self.text, self.line_start(at))
        return found[0].replace("-", " ") if found else ""

    def find(self, pattern: str, span: Span) -> Iterator[re.Match[str]]:
        return re.compile(pattern).finditer(self.text, *self.bounds(span))

    def splice(self, start: int, end: int, new: str) -> str:
        return self.text[:start] + new + self.text[end:]
