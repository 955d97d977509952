"""Parsing a time by one of Go's layouts, with Go's error messages."""

import re

from playground.lang.expr.runtime.civil_time import LOCAL, MONTHS, UTC, WEEKDAYS, CivilTime, TimeZone
from playground.lang.expr.runtime.time_format import NUMERIC_FIELDS, split_layout
from playground.lang.expr.runtime.times import Time
from playground.lang.go.fmt import quote
from playground.model.errors import ArgoError, NotSimulated


def parse_time(layout: str, text: str, zone: TimeZone = UTC) -> Time:
    """`time.ParseInLocation`. Raises ArgoError."""
    return _TimeParser(layout, text, zone).read()


class _TimeParser:
    def __init__(self, layout: str, text: str, zone: TimeZone) -> None:
        self._layout = layout
        self._text = self._rest = text
        self._zone = zone
        self._values: dict[str, int] = {}
        self._am_pm = ""  # "am" or "pm"

    def read(self) -> Time:
        pieces = split_layout(self._layout)
        for index, piece in enumerate(pieces):
            if index % 2:
                self._field(piece, following=pieces[index + 2 : index + 3])
            else:
                self._literal(piece)
        if self._rest:
            raise self._error(f"extra text: {quote(self._rest)}")
        calendar = CivilTime(**self._values)
        if self._am_pm:
            calendar = calendar._replace(hour=calendar.hour % 12 + 12 * (self._am_pm == "pm" or calendar.hour > 12))
        time = Time.from_civil(calendar, self._zone)
        if time.calendar != calendar:
            raise self._error("day out of range")
        return time

    def _literal(self, piece: str) -> None:
        for part in re.findall(" +|[^ ]", piece):
            self._take(r" +|\Z" if part[0] == " " else re.escape(part), piece)

    def _field(self, field: str, following: list[str]) -> None:
        if field in NUMERIC_FIELDS:
            name, pattern, lowest, highest = NUMERIC_FIELDS[field]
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
            self._am_pm = self._take("[AP]M" if field == "PM" else "[ap]m", field).lower()
        elif field == "MST":
            self._zone_name()
        elif field[0] in "-Z":
            self._offset(field)
        else:
            raise NotSimulated("Reading the day of the year is not simulated.")

    def _zone_name(self) -> None:
        """Read a zone abbreviation. Go knows only the local zone's, and gives any other an offset of zero."""
        if re.match("(?:GMT)?[+-][0-9]", self._rest):
            raise NotSimulated("Reading an offset in the place of a zone's name is not simulated.")
        name = self._take("UTC|GMT|ChST|MeST|(?:[A-Z]{3,4}T|WITA|[A-Z]{3})(?![A-Z])", "MST")
        self._zone = UTC if name == "UTC" else TimeZone(name, self._zone.offset)

    def _offset(self, field: str) -> None:
        text = self._take(("Z|" if field[0] == "Z" else "") + "[+-]" + re.sub("[07]", "[0-9]", field[1:]), field)
        hours, minutes, seconds, *_ = (*map(int, re.findall("[0-9]{2}", text)), 0, 0, 0)
        for name, number, highest in (("second", seconds, 60), ("minute", minutes, 60), ("hour", hours, 24)):
            if number > highest:
                raise self._error(f"time zone offset {name} out of range")
        offset = (hours * 3600 + minutes * 60 + seconds) * (-1 if text[0] == "-" else 1)
        self._zone = UTC if text == "Z" else TimeZone("", offset) if offset else LOCAL

    def _take(self, pattern: str, piece: str) -> str:
        found = re.match(pattern, self._rest)
        if found is None:
            reason = f"cannot parse {quote(self._rest)} as {quote(piece)}"
            raise ArgoError(f"parsing time {quote(self._text)} as {quote(self._layout)}: {reason}")
        self._rest = self._rest[found.end() :]
        return found[0]

    def _error(self, reason: str) -> ArgoError:
        return ArgoError(f"parsing time {quote(self._text)}: {reason}")
