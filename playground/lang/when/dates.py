"""The quoted strings that govaluate parses as dates. The controller's time zone is UTC."""

import re
from datetime import date
from functools import cache
from typing import NamedTuple

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAYS_IN_400_YEARS = 146_097

_DATE = r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)"
_HOUR = r"(?P<hour>\d\d?+)"
_MINUTE = r":(?P<minute>\d\d)"
_SECOND = r":(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?"
_OFFSET = r"(?P<offset>[+-]\d\d\d\d)"
_OFFSET_WITH_COLON = r"(?P<offset>[+-]\d\d:\d\d)"
_NAMED_DAY = rf"(?i:sun|mon|tue|wed|thu|fri|sat) +(?P<month>(?i:{'|'.join(_MONTHS)})) +"
_ZONE = r"(?P<zone>[A-Z]{3}|[A-Z]{3,4}T|ChST|MeST|WITA|(?:GMT)?[+-]0*(?:1?\d|2[0-3]))"
_LAYOUTS = (
    rf"{_DATE}(?: +{_HOUR}{_MINUTE}(?:{_SECOND}{_OFFSET_WITH_COLON}?)?)?",
    rf"{_DATE}T{_HOUR}{_MINUTE}{_SECOND}{_OFFSET_WITH_COLON}",
    rf"{_DATE}T{_HOUR}(?:{_MINUTE}(?:{_SECOND})?)?(?:Z|{_OFFSET})",
    rf"{_NAMED_DAY}(?P<day>\d\d?) +{_HOUR}{_MINUTE}{_SECOND} +(?:{_ZONE} +)?(?P<year>\d{{4}})",
    rf"{_NAMED_DAY}(?P<day>\d\d) +{_HOUR}{_MINUTE}{_SECOND} +{_OFFSET} +(?P<year>\d{{4}})",
    rf"(?P<hour>0?\d|1[0-2]){_MINUTE}(?P<half>AM|PM)",
)


class ParsedDate(NamedTuple):
    seconds: float  # Unix time, the date's value in a condition
    text: str  # as Go prints it


@cache
def _layouts() -> list[re.Pattern[str]]:
    return [re.compile(layout, re.ASCII) for layout in _LAYOUTS]


def parse(text: str) -> ParsedDate | None:
    if ":" not in text and "-" not in text:
        return None
    found = next((found for layout in _layouts() if (found := layout.fullmatch(text))), None)
    return _to_date({name: value for name, value in found.groupdict().items() if value}) if found else None


def _to_date(parts: dict[str, str]) -> ParsedDate | None:
    year, hour, minute, second = (int(parts.get(name, 0)) for name in ("year", "hour", "minute", "second"))
    month_text, day = parts.get("month", "1").lower(), int(parts.get("day", 1))
    month = _MONTHS.index(month_text) + 1 if month_text in _MONTHS else int(month_text)
    if "half" in parts:
        hour = hour % 12 + (12 if parts["half"] == "PM" else 0)
    offset = parts.get("offset", "+0000").replace(":", "")
    offset_hours, offset_minutes = int(offset[1:3]), int(offset[3:])
    if hour > 23 or minute > 59 or second > 59 or offset_hours > 24 or offset_minutes > 60:
        return None

    cycles, year_in_cycle = divmod(year, 400)  # Go has a year 0 and Python does not
    try:
        days = (date(2000 + year_in_cycle, month, day) - date(1970, 1, 1)).days + (cycles - 5) * _DAYS_IN_400_YEARS
    except ValueError:
        return None
    minutes_ahead = (offset_hours * 60 + offset_minutes) * (-1 if offset[0] == "-" else 1)
    seconds = ((days * 24 + hour) * 60 + minute - minutes_ahead) * 60 + second

    fraction = f".{parts.get('fraction', '')[:9]}".rstrip("0").rstrip(".")
    zone = f"{offset} {offset}" if minutes_ahead else f"+0000 {parts.get('zone', 'UTC')}"
    return ParsedDate(
        float(seconds), f"{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}{fraction} {zone}"
    )
