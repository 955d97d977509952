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


class TypedSlice(list[Any]):
    """A slice whose Go type is not []any."""

    go_type: ClassVar[str]


class Ints(TypedSlice):
    go_type = "[]int"


class Strings(TypedSlice):
    go_type = "[]string"


class NilSlice(TypedSlice):
    """A nil slice: it is empty, equals nil, and is `null` in JSON."""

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
    """A value with its own text form, like one that implements Go's `fmt.Stringer`."""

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
    """The integer wrapped to the range of int64, as Go's arithmetic overflows."""
    return (number - MIN_INT) % 2**64 + MIN_INT


def truncate(number: float) -> int:
    """Go's `int(number)` on amd64, where a value out of range becomes the smallest int64."""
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
