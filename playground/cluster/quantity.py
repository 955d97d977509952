"""Kubernetes quantities such as `512Mi`, `0.5` and `1e9` (`k8s.io/apimachinery/pkg/api/resource`).

A quantity keeps the family it was written in (binary, decimal or exponent) and is written back with the largest
suffix that leaves a whole number. Go holds a short one in 64 bits and any other as a big decimal, and the two ways
differ at the edges: only the first can keep the user's spelling, and each overflows in its own way.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from playground.lang.go.duration import whole_number
from playground.model.errors import ArgoError, OverBudget

MAX_DIGITS = 1000
"""The longest quantity, and the largest exponent, that we work out."""

_NANO = 10**9
_INT64 = 2**63
_DECIMAL = {"n": -9, "u": -6, "m": -3, "": 0, "k": 3, "M": 6, "G": 9, "T": 12, "P": 15, "E": 18}
_BINARY = {"Ki": 10, "Mi": 20, "Gi": 30, "Ti": 40, "Pi": 50, "Ei": 60}
_DECIMAL_SUFFIXES = {exponent: suffix for suffix, exponent in _DECIMAL.items()}
_SHAPE = re.compile(r"([+-]?)([0-9]*)(?:\.([0-9]*))?([eEinumkKMGTP]*[+-]?[0-9]*)")

_Family = Literal["binary", "decimal", "exponent"]


class Quantity(NamedTuple):
    """A parsed quantity."""

    canonical: str
    value: int  # rounded up to a whole number, in 64 bits
    nanos: int  # exact, in billionths: what to compare


@lru_cache(maxsize=2048)
def parse(text: str) -> Quantity:
    """Go's `ParseQuantity`. Raises ArgoError with its message."""
    if len(text) > MAX_DIGITS:
        raise OverBudget(f"A quantity is longer than {MAX_DIGITS:,} characters.")
    if not text or not (match := _SHAPE.fullmatch(text)):
        raise ArgoError("quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'")
    sign, whole, fraction, suffix = match.groups("")
    family, exponent = _read_suffix(suffix)
    digits = (whole.lstrip("0") or "0") + fraction
    number = int(sign + digits)
    if family == "binary":
        number, scale = number << exponent, -len(fraction)
        is_short = not fraction and len(digits) + exponent * 3 // 10 <= 14
        keeps_spelling = int(digits) % 8 != 0
    else:
        scale = exponent - len(fraction)
        is_short = len(digits) <= 18 and scale >= -9
        keeps_spelling = scale % 3 == 0 and not digits.endswith("000") and not digits.startswith("0")

    nanos = _shift(number, scale + 9)
    if is_short:
        return Quantity(text if keeps_spelling else _write(nanos, family), _short_value(nanos, scale), nanos)
    if not (whole or fraction):
        raise ArgoError("unable to parse numeric part of quantity")
    if family == "binary" and abs(nanos) > (_INT64 - 1) * _NANO:
        value = (_INT64 - 1) * (1 if nanos > 0 else -1)
        return Quantity(str(value), value, value * _NANO)
    return Quantity(_write(nanos, family), _long_value(nanos), nanos)


@lru_cache(maxsize=2048)
def stored(text: str) -> Quantity:
    """A container's request or limit as the API server keeps it: rounded up to a thousandth."""
    sent = parse(parse(text).canonical)
    nanos = _shift(sent.nanos, -6) * 10**6
    return _amount(sent.canonical if nanos == sent.nanos else _write(nanos, _family(sent)), nanos)


def total(parts: Sequence[Quantity]) -> Quantity:
    """The sum, in the family of the first part that is not zero."""
    if len(parts) == 1:
        return parts[0]
    nanos = sum(part.nanos for part in parts)
    family: _Family = next((_family(part) for part in parts if part.nanos), "decimal")
    return _amount(_write(nanos, family), nanos)


def from_nanos(nanos: int, like: Quantity) -> Quantity:
    """An amount in billionths, written in the family of `like`."""
    return _amount(_write(nanos, _family(like)), nanos)


def _amount(canonical: str, nanos: int) -> Quantity:
    """Its value stops at the ends of 64 bits, where that of `parse` wraps around as Go's does."""
    return Quantity(canonical, max(-_INT64, min(_shift(nanos, -9), _INT64 - 1)), nanos)


def _family(quantity: Quantity) -> _Family:
    return _read_suffix(quantity.canonical.lstrip("+-0123456789."))[0]


def _read_suffix(suffix: str) -> tuple[_Family, int]:
    if suffix in _DECIMAL:
        return "decimal", _DECIMAL[suffix]
    if suffix in _BINARY:
        return "binary", _BINARY[suffix]
    if suffix[0] not in "eE" or (exponent := whole_number(suffix[1:])) is None:
        raise ArgoError("unable to parse quantity's suffix")
    exponent = _wrap(exponent, 2**31)
    if abs(exponent) > MAX_DIGITS:
        raise OverBudget(f"A quantity has an exponent beyond {MAX_DIGITS:,}.")
    return "exponent", exponent


def _write(nanos: int, family: _Family) -> str:
    if nanos == 0:
        return "0"
    if family == "binary" and abs(nanos) >= 1024 * _NANO and nanos % _NANO == 0:
        number = nanos // _NANO
        suffix = next((suffix for suffix, bits in reversed(_BINARY.items()) if number % (1 << bits) == 0), "")
        return f"{number >> _BINARY.get(suffix, 0)}{suffix}"
    number, exponent = nanos, -9
    while number % 1000 == 0:
        number, exponent = number // 1000, exponent + 3
    if family == "exponent" and exponent:
        return f"{number}e{exponent}"
    return f"{number}{_DECIMAL_SUFFIXES.get(exponent, '')}"  # past E there is no suffix, and Go writes none


def _shift(number: int, places: int) -> int:
    """`number` times ten to the `places`, rounded away from zero."""
    factor: int = 10 ** abs(places)
    if places >= 0:
        return number * factor
    return number // factor if number < 0 else -(-number // factor)


def _short_value(nanos: int, scale: int) -> int:
    value = _shift(nanos, -9)
    if -_INT64 <= value < _INT64:
        return value
    return _wrap(value, _INT64) if scale in (1, 2, 3, 6, 9) else 0


def _long_value(nanos: int) -> int:
    if nanos < 0:  # Go divides the low 64 bits, towards zero, and then adds one for a remainder
        low = _wrap(nanos, _INT64)
        whole, rest = divmod(abs(low), _NANO)
        return (whole if low >= 0 else -whole) + bool(rest)
    return _wrap(_shift(nanos, -9), _INT64)


def _wrap(number: int, limit: int) -> int:
    return (number + limit) % (2 * limit) - limit
