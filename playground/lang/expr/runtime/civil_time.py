"""Calendar arithmetic and time zones, over Go's full range of years."""

from datetime import date
from typing import NamedTuple

from playground.lang.go.duration import SECOND
from playground.lang.go.values import Stringer

MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
WEEKDAYS = ("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")
DAY = 86_400

_EPOCH = date(1970, 1, 1).toordinal()
_ERA = 146_097  # the days in 400 years, after which the calendar repeats; Python's own ends at the years 1 and 9999


class TimeZone(Stringer):
    """Go's `time.Location` with a fixed offset, in seconds east of UTC."""

    go_type = "*time.Location"

    def __init__(self, name: str, offset: int = 0) -> None:
        self.name = name
        self.offset = offset

    def go_string(self) -> str:
        return self.name

    def go_json(self) -> object:
        return {}


UTC = TimeZone("UTC")
LOCAL = TimeZone("Local")  # the controller runs in UTC


class CivilTime(NamedTuple):
    """A date and time of day, with no time zone."""

    year: int = 0
    month: int = 1
    day: int = 1
    hour: int = 0
    minute: int = 0
    second: int = 0
    nanosecond: int = 0

    @property
    def days(self) -> int:
        """Days since 1970. A month or day out of range carries over, as in `time.Date`."""
        years, month = divmod(self.year * 12 + self.month - 1, 12)
        eras, year = divmod(years - 1, 400)
        return date(year + 1, month + 1, 1).toordinal() + eras * _ERA - _EPOCH + self.day - 1

    @property
    def weekday(self) -> int:
        return (self.days + 4) % 7

    @property
    def year_day(self) -> int:
        return self.days - CivilTime(self.year).days + 1

    @staticmethod
    def from_nanoseconds(nanoseconds: int, zone: TimeZone) -> "CivilTime":
        """The date and time in a zone at that many nanoseconds since 1970."""
        seconds, nanosecond = divmod(nanoseconds, SECOND)
        days, second = divmod(seconds + zone.offset, DAY)
        eras, ordinal = divmod(days + _EPOCH - 1, _ERA)
        day = date.fromordinal(ordinal + 1)
        return CivilTime(
            year=day.year + eras * 400,
            month=day.month,
            day=day.day,
            hour=second // 3600,
            minute=second // 60 % 60,
            second=second % 60,
            nanosecond=nanosecond,
        )
