"""`date`, `timezone`, and the methods of times and durations."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from playground.lang.expr.functions.time_parsing import parse_time
from playground.lang.expr.runtime.calls import Function, not_simulated
from playground.lang.expr.runtime.civil_time import LOCAL, UTC, TimeZone
from playground.lang.expr.runtime.operators import as_string
from playground.lang.expr.runtime.times import ZERO_TIME, Duration, Month, Time, Weekday
from playground.lang.go.duration import SECOND
from playground.lang.go.math import whole_divide
from playground.lang.go.values import MAX_INT, MIN_INT, Int64, wrap
from playground.model.errors import ArgoError, NotSimulated

_ZONES = {"": UTC, "UTC": UTC, "Local": LOCAL}
_LAYOUTS = (
    "2006-01-02",
    "15:04:05",
    "2006-01-02 15:04:05",
    "2006-01-02T15:04:05Z07:00",
    "02 Jan 06 15:04 MST",
    "Monday, 02-Jan-06 15:04:05 MST",
    "Mon, 02 Jan 2006 15:04:05 MST",
)


def load_zone(name: str) -> TimeZone:
    if name not in _ZONES:
        raise NotSimulated("Time zones other than UTC are not simulated.")
    return _ZONES[name]


def date(*arguments: Any) -> Time:
    texts = list(map(as_string, arguments))
    if not texts:
        raise ArgoError("runtime error: index out of range [0] with length 0")
    if len(texts) in (2, 3):
        return parse_time(texts[1], texts[0], *map(load_zone, texts[2:]))
    for layout in _LAYOUTS:
        with suppress(ArgoError):
            return parse_time(layout, texts[0])
    raise ArgoError(f"invalid date {texts[0]}")


def rounded(length: int, unit: int, up_from_half: bool = True) -> int:
    """A duration rounded to the nearest multiple of `unit`, or towards zero without `up_from_half`."""
    if unit <= 0:
        return length
    size = (abs(length) + unit // 2 * up_from_half) // unit * unit
    return -size if length < 0 else size


def _saturated(length: int) -> Duration:
    return Duration(max(MIN_INT, min(MAX_INT, length)))


def _in_unit(unit: int) -> Function:
    def convert(length: int) -> float:
        whole, rest = whole_divide(length, unit)
        return whole + rest / unit

    return Function("-> float64", convert)


def _in_whole_unit(unit: int) -> Function:
    return Function("-> int64", lambda length: Int64(whole_divide(length, unit)[0]))


def _since_1970(unit: int) -> Function:
    return Function("-> int64", lambda time: Int64(wrap(time.nanoseconds // unit)))


def _calendar_field(name: str) -> Function:
    return Function("-> int", lambda time: getattr(time.calendar, name))


def _add_date(time: Time, years: int, months: int, days: int) -> Time:
    now = time.calendar
    return Time.from_civil(now._replace(year=now.year + years, month=now.month + months, day=now.day + days), time.zone)


def _round_time(time: Time, unit: int, up_from_half: bool) -> Time:
    since_year_one = time.nanoseconds - ZERO_TIME.nanoseconds
    return time.add(rounded(since_year_one, unit, up_from_half) - since_year_one)


def _in_zone(time: Time, zone: TimeZone | None) -> Time:
    if zone is None:
        raise ArgoError("time: missing Location in call to Time.In")
    return Time(time.nanoseconds, zone)


_STRING = {"String": Function("-> string", lambda value: value.go_string(), weight=4)}
_OTHER_TIME_METHODS = (
    "AppendBinary AppendFormat AppendText Clock Date GoString GobEncode ISOWeek IsDST "
    "MarshalBinary MarshalJSON MarshalText Zone ZoneBounds"
)

METHODS: Mapping[str, Mapping[str, Function]] = {
    Month.go_type: _STRING,
    Weekday.go_type: _STRING,
    TimeZone.go_type: _STRING,
    Duration.go_type: {
        **_STRING,
        "Hours": _in_unit(3600 * SECOND),
        "Minutes": _in_unit(60 * SECOND),
        "Seconds": _in_unit(SECOND),
        "Milliseconds": _in_whole_unit(10**6),
        "Microseconds": _in_whole_unit(10**3),
        "Nanoseconds": _in_whole_unit(1),
        "Abs": Function("-> duration", lambda length: _saturated(abs(length))),
        "Round": Function("duration -> duration", lambda length, unit: _saturated(rounded(length, unit))),
        "Truncate": Function("duration -> duration", lambda length, unit: Duration(rounded(length, unit, False))),
    },
    Time.go_type: {
        **_STRING,
        **{name: _calendar_field(name.lower()) for name in ("Year", "Day", "Hour", "Minute", "Second", "Nanosecond")},
        **{name: not_simulated(f"The method {name}") for name in _OTHER_TIME_METHODS.split()},
        "YearDay": _calendar_field("year_day"),
        "Month": Function("-> time.Month", lambda time: Month(time.calendar.month)),
        "Weekday": Function("-> time.Weekday", lambda time: Weekday(time.calendar.weekday)),
        "Unix": _since_1970(SECOND),
        "UnixMilli": _since_1970(10**6),
        "UnixMicro": _since_1970(10**3),
        "UnixNano": _since_1970(1),
        "Format": Function("string -> string", Time.format, weight=4),
        "Add": Function("duration -> time", Time.add),
        "AddDate": Function("int int int -> time", _add_date),
        "Sub": Function("time -> duration", Time.since),
        "After": Function("time -> bool", lambda time, other: time.since(other) > 0),
        "Before": Function("time -> bool", lambda time, other: time.since(other) < 0),
        "Equal": Function("time -> bool", lambda time, other: time == other),
        "Compare": Function("time -> int", lambda time, other: max(-1, min(1, int(time.since(other))))),
        "IsZero": Function("-> bool", lambda time: time == ZERO_TIME),
        "Round": Function("duration -> time", lambda time, unit: _round_time(time, unit, True)),
        "Truncate": Function("duration -> time", lambda time, unit: _round_time(time, unit, False)),
        "In": Function("zone -> time", _in_zone),
        "UTC": Function("-> time", lambda time: _in_zone(time, UTC)),
        "Local": Function("-> time", lambda time: _in_zone(time, LOCAL)),
        "Location": Function("-> zone", lambda time: time.zone),
    },
}
