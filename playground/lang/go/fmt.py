"""Formatting values as Go's `fmt` and `strconv` do."""

import math
import re
from collections.abc import Mapping
from typing import Any

from playground.lang.go.values import Ints, Stringer, type_name

_ESCAPES = {"\a": "\\a", "\b": "\\b", "\f": "\\f", "\n": "\\n", "\r": "\\r", "\t": "\\t", "\v": "\\v", "\\": "\\\\"}


def format_value(value: Any) -> str:
    """Go's `%v`."""
    match value:
        case str():
            return value
        case None:
            return "<nil>"
        case bool():
            return "true" if value else "false"
        case Stringer():
            return value.go_string()
        case int():
            return str(int(value))
        case float():
            return format_float(value, plain_from=-4, plain_below=6)
        case Ints():
            return "[" + " ".join(map(str, value)) + "]"
        case Mapping():
            entries = sorted(value.items(), key=lambda entry: _key_order(entry[0]))
            return "map[" + " ".join([f"{format_value(key)}:{format_value(item)}" for key, item in entries]) + "]"
        case _:
            return "[" + " ".join(map(format_value, value)) + "]"


def _key_order(key: Any) -> tuple[bool, str, Any]:
    return key is not None, type_name(key), key if isinstance(key, str | int | float) else format_value(key)


def format_float(number: float, plain_from: float = -math.inf, plain_below: float = math.inf) -> str:
    """The shortest decimal that round-trips, in exponent form only if the exponent is outside the given range."""
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else "+Inf" if number > 0 else "-Inf"
    sign = "-" if math.copysign(1, number) < 0 else ""
    if not number:
        return sign + "0"
    mantissa, _, power = repr(abs(number)).partition("e")
    whole, _, fraction = mantissa.partition(".")
    digits = (whole + fraction).lstrip("0")
    exponent = int(power or 0) + len(digits) - len(fraction) - 1
    digits = digits.rstrip("0")
    if not plain_from <= exponent < plain_below:
        return f"{sign}{digits[0]}.{digits[1:]}".rstrip(".") + f"e{exponent:+03d}"
    if exponent < 0:
        return f"{sign}0.{'0' * (-exponent - 1)}{digits}"
    digits = digits.ljust(exponent + 1, "0")
    return f"{sign}{digits[: exponent + 1]}.{digits[exponent + 1 :]}".rstrip(".")


def quote(text: str, mark: str = '"') -> str:
    """`strconv.Quote`, or with `'` as the mark `strconv.QuoteRune`."""
    return mark + re.sub(r"""[^ -~]|["'\\]""", lambda found: _escape(found[0], mark), text) + mark


def _escape(character: str, mark: str) -> str:
    code = ord(character)
    if character == mark:
        return "\\" + mark
    if character in _ESCAPES:
        return _ESCAPES[character]
    if character.isprintable():
        return character
    if code < 0x80 or 0xDC80 <= code <= 0xDCFF:
        return f"\\x{code & 0xFF:02x}"
    return f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}"


def sprintf(template: str, *values: Any) -> str:
    """Go's `Sprintf`, for the verbs that Argo's fields and messages use: d, o, q, s, v, x and X."""
    remaining = list(values)

    def fill(found: re.Match[str]) -> str:
        flags, verb = found.groups()
        if verb == "%":
            return "%"
        if not verb:
            return "%!(NOVERB)"
        if not remaining:
            return f"%!{verb}(MISSING)"
        return _format_verb(flags, verb, remaining.pop(0))

    text = re.sub(r"%([-+ 0]*\d{0,6}(?:\.\d{1,6})?)(.?)", fill, template, flags=re.DOTALL)
    extra = ", ".join(f"{type_name(value)}={format_value(value)}" for value in remaining)
    return f"{text}%!(EXTRA {extra})" if extra else text


def _format_verb(flags: str, verb: str, value: Any) -> str:
    if type(value) is int and verb in "dxXov":
        return f"%{flags}{verb.replace('v', 'd')}" % value
    if verb == "v" or (isinstance(value, str | Stringer) and verb in "sq"):
        return f"%{flags}s" % (quote(format_value(value)) if verb == "q" else format_value(value))
    if isinstance(value, list):
        return format_value([item if item is None else _format_verb(flags, verb, item) for item in value])
    if isinstance(value, dict):
        items = {key: item if item is None else _format_verb(flags, verb, item) for key, item in value.items()}
        return format_value(items)
    return f"%!{verb}({'<nil>' if value is None else f'{type_name(value)}={format_value(value)}'})"
