"""Formatting by Go's time layouts, which show how `Mon Jan 2 15:04:05 MST 2006` would be written."""

import re

from playground.lang.expr.runtime.civil_time import LOCAL, MONTHS, WEEKDAYS, CivilTime, TimeZone
from playground.lang.expr.runtime.limits import over_budget

_MAX_LAYOUT = 1_000
_FIELD = re.compile(
    r"(January|Jan(?![a-z])|Monday|Mon(?![a-z])|MST|0[1-6]|002|15|2006|__2|_2(?!006)|[1-5]|PM|pm"
    r"|[-Z]07(?:0000|:00:00|00|:00)?|[.,](?:0+|9+)(?![0-9]))"
)
# For each numeric field: the CivilTime attribute, the pattern of its text, and its range.
NUMERIC_FIELDS = {
    "2006": ("year", "[0-9]{4}", 0, 9999),
    "06": ("year", "[0-9]{2}", 0, 99),
    "1": ("month", "[0-9]{1,2}", 1, 12),
    "01": ("month", "[0-9]{2}", 1, 12),
    "2": ("day", "[0-9]{1,2}", 0, 99),
    "_2": ("day", " ?[0-9]{1,2}", 0, 99),
    "02": ("day", "[0-9]{2}", 0, 99),
    "15": ("hour", "[0-9]{1,2}", 0, 23),
    "3": ("hour", "[0-9]{1,2}", 0, 12),
    "03": ("hour", "[0-9]{2}", 0, 12),
    "4": ("minute", "[0-9]{1,2}", 0, 59),
    "04": ("minute", "[0-9]{2}", 0, 59),
    "5": ("second", "[0-9]{1,2}", 0, 59),
    "05": ("second", "[0-9]{2}", 0, 59),
}


def split_layout(layout: str) -> list[str]:
    """The layout split into literal text (even indexes) and fields (odd indexes)."""
    if len(layout) > _MAX_LAYOUT:
        raise over_budget("A time layout", _MAX_LAYOUT, "characters")
    return _FIELD.split(layout)


def format_time(calendar: CivilTime, zone: TimeZone, layout: str) -> str:
    pieces = split_layout(layout)
    pieces[1::2] = [_format_field(field, calendar, zone) for field in pieces[1::2]]
    return "".join(pieces)


def _format_field(field: str, calendar: CivilTime, zone: TimeZone) -> str:
    match field:
        case "2006":
            return f"{'-' * (calendar.year < 0)}{abs(calendar.year):04}"
        case "06":
            return f"{max(calendar.year, 0) % 100:02}"
        case "3" | "03":
            return str(calendar.hour % 12 or 12).zfill(len(field))
        case "_2" | "__2" | "002":
            return str(calendar.day if field == "_2" else calendar.year_day).rjust(
                len(field), field[0].replace("_", " ")
            )
        case "January" | "Jan":
            return MONTHS[calendar.month - 1][: 3 if field == "Jan" else None]
        case "Monday" | "Mon":
            return WEEKDAYS[calendar.weekday][: 3 if field == "Mon" else None]
        case "PM" | "pm":
            return field if calendar.hour >= 12 else field.replace("P", "A").replace("p", "a")
        case "MST":
            return "UTC" if zone is LOCAL else zone.name or _format_field("-0700", calendar, zone)
    if field in NUMERIC_FIELDS:
        return str(getattr(calendar, NUMERIC_FIELDS[field][0])).zfill(len(field))
    if field[0] in ".,":
        digits = f"{field[0]}{calendar.nanosecond:09}"[: len(field)]
        return digits if field[1] == "0" else digits.rstrip("0").rstrip(".,")
    if field[0] == "Z" and not zone.offset:
        return "Z"
    parts = [f"{part:02}" for part in (abs(zone.offset) // 3600, abs(zone.offset) // 60 % 60, abs(zone.offset) % 60)]
    return ("-" if zone.offset < 0 else "+") + (":" if ":" in field else "").join(parts)[: len(field) - 1]
