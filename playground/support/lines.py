"""Splitting text into lines, with any of the three line ends."""

import re

LINE_END = re.compile(r"\r\n?|\n")


def split_lines(text: str) -> tuple[str, ...]:
    """The lines of `text` without their ends. Unlike `str.splitlines`, it splits only where an editor does."""
    return tuple(LINE_END.split(text) if "\r" in text else text.split("\n"))
