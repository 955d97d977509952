"""A short line diff of two texts, to preview a fix or a solution."""

from collections.abc import Callable, Mapping
from difflib import SequenceMatcher
from itertools import dropwhile, takewhile
from typing import Literal, NamedTuple

_MAX_COMPARED = 400  # lines; difflib's cost grows with their square
_MAX_SHOWN = 60


class DiffLine(NamedTuple):
    sign: Literal["+", "−", " ", ""]  # added, removed, unchanged, or a note such as `and 5 more`
    number: int  # in the text that has the line
    text: str


def between(before: str, after: str) -> list[DiffLine]:
    """The changed lines, with one line of context on each side."""
    old, new = before.split("\n"), after.split("\n")
    skipped = max(sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False))) - 1, 0)
    old, new = old[skipped:], new[skipped:]
    while min(len(old), len(new)) > 2 and old[-2:] == new[-2:]:
        del old[-1], new[-1]
    if (longest := max(len(old), len(new))) > _MAX_COMPARED:
        return [DiffLine("", skipped + 1, f"The change spans {longest:,} lines, too many to show.")]

    changes: list[DiffLine] = []
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(1):
        if changes:
            changes.append(DiffLine("", changes[-1].number, "⋯"))
        for kind, old_start, old_end, new_start, new_end in group:
            if kind != "equal":
                changes += [DiffLine("−", skipped + at + 1, old[at]) for at in range(old_start, old_end)]
            for at in range(new_start, new_end):
                changes.append(DiffLine(" " if kind == "equal" else "+", skipped + at + 1, new[at]))
    if rest := changes[_MAX_SHOWN:]:
        return [*changes[:_MAX_SHOWN], DiffLine("", rest[0].number, f"and {len(rest):,} more")]
    return changes


def by_file(before: Callable[[str | None], str], after: Mapping[str | None, str]) -> dict[str | None, list[DiffLine]]:
    """The changes of each text that differs from what `before` gives for its file."""
    return {file: between(old, new) for file, new in after.items() if new != (old := before(file))}


def first_span(changes: list[DiffLine]) -> tuple[int, int]:
    """The line range of the first block of added lines, or else the position of the first removed line."""
    block = list(takewhile(lambda one: one.sign != " ", dropwhile(lambda one: one.sign == " ", changes)))
    numbers = [one.number for one in block if one.sign == "+"] or [block[0].number if block else 1]
    return numbers[0], numbers[-1]
