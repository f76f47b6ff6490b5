"""The text of a table's rows, made a whole batch at a time."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from robot_gb.base.arrays import Ints

Column = Sequence[bytes] | NDArray[Any]
"""Finished cells, or numbers."""

# A spreadsheet runs these as formulas, unless they are plain numbers. An apostrophe of the user's
# own is doubled, so that taking one off always gives the text back.
_LOOKS_ACTIVE = re.compile(r"(?![+-]\d+(\.\d+)?\Z)(\s*[=+\-@]|['\t\r])")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def text_cell(text: str) -> str:
    """A user's text as a CSV cell that stays text."""
    if _LOOKS_ACTIVE.match(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def csv_line(cells: Iterable[object]) -> bytes:
    """For a table of few rows. NaN is an empty cell."""
    texts = (text_cell(x) if isinstance(x, str) else str(x) if x == x else "" for x in cells)
    return f"{','.join(texts)}\n".encode()


def number_cells(numbers: NDArray[Any], nan: bytes = b"") -> list[bytes]:
    """The shortest digits that read back exactly, ten times sooner than `repr`."""
    if not len(numbers):
        return []
    listed = orjson.dumps(np.ascontiguousarray(numbers), option=orjson.OPT_SERIALIZE_NUMPY)[1:-1]
    return (listed if np.isfinite(numbers).all() else listed.replace(b"null", nan)).split(b",")


def fill(template: bytes, *columns: Column, nan: bytes = b"null") -> bytes:
    """`template` once for each row, with a `%b` for each column."""
    rows = len(columns[0])
    cells: list[bytes] = [b""] * (rows * len(columns))
    for index, column in enumerate(columns):
        own = number_cells(column, nan) if isinstance(column, np.ndarray) else column
        cells[index :: len(columns)] = own
    return template * rows % tuple(cells)


class NodeText:
    """The text that a format has for a node, made once and only if the route comes there."""

    def __init__(self, size: int, make: Callable[[int], bytes]) -> None:
        self._make = make
        self._texts = np.empty(size, object)
        self._known = np.zeros(size, bool)

    def __call__(self, nodes: Ints) -> list[bytes]:
        for node in np.unique(nodes[~self._known[nodes]]).tolist():
            self._texts[node], self._known[node] = self._make(node), True
        texts: list[bytes] = self._texts[nodes].tolist()
        return texts
