"""Go's arithmetic, where Python's raises an error or rounds differently."""

import math
from collections.abc import Callable
from functools import reduce

from playground.lang.go.values import wrap
from playground.model.errors import ArgoError

_EXP_SERIES = [1 / math.factorial(order) for order in range(8, 0, -1)]
_LOG_SERIES = (
    (0.14798198605116586, 0.1818357216161805, 0.2857142874366239, 0.6666666666666735),
    (0.15313837699209373, 0.22222198432149784, 0.3999999999940942),
)


def divide(left: float, right: float) -> float:
    return left / right if right else left * math.copysign(math.inf, right)


def whole_divide(left: int, right: int) -> tuple[int, int]:
    """The quotient, rounded towards zero, and the remainder."""
    if not right:
        raise ArgoError("runtime error: integer divide by zero")
    quotient = abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)
    return wrap(quotient), left - quotient * right


def _rounded(how: Callable[[float], int], number: float) -> float:
    return math.copysign(how(number), number) if math.isfinite(number) else number


def ceil(number: float) -> float:
    return _rounded(math.ceil, number)


def floor(number: float) -> float:
    return _rounded(math.floor, number)


def round_half_away(number: float) -> float:
    return _rounded(lambda number: int(abs(number)) + (abs(number) % 1 >= 0.5), number)


def power(base: float, exponent: float) -> float:
    """Go's `math.Pow`. It uses repeated multiplication, so `1.1 ** 5` differs from C's in the last digit."""
    is_odd = abs(exponent) < 2**53 and exponent % 2 == 1
    if base == 0 and exponent < 0:
        return math.copysign(math.inf, base) if is_odd else math.inf
    if base in (0, 1) or exponent in (0, 1) or not (math.isfinite(base) and math.isfinite(exponent)):
        return math.pow(base, exponent)
    fraction, whole = math.modf(abs(exponent))
    if fraction and base < 0:
        return math.nan
    if abs(exponent) == 0.5:
        return math.sqrt(base) if exponent > 0 else 1 / math.sqrt(base)
    if whole >= 2**63:
        return 1.0 if base == -1 else 0.0 if (abs(base) < 1) == (exponent > 0) else math.inf
    if fraction > 0.5:
        fraction, whole = fraction - 1, whole + 1
    mantissa, scale = _exp(fraction * _log(base)) if fraction else 1.0, 0
    square, square_scale = math.frexp(base)
    for bit in reversed(f"{int(whole):b}"):
        if bit == "1":
            mantissa, scale = mantissa * square, scale + square_scale
        square, square_scale = square * square, square_scale * 2
        if square < 0.5:
            square, square_scale = square * 2, square_scale - 1
    try:
        return math.ldexp(1 / mantissa, -scale) if exponent < 0 else math.ldexp(mantissa, scale)
    except OverflowError:
        return math.copysign(math.inf, mantissa)


def _log(number: float) -> float:
    """Go's `math.Log` (FreeBSD's algorithm)."""
    mantissa, scale = math.frexp(number)
    if mantissa < math.sqrt(0.5):
        mantissa, scale = mantissa * 2, scale - 1
    excess = mantissa - 1
    ratio = excess / (2 + excess)
    square = ratio * ratio
    fourth = square * square
    odd, even = (reduce(lambda total, term: term + fourth * total, terms) for terms in _LOG_SERIES)
    half = 0.5 * excess * excess
    correction = ratio * (half + (square * odd + fourth * even)) + scale * 1.9082149292705877e-10
    return scale * 0.6931471803691238 - ((half - correction) - excess)


def _exp(number: float) -> float:
    """Go's `math.Exp` on amd64: a short series for a sixteenth of the argument, squared four times."""
    scale = round(number * math.log2(math.e))
    small = _fused(-scale, 2.8235290563031577e-13, _fused(-scale, 0.693147180559663, number)) / 16
    excess = small * reduce(lambda total, term: _fused(total, small, term), _EXP_SERIES)
    for _ in range(3):
        excess *= excess + 2
    return math.ldexp(_fused(excess, excess + 2, 1), scale)


def _fused(left: float, right: float, addend: float) -> float:
    """`left * right + addend`, rounded once."""
    (a, b), (c, d), (e, f) = (number.as_integer_ratio() for number in (left, right, addend))
    return (a * c * f + e * b * d) / (b * d * f)
