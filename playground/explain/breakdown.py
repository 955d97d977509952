"""A trace as the rows of a table: each part of an expression, its value, and whether it decided the result."""

from collections.abc import Iterator
from dataclasses import dataclass

from playground.lang.trace import Part, PartKind, PartState, deciding_parts

MAX_ROWS = 40

_STRING_AND_NUMBER = "This compares a string with a number, and they are never equal."


@dataclass(frozen=True)
class BreakdownRow:
    depth: int  # 0 for the whole expression
    text: str
    value: str  # "" for a part that failed or was skipped
    failed: bool
    skipped: bool
    decided: bool
    note: str


@dataclass(frozen=True)
class Breakdown:
    whole: BreakdownRow
    parts: tuple[BreakdownRow, ...]  # in source order, each before its own parts
    is_compound: bool  # whether it is clauses joined by `&&` or `||`, so that the parts alone show all of it
    left_out: int  # parts beyond MAX_ROWS; those that decided are kept first


def lay_out(root: Part) -> Breakdown:
    """The breakdown of a traced expression."""
    deciding = set(deciding_parts(root)) - {root}
    whole, *parts = _rows(root, 0, deciding)
    by_priority = sorted(range(len(parts)), key=lambda index: not parts[index].decided)
    kept = tuple(parts[index] for index in sorted(by_priority[:MAX_ROWS]))
    return Breakdown(whole, kept, root.kind in (PartKind.AND, PartKind.OR), len(parts) - len(kept))


def _rows(part: Part, depth: int, deciding: set[Part]) -> Iterator[BreakdownRow]:
    yield BreakdownRow(
        depth=depth,
        text=part.text,
        value=part.value,
        failed=part.state is PartState.FAILED,
        skipped=part.state is PartState.SKIPPED,
        decided=part in deciding,
        note=_STRING_AND_NUMBER if part.compares_string_with_number else "",
    )
    for child in part.children:
        yield from _rows(child, depth + 1, deciding)
