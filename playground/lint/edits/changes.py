"""Changes to a decoded manifest, said without regard to how its text is laid out."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from playground.model.document import Place


class Splice(NamedTuple):
    """Replace a part of a string. The part is not empty, and lies within one line."""

    place: Place
    start: int
    end: int
    new: str


class Put(NamedTuple):
    """Add a field to a mapping."""

    place: Place
    value: Any
    lines: Sequence[str] = ()  # the field as the user wrote it elsewhere, with no indentation


class Rename(NamedTuple):
    place: Place
    key: str


class Remove(NamedTuple):
    place: Place


Change = Splice | Put | Rename | Remove


class FixProposal(NamedTuple):
    title: str
    changes: Sequence[Change]  # made in turn; each place is a path in the manifest as it then stands


def strings_in(place: Place) -> Iterator[tuple[Place, str]]:
    """Every string at or below a place, in the order of the manifest."""
    pending = [(place.path, place.value)]
    while pending:
        path, value = pending.pop()
        if isinstance(value, str):
            yield Place(place.document, path), value
        elif isinstance(value, dict | list):
            children = value.items() if isinstance(value, dict) else enumerate(value)
            pending += reversed([((*path, key), child) for key, child in children])
