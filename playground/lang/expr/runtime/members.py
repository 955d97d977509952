"""Member access and slicing: `a.b`, `a[i]` and `a[i:j]`. A string is indexed by its bytes."""

from collections.abc import Mapping
from typing import Any

from playground.lang.expr.functions.dates import METHODS
from playground.lang.expr.runtime.calls import Function
from playground.lang.expr.runtime.operators import as_string, key_for, to_int
from playground.lang.expr.runtime.times import Time
from playground.lang.go.fmt import format_value
from playground.lang.go.values import (
    AnyMap,
    NilSlice,
    Stringer,
    StringMap,
    TypedSlice,
    Uint8,
    from_bytes,
    to_bytes,
    type_name,
)
from playground.model.errors import ArgoError


class Groups(AnyMap):
    go_type = "map[interface {}][]interface {}"


class Pair(TypedSlice):
    go_type = "[2]interface {}"


def find_method(go_type: str, name: str) -> Function | None:
    """The method of that name on a Go type. Only the types of the `time` package have any."""
    return METHODS.get(go_type, {}).get(name)


def elements(value: Any) -> list[Any] | None:
    """The items of a list or the bytes of a string, or None for any other value."""
    if isinstance(value, str | bytes):
        return list(map(Uint8, to_bytes(value) if isinstance(value, str) else value))
    return value if isinstance(value, list) else None


def fetch(base: Any, key: Any, nil_if_missing: bool = False) -> Any:
    """`base[key]`. The builtin `get` passes `nil_if_missing`, and so never fails on a missing key or index."""
    if isinstance(base, Mapping):
        zero = None if nil_if_missing else _zero_element(base)
        return base.get(key_for(base, key), zero)
    if isinstance(base, list | str | bytes):
        items = to_bytes(base) if isinstance(base, str) else base
        index = to_int(key)
        index += len(items) if index < 0 else 0
        if 0 <= index < len(items):
            return items[index] if isinstance(items, list) else Uint8(items[index])
        if not nil_if_missing:
            raise ArgoError(f"index out of range: {index} (array length is {len(items)})")
    elif isinstance(base, Stringer) and isinstance(key, str) and (method := find_method(base.go_type, key)):
        return method.bound_to(base)
    elif not nil_if_missing:
        shown = as_string(key) if isinstance(base, Time) else format_value(key)
        raise ArgoError(f"cannot fetch {shown} from {type_name(base)}")
    return None


def _zero_element(container: Mapping[Any, Any]) -> Any:
    """What Go gives for a missing key: the zero value of the map's element type."""
    return "" if isinstance(container, StringMap) else NilSlice() if type(container) is Groups else None


def slice_of(base: Any, low: Any, high: Any) -> Any:
    """`base[low:high]`."""
    if not isinstance(base, list | str | bytes):
        raise ArgoError(f"cannot slice {format_value(low)}")
    bounds = slice(to_int(low), to_int(high))
    if isinstance(base, str):
        return from_bytes(to_bytes(base)[bounds])
    return base[bounds] if isinstance(base, bytes) or type(base) is Pair else type(base)(base[bounds])


def length(value: Any) -> int:
    """The length of a container. A string counts bytes here, unlike in the builtin `len`."""
    if not isinstance(value, list | str | bytes | Mapping):
        raise ArgoError(f"invalid argument for len (type {type_name(value)})")
    return len(to_bytes(value) if isinstance(value, str) else value)
