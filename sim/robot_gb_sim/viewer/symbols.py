"""The signs on the map, drawn the same way there and in its key."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import cycle
from typing import Literal

import numpy as np

from robot_gb.base.arrays import Floats
from robot_gb_sim.viewer.canvas import Canvas
from robot_gb_sim.viewer.style import BLACK, GREEN, ORANGE, PINK, SKY, WHITE, YELLOW, faded

SHADOW = faded(BLACK, 0.55)
_DIAMOND = np.array([(0, -1), (1, 0), (0, 1), (-1, 0), (0, -1)]) * 1.45
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) * 0.85
_TURNS = np.arange(11) * np.pi / 5
_STAR = np.c_[np.sin(_TURNS), -np.cos(_TURNS)] * np.resize([1.0, 0.45], 11)[:, None]
_OUTLINES = {"diamond": _DIAMOND, "square": _SQUARE, "star": _STAR}


@dataclass(frozen=True)
class Symbol:
    shape: Literal["ring", "dot", "diamond", "square", "star"]
    colour: int

    def draw(self, canvas: Canvas, places: Floats, radius: float, slight: bool = False) -> None:
        width = min(1.5, 0.15 * radius + 0.3) if slight else 2.2
        # A crowd of signs must not hide the colours under it.
        opacity = min(max(12 / (places.size / 2 + 1) ** 0.55, 0.3), 1) if slight else 1
        opacity = max(opacity, 0.7 * (self.shape == "dot"))
        passes = [(SHADOW, 2.0)] * (not slight) + [(faded(self.colour, opacity), 0.0)]
        for colour, extra in passes:
            if self.shape == "dot":
                canvas.discs(places, colour, max(0.8, 0.3 * radius) + extra / 2)
            elif self.shape == "ring" or radius <= 3:
                canvas.rings(places, colour, radius, width + extra)
            else:
                corners = places.reshape(-1, 1, 2) + _OUTLINES[self.shape] * radius * canvas.unit
                canvas.lines(corners[:, :-1], corners[:, 1:], colour, width + extra)


BEST = Symbol("star", WHITE)
_USUAL = {
    "wanted": Symbol("diamond", PINK),
    "chosen": Symbol("ring", ORANGE),
    "cover": Symbol("square", SKY),
    "candidates": Symbol("dot", PINK),
}
_OTHERS = (Symbol("square", YELLOW), Symbol("diamond", SKY), Symbol("ring", GREEN))


def symbols_for(names: Iterable[str]) -> dict[str, Symbol]:
    others = cycle(_OTHERS)
    return {name: _USUAL.get(name) or next(others) for name in names}


def draw_arrowheads(canvas: Canvas, starts: Floats, ends: Floats, colour: int) -> None:
    """In the middle of each line that is long enough for one."""
    lengths = np.hypot(*(ends - starts).T)
    long = lengths > 12 * canvas.unit
    ahead = (ends - starts)[long] / lengths[long, None] * 3 * canvas.unit
    middles = (starts + ends)[long] / 2
    for side in ((1, -1), (-1, 1)):
        canvas.lines(middles + ahead, middles - ahead + ahead[:, ::-1] * side, colour, 1.3)


def draw_robot(canvas: Canvas, place: Floats, heading: Floats, radius: float, colour: int) -> None:
    canvas.discs(place, SHADOW, radius + 2)
    canvas.discs(place, WHITE, radius)
    canvas.discs(place, colour, 0.72 * radius)
    ahead = heading / (np.hypot(*heading) or 1) * radius * canvas.unit
    canvas.lines(place, place + 0.6 * ahead, WHITE, 0.35 * radius)
