"""The lines that a fix or a solution changes."""

from difflib import SequenceMatcher
from itertools import dropwhile, takewhile
from typing import Literal, NamedTuple

_MOST_COMPARED = 400  # lines; difflib's cost grows with their square
_MOST_SHOWN = 60


class DiffLine(NamedTuple):
    sign: Literal["+", "−", " ", ""]  # a line that comes, goes or stays; or a remark of ours
    number: int  # in the text that has the line
    text: str


def between(before: str, after: str) -> list[DiffLine]:
    """Each change with the line before and after it."""
    old, new = before.split("\n"), after.split("\n")
    skipped = max(sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False))) - 1, 0)
    old, new = old[skipped:], new[skipped:]
    while min(len(old), len(new)) > 2 and old[-2:] == new[-2:]:
        del old[-1], new[-1]
    if (longest := max(len(old), len(new))) > _MOST_COMPARED:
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
    if rest := changes[_MOST_SHOWN:]:
        return [*changes[:_MOST_SHOWN], DiffLine("", rest[0].number, f"and {len(rest):,} more")]
    return changes


def first_span(changes: list[DiffLine]) -> tuple[int, int]:
    """The first and last of the first new lines or, if there are none, where the first old one was."""
    block = list(takewhile(lambda one: one.sign != " ", dropwhile(lambda one: one.sign == " ", changes)))
    numbers = [one.number for one in block if one.sign == "+"] or [block[0].number if block else 1]
    return numbers[0], numbers[-1]
