"""Times as the window and pictures mark them."""

import math

from robot_gb.base.clock import DAY, Clock
from robot_gb.base.wording import duration

_PARTS_OF_60 = (1, 2, 5, 10, 15, 30)
_STEPS = (
    *_PARTS_OF_60,
    *(60 * minutes for minutes in _PARTS_OF_60),
    *(3600 * hours for hours in (1, 2, 3, 4, 6, 12)),
    *(DAY * days for days in (1, 2, 3, 4, 7, 14, 30)),
)


def round_time(seconds: float) -> float:
    """The shortest time of at least this length that a clock or a calendar would mark."""
    if seconds > _STEPS[-1]:
        return _STEPS[-1] * math.ceil(seconds / _STEPS[-1])
    return float(next(step for step in _STEPS if step >= seconds * (1 - 1e-9)))


def moment_in_words(clock: Clock, round: float) -> str:
    """`Tue 2 Mar 2027, 03:14`, `day 2, 03:14`, `25 min` or `round 7`, by what the clock knows."""
    if not clock.period:
        return f"round {math.ceil(round):,}"
    seconds = round * clock.period
    if not (clock.is_dated or clock.start_of_day) or seconds > 1e11:  # past the year 9999
        return duration(seconds)
    now = clock.moment(round)
    if clock.is_dated:
        return f"{now:%a} {now.day} {now:%b %Y, %H:%M}"
    return f"day {(now.date() - clock.start.date()).days + 1}, {now:%H:%M}"
