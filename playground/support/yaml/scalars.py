"""What an unquoted YAML scalar means to Kubernetes, which reads it with sigs.k8s.io/yaml and turns it into JSON.

Unlike in PyYAML, `y` and `n` are booleans, `1e3` and `0o17` are numbers, and dates and `1:30` stay text.
"""

import math
import re
import struct
from functools import lru_cache

Scalar = str | int | float | bool | None

_WORDS: dict[str, Scalar] = {
    spelling: value
    for words, value in (("y yes on true", True), ("n no off false", False), ("~ null", None))
    for word in words.split()
    for spelling in (word, word.title(), word.upper())
}
_WORDS |= {"": None} | dict.fromkeys((".nan", ".NaN", ".NAN"), math.nan)
_WORDS |= {sign + word: float(f"{sign}inf") for sign in ("", "+", "-") for word in (".inf", ".Inf", ".INF")}

_INTEGER = re.compile(r"([-+]?)(?:0[bB]([01]+)|0[oO]?([0-7]+)|0[xX]([0-9a-fA-F]+)|(0|[1-9][0-9]{0,19}))")
_BASES = (2, 8, 16, 10)  # of the groups above
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_STRAY_UNDERSCORE = re.compile(r"(?<![0-9])_|_(?![0-9])")


def resolve(text: str) -> Scalar:
    """The value of an unquoted scalar (`resolve` in go-yaml v2)."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "+-.0123456789" or (text[0] == "." and _STRAY_UNDERSCORE.search(text)):
        return text
    return _number(text) if len(text) < 1000 else text


@lru_cache(maxsize=256)
def _number(text: str) -> Scalar:
    digits = text.replace("_", "")
    if (match := _INTEGER.fullmatch(digits)) and match.lastindex:
        number = int(match[1] + match[match.lastindex], _BASES[match.lastindex - 2])
        if -(2**63) <= number < (2**63 if match[1] else 2**64):
            return number
    if _FLOAT.fullmatch(digits) and math.isfinite(value := float(digits)):
        return value
    return text


def through_json(number: float) -> int | float:
    """A finite float as it comes back from Go's JSON, which writes a whole one without a point."""
    if not number.is_integer() or abs(number) >= 1e21:
        return number
    digits, _, exponent = repr(number).removesuffix(".0").partition("e")
    whole, _, fraction = digits.partition(".")
    return int(whole + fraction) * int(10 ** (int(exponent or 0) - len(fraction)))


def key_text(key: str | int | float | bool) -> str:
    """A mapping's key as JSON has it. A float is written with the precision of 32 bits."""
    if isinstance(key, bool):
        return "true" if key else "false"
    if not isinstance(key, float):
        return str(key)
    if math.isnan(key) or abs(key) > 3.4028235e38:
        return ".nan" if math.isnan(key) else ".inf" if key > 0 else "-.inf"
    bits = struct.pack("f", key)
    digits = next(count for count in range(1, 10) if struct.pack("f", float(f"{key:.{count}g}")) == bits)
    return f"{key:.{digits - 1}e}" if abs(key) >= 1e6 else f"{float(f'{key:.{digits}g}'):.{max(digits, 6)}g}"
