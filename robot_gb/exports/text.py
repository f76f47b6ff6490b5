"""Text for a whole batch of rows at a time."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from robot_gb.base.arrays import Ints
from robot_gb.runs.route_csv import number_cells


class NodeText:
    """The text that a format has for a node, made once and only if the route comes there."""

    def __init__(self, size: int, make: Callable[[int], bytes]) -> None:
        self._make = make
        self._texts = np.empty(size, object)
        self._known = np.zeros(size, bool)

    def __call__(self, nodes: Ints) -> list[bytes]:
        for node in np.unique(nodes[~self._known[nodes]]).tolist():
            self._texts[node], self._known[node] = self._make(node), True
        return list(self._texts[nodes].tolist())


def fill(template: bytes, *columns: Sequence[Any] | NDArray[Any], nan: bytes = b"null") -> bytes:
    """`template` once for each row, with a `%b` for each column of bytes or array of numbers."""
    rows = len(columns[0])
    cells: list[Any] = [None] * (rows * len(columns))
    for index, column in enumerate(columns):
        if isinstance(column, np.ndarray):
            numbers = number_cells(column)
            column = [cell or nan for cell in numbers] if nan and b"" in numbers else numbers
        cells[index :: len(columns)] = column
    return template * rows % tuple(cells)


def json_value(value: Any) -> bytes:
    return orjson.dumps([value])[1:-1]  # a slice is a copy; orjson's own holds kilobytes to spare


def json_members(**members: Any) -> bytes:
    """The inside of a JSON object."""
    return orjson.dumps(members)[1:-1]
