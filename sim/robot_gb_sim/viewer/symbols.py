"""The signs on the map, drawn the same way there and in its key."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import cycle
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from robot_gb.base.arrays import Floats
from robot_gb_sim.viewer.canvas import Canvas
from robot_gb_sim.viewer.style import BLACK, PINK, RULE, WHITE, YELLOW, faded

SHADOW = faded(BLACK, 0.55)
_DIAMOND = np.array([(0, -1), (1, 0), (0, 1), (-1, 0), (0, -1)]) * 1.45
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) * 0.85
_TURNS = np.arange(11) * np.pi / 5
_STAR = np.c_[np.sin(_TURNS), -np.cos(_TURNS)] * np.resize([1.0, 0.45], 11)[:, None]
_OUTLINES = {
    "diamond": _DIAMOND,
    "square": _SQUARE,
    "star": _STAR,
    "house": np.array([(-1, 1), (-1, -0.5), (0, -1.4), (1, -0.5), (1, 1), (-1, 1)]),
    "cross": np.array([(-1, -1), (1, 1), (0, 0), (1, -1), (-1, 1)]),
}


@dataclass(frozen=True)
class Symbol:
    shape: Literal["ring", "dot", "diamond", "square", "star", "house", "cross"]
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


BEST, HOME, CROSS = Symbol("star", WHITE), Symbol("house", WHITE), Symbol("cross", WHITE)
_USUAL = {
    "wanted": Symbol("diamond", PINK),
    "chosen": Symbol("ring", PINK),
    "cover": Symbol("square", WHITE),
    "candidates": Symbol("dot", PINK),
}
_OTHERS = (Symbol("square", YELLOW), Symbol("diamond", WHITE), Symbol("ring", YELLOW))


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


def draw_robots(
    canvas: Canvas, places: Floats, headings: Floats, radius: float, colours: ArrayLike
) -> None:
    canvas.discs(places, SHADOW, radius + 2)
    canvas.discs(places, WHITE, radius)
    canvas.discs(places, colours, 0.72 * radius)
    lengths = np.linalg.norm(headings, axis=-1, keepdims=True).clip(1e-30)
    canvas.lines(
        places, places + headings / lengths * 0.6 * radius * canvas.unit, WHITE, radius / 3
    )


def draw_charges(canvas: Canvas, middles: Floats, charges: Floats, length: float) -> None:
    """A bar for each charge that is known."""
    middles, charges = middles[charges >= 0], charges[charges >= 0]
    half = np.array([length * canvas.unit / 2, 0])
    lefts = middles - half
    canvas.lines(lefts, middles + half, SHADOW, 6)
    canvas.lines(lefts, middles + half, RULE, 4)
    canvas.lines(lefts, lefts + 2 * half * charges[:, None], WHITE, 4)
