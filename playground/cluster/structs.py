"""Go struct definitions written as text: the notation of the manifest schema and of the pod spec.

A struct is a comma-separated list of fields in Go's order. A field is its JSON name, its type as Go writes it
(`string`, `*int64`, `[]Container`, `map[string]Quantity`) and then any of:

    always      Go writes the field even when it is empty (it has no `omitempty`, or is a struct)
    since 3.7   the first Argo release that has the field
    until 3.6   the last Argo release that has the field

`embed Container` stands for all the fields of that struct.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from playground.model.releases import RELEASES

SERIES = tuple(dict.fromkeys(release.series for release in RELEASES.values()))
"""The releases that a field can name, oldest first."""

_FIELD = re.compile(
    r"(?P<name>\w+) (?P<pointer>\*)?(?P<type>\S+)(?P<always> always)?( since (?P<since>\S+))?( until (?P<until>\S+))?"
)


class StructField(NamedTuple):
    """One field of a struct."""

    order: int  # first, so that fields sort by it
    type: str  # without the `*` of a pointer
    is_pointer: bool  # so Go writes it whenever it is set, even to an empty value
    is_always_written: bool
    series: tuple[str, ...]  # the releases that have it, oldest first


def parse_struct(definitions: Mapping[str, str], name: str) -> dict[str, StructField]:
    """The fields of the struct `name`, in order."""
    fields: dict[str, StructField] = {}
    for text in filter(None, map(str.strip, definitions[name].split(","))):
        if text.startswith("embed "):
            for field_name, field in parse_struct(definitions, text.removeprefix("embed ")).items():
                fields[field_name] = field._replace(order=len(fields))
            continue
        match = _FIELD.fullmatch(text)
        assert match, f"{name} has a malformed field: {text}"
        first, last = SERIES.index(match["since"] or SERIES[0]), SERIES.index(match["until"] or SERIES[-1])
        fields[match["name"]] = StructField(
            order=len(fields),
            type=match["type"],
            is_pointer=bool(match["pointer"]),
            is_always_written=bool(match["always"]),
            series=SERIES[first : last + 1],
        )
    return fields


def list_item_type(go_type: str) -> str | None:
    """`T` for `[]T`; None for any other type."""
    return go_type.removeprefix("[]") if go_type.startswith("[]") else None


def map_value_type(go_type: str) -> str | None:
    """`T` for `map[string]T`; None for any other type."""
    return go_type.removeprefix("map[string]") if go_type.startswith("map[string]") else None
