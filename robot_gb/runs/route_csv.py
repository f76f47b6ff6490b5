"""The rows of `route.csv`."""

import re
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from robot_gb.base.arrays import Floats, Ints, Records
from robot_gb.base.jit import long_kernel
from robot_gb.graph.world import World

HEADER = b"round,node,x,y,rounds,reward,regret\n"

Bytes = NDArray[np.uint8]
_NULL, _COMMA, _LIST_END, _NEWLINE = b"n,]\n"
_ONE = np.uint64(1)

# A spreadsheet runs these as formulas, unless they are plain numbers. An apostrophe of the user's
# own is doubled, so that taking one off always gives the text back.
_LOOKS_ACTIVE = re.compile(r"(?![+-]\d+(\.\d+)?\Z)(\s*[=+\-@]|['\t\r])")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def text_cell(text: str) -> str:
    """A user's text as a CSV cell that stays text."""
    if _LOOKS_ACTIVE.match(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def number_cells(numbers: NDArray[Any]) -> list[bytes]:
    """The shortest digits that read back exactly, ten times sooner than `repr`. NaN is empty."""
    return _listed(numbers)[1:-1].replace(b"null", b"").split(b",") if len(numbers) else []


def _listed(numbers: NDArray[Any]) -> bytes:
    return orjson.dumps(np.ascontiguousarray(numbers), option=orjson.OPT_SERIALIZE_NUMPY)


class RouteRows:
    """Call it with legs and their regrets for the bytes of their rows."""

    def __init__(self, world: World) -> None:
        self._world = world
        # The `node,x,y` text of each node that has come up, and where in `_places` it lies.
        self._places = bytearray()
        self._spans = np.zeros((world.size, 2), np.int64)

    def __call__(self, legs: Records, regrets: Floats) -> memoryview:
        nodes = legs["node"]
        spans = self._spans.take(nodes, axis=0)
        if len(new := nodes[spans[:, 1] == 0]):
            self._add_places(np.unique(new))
            spans = self._spans.take(nodes, axis=0)
        numbers = [
            _listed(column) for column in (legs["round"], legs["rounds"], legs["reward"], regrets)
        ]
        starts = np.cumsum([1, *map(len, numbers[:-1])])
        text = np.frombuffer(b"".join(numbers), np.uint8)
        rows = np.empty(len(text) + int((spans[:, 1] - spans[:, 0]).sum()), np.uint8)
        size = _weave(text, starts, np.frombuffer(self._places, np.uint8), spans, rows)
        return rows[:size].data

    def _add_places(self, nodes: Ints) -> None:
        xy = np.full((len(nodes), 2), np.nan) if self._world.xy is None else self._world.xy[nodes]
        ids = [text_cell(self._world.ids[node]).encode() for node in nodes.tolist()]
        cells = zip(ids, number_cells(xy[:, 0]), number_cells(xy[:, 1]), strict=True)
        places = [b"%b,%b,%b," % place for place in cells]
        ends = np.cumsum([len(self._places), *map(len, places)])
        self._spans[nodes, 0], self._spans[nodes, 1] = ends[:-1], ends[1:]
        self._places += b"".join(places)


@long_kernel
def _weave(numbers: Bytes, starts: Ints, places: Bytes, spans: Ints, rows: Bytes) -> int:
    """Makes rows from four JSON lists, which begin at `starts`, with a place after the first."""
    size = np.uint64(0)  # unsigned, so that Numba does not test each index for a minus sign
    for row in range(len(spans)):
        for column in range(4):
            at = np.uint64(starts[column])
            if numbers[at] == _NULL:
                at += np.uint64(4)
            while numbers[at] != _COMMA and numbers[at] != _LIST_END:
                rows[size] = numbers[at]
                size, at = size + _ONE, at + _ONE
            starts[column] = at + _ONE
            rows[size] = _NEWLINE if column == 3 else _COMMA
            size += _ONE
            if column == 0:
                for letter in places[spans[row, 0] : spans[row, 1]]:
                    rows[size] = letter
                    size += _ONE
    return int(size)
