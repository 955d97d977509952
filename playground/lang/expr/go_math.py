"""Go's arithmetic, where Python's raises or rounds otherwise."""

import math
from collections.abc import Callable

from playground.lang.go_values import wrap
from playground.model.errors import ArgoError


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
    """`math.Pow`, which multiplies where C's is exact, so that `1.1 ** 5` differs in its last digit."""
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
    mantissa, scale = math.exp(fraction * math.log(base)) if fraction else 1.0, 0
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
