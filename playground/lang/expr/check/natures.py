"""Static types for the checker. expr calls a static type a nature (`checker/nature`)."""

from collections.abc import Callable
from typing import NamedTuple

_NAMED_KINDS = {
    "<nil>": "invalid",
    "interface {}": "interface",
    "time.Duration": "int64",
    "time.Month": "int",
    "time.Time": "struct",
    "time.Weekday": "int",
}
_KINDS_BY_PREFIX = {"[]": "slice", "[": "array", "map[": "map", "func(": "func", "*": "ptr"}


def kind_of(go_type: str) -> str:
    """The `reflect.Kind` of a type."""
    kinds = (kind for prefix, kind in _KINDS_BY_PREFIX.items() if go_type.startswith(prefix))
    return _NAMED_KINDS.get(go_type) or next(kinds, go_type)


class Nature(NamedTuple):
    """The static type of a value."""

    type: str  # as Go writes it; empty if nothing is known
    items: "Nature | None" = None  # of a list, where more is known than its type says
    function: "FunctionType | None" = None

    def __str__(self) -> str:
        return "unknown" if self.type in ("", "<nil>") else self.type

    @property
    def kind(self) -> str:
        return kind_of(self.type or "<nil>")

    @property
    def is_unknown(self) -> bool:
        return self.type in ("", "interface {}")

    @property
    def is_integer(self) -> bool:
        return self.type in ("int", "int64", "uint8")

    @property
    def is_number(self) -> bool:
        return self.is_integer or self.type == "float64"

    @property
    def is_list(self) -> bool:
        return self.type.startswith("[")

    @property
    def key(self) -> "Nature":
        return Nature(self.type.removeprefix("map[").partition("]")[0])

    @property
    def element(self) -> "Nature":
        return self.items or Nature(self.type.partition("]")[2])

    def fits(self, other: "Nature") -> bool:
        """Whether Go can assign a value of this type to the other."""
        return bool(self.type) and (other == ANY or self.type == other.type != "<nil>")

    def compares_with(self, other: "Nature") -> bool:
        """Whether the checker allows `==` between the two types."""
        return (
            any(side.is_unknown or side == NIL for side in (self, other))
            or (self.is_number and other.is_number)
            or (self.is_list and other.is_list)
            or self.fits(other)
        )


Validator = Callable[[str, list[Nature]], Nature]
"""A custom type rule: from a function's name and its arguments' types to its result type. Raises ArgoError."""


class Signature(NamedTuple):
    """One overload of a function."""

    parameters: tuple[str, ...]  # Go types
    variadic: bool  # whether the last parameter can be repeated
    result: Nature


class FunctionType(NamedTuple):
    """How a call is type-checked: by the validator if there is one, and otherwise against the signatures."""

    signatures: tuple[Signature, ...]
    validate: Validator | None


UNKNOWN = Nature("")
ANY = Nature("interface {}")
NIL = Nature("<nil>")
BOOL = Nature("bool")
INT = Nature("int")
FLOAT = Nature("float64")
STRING = Nature("string")
LIST = Nature("[]interface {}")
MAP = Nature("map[string]interface {}")
TIME = Nature("time.Time")
DURATION = Nature("time.Duration")
LOCATION = Nature("*time.Location")


def list_of(items: Nature) -> Nature:
    return Nature(LIST.type, items)
