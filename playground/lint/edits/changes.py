"""The edits that a rule's fix is made of."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from playground.model.document import Place
from playground.model.location import Location


class Folded(str):
    """A string that is written over several lines, as `>-`, where the style of the YAML allows it."""

    lines: Sequence[str]

    def __new__(cls, lines: Sequence[str]) -> "Folded":
        folded = super().__new__(cls, " ".join(lines))
        folded.lines = lines
        return folded


class Splice(NamedTuple):
    """Replace a part of a string. The part is not empty, and lies within one line."""

    place: Place
    start: int
    end: int
    new: str


class Put(NamedTuple):
    """Add a field to a mapping, or replace the value that it has."""

    place: Place
    value: Any
    lines: Sequence[str] = ()  # the field as it should be written in block style, with no indentation


class Rename(NamedTuple):
    """Give a field another key."""

    place: Place
    key: str


class Remove(NamedTuple):
    """Delete a field."""

    place: Place


Change = Splice | Put | Rename | Remove


class FixProposal(NamedTuple):
    """A fix as changes to the decoded manifest. It is offered only after the engine has checked it."""

    title: str
    changes: Sequence[Change]  # made in turn; each place is a path in the manifest as it then stands
    caveat: str = ""  # a sentence on what it leaves for the user to check


class TextFix(NamedTuple):
    """A fix that replaces a range of the user's text, for a problem that decoding hides. It is offered unchecked."""

    title: str
    start: Location
    end: Location  # exclusive; equal to `start` for an insertion
    new: str  # each "\n" becomes the text's own line ending


def splice_fix(title: str, splices: Iterable[Splice]) -> Iterator[FixProposal]:
    """One fix from splices of one string, if there are any. The last is made first, so that none moves another."""
    if ordered := sorted(set(splices), key=lambda splice: -splice.start):
        yield FixProposal(title, ordered)
