"""How long ago things were, as a learned map states it: in seconds, or else in rounds."""

from datetime import datetime

import numpy as np

from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.clock import MOST_ROUNDS, Clock
from robot_gb.files.series.times import read_times
from robot_gb.files.tables import Table


def ages(rounds: Ints, now: int, clock: Clock) -> Floats | Ints:
    passed = (now - rounds).clip(0)
    return (passed * clock.period).round(6) if clock.period else passed


def past_rounds(table: Table, column: str, clock: Clock) -> Ints:
    """Each row's age as a round of the run that `clock` times, so 0 or less.

    If both runs have dates, the time between them counts too.
    """
    passed, theirs = table.numbers(column, 0, empty=0.0), stated_number(table, "period")
    if theirs:
        passed = (passed + _seconds_between(table, clock)) / (clock.period or theirs)
    return np.asarray(-passed.round().clip(0, MOST_ROUNDS), np.int64)


def stated_number(table: Table, column: str) -> float | None:
    """A figure that the file may have, and that is the same in every row."""
    return float(table.numbers(column, 1e-9, 1e18)[0]) if table.has(column) else None


def seconds_to_begin(moment: datetime, clock: Clock) -> float:
    """Where only one of the two has a time zone, the other is taken to have the same."""
    start = clock.start
    if not (start.tzinfo and moment.tzinfo):
        start, moment = start.replace(tzinfo=None), moment.replace(tzinfo=None)
    return (start - moment).total_seconds()


def _seconds_between(table: Table, clock: Clock) -> float:
    if not (clock.is_dated and table.has("ended")):
        return 0.0
    cells = table.text("ended")[:1]
    ended = read_times(Table(table.path, (), ["time"], ",", cells, table.lines), "").first
    return max(0.0, seconds_to_begin(ended, clock)) if isinstance(ended, datetime) else 0.0
