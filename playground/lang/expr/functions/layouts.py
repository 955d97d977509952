"""Go's time layouts, which spell out how `Mon Jan 2 15:04:05 MST 2006` would be written."""

import re

from playground.lang.expr.runtime.limits import over_budget
from playground.lang.expr.runtime.times import LOCAL, MONTHS, UTC, WEEKDAYS, Calendar, Location, Time
from playground.lang.go.fmt import quote
from playground.model.errors import ArgoError, NotSimulated

_MAX_LAYOUT = 1_000
_FIELD = re.compile(
    r"(January|Jan(?![a-z])|Monday|Mon(?![a-z])|MST|0[1-6]|002|15|2006|__2|_2(?!006)|[1-5]|PM|pm"
    r"|[-Z]07(?:0000|:00:00|00|:00)?|[.,](?:0+|9+)(?![0-9]))"
)
# For each numeric field: what it sets, its text, and its range.
_NUMBERS = {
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


def _pieces(layout: str) -> list[str]:
    """Plain text and fields in turn."""
    if len(layout) > _MAX_LAYOUT:
        raise over_budget("A time layout", _MAX_LAYOUT, "characters")
    return _FIELD.split(layout)


def format_time(time: Time, layout: str) -> str:
    pieces, calendar = _pieces(layout), time.calendar
    pieces[1::2] = [_format_field(field, calendar, time.zone) for field in pieces[1::2]]
    return "".join(pieces)


def _format_field(field: str, calendar: Calendar, zone: Location) -> str:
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
    if field in _NUMBERS:
        return str(getattr(calendar, _NUMBERS[field][0])).zfill(len(field))
    if field[0] in ".,":
        digits = f"{field[0]}{calendar.nanosecond:09}"[: len(field)]
        return digits if field[1] == "0" else digits.rstrip("0").rstrip(".,")
    if field[0] == "Z" and not zone.offset:
        return "Z"
    parts = [f"{part:02}" for part in (abs(zone.offset) // 3600, abs(zone.offset) // 60 % 60, abs(zone.offset) % 60)]
    return ("-" if zone.offset < 0 else "+") + (":" if ":" in field else "").join(parts)[: len(field) - 1]


def parse_time(layout: str, text: str, zone: Location = UTC) -> Time:
    """`time.ParseInLocation`. Raises ArgoError."""
    return _Reader(layout, text, zone).read()


class _Reader:
    def __init__(self, layout: str, text: str, zone: Location) -> None:
        self._layout = layout
        self._text = self._rest = text
        self._zone = zone
        self._values: dict[str, int] = {}
        self._half = ""  # "am" or "pm"

    def read(self) -> Time:
        pieces = _pieces(self._layout)
        for index, piece in enumerate(pieces):
            if index % 2:
                self._field(piece, following=pieces[index + 2 : index + 3])
            else:
                self._plain(piece)
        if self._rest:
            raise self._error(f"extra text: {quote(self._rest)}")
        calendar = Calendar(**self._values)
        if self._half:
            calendar = calendar._replace(hour=calendar.hour % 12 + 12 * (self._half == "pm" or calendar.hour > 12))
        time = calendar.at(self._zone)
        if time.calendar != calendar:
            raise self._error("day out of range")
        return time

    def _plain(self, piece: str) -> None:
        for part in re.findall(" +|[^ ]", piece):
            self._take(r" +|\Z" if part[0] == " " else re.escape(part), piece)

    def _field(self, field: str, following: list[str]) -> None:
        if field in _NUMBERS:
            name, pattern, lowest, highest = _NUMBERS[field]
            number = int(self._take(pattern, field))
            if not lowest <= number <= highest:
                raise self._error(f"{name} out of range")
            self._values[name] = number + (field == "06") * (1900 if number >= 69 else 2000)
            if name == "second" and not "".join(following).startswith((".", ",")):
                self._field(".9", [])
        elif field[0] in ".,":
            digits = self._take(f"[.,][0-9]{{{len(field) - 1}}}" if field[1] == "0" else "(?:[.,][0-9]+)?", field)
            self._values["nanosecond"] = int(digits[1:10].ljust(9, "0"))
        elif field in ("January", "Jan", "Monday", "Mon"):
            names = [name[: 3 if len(field) == 3 else None].lower() for name in (MONTHS if "J" in field else WEEKDAYS)]
            index = names.index(self._take(f"(?ai:{'|'.join(names)})", field).lower())
            self._values |= {"month": index + 1} if "J" in field else {}
        elif field in ("PM", "pm"):
            self._half = self._take("[AP]M" if field == "PM" else "[ap]m", field).lower()
        elif field == "MST":
            self._zone_name()
        elif field[0] in "-Z":
            self._offset(field)
        else:
            raise NotSimulated("Reading the day of the year is not simulated.")

    def _zone_name(self) -> None:
        """Go knows no abbreviation but its own zone's, and takes any other for an offset of zero."""
        if re.match("(?:GMT)?[+-][0-9]", self._rest):
            raise NotSimulated("Reading an offset in the place of a zone's name is not simulated.")
        name = self._take("UTC|GMT|ChST|MeST|(?:[A-Z]{3,4}T|WITA|[A-Z]{3})(?![A-Z])", "MST")
        self._zone = UTC if name == "UTC" else Location(name, self._zone.offset)

    def _offset(self, field: str) -> None:
        text = self._take(("Z|" if field[0] == "Z" else "") + "[+-]" + re.sub("[07]", "[0-9]", field[1:]), field)
        hours, minutes, seconds, *_ = (*map(int, re.findall("[0-9]{2}", text)), 0, 0, 0)
        for name, number, highest in (("second", seconds, 60), ("minute", minutes, 60), ("hour", hours, 24)):
            if number > highest:
                raise self._error(f"time zone offset {name} out of range")
        offset = (hours * 3600 + minutes * 60 + seconds) * (-1 if text[0] == "-" else 1)
        self._zone = UTC if text == "Z" else Location("", offset) if offset else LOCAL

    def _take(self, pattern: str, piece: str) -> str:
        found = re.match(pattern, self._rest)
        if found is None:
            reason = f"cannot parse {quote(self._rest)} as {quote(piece)}"
            raise ArgoError(f"parsing time {quote(self._text)} as {quote(self._layout)}: {reason}")
        self._rest = self._rest[found.end() :]
        return found[0]

    def _error(self, reason: str) -> ArgoError:
        return ArgoError(f"parsing time {quote(self._text)}: {reason}")
