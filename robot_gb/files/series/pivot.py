"""A table of times by places that grows as values arrive, and is never held twice."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from robot_gb.base.arrays import Floats, Indices, Ints
from robot_gb.base.jit import kernel
from robot_gb.files.series.sizes import value_type

Lookup = tuple[Ints, Indices]
"""Some distinct rows or columns of the table, and which of them each value has."""


class Pivot:
    def __init__(self) -> None:
        self._table: NDArray[Any] = np.empty((0, 0))
        self._width = 0

    def grow(self, height: int, width: int) -> None:
        """Rows are added in place. Columns need a copy, so a quarter more are kept in hand."""
        room, dtype = self._table.shape[1], value_type(height * width)
        if width > room:
            room = max(width, room + room // 4)
        self._move(room, dtype)
        before, self._width = len(self._table), width
        self._table.resize((height, room), refcheck=False)
        self._table[before:] = np.nan

    def put(self, rows: Lookup, columns: Lookup, values: Floats) -> int | None:
        """Gaps are passed over. Returns the first of `values` whose cell already holds another."""
        done = _put(self._table, *rows, *columns, values)
        return done if done < len(values) else None

    def finished(self) -> NDArray[Any]:
        """With NaN where no value came."""
        self._move(self._width, self._table.dtype)
        return self._table

    def _move(self, room: int, dtype: Any) -> None:
        """To a table of `room` columns. The old one shrinks as the new one fills."""
        old, width = self._table, self._width
        if (room, dtype) == (old.shape[1], old.dtype):
            return
        self._table = np.empty((len(old), room), dtype)
        for first in reversed(range(0, len(old), 1 + 2**20 // room)):
            with np.errstate(over="ignore"):
                self._table[first : len(old), :width] = old[first:, :width]
            self._table[first : len(old), width:] = np.nan
            old.resize((first, old.shape[1]), refcheck=False)


@kernel
def _put(
    table: NDArray[Any], rows: Ints, when: Indices, columns: Ints, where: Indices, values: Floats
) -> int:
    for done in range(len(values)):
        if not np.isnan(values[done]):
            row, column = rows[when[done]], columns[where[done]]
            before, table[row, column] = table[row, column], values[done]
            if not np.isnan(before) and before != table[row, column]:
                return done
    return len(values)
