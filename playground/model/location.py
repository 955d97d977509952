"""Positions in the user's files."""

from typing import NamedTuple


class Location(NamedTuple):
    """A position in the user's text. Lines and columns count from 1."""

    line: int
    column: int | None = None  # None where only the line is known
    file: str | None = None  # None for the manifest
