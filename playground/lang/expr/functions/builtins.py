"""Implementations of expr's longer builtins and of Argo's conversions. `table` registers them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from playground.lang.expr.functions.sorting import sort_by
from playground.lang.expr.runtime.frame import ExprFrame
from playground.lang.expr.runtime.limits import EXPR_MEMORY_BUDGET, bounded_join
from playground.lang.expr.runtime.members import Pair, fetch, length
from playground.lang.expr.runtime.operators import NUMBERS, WHOLE_NUMBERS, as_string, equal, key_for, kind, to_float
from playground.lang.expr.runtime.times import Duration
from playground.lang.go import strconv
from playground.lang.go.fmt import format_value, sprintf
from playground.lang.go.values import AnyMap, Int64, NilSlice, Stringer, TypedSlice, to_bytes, truncate, type_name, wrap
from playground.model.errors import ArgoError

_TYPES_BY_KIND = {"invalid": "nil", "int64": "int", "uint8": "uint", "float64": "float", "slice": "array"}


class Pairs(TypedSlice):
    go_type = "[][2]interface {}"


def _invalid(name: str, value: Any) -> ArgoError:
    return ArgoError(f"invalid argument for {name} (type {type_name(value)})")


def _list(value: Any, message: str) -> list[Any]:
    if not isinstance(value, list | bytes):
        raise ArgoError(message.format(kind(value)))
    return value if isinstance(value, list) else [fetch(value, index) for index in range(len(value))]


def size(value: Any) -> int:
    return len(value) if isinstance(value, str) else length(value)


def type_of(value: Any) -> str:
    return value.go_type.lstrip("*") if isinstance(value, Stringer) else _TYPES_BY_KIND.get(kind(value), kind(value))


def absolute(value: Any) -> Any:
    if type(value) not in NUMBERS:
        raise _invalid("abs", value)
    return value if not value < 0 else -value if isinstance(value, float) else type(value)(wrap(-value))


def rounding(name: str, how: Callable[[float], float]) -> Callable[[Any], float]:
    def rounded(value: Any) -> float:
        if type(value) not in NUMBERS:
            raise _invalid(name, value)
        return how(float(value))

    return rounded


def to_int(value: Any) -> int:
    if isinstance(value, str):
        try:
            return strconv.parse_int(value)
        except ArgoError:
            raise ArgoError(f"invalid operation: int({value})") from None
    if value is None:
        raise ArgoError("reflect: call of reflect.Value.Type on zero Value")
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise ArgoError(f"invalid operation: int({type_name(value)})")
    return truncate(value)


def to_float64(value: Any) -> float:
    if not isinstance(value, str):
        return to_float(value)
    try:
        return strconv.parse_float(value)
    except ArgoError:
        raise ArgoError(f"invalid operation: float({value})") from None


def as_int64(value: Any) -> Int64:
    return Int64(strconv.parse_int(value) if isinstance(value, str) else truncate(_number("asInt", value)))


def as_float64(value: Any) -> float:
    return strconv.parse_float(value) if isinstance(value, str) else float(_number("asFloat", value))


def _number(name: str, value: Any) -> Any:
    if type(value) not in NUMBERS:
        raise ArgoError(f"{name}() not supported on {type_name(value)} {format_value(value)}")
    return value


def repeat(frame: ExprFrame, text: str, count: int) -> str:
    if count < 0:
        raise ArgoError(f"invalid argument for repeat (expected positive integer, got {count})")
    frame.allocate(count if count > EXPR_MEMORY_BUDGET else len(to_bytes(text)) * count)
    return text * count


def join(items: Any, glue: str = "") -> str:
    if type_name(items) not in ("[]string", "[]interface {}"):
        raise ArgoError(f"invalid argument for join (type {'%!s(<nil>)' if items is None else type_name(items)})")
    return bounded_join(map(as_string, items), glue)


def extreme(name: str, is_beaten_by: Callable[[Any, Any], bool]) -> Callable[..., Any]:
    """`max` or `min`, of numbers and of lists of them at any depth."""

    def pick(frame: ExprFrame, *values: Any) -> Any:
        if len(values) == 1 and not isinstance(values[0], list | bytes):
            return values[0]
        best = None
        for number in _numbers(name, values, empty_lists=frame.dialect.extremes_skip_empty_lists):
            best = number if best is None or is_beaten_by(best, number) else best
        return best

    return pick


def _numbers(name: str, values: Iterable[Any], empty_lists: bool = True, nested: bool = False) -> Iterator[Any]:
    for value in values:
        if type(value) in NUMBERS or (isinstance(value, Duration) and not nested):
            yield value
        elif not isinstance(value, list | bytes):
            raise _invalid(name, value)
        elif nested and not value and not empty_lists:
            raise _invalid(name, None)
        else:
            yield from _numbers(name, _list(value, ""), empty_lists, nested=True)


def mean(*values: Any) -> float:
    count = sum(1 for _ in _numbers("mean", values))
    return _total(values) / count if count else 0.0


def _total(values: Iterable[Any]) -> float:
    total = 0.0
    for value in values:  # `sum` rounds differently from Python 3.12 on
        total += _total(value) if isinstance(value, list | bytes) else value
    return total


def median(*values: Any) -> float:
    numbers = sorted(map(float, _numbers("median", values))) or [0.0]
    middle, is_odd = divmod(len(numbers), 2)
    return numbers[middle] if is_odd else (numbers[middle - 1] + numbers[middle]) / 2


def end_item(value: Any, index: int) -> Any:
    """`first` and `last`, which give nil for whatever has no such item."""
    return fetch(value, index, nil_if_missing=True) if isinstance(value, list | str | bytes) else None


def take(value: Any, count: Any) -> Any:
    _list(value, "cannot take from {}")
    if kind(count) not in ("int", "int64"):
        raise ArgoError(f"cannot take {kind(count)} elements")
    if count < 0:
        raise ArgoError("reflect.Value.Slice: slice index out of bounds")
    return type(value)(value[:count])


def _entries(value: Any, message: str) -> list[tuple[Any, Any]]:
    """A map's entries sorted by key. Go gives them in a random order."""
    if not isinstance(value, Mapping):
        raise ArgoError(message.format(kind(value)))
    return sorted(value.items(), key=lambda entry: format_value(entry[0]))


def keys(value: Any) -> list[Any]:
    return [key for key, _ in _entries(value, "cannot get keys from {}")]


def values(value: Any) -> list[Any]:
    return [item for _, item in _entries(value, "cannot get values from {}")]


def to_pairs(value: Any) -> Pairs:
    return Pairs(map(Pair, _entries(value, "cannot transform {} to pairs")))


def from_pairs(value: Any) -> AnyMap:
    if not isinstance(value, list):
        shown = "<invalid reflect.Value>" if value is None else sprintf("%s", value)
        raise ArgoError(f"cannot transform {shown} from pairs")
    result = AnyMap()
    for pair in value:
        if not isinstance(pair, list) or len(pair) != 2:
            raise ArgoError(f"invalid pair {'length ' * isinstance(pair, list)}{format_value(pair)}")
        result[key_for(result, pair[0])] = pair[1]
    return result


def reverse(frame: ExprFrame, value: Any) -> list[Any]:
    return frame.allocate_list(_list(value, "cannot reverse {}")[::-1])


def uniq(frame: ExprFrame, value: Any) -> list[Any]:
    return frame.distinct(_list(value, "cannot uniq {}"), equal)


def concat(frame: ExprFrame, *lists: Any) -> list[Any]:
    return frame.allocate_list([item for each in lists for item in _list(each, "cannot concat {}")]) or NilSlice()


def flatten(frame: ExprFrame, value: Any) -> list[Any]:
    return frame.allocate_list(_flat(_list(value, "cannot flatten {}")))


def _flat(items: list[Any]) -> list[Any]:
    return [leaf for item in items for leaf in (_flat(_list(item, "")) if isinstance(item, list | bytes) else (item,))]


def sort(frame: ExprFrame, value: Any, order: Any = "asc") -> list[Any]:
    if not isinstance(order, str) and frame.dialect.explains_misuse:
        raise ArgoError(f"sort order argument must be a string (got {type_name(order)})")
    if as_string(order) not in ("asc", "desc"):
        raise ArgoError(f"invalid order {order}, expected asc or desc")
    if type_name(value) not in ("[]interface {}", "[]int", "[]string"):
        return NilSlice()
    return frame.allocate_list(sort_by(value, value, order == "desc"))


def bitwise(name: str, operate: Callable[..., int]) -> Callable[..., int]:
    def call(*numbers: Any) -> int:
        for number in numbers:
            if type(number) not in WHOLE_NUMBERS:
                raise ArgoError(f"cannot use {type_name(number)} as argument (type int) to call {name}")
        return wrap(operate(*numbers))

    return call


def shift(count: int) -> int:
    if count < 0:
        raise ArgoError(f"invalid operation: negative shift count {count} (type int)")
    return min(count, 64)
