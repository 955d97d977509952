"""sprig's numeric functions. They convert arguments with `spf13/cast`, which gives 0 for an invalid value."""

import math
import operator
import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from playground.lang.expr.runtime.calls import Function, with_fallback
from playground.lang.expr.runtime.frame import ExprFrame
from playground.lang.expr.runtime.limits import bounded_join, check_size
from playground.lang.expr.runtime.times import Duration
from playground.lang.go import math as go_math
from playground.lang.go import strconv
from playground.lang.go.fmt import format_value
from playground.lang.go.values import Int64, Ints, truncate, wrap
from playground.model.errors import ArgoError

_DIVISION_PLACES = 10**16

read_int = with_fallback(strconv.parse_int, 0)
_read_float = with_fallback(strconv.parse_float, 0.0)


def _is_number(frame: ExprFrame, value: Any) -> bool:
    return frame.dialect.cast_reads_durations if isinstance(value, Duration) else isinstance(value, int | float)


def cast_int(frame: ExprFrame, value: Any) -> int:
    if not isinstance(value, str):
        return truncate(value) if _is_number(frame, value) else 0
    decimal = re.fullmatch(r"([+-]?[0-9]*)\.[0-9]*" if frame.dialect.cast_drops_fractions else r"([^.]*)\.0+", value)
    return int(read_int(decimal[1] if decimal else value, 0))


def _cast_float(frame: ExprFrame, value: Any) -> float:
    return float(_read_float(value) if isinstance(value, str) else value if _is_number(frame, value) else 0)


def _integer_function(types: str, compute: Callable[[list[int]], int]) -> Function:
    def run(frame: ExprFrame, *values: Any) -> Int64:
        return Int64(wrap(compute([cast_int(frame, value) for value in values])))

    return Function(types, run, takes_frame=True)


def _float_function(types: str, compute: Callable[[list[float]], float]) -> Function:
    return Function(types, lambda frame, *values: compute([_cast_float(frame, v) for v in values]), takes_frame=True)


def _decimal_function(types: str, operate: Callable[[Fraction, Fraction], Fraction], *first: float) -> Function:
    """A function that computes in exact decimals (`shopspring/decimal`), so that 1 - 0.9 is 0.1."""

    def run(frame: ExprFrame, *values: Any) -> float:
        total, *others = (_exact(_cast_float(frame, value)) for value in (*first, *values))
        for other in others:
            frame.charge(40 + (total.numerator.bit_length() + total.denominator.bit_length()))
            total = operate(total, other)
        try:
            return float(total)
        except OverflowError:
            return math.inf if total > 0 else -math.inf

    return Function(types, run, takes_frame=True)


def _exact(number: float) -> Fraction:
    if not math.isfinite(number):
        raise ArgoError(f"Cannot create a Decimal from {format_value(number)}")
    return Fraction(repr(number))


def _divide(left: Fraction, right: Fraction) -> Fraction:
    if not right:
        raise ArgoError("decimal division by 0")
    size = Fraction(math.floor(abs(left / right) * _DIVISION_PLACES + Fraction(1, 2)), _DIVISION_PLACES)
    return size if left / right > 0 else -size


def _extreme(pick: Callable[[list[float]], float]) -> Function:
    return _float_function("any ...any", lambda numbers: math.nan if any(map(math.isnan, numbers)) else pick(numbers))


def _round(frame: ExprFrame, value: Any, places: int, round_on: float = 0.5, *_: float) -> float:
    scale = go_math.power(10.0, float(places))
    scaled = scale * _cast_float(frame, value)
    return go_math.divide(go_math.ceil(scaled) if math.modf(scaled)[0] >= round_on else go_math.floor(scaled), scale)


def _until_step(start: int, stop: int, step: int) -> Ints:
    check_size((stop - start) // step if step else 0)
    return Ints(range(start, stop, step) if step else ())


def _seq(*numbers: int) -> str:
    if not 1 <= len(numbers) <= 3:
        return ""
    start, end = numbers[0] if len(numbers) > 1 else 1, numbers[-1]
    direction = -1 if end < start else 1
    return bounded_join(
        map(str, _until_step(start, end + direction, numbers[1] if len(numbers) == 3 else direction)), " "
    )


FUNCTIONS: Mapping[str, Function] = {
    "int": Function("any", cast_int, takes_frame=True),
    "int64": _integer_function("any", sum),
    "float64": Function("any", _cast_float, takes_frame=True),
    "atoi": Function("string", strconv.parse_int_or_nearest),
    "toDecimal": Function("any", lambda value: Int64(read_int(format_value(value), 8))),
    "add1": _integer_function("any", lambda numbers: numbers[0] + 1),
    "add": _integer_function("...any", sum),
    "sub": _integer_function("any any", lambda numbers: numbers[0] - numbers[1]),
    "mul": _integer_function("any ...any", math.prod),
    "div": _integer_function("any any", lambda numbers: go_math.whole_divide(*numbers)[0]),
    "mod": _integer_function("any any", lambda numbers: go_math.whole_divide(*numbers)[1]),
    "max": _integer_function("any ...any", max),
    "biggest": _integer_function("any ...any", max),
    "min": _integer_function("any ...any", min),
    "add1f": _decimal_function("any", operator.add, 1),
    "addf": _decimal_function("...any", operator.add, 0),
    "subf": _decimal_function("any ...any", operator.sub),
    "mulf": _decimal_function("any ...any", operator.mul),
    "divf": _decimal_function("any ...any", _divide),
    "maxf": _extreme(max),
    "minf": _extreme(min),
    "ceil": _float_function("any", lambda numbers: go_math.ceil(*numbers)),
    "floor": _float_function("any", lambda numbers: go_math.floor(*numbers)),
    "round": Function("any int ...float64", _round, takes_frame=True),
    "until": Function("int", lambda count: _until_step(0, count, -1 if count < 0 else 1)),
    "untilStep": Function("int int int", _until_step),
    "seq": Function("...int", _seq),
}
