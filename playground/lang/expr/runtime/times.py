"""The values of Go's `time` package. What can be done with them is in `dates`."""

from datetime import date
from typing import NamedTuple

from playground.lang.go import duration
from playground.lang.go.duration import SECOND
from playground.lang.go.values import MAX_INT, MIN_INT, Stringer
from playground.model.errors import ArgoError

MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
WEEKDAYS = ("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")
DAY = 86_400

_EPOCH = date(1970, 1, 1).toordinal()
_ERA = 146_097  # the days in 400 years, after which the calendar repeats; Python's own ends at the years 1 and 9999


class _NamedInt(int, Stringer):
    def go_json(self) -> int:
        return int(self)


class Duration(_NamedInt):
    go_type = "time.Duration"

    def go_string(self) -> str:
        return duration.format_go(int(self))


class Month(_NamedInt):
    go_type = "time.Month"

    def go_string(self) -> str:
        return MONTHS[self - 1]


class Weekday(_NamedInt):
    go_type = "time.Weekday"

    def go_string(self) -> str:
        return WEEKDAYS[self]


class Location(Stringer):
    """A zone with one offset, in seconds east of UTC."""

    go_type = "*time.Location"

    def __init__(self, name: str, offset: int = 0) -> None:
        self.name = name
        self.offset = offset

    def go_string(self) -> str:
        return self.name

    def go_json(self) -> object:
        return {}


UTC = Location("UTC")
LOCAL = Location("Local")  # the controller runs in UTC


class Calendar(NamedTuple):
    """A time as the calendar and the clock show it."""

    year: int = 0
    month: int = 1
    day: int = 1
    hour: int = 0
    minute: int = 0
    second: int = 0
    nanosecond: int = 0

    @property
    def days(self) -> int:
        """Since 1970. A month or day out of range carries over, as in `time.Date`."""
        years, month = divmod(self.year * 12 + self.month - 1, 12)
        eras, year = divmod(years - 1, 400)
        return date(year + 1, month + 1, 1).toordinal() + eras * _ERA - _EPOCH + self.day - 1

    @property
    def weekday(self) -> int:
        return (self.days + 4) % 7

    @property
    def year_day(self) -> int:
        return self.days - Calendar(self.year).days + 1

    def at(self, zone: Location) -> "Time":
        seconds = self.days * DAY + self.hour * 3600 + self.minute * 60 + self.second - zone.offset
        return Time(seconds * SECOND + self.nanosecond, zone)


class Time(Stringer):
    go_type = "time.Time"

    def __init__(self, nanoseconds: int, zone: Location = UTC) -> None:
        self.nanoseconds = nanoseconds  # since 1970
        self.zone = zone

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Time) and self.nanoseconds == other.nanoseconds

    def __hash__(self) -> int:
        return hash(self.nanoseconds)

    @property
    def calendar(self) -> Calendar:
        seconds, nanosecond = divmod(self.nanoseconds, SECOND)
        days, second = divmod(seconds + self.zone.offset, DAY)
        eras, ordinal = divmod(days + _EPOCH - 1, _ERA)
        day = date.fromordinal(ordinal + 1)
        clock = second // 3600, second // 60 % 60, second % 60
        return Calendar(day.year + eras * 400, day.month, day.day, *clock, nanosecond)

    def add(self, nanoseconds: int) -> "Time":
        return Time(self.nanoseconds + nanoseconds, self.zone)

    def since(self, other: "Time") -> Duration:
        return Duration(max(MIN_INT, min(MAX_INT, self.nanoseconds - other.nanoseconds)))

    def format(self, layout: str) -> str:
        from playground.lang.expr.functions.layouts import format_time

        return format_time(self, layout)

    def go_string(self) -> str:
        return self.format("2006-01-02 15:04:05.999999999 -0700 MST")

    def go_json(self) -> str:
        if not 0 <= self.calendar.year <= 9999:
            cause = "Time.MarshalJSON: year outside of range [0,9999]"
            raise ArgoError(f"json: error calling MarshalJSON for type time.Time: {cause}")
        return self.format("2006-01-02T15:04:05.999999999Z07:00")


def virtual_time(seconds: float) -> Time:
    """The time that many seconds into a run."""
    return Calendar(2026).at(LOCAL).add(round(seconds * SECOND))
