"""sprig's dates and durations, on the virtual clock."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from playground.lang.expr.functions.dates import load_zone, rounded
from playground.lang.expr.functions.time_parsing import parse_time
from playground.lang.expr.runtime.calls import Function, with_fallback
from playground.lang.expr.runtime.civil_time import DAY, LOCAL
from playground.lang.expr.runtime.frame import ExprFrame
from playground.lang.expr.runtime.times import ZERO_TIME, Time, virtual_time
from playground.lang.go import duration, strconv
from playground.lang.go.duration import SECOND
from playground.lang.go.values import Int64, wrap
from playground.model.errors import ArgoError

_UNITS = {"y": 365 * DAY, "mo": 30 * DAY, "d": DAY, "h": 3600, "m": 60, "s": 1}
_HTML_DATE = "2006-01-02"


def _time(frame: ExprFrame, value: Any) -> Time:
    """A date argument as sprig reads it: an int is Unix seconds, and any other non-time value means now."""
    if type(value) in (int, Int64):
        return Time(value * SECOND)
    return value if isinstance(value, Time) else virtual_time(frame.now)


def _date(frame: ExprFrame, layout: str, value: Any, zone: str = "Local") -> str:
    frame.charge(2 * len(layout))
    return Time(_time(frame, value).nanoseconds, load_zone(zone)).format(layout)


def _must_modify(change: str, time: Time) -> Time:
    return time.add(duration.parse_go(change))


def _modify(change: str, time: Time) -> Time:
    with suppress(ArgoError):
        return _must_modify(change, time)
    return time


def _ago(frame: ExprFrame, value: Any) -> str:
    return duration.format_go(rounded(virtual_time(frame.now).since(_time(frame, value)), SECOND))


def _duration(value: Any) -> str:
    """`sprig.duration`, which accepts only a string or an int64, so `sprig.duration(95)` is 0s."""
    seconds = strconv.parse_int_or_nearest(value) if isinstance(value, str) else value if type(value) is Int64 else 0
    return duration.format_go(wrap(seconds * SECOND))


def _duration_round(frame: ExprFrame, value: Any) -> str:
    if isinstance(value, str):
        length = with_fallback(duration.parse_go, 0)(value)
    else:
        length = (
            virtual_time(frame.now).since(value) if isinstance(value, Time) else value if type(value) is Int64 else 0
        )
    fitting = (
        f"{abs(length) // (size * SECOND)}{unit}" for unit, size in _UNITS.items() if abs(length) > size * SECOND
    )
    return next(fitting, "0s")


def _to_date(layout: str, text: str) -> Time:
    return parse_time(layout, text, LOCAL)


FUNCTIONS: Mapping[str, Function] = {
    "now": Function("", lambda frame: virtual_time(frame.now), takes_frame=True),
    "ago": Function("any", _ago, takes_frame=True),
    "date": Function("string any", _date, takes_frame=True),
    **dict.fromkeys(("dateInZone", "date_in_zone"), Function("string any string", _date, takes_frame=True)),
    "htmlDate": Function("any", lambda frame, value: _date(frame, _HTML_DATE, value), takes_frame=True),
    "htmlDateInZone": Function("any string", lambda frame, *rest: _date(frame, _HTML_DATE, *rest), takes_frame=True),
    **dict.fromkeys(("dateModify", "date_modify"), Function("string time", _modify)),
    **dict.fromkeys(("mustDateModify", "must_date_modify"), Function("string time", _must_modify)),
    "toDate": Function("string string", with_fallback(_to_date, ZERO_TIME), weight=20),
    "mustToDate": Function("string string", _to_date, weight=20),
    "unixEpoch": Function("time", lambda time: str(time.nanoseconds // SECOND)),
    "duration": Function("any", _duration),
    "durationRound": Function("any", _duration_round, takes_frame=True),
}
