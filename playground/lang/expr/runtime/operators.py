"""expr's operators. Where Go panics, they raise ArgoError with Go's message."""

import operator
from collections.abc import Callable, Mapping
from typing import Any

from playground.lang.expr.check.natures import kind_of
from playground.lang.expr.runtime.limits import check_size
from playground.lang.expr.runtime.times import Duration, Time
from playground.lang.go import math as go_math
from playground.lang.go.values import (
    MAX_INT,
    MIN_INT,
    Int64,
    NilSlice,
    Uint8,
    from_bytes,
    to_bytes,
    truncate,
    type_name,
    wrap,
)
from playground.model.errors import ArgoError

WHOLE_NUMBERS = frozenset({int, Int64, Uint8})
NUMBERS = WHOLE_NUMBERS | {float}
_FACTORS = NUMBERS | {Duration}
_ANY_LIST = "[]interface {}"
_SIMPLE_LISTS = (_ANY_LIST, "[]int", "[]string", "[]uint8")


def kind(value: Any) -> str:
    """The value's `reflect.Kind`."""
    return kind_of(type_name(value))


def is_nil(value: Any) -> bool:
    return value is None or isinstance(value, NilSlice)


def wrong_type(value: Any, wanted: str) -> ArgoError:
    """The error of a failed type assertion."""
    found = "nil" if value is None else type_name(value)
    return ArgoError(f"interface conversion: interface {{}} is {found}, not {wanted}")


def as_bool(value: Any) -> bool:
    if isinstance(value, bool):
        return value
    raise wrong_type(value, "bool")


def as_string(value: Any) -> str:
    if isinstance(value, str):
        return value
    raise wrong_type(value, "string")


def to_int(value: Any) -> int:
    if type(value) not in NUMBERS:
        raise ArgoError(f"invalid operation: int({type_name(value)})")
    return truncate(value)


def to_float(value: Any) -> float:
    if type(value) not in NUMBERS:
        raise ArgoError(f"invalid operation: float({type_name(value)})")
    return float(value)


def _invalid(left: Any, symbol: str, right: Any) -> ArgoError:
    return ArgoError(f"invalid operation: {type_name(left)} {symbol} {type_name(right)}")


def _wrap_overflow(number: Any) -> Any:
    return number if isinstance(number, float) or MIN_INT <= number <= MAX_INT else wrap(number)


def negate(value: Any) -> Any:
    if type(value) not in NUMBERS:
        raise ArgoError(f"invalid operation: - {type_name(value)}")
    return type(value)(-value % 256 if isinstance(value, Uint8) else _wrap_overflow(-value))


def add(left: Any, right: Any) -> Any:
    if type(left) in NUMBERS and type(right) in NUMBERS:
        return _wrap_overflow(left + right)
    match left, right:
        case str(), str():
            check_size(len(left) + len(right))
            text = left + right
            return from_bytes(to_bytes(text)) if "\udc80" <= right[:1] <= "\udcff" else text
        case Duration(), Duration():
            return Duration(wrap(left + right))
        case (Time() as time, Duration() as length) | (Duration() as length, Time() as time):
            return time.add(length)
    raise _invalid(left, "+", right)


def subtract(left: Any, right: Any) -> Any:
    if type(left) in NUMBERS and type(right) in NUMBERS:
        return _wrap_overflow(left - right)
    match left, right:
        case Duration(), Duration():
            return Duration(wrap(left - right))
        case Time(), Duration():
            return left.add(-right)
        case Time(), Time():
            return left.since(right)
    raise _invalid(left, "-", right)


def multiply(left: Any, right: Any) -> Any:
    if type(left) in NUMBERS and type(right) in NUMBERS:
        return _wrap_overflow(left * right)
    if type(left) in _FACTORS and type(right) in _FACTORS:
        product = _wrap_overflow(left * right)
        return product if isinstance(product, float) else Duration(product)
    raise _invalid(left, "*", right)


def divide(left: Any, right: Any) -> float:
    if type(left) in NUMBERS and type(right) in NUMBERS:
        return go_math.divide(float(left), float(right))
    raise _invalid(left, "/", right)


def modulo(left: Any, right: Any) -> int:
    if type(left) in WHOLE_NUMBERS and type(right) in WHOLE_NUMBERS:
        return go_math.whole_divide(left, right)[1]
    raise _invalid(left, "%", right)


def power(left: Any, right: Any) -> float:
    return go_math.power(to_float(left), to_float(right))


def _ordering(symbol: str, compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    def ordered(left: Any, right: Any) -> bool:
        if type(left) is type(right) and type(left) in (int, str, Duration):
            return compare(left, right)
        if type(left) in NUMBERS and type(right) in NUMBERS:
            return compare(*_same_numeric_type(left, right))
        if isinstance(left, Time) and isinstance(right, Time):
            return compare(left.nanoseconds, right.nanoseconds)
        raise _invalid(left, symbol, right)

    return ordered


def _same_numeric_type(left: Any, right: Any) -> tuple[Any, Any]:
    """Both numbers as floats if either is a float, as Go converts them."""
    return (float(left), float(right)) if float in (type(left), type(right)) else (left, right)


less = _ordering("<", operator.lt)
more = _ordering(">", operator.gt)


def equal(left: Any, right: Any) -> bool:
    """expr's `==`. Numbers of different types are compared by value, also inside lists but not inside maps."""
    if type(left) is type(right) and type(left) in (str, int):
        return bool(left == right)
    if type(left) in NUMBERS and type(right) in NUMBERS:
        return bool(operator.eq(*_same_numeric_type(left, right)))
    types = {type_name(left), type_name(right)}
    if types.issubset(_SIMPLE_LISTS) and (len(types) == 1 or _ANY_LIST in types):
        return len(left) == len(right) and all(map(equal, left, right))
    return (is_nil(left) and is_nil(right)) or deep_equal(left, right)


def deep_equal(left: Any, right: Any) -> bool:
    """`reflect.DeepEqual`."""
    if type(left) is not type(right):
        return False
    if isinstance(left, list):
        return len(left) == len(right) and all(map(deep_equal, left, right))
    if isinstance(left, Mapping):
        return len(left) == len(right) and all(key in right and deep_equal(left[key], right[key]) for key in left)
    return bool(left == right)


def _typed_key(key: Any, key_type: str) -> Any:
    if key is None:
        return "" if key_type == "string" else 0
    if type_name(key) != key_type:
        raise ArgoError(f"reflect.Value.MapIndex: value of type {type_name(key)} is not assignable to type {key_type}")
    return key


def key_for(container: Mapping[Any, Any], key: Any) -> Any:
    """The key as Go would use it for this map. Raises ArgoError if its type is not allowed."""
    if isinstance(container, dict):
        return _typed_key(key, "string")
    if isinstance(key, list | bytes | Mapping):
        problem = "runtime error: hash of unhashable type" if container else "hash of unhashable type:"
        raise ArgoError(f"{problem} {type_name(key)}")
    return key


def is_in(needle: Any, container: Any) -> bool:
    match container:
        case None | Time() if container is None or isinstance(needle, str):
            return False
        case frozenset():
            return _typed_key(needle, type_name(next(iter(container)))) in container
        case range():
            return bool(BINARY[">="](needle, container.start) and BINARY["<="](needle, container.stop - 1))
        case list() | bytes():
            return any(equal(item, needle) for item in container)
        case Mapping():
            return key_for(container, needle) in container
    raise ArgoError(f'operator "in" not defined on {type_name(container)}')


def _text_test(test: Callable[[str, str], bool]) -> Callable[[Any, Any], bool]:
    return lambda left, right: not is_nil(left) and not is_nil(right) and test(as_string(left), as_string(right))


BINARY: Mapping[str, Callable[[Any, Any], Any]] = {
    "+": add,
    "-": subtract,
    "*": multiply,
    "/": divide,
    "%": modulo,
    "**": power,
    "^": power,
    "==": equal,
    "!=": lambda left, right: not equal(left, right),
    "<": less,
    ">": more,
    "<=": _ordering("<=", operator.le),
    ">=": _ordering(">=", operator.ge),
    "in": is_in,
    "contains": _text_test(operator.contains),
    "startsWith": _text_test(str.startswith),
    "endsWith": _text_test(str.endswith),
}
"""The binary operators that need neither short-circuiting nor the frame."""
