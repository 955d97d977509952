"""Parsing numbers as Go's `strconv` does."""

import math
import re

from playground.lang.go.fmt import quote
from playground.lang.go.values import MAX_INT, MIN_INT
from playground.model.errors import ArgoError

_DIGITS = {2: "[01]", 8: "[0-7]", 10: "[0-9]", 16: "[0-9a-f]"}
_PREFIXES = {"0b": 2, "0o": 8, "0x": 16}
_RUN = "[0-9]++(?:_[0-9]++)*+"
_HEX_RUN = "[0-9a-f]++(?:_[0-9a-f]++)*+"
_DECIMAL = rf"[+-]?(?:{_RUN}(?:\.(?:{_RUN})?)?|\.{_RUN})(?:e[+-]?{_RUN})?"
_HEXADECIMAL = rf"[+-]?0x(?:_?{_HEX_RUN}(?:\.(?:{_HEX_RUN})?)?|\.{_HEX_RUN})p[+-]?{_RUN}"


def parse_int(text: str, base: int = 10) -> int:
    """`ParseInt` for 64 bits. With base 0 a prefix names the base, a leading zero means octal, and `_` may group."""
    if base == 10 and len(text) < 19 and text.isascii() and text.isdigit():
        return int(text)
    digits = (text[1:] if text.startswith(("+", "-")) else text).lower()
    if not base:
        base = _PREFIXES.get(digits[:2]) or (8 if digits.startswith("0") else 10)
        digits = re.sub("(?<=[^_])_(?=[^_])", "", digits)
        digits = digits[2:] if digits[:2] in _PREFIXES and "_" not in text[:3].lstrip("+-")[:2] else digits
    if not re.fullmatch(f"{_DIGITS[base]}+", digits):
        raise _error("ParseInt", text, "invalid syntax")
    number = int(digits.lstrip("0")[:70] or "0", base) * (-1 if text[0] == "-" else 1)
    if not MIN_INT <= number <= MAX_INT:
        raise _error("ParseInt", text, "value out of range")
    return number


def parse_int_or_nearest(text: str) -> int:
    """`ParseInt` with its error ignored: 0 for bad syntax, and the nearest int64 for a value out of range."""
    try:
        return parse_int(text)
    except ArgoError:
        return 0 if not re.fullmatch("[+-]?[0-9]+", text) else MIN_INT if text[0] == "-" else MAX_INT


def parse_float(text: str) -> float:
    """`ParseFloat` for 64 bits."""
    lower = text.lower() if text.isascii() else ""
    if re.fullmatch(_DECIMAL, lower):
        number = float(lower)
    elif re.fullmatch(_HEXADECIMAL, lower):
        try:
            number = float.fromhex(lower.replace("_", ""))
        except OverflowError:
            number = math.inf
    elif re.fullmatch("[+-]?inf(?:inity)?|nan", lower):
        return float(lower)
    else:
        raise _error("ParseFloat", text, "invalid syntax")
    if math.isinf(number):
        raise _error("ParseFloat", text, "value out of range")
    return number


def _error(function: str, text: str, problem: str) -> ArgoError:
    return ArgoError(f"strconv.{function}: parsing {quote(text)}: {problem}")
