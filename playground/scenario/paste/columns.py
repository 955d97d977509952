"""Maps the columns of repaired text back to the text that the user gave. Repairs never move a line."""

import difflib
from collections.abc import Iterable, Sequence

from playground.model.location import Location
from playground.support.work import checkpoint
from playground.support.yaml.tree import YamlNode, all_nodes

_MAX_ALIGNED_CHARACTERS = 1000  # aligning two texts takes quadratic time


class _ChangedLine:
    """The alignment of one repaired line with its original."""

    def __init__(self, repaired: str, original: str) -> None:
        suffix = _shared_length(repaired[::-1], original[::-1])
        repaired_end, original_end = len(repaired) - suffix, len(original) - suffix
        prefix = _shared_length(repaired[:repaired_end], original[:original_end])
        # Each block is a range of the repaired line, then the range of the original that it came from.
        self._blocks = [(0, prefix, 0, prefix), (repaired_end, len(repaired) + 1, original_end, len(original) + 1)]
        if max(repaired_end, original_end) - prefix <= _MAX_ALIGNED_CHARACTERS:
            middles = repaired[prefix:repaired_end], original[prefix:original_end]
            for _, start, end, old_start, old_end in difflib.SequenceMatcher(None, *middles, False).get_opcodes():
                self._blocks.append((prefix + start, prefix + end, prefix + old_start, prefix + old_end))

    def original_column(self, column: int, is_end: bool) -> int:
        """The original column of a start, or of an exclusive end. 0 if it is not known."""
        index = column - 1 - is_end
        for start, end, old_start, old_end in self._blocks:
            if start <= index < end:
                if end - start == old_end - old_start:
                    return column + old_start - start
                return (old_end if is_end else old_start) + 1
        return 0


def _shared_length(one: str, other: str) -> int:
    """The length of the common prefix."""
    differences = (index for index, (mine, theirs) in enumerate(zip(one, other, strict=False)) if mine != theirs)
    return next(differences, min(len(one), len(other)))


def original_location(location: Location | None, repaired: Sequence[str], original: Sequence[str]) -> Location | None:
    """A location in the `repaired` lines as one in the `original` lines."""
    if location is None or location.column is None or location.line > min(len(repaired), len(original)):
        return location
    line = _ChangedLine(repaired[location.line - 1], original[location.line - 1])
    return location._replace(column=line.original_column(location.column, is_end=False) or None)


def restore_columns(documents: Iterable[YamlNode], repaired: Sequence[str], original: Sequence[str]) -> None:
    """Change the columns of trees parsed from the `repaired` lines into columns of the `original` lines."""
    lines = enumerate(zip(repaired, original, strict=False), 1)
    changed = {number: pair for number, pair in lines if pair[0] and len(pair[0]) != len(pair[1])}
    alignments: dict[int, _ChangedLine] = {}

    def restore(line: int, column: int, is_end: bool = False) -> int:
        if line not in changed:
            return column
        if line not in alignments:
            checkpoint()
            alignments[line] = _ChangedLine(*changed[line])
        return alignments[line].original_column(column, is_end)

    for node in all_nodes(documents if changed else ()):
        node.column = restore(node.line, node.column)
        node.value_column = restore(node.value_line, node.value_column)
        node.end_column = restore(node.last, node.end_column, is_end=True)
