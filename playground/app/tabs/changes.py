"""The lines that a fix or a solution changes."""

from difflib import SequenceMatcher
from itertools import takewhile
from typing import NamedTuple

_MOST_COMPARED = 400  # lines; difflib's cost grows with their square
_MOST_SHOWN = 60


class Change(NamedTuple):
    sign: str  # `+`, `-`, or nothing for a gap
    number: int  # in the text that has the line
    text: str


def between(before: str, after: str) -> list[Change]:
    old, new = before.split("\n"), after.split("\n")
    same = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False)))
    old, new = old[same:], new[same:]
    while old and new and old[-1] == new[-1]:
        del old[-1], new[-1]
    if max(len(old), len(new)) > _MOST_COMPARED:
        return [Change("", same + 1, f"The change spans {max(len(old), len(new)):,} lines, too many to show.")]

    changes: list[Change] = []
    for kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if kind == "equal":
            changes.append(Change("", same + new_start + 1, "⋯"))
        else:
            changes += [Change("-", same + index + 1, old[index]) for index in range(old_start, old_end)]
            changes += [Change("+", same + index + 1, new[index]) for index in range(new_start, new_end)]
    if rest := changes[_MOST_SHOWN:]:
        return [*changes[:_MOST_SHOWN], Change("", rest[0].number, f"and {len(rest):,} more")]
    return changes


def first_span(changes: list[Change]) -> tuple[int, int]:
    """The first and last of the first new lines or, if there are none, where the first old one was."""
    block = list(takewhile(lambda change: change.sign, changes))
    numbers = [change.number for change in block if change.sign == "+"] or [changes[0].number if changes else 1]
    return numbers[0], numbers[-1]
