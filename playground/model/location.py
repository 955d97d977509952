"""Positions in the user's files."""

from typing import NamedTuple


class Location(NamedTuple):
    """A position in the user's text. Lines and columns count from 1."""

    line: int
    column: int | None = None  # None where only the line is known
    file: str | None = None  # None for the manifest

    @classmethod
    def at_offset(cls, text: str, offset: int) -> "Location":
        return cls(text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset))

    def offset_in(self, text: str) -> int:
        """The inverse of `at_offset`. With no column, the offset of the line's first word."""
        *above, line = [*text.split("\n"), ""][: self.line]
        column = self.column - 1 if self.column else len(line) - len(line.lstrip())
        return min(sum(len(one) + 1 for one in above) + column, len(text))
