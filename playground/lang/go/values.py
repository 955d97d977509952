"""Go's values as plain Python data.

None, bool, int, float, str, list and dict stand for nil, bool, int, float64, string, []any and map[string]any.
Any other type is a class with a `go_type`, which is what `%T` prints. A string's invalid bytes are held as
Python's `surrogateescape` holds them.
"""

import re
from collections.abc import Iterator, MutableMapping
from typing import Any, ClassVar

MIN_INT = -(2**63)
MAX_INT = 2**63 - 1


class Int64(int):
    go_type = "int64"


class Uint8(int):
    go_type = "uint8"


class Slice(list[Any]):
    """A slice of another type than []any."""

    go_type: ClassVar[str]


class Ints(Slice):
    go_type = "[]int"


class Strings(Slice):
    go_type = "[]string"


class NilSlice(Slice):
    """Empty, equal to nil, and `null` in JSON."""

    go_type = "[]interface {}"


class NilStrings(NilSlice):
    go_type = "[]string"


class StringMap(dict[str, str]):
    go_type = "map[string]string"


class AnyMap(MutableMapping[Any, Any]):
    """A map with keys of any type. Unlike a dict, it keeps 1, 1.0 and true apart."""

    go_type = "map[interface {}]interface {}"

    def __init__(self) -> None:
        self._entries: dict[tuple[type, Any], Any] = {}

    def __getitem__(self, key: Any) -> Any:
        return self._entries[type(key), key]

    def __setitem__(self, key: Any, value: Any) -> None:
        self._entries[type(key), key] = value

    def __delitem__(self, key: Any) -> None:
        del self._entries[type(key), key]

    def __iter__(self) -> Iterator[Any]:
        return (key for _, key in self._entries)

    def __len__(self) -> int:
        return len(self._entries)


class Stringer:
    """A value that prints itself, as one with a `String` method does in Go."""

    go_type: ClassVar[str]

    def go_string(self) -> str:
        raise NotImplementedError

    def go_json(self) -> Any:
        """The plain data that it is marshalled as."""
        raise NotImplementedError


_PLAIN_TYPES = {
    type(None): "<nil>",
    bool: "bool",
    int: "int",
    float: "float64",
    str: "string",
    bytes: "[]uint8",
    list: "[]interface {}",
    dict: "map[string]interface {}",
}


def type_name(value: Any) -> str:
    """Go's `%T`."""
    return _PLAIN_TYPES.get(type(value)) or value.go_type


def wrap(number: int) -> int:
    """What is left of a whole number in 64 bits."""
    return (number - MIN_INT) % 2**64 + MIN_INT


def truncate(number: float) -> int:
    """`int(number)` as on amd64, where whatever does not fit becomes the smallest int."""
    return int(number) if MIN_INT <= number <= MAX_INT else MIN_INT


def printable(text: str) -> str:
    """The text with each invalid byte replaced, as when Go ranges over it or writes it as JSON."""
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)


def to_bytes(text: str) -> bytes:
    try:
        return text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:  # half of a UTF-16 pair, which stands for no byte
        return printable(text).encode()


def from_bytes(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")
