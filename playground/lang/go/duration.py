"""Durations as Go and Argo read and write them, in nanoseconds."""

import re
from functools import lru_cache

from playground.model.errors import ArgoError

SECOND = 10**9

_LIMIT = 2**63
_UNITS = {
    "ns": 1,
    "us": 10**3,
    "\N{MICRO SIGN}s": 10**3,
    "\N{GREEK SMALL LETTER MU}s": 10**3,
    "ms": 10**6,
    "s": SECOND,
    "m": 60 * SECOND,
    "h": 3600 * SECOND,
}
_INTEGER = re.compile(r"([+-]?)0*([0-9]{1,19})")
_TERM = re.compile(r"([0-9]*)(?:\.([0-9]*))?([^0-9.]*)")


def whole_number(text: str) -> int | None:
    """Go's `strconv.Atoi`, or None where it fails."""
    if not (match := _INTEGER.fullmatch(text)):
        return None
    number = int(match[1] + match[2])
    return number if -_LIMIT <= number < _LIMIT else None


@lru_cache(maxsize=512)
def parse(text: str) -> int:
    """Whole seconds or a Go duration (Argo's `ParseStringToDuration`). Too many seconds wrap around, as in Go."""
    if (seconds := whole_number(text)) is not None:
        return (seconds * SECOND + _LIMIT) % (2 * _LIMIT) - _LIMIT
    try:
        return parse_go(text)
    except ArgoError as error:
        raise ArgoError(f"unable to parse {text} as a duration: {error.message}") from None


def parse_go(text: str) -> int:
    """A duration such as `1h30m` or `-1.5s` (Go's `time.ParseDuration`)."""
    terms = text[1:] if text.startswith(("+", "-")) else text
    if terms == "0":
        return 0
    if not terms:
        raise _invalid(text)
    total = 0
    for term in _TERM.finditer(terms):
        if term[0]:
            total += _term_length(term[1], term[2] or "", term[3], text)
        if total > _LIMIT:
            raise _invalid(text)
    if text.startswith("-"):
        return -total
    if total == _LIMIT:
        raise _invalid(text)
    return total


def format_go(nanoseconds: int) -> str:
    """Go's `Duration.String`: `1h0m0s`, `1.5s`, `250ms`."""
    if nanoseconds < 0:
        return "-" + format_go(-nanoseconds)
    if 0 < nanoseconds < SECOND:
        unit = next(unit for unit in ("ms", "\N{MICRO SIGN}s", "ns") if nanoseconds >= _UNITS[unit])
        return _decimal(nanoseconds, _UNITS[unit]) + unit
    minutes, rest = divmod(nanoseconds, _UNITS["m"])
    hours, minutes = divmod(minutes, 60)
    larger = f"{hours}h{minutes}m" if hours else f"{minutes}m" if minutes else ""
    return f"{larger}{_decimal(rest, SECOND)}s"


def format_seconds(seconds: int) -> str:
    """As a person writes it in a manifest: `1h30m`, where Go writes `1h30m0s`."""
    parts = ((seconds // 3600, "h"), (seconds // 60 % 60, "m"), (seconds % 60, "s"))
    return "".join(f"{count}{unit}" for count, unit in parts if count) or "0s"


def _decimal(amount: int, unit: int) -> str:
    whole, rest = divmod(amount, unit)
    return f"{whole}.{str(unit + rest)[1:]}".rstrip("0").rstrip(".")


def _term_length(whole: str, fraction: str, unit: str, text: str) -> int:
    count = int(whole.lstrip("0")[:20] or "0")
    if not (whole or fraction) or count > _LIMIT:
        raise _invalid(text)
    if not unit:
        raise ArgoError(f"time: missing unit in duration {_quote(text)}")
    if unit not in _UNITS:
        raise ArgoError(f"time: unknown unit {_quote(unit)} in duration {_quote(text)}")

    # Go reads as many decimals as fit in 64 bits and scales them in floating point.
    numerator, denominator = 0, 1.0
    for digit in fraction:
        if numerator * 10 + int(digit) > _LIMIT:
            break
        numerator, denominator = numerator * 10 + int(digit), denominator * 10
    return count * _UNITS[unit] + int(numerator * (_UNITS[unit] / denominator))


def _invalid(text: str) -> ArgoError:
    return ArgoError(f"time: invalid duration {_quote(text)}")


def _quote(text: str) -> str:
    """The `time` package's own quoting, which escapes byte by byte."""
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').encode(errors="replace")
    return '"' + "".join(chr(byte) if 0x20 <= byte < 0x80 else f"\\x{byte:02x}" for byte in escaped) + '"'
