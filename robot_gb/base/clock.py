"""Rounds, seconds and the time of day."""

import math
import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from difflib import get_close_matches
from functools import cached_property
from typing import Annotated, Any, NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from pydantic import Field, PlainValidator, TypeAdapter, ValidationError

from robot_gb.base.errors import InputError
from robot_gb.base.settings import Count

DAY = 86_400.0
MOST_ROUNDS = 10**12
# A quotient that is whole but for its last digits counts as whole.
SLACK = 1e-9
_UNDATED = date(2000, 1, 3)  # a Monday
_UNITS = {
    **dict.fromkeys(("ms", "millisecond"), 0.001),
    **dict.fromkeys(("s", "sec", "second"), 1.0),
    **dict.fromkeys(("min", "minute"), 60.0),
    **dict.fromkeys(("h", "hr", "hour"), 3600.0),
    **dict.fromkeys(("d", "day"), DAY),
    **dict.fromkeys(("w", "week"), 7 * DAY),
}
_PART = re.compile(r"\s*(\d+\.?\d*|\.\d+)\s*([a-z]+)\s*")
_TIME_OF_DAY = re.compile(r"(\d{1,2})(?:[:.h](\d\d))?(?::(\d\d))?\s*([ap]m)?")
_ZONED = re.compile(r"(.*\d)\s*[ \[]([A-Za-z]+/[\w/+-]+|UTC)\]?")
_ROUNDS = TypeAdapter(Annotated[Count, Field(le=MOST_ROUNDS)])


def seconds_in(text: str) -> float | None:
    """Of a time such as `90min` or `1h 30min`. None if it has no unit."""
    parts = _PART.findall(text := text.lower())
    if not parts or _PART.sub("", text):
        return None
    total = 0.0
    for number, unit in parts:
        if (seconds := _UNITS.get(unit) or _UNITS.get(unit.removesuffix("s"))) is None:
            raise ValueError(
                f"has the unknown unit '{unit}'; write a time like 500s, 90min, 3h or 14d"
            )
        total += float(number) * seconds
    return total


def _span(value: Any) -> int | str:
    if isinstance(value, timedelta):
        value = f"{value.total_seconds():.6f}s"
    if isinstance(value, str) and (seconds := seconds_in(value)) is not None:
        if not 0 < seconds < math.inf:
            raise ValueError("should be longer than 0")
        return value
    try:
        return _ROUNDS.validate_python(value)
    except ValidationError as failure:
        error = failure.errors()[0]
        if error["type"] in ("int_parsing", "int_type"):
            raise ValueError("should be a whole number like 100000, or a time like 90min") from None
        cause = error.get("ctx", {}).get("error") or error["msg"].removeprefix("Input ")
        raise ValueError(str(cause)) from None


Span = Annotated[int | str, PlainValidator(_span)]
"""A setting that is a number of rounds, or a time such as `90min`. `Clock.rounds` converts it."""


def seconds_into_day(text: str) -> float:
    """Of a time of day such as `22:00`, `6:30` or `10pm`."""
    if found := _TIME_OF_DAY.fullmatch(text.strip().lower()):
        hours, minutes, seconds = (int(part or 0) for part in found.groups()[:3])
        if found[4] and 1 <= hours <= 12:
            hours = hours % 12 + 12 * (found[4] == "pm")
        elif found[4]:
            hours = 25
        if max(minutes, seconds) < 60 and (total := 3600 * hours + 60 * minutes + seconds) <= DAY:
            return float(total)
    raise ValueError(f"{text.strip()!r:.30} is no time of day; write one like 22:00")


class Shift(NamedTuple):
    """The hours of work in every day."""

    start: float
    """Seconds after midnight."""
    length: float

    @classmethod
    def parse(cls, text: str) -> "Shift":
        ends = re.split(r"[-\u2013\u2014]|\bto\b", text)
        if len(ends) != 2:
            raise ValueError("should be two times of day, as in 22:00-06:00")
        start, end = map(seconds_into_day, ends)
        if not (length := DAY if end - start == DAY else (end - start) % DAY):
            raise ValueError("has no length; give two different times, or 00:00-24:00 for all day")
        return cls(start % DAY, length)


@dataclass(frozen=True)
class Clock:
    """Round r lasts from `(r - 1) * period` to `r * period` seconds after `begin`."""

    period: float | None = None
    """A round's length in seconds. Without it a run has rounds and no times."""
    begin: str = "00:00"
    """A time of day, or a date and time as in ISO 8601 with any `[Europe/Berlin]` after it."""

    @property
    def is_dated(self) -> bool:
        return "-" in self.begin

    @cached_property
    def start(self) -> datetime:
        """`begin` with its offset from UTC, if any. Without a date, it is on a made-up Monday."""
        if self.is_dated:
            return datetime.fromisoformat(self.begin.partition("[")[0])
        return datetime.combine(_UNDATED, time.fromisoformat(self.begin))

    @cached_property
    def zone(self) -> ZoneInfo | None:
        """Where the robots work, if `begin` says. Shifts then follow its summer time."""
        name = self.begin.partition("[")[2].removesuffix("]")
        return ZoneInfo(name) if name else None

    @cached_property
    def start_of_day(self) -> float:
        """`begin` in seconds after its midnight."""
        start = self.start
        return (start - start.replace(hour=0, minute=0, second=0, microsecond=0)).total_seconds()

    def exact_rounds(self, span: int | str, key: str) -> float:
        """A `Span` in rounds, which need not be whole. `key` names the setting in errors."""
        if not isinstance(span, str):
            return span
        if self.period is None:
            raise InputError(
                f"{key}: {span} is a time, but rounds have no length; set robot.speed or "
                "robot.period, or give a number of rounds"
            )
        return (seconds_in(span) or 0.0) / self.period

    def rounds(self, span: int | str, key: str) -> int:
        """The whole rounds in a `Span`."""
        rounds = self.exact_rounds(span, key) * (1 + 1e-15) + SLACK
        if isinstance(span, str) and not 1 <= rounds <= MOST_ROUNDS:
            cause = "less than a round" if rounds < 1 else f"over {MOST_ROUNDS:,} rounds"
            raise InputError(
                f"{key}: {span} is {cause} of {self.period:g} s; change it, or robot.period"
            )
        return math.floor(rounds) if isinstance(span, str) else span

    def moment(self, round: float) -> datetime:
        """The date and time at the end of `round`."""
        moment = self.start + timedelta(seconds=round * (self.period or 1.0))
        return moment.astimezone(self.zone) if self.zone else moment

    def shift_at(self, shift: Shift, round: int) -> tuple[int, int]:
        """The first and last round of the shift that holds `round`, or else of the next one."""
        assert self.period is not None
        offset = shift.start - self.start_of_day
        day = math.floor(((round - 1) * self.period - offset) / DAY) - 1
        while True:
            begins = offset + day * DAY
            first = math.ceil(self._elapsed(begins) / self.period - 1e-6) + 1
            last = math.floor(self._elapsed(begins + shift.length) / self.period + 1e-6)
            if last >= max(round, first):
                return first, last
            day += 1

    def shifts_until(self, shift: Shift, horizon: int) -> list[tuple[int, int]]:
        """The first and last round of each shift, up to the one that holds or follows `horizon`."""
        shifts = [self.shift_at(shift, 1)]
        while shifts[-1][1] < horizon:
            shifts.append(self.shift_at(shift, shifts[-1][1] + 1))
        return shifts

    def _elapsed(self, on_the_wall: float) -> float:
        """The seconds that have really passed when a wall clock has gone on by so many."""
        if self.zone is None:
            return on_the_wall
        shown = self.start.replace(tzinfo=self.zone) + timedelta(seconds=on_the_wall)
        return (shown - self.start).total_seconds()


def spelled_begin(value: Any) -> str:
    """The `begin` of a launch file as `Clock` holds it."""
    if isinstance(value, date) and not isinstance(value, datetime):
        value = datetime.combine(value, time())
    if isinstance(value, datetime) and isinstance(value.tzinfo, ZoneInfo):
        return f"{value.isoformat()}[{value.tzinfo.key}]"
    if isinstance(value, datetime | time):
        return value.isoformat()
    text = str(value).strip()
    if zoned := _ZONED.fullmatch(text):
        return spelled_begin(_in_zone(Clock(begin=spelled_begin(zoned[1])), zoned[2]))
    try:
        if ":" in text and "-" not in text and "/" not in text:
            return (datetime.min + timedelta(seconds=seconds_into_day(text))).time().isoformat()
        padded = re.sub(r"[ T]+(\d):", r" 0\1:", text.upper().replace("Z", "+00:00"), count=1)
        return datetime.fromisoformat(padded).isoformat()
    except ValueError:
        raise ValueError(
            "should be a date and time like 2027-03-01 22:00 Europe/Berlin, with or without the "
            "zone, or a time of day"
        ) from None


def _in_zone(clock: Clock, name: str) -> datetime:
    if not clock.is_dated:
        raise ValueError("has a time zone, so it needs a date too, as in 2027-03-01 22:00")
    known = {each.lower(): each for each in available_timezones()}
    if name.lower() not in known:
        nearest = get_close_matches(name.lower(), known, n=1)
        cure = f"did you mean {known[nearest[0]]}?" if nearest else "write one like Europe/Berlin"
        raise ValueError(f"has the unknown time zone {name}; {cure}")
    zone, start = ZoneInfo(known[name.lower()]), clock.start
    return start.astimezone(zone) if start.tzinfo else start.replace(tzinfo=zone)
