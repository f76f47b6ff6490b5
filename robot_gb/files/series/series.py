"""A series as one table, with a row for each time and no gaps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robot_gb.base.arrays import Floats, Ints, read_only
from robot_gb.base.errors import InputError
from robot_gb.base.jit import kernel
from robot_gb.files.series.layout import Layout
from robot_gb.files.series.times import Times, read_times
from robot_gb.files.tables import Table


@dataclass(frozen=True, eq=False)
class Series:
    path: Path
    places: Table
    """A row for each place: its `node`, or its position."""
    values: NDArray[Any]
    """A column for each place, with every gap filled by the value before it."""
    rows: Ints
    """The rows of `values`, in order of time."""
    seconds: Floats | None
    """The time of each of those since the first. None if the file has no times."""
    first: datetime | time | None
    extremes: tuple[float, float]


def read_time_labels(layout: Layout, labels: list[str], lines: Sequence[int]) -> Times:
    table = Table(layout.header.path, ("time",), ["time"], layout.header.separator, labels, lines)
    return read_times(table, layout.time_unit)


def clash(path: Path, earlier: int, later: int) -> InputError:
    return InputError(
        f"{path}: line {later}: line {earlier} gives another value for the same time and place; "
        "remove one or, if the clocks went back, give the times their zone"
    )


def distinct(
    values: NDArray[Any], keys: NDArray[Any], refusal: Callable[[Ints, Ints], InputError]
) -> Ints:
    """A row for each key, in their order. It takes in the values of the others with that key.

    Where they differ, `refusal` is given those rows and the column.
    """
    rows = np.argsort(keys, kind="stable")
    again = np.flatnonzero(keys[rows[1:]] == keys[rows[:-1]])
    for earlier, later in zip(rows[again].tolist(), rows[again + 1].tolist(), strict=True):
        if len(differing := np.flatnonzero(np.abs(values[earlier] - values[later]) > 0)):
            raise refusal(np.flatnonzero(keys == keys[later]), differing[:1])
        values[later] = np.fmax(values[earlier], values[later])
    return np.delete(rows, again)


def gapless_series(
    places: Table,
    values: NDArray[Any],
    rows: Ints,
    seconds: Floats | None,
    first: datetime | time | None,
) -> Series:
    """The series of these values, whose gaps are filled in place."""
    _hold(values, rows)
    if not len(rows) or np.isnan(values[rows[0]]).all():
        raise InputError(f"{places.path}: holds no values; add rows below the header")
    extremes = float(np.fmin.reduce(values, None)), float(np.fmax.reduce(values, None))
    return Series(places.path, places, read_only(values), rows, seconds, first, extremes)


@kernel
def _hold(values: NDArray[Any], rows: Ints) -> None:
    """A value holds until the next, and a place's first value holds before it too."""
    for step in 1, -1:
        last = np.full(values.shape[1], np.nan)
        for row in rows[::step]:
            for place in range(len(last)):
                if np.isnan(values[row, place]):
                    values[row, place] = last[place]
                last[place] = values[row, place]
        if len(rows) and not np.isnan(values[rows[0]]).any():
            return
