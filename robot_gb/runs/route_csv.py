"""The rows of `route.csv`."""

import re
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from robot_gb.arrays import Floats, Records
from robot_gb.world import World

HEADER = b"round,node,x,y,rounds,reward,regret\n"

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
    text = orjson.dumps(np.ascontiguousarray(numbers), option=orjson.OPT_SERIALIZE_NUMPY)
    return text[1:-1].replace(b"null", b"").split(b",") if len(numbers) else []


class RouteRows:
    def __init__(self, world: World) -> None:
        self._world = world
        self._places = np.empty(world.size, object)
        self._known = np.zeros(world.size, bool)

    def __call__(self, legs: Records, regrets: Floats) -> bytes:
        cells: list[Any] = [None] * (5 * len(legs))
        cells[0::5] = legs["round"].tolist()
        cells[1::5] = self._place_cells(legs["node"])
        cells[2::5] = legs["rounds"].tolist()
        cells[3::5] = number_cells(legs["reward"])
        cells[4::5] = number_cells(regrets)
        return b"%d,%b,%d,%b,%b\n" * len(legs) % tuple(cells)

    def _place_cells(self, nodes: NDArray[Any]) -> list[bytes]:
        new = np.unique(nodes[~self._known[nodes]])
        xy = np.full((len(new), 2), np.nan) if self._world.xy is None else self._world.xy[new]
        ids = [text_cell(self._world.ids[node]).encode() for node in new.tolist()]
        places = zip(ids, number_cells(xy[:, 0]), number_cells(xy[:, 1]), strict=True)
        self._places[new] = np.array([b",".join(place) for place in places], object)
        self._known[new] = True
        return list(self._places[nodes].tolist())
