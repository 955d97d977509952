"""The value types of Go's `time` package. Their methods, as expressions see them, are in `functions.dates`."""

from playground.lang.expr.runtime.civil_time import DAY, LOCAL, MONTHS, UTC, WEEKDAYS, CivilTime, TimeZone
from playground.lang.expr.runtime.time_format import format_time
from playground.lang.go import duration
from playground.lang.go.duration import SECOND
from playground.lang.go.values import MAX_INT, MIN_INT, Stringer
from playground.model.errors import ArgoError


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


class Time(Stringer):
    go_type = "time.Time"

    def __init__(self, nanoseconds: int, zone: TimeZone = UTC) -> None:
        self.nanoseconds = nanoseconds  # since 1970
        self.zone = zone

    @staticmethod
    def from_civil(civil: CivilTime, zone: TimeZone) -> "Time":
        """Go's `time.Date`."""
        seconds = civil.days * DAY + civil.hour * 3600 + civil.minute * 60 + civil.second - zone.offset
        return Time(seconds * SECOND + civil.nanosecond, zone)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Time) and self.nanoseconds == other.nanoseconds

    def __hash__(self) -> int:
        return hash(self.nanoseconds)

    @property
    def calendar(self) -> CivilTime:
        return CivilTime.from_nanoseconds(self.nanoseconds, self.zone)

    def add(self, nanoseconds: int) -> "Time":
        return Time(self.nanoseconds + nanoseconds, self.zone)

    def since(self, other: "Time") -> Duration:
        return Duration(max(MIN_INT, min(MAX_INT, self.nanoseconds - other.nanoseconds)))

    def format(self, layout: str) -> str:
        return format_time(self.calendar, self.zone, layout)

    def go_string(self) -> str:
        return self.format("2006-01-02 15:04:05.999999999 -0700 MST")

    def go_json(self) -> str:
        if not 0 <= self.calendar.year <= 9999:
            cause = "Time.MarshalJSON: year outside of range [0,9999]"
            raise ArgoError(f"json: error calling MarshalJSON for type time.Time: {cause}")
        return self.format("2006-01-02T15:04:05.999999999Z07:00")


ZERO_TIME = Time.from_civil(CivilTime(1), UTC)


def virtual_time(seconds: float) -> Time:
    """The time that many seconds into a run."""
    return Time.from_civil(CivilTime(2026), LOCAL).add(round(seconds * SECOND))
