"""Rounds as dates and times, by the run's own clock."""

from datetime import datetime, timezone

import numpy as np

from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.errors import InputError
from robot_gb.runs.reader import Run


class Timestamps:
    """Call it for the ISO 8601 times at which rounds end. A `begin` with an offset gives UTC."""

    def __init__(self, run: Run) -> None:
        clock = run.mission.fleet.clock
        assert clock.period
        start, self._period = clock.start, clock.period
        if (
            run.totals.rounds * clock.period
            > (datetime.max - datetime(start.year, 12, 31)).days * 86_400
        ):
            raise InputError(f"{run.folder}: this run outlasts the year 9999; export .csv")
        self._zone = b"Z" if start.tzinfo else b""
        start = start.astimezone(timezone.utc).replace(tzinfo=None) if start.tzinfo else start
        self._start = np.datetime64(start, "us")

    def __call__(self, rounds: Floats | Ints) -> list[bytes]:
        moments = self._start + np.rint(rounds * (self._period * 1e6)).astype("timedelta64[us]")
        texts = np.char.rstrip(np.char.rstrip(moments.astype("S26"), b"0"), b".")
        return list(np.char.add(texts, self._zone).tolist())


def times_of(run: Run) -> Timestamps | None:
    """None if its rounds have no length."""
    return Timestamps(run) if run.mission.fleet.clock.period else None
