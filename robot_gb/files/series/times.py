"""A column of times, however they are spelled."""

import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from functools import cache
from typing import NamedTuple, TypeVar

import numpy as np
from dateutil import parser

from robot_gb.base.arrays import Floats
from robot_gb.base.clock import seconds_in, seconds_into_day
from robot_gb.files.tables import Table

_Parsed = TypeVar("_Parsed")
_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
# Three years of seconds. No recording is that long, and none began before 1973.
_LEAST_EPOCH = 1e8
_NUMBER = re.compile(r"[-+]?\d[\d,' ]*(\.\d*)?(e[-+]?\d+)?|\d+(\.\d{3})+,\d+", re.I)
_CLOCK = re.compile(r"(?:^|[T\s,_]+)(\d{1,2}:\d\d.*?)(\s\d{4})?$")
_YEAR_LAST = re.compile(r"(?<!\d)(\d{1,2})[-/.] ?(\d{1,2})[-/.] ?(\d{4}|\d\d)(?!\d)")
_COMPACT = re.compile(r"(19|20)\d\d[01]\d[0-3]\d([0-2]\d[0-5]\d([0-5]\d)?)?")
_ISO = "write times like 2027-03-01 08:30"


class Times(NamedTuple):
    seconds: Floats
    """Since the earliest."""
    first: datetime | time | None
    """The earliest, unless they only count seconds."""


def read_times(table: Table, unit: str) -> Times:
    """Of a table whose one column is `time`. `unit` is that of plain numbers, if it is stated."""
    cells = table.text("time")
    if all(map(_COMPACT.fullmatch, cells)):
        with suppress(ValueError):
            return _since_first([_compact(cell) for cell in cells])
    if all(map(_NUMBER.fullmatch, cells)):
        return _counted(table, unit)
    try:
        moments = list(map(datetime.fromisoformat, cells))
    except ValueError:
        if all(re.match(r"\d{1,2}:\d\d", cell) and len(cell) < 12 for cell in cells):
            seconds = np.array(_each(table, seconds_into_day, cells))
            return Times(seconds - seconds.min(), _time_of_day(seconds.min()))
        moments = _spelled(table, cells)
    zoned = [moment.tzinfo is not None for moment in moments]
    if any(zoned) and not all(zoned):
        raise table.error(zoned.index(False), "this time has no zone, and others do; add it")
    return _since_first(moments)


def _since_first(moments: list[datetime]) -> Times:
    first = min(moments)
    return Times(np.array([(moment - first).total_seconds() for moment in moments]), first)


def _compact(cell: str) -> datetime:
    return datetime(int(cell[:4]), *(int(cell[i : i + 2]) for i in range(4, len(cell), 2)))  # type: ignore[arg-type]


def _time_of_day(seconds: float) -> time:
    return (datetime.min + timedelta(seconds=seconds)).time()


def _counted(table: Table, unit: str) -> Times:
    numbers, cells = table.numbers("time", -1e15, 1e19), table.text("time")
    least = float(numbers.min())
    try:
        stated = {"us": 1e-6, "µs": 1e-6, "ns": 1e-9}.get(unit) or seconds_in(f"1{unit}")
    except ValueError:
        stated = None  # such as UTC
    scale = stated or next(
        (size for size in (1e-9, 1e-6, 1e-3) if least * size >= _LEAST_EPOCH), 1.0
    )
    # Spreadsheets count the days since 1900, and then five minutes are 0.00347.
    if not stated and 36_526 < least <= numbers.max() < 55_000 and (numbers % 1).any():
        cause = f"{cells[0]} may count seconds, or a spreadsheet's days"
        raise table.error(0, f"{cause}; {_ISO}, or head the column 'time (s)'")
    seconds = (numbers - least) * scale
    if least * scale < _LEAST_EPOCH:
        return Times(seconds, None)
    if least * scale > 1e11:
        raise table.error(int(numbers.argmin()), f"this time is after the year 5000; {_ISO}")
    # Epoch times have more digits than a float holds.
    start = round(Decimal(least) * Decimal(str(scale)) * 10**6)
    return Times(seconds.round(6), _EPOCH + timedelta(microseconds=start))


def _spelled(table: Table, cells: list[str]) -> list[datetime]:
    """Days and times of day are parsed apart, since a long series repeats both."""
    clocks = [_CLOCK.search(cell) for cell in cells]
    pairs = list(zip(cells, clocks, strict=True))
    days = [cell[: clock.start()] + (clock[2] or "") if clock else cell for cell, clock in pairs]
    day_first = _is_day_first(table, days)

    def day_of(text: str) -> date:
        swapped = day_first and bool(_YEAR_LAST.search(text))
        # Whatever the text leaves out is taken from the default.
        one, other = (
            parser.parse(text, default=datetime(2000 + n, n, n), dayfirst=swapped) for n in (1, 3)
        )
        if one != other or one.time() != time():
            raise ValueError
        return one.date()

    def time_of(text: str) -> tuple[timedelta, timezone | None]:
        # To dateutil, as to POSIX, UTC+1 lies west of Greenwich.
        text = re.sub(r"(UTC|GMT)\s*(?=[-+])", "", text.upper())
        if re.search(r"[A-Z]", re.sub(r"[AP]\.?M|UTC|GMT|Z$", "", text)):
            raise ValueError
        moment = parser.parse(re.sub("^24", "00", text), default=_EPOCH.replace(tzinfo=None))
        offset, late = moment.utcoffset(), timedelta(days=text.startswith("24"))
        since = moment.replace(tzinfo=timezone.utc) - _EPOCH + late
        return since, None if offset is None else timezone(offset)

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        hours = _each(table, time_of, [clock[1] if clock else "0:00" for clock in clocks])
        dates = _each(table, day_of, days)
    return [
        datetime.combine(day, time(), zone) + since
        for day, (since, zone) in zip(dates, hours, strict=True)
    ]


def _is_day_first(table: Table, days: list[str]) -> bool:
    found = {day: _YEAR_LAST.search(day) for day in dict.fromkeys(days)}
    pairs = {day: (int(parts[1]), int(parts[2])) for day, parts in found.items() if parts}
    day_first = [day for day, (first, _) in pairs.items() if first > 12]
    month_first = [day for day, (_, second) in pairs.items() if second > 12]
    if day_first and month_first:
        cause = f"{month_first[0]} has the month first, and {day_first[0]} the day"
        raise table.error(days.index(month_first[0]), f"{cause}; {_ISO}")
    either = [day for day, (first, second) in pairs.items() if first != second]
    if either and not (day_first or month_first):
        cause = f"in {either[0]} the day and the month could be swapped"
        raise table.error(days.index(either[0]), f"{cause}; {_ISO}")
    return bool(day_first)


def _each(table: Table, parse: Callable[[str], _Parsed], texts: list[str]) -> list[_Parsed]:
    parsed: list[_Parsed] = []
    once = cache(parse)
    try:
        parsed.extend(map(once, texts))
    except (ValueError, OverflowError):
        cell = table.text("time")[len(parsed)]
        cure = f"{_ISO}, and a zone like +01:00"
        raise table.error(len(parsed), f"{cell!r:.40} is no whole date or time; {cure}") from None
    return parsed
