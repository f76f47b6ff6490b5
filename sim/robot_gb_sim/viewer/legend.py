"""What the map's colours and signs mean."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from pygame import Rect, Surface

from robot_gb.base.arrays import Floats
from robot_gb.base.wording import duration
from robot_gb.control.mission import Mission
from robot_gb.graph.floor import KEEP_OUT
from robot_gb.runs.rate_unit import per_unit
from robot_gb_sim.viewer.canvas import Canvas
from robot_gb_sim.viewer.layers import Layer, Scale
from robot_gb_sim.viewer.scene import Scene
from robot_gb_sim.viewer.style import (
    KEPT_OUT,
    KEPT_OUT_EDGE,
    MUTED,
    NO_VALUE,
    ROAD,
    SKY,
    TEXT,
    WHITE,
    YELLOW,
    brief,
    faded,
    ramp,
)
from robot_gb_sim.viewer.symbols import BEST, HOME, draw_robots

_SIGNS_TOP, _ROW = 68, 19
_RATES = ("Belief", "Uncertainty", "Truth")  # the layers whose values are for one round
_TIMES = ("Visits", "Cleaned")  # and those whose values are rounds


class Legend:
    def __init__(self, mission: Mission) -> None:
        self._mission, world, words = mission, mission.world, mission.model.words
        self._best = words.best + " so far" * (words.best == "best place")
        self.names = ["robot", self._best, "planned route", "in sensor reach", "trail", "detected"]
        if mission.fleet.docks:
            self.names.append("dock")
        if world.keepouts or (world.floor and (world.floor.pixels == KEEP_OUT).any()):
            self.names.append("keep-out")
        self._drawn: tuple[object, Surface] | None = None
        self.height = _SIGNS_TOP - 7 + _ROW * -(-len(self.names) // 2)

    def draw(
        self, canvas: Canvas, rect: Rect, layer: Layer, scene: Scene, colour: int, thinned: bool
    ) -> None:
        """On the sidebar's plain ground. It seldom changes, so it is mostly copied."""
        scale = layer.scale(scene) if layer.scale else None
        if layer.caption:
            layer = replace(layer, meaning=layer.caption(scene))
        area = rect.inflate(20 * canvas.unit, 4 * canvas.unit).clip(canvas.rect)
        if self._drawn and self._drawn[0] == (layer, scale, colour, thinned):
            canvas.surface.blit(self._drawn[1], area)
        else:
            self._draw(canvas, rect, layer, scale, colour, thinned)
            self._drawn = (layer, scale, colour, thinned), canvas.surface.subsurface(area).copy()

    def _draw(
        self,
        canvas: Canvas,
        rect: Rect,
        layer: Layer,
        scale: Scale | None,
        colour: int,
        thinned: bool,
    ) -> None:
        unit, (title, label) = canvas.unit, self._in_users_units(layer)
        title += " (a sample)" * thinned
        canvas.text(title, (rect.left, rect.top + 8 * unit), 12, room=rect.w)
        bar = Rect(rect.left, rect.top + 22 * unit, rect.w, max(1, 10 * unit))
        below = bar.bottom + 3 * unit
        if scale is None:
            for left, ink, name in ((bar.left, SKY, "two-way"), (bar.centerx, YELLOW, "one-way")):
                canvas.lines((left, bar.bottom), (left + 16 * unit, bar.bottom), ink, 2)
                canvas.text(name, (left + 24 * unit, bar.bottom), 11, MUTED)
        else:
            if layer.missing:
                swatch = Rect(bar.right - 48 * unit, bar.top, 48 * unit, bar.h)
                ink = int(scale.colours(np.array([np.nan]))[0])
                canvas.box(swatch, ink if self._mission.world.cell or ink != NO_VALUE else ROAD)
                canvas.text(layer.missing, (swatch.centerx, below), 10, MUTED, "midtop")
                bar.w -= round(60 * unit)
            bar = bar.clip(canvas.rect)
            colours = ramp(scale.ramp)[np.arange(bar.w) * 256 // max(1, bar.w)]
            canvas.pixels[bar.top : bar.bottom, bar.left : bar.right] = colours
            canvas.text(label(scale.low), (bar.left, below), 10, MUTED, "topleft")
            canvas.text(label(scale.middle), (bar.centerx, below), 10, MUTED, "midtop")
            canvas.text(label(scale.high), (bar.right, below), 10, MUTED, "topright")
        for index, name in enumerate(self.names):
            x = rect.left + index % 2 * rect.w / 2 + 8 * unit
            y = rect.top + (_SIGNS_TOP + index // 2 * _ROW) * unit
            canvas.text(name, (x + 16 * unit, y), 11, MUTED, room=rect.w / 2 - 16 * unit)
            self._draw_sign(canvas, name, np.array([x, y]), colour)

    def _in_users_units(self, layer: Layer) -> tuple[str, Callable[[float], str]]:
        """A layer's title, and how a value on its scale is written."""
        mission, period = self._mission, self._mission.fleet.clock.period
        if layer.name in _RATES and (unit := per_unit(mission)):
            quantity = layer.meaning.partition(",")[0]
            return f"{quantity}, {unit}", lambda rate: brief(rate * mission.per)
        if layer.name in _TIMES and period:
            title = layer.meaning.replace("Rounds", "Time")
            return title, lambda rounds: duration(rounds * period) if rounds else "just now"
        return layer.meaning, brief

    def _draw_sign(self, canvas: Canvas, name: str, place: Floats, colour: int) -> None:
        half = np.array([7 * canvas.unit, 0])
        match name:
            case "robot":
                draw_robots(canvas, place, half, 6.5, colour)
            case "planned route":
                canvas.lines(place - half, place + half, colour, 2.6)
            case "in sensor reach":
                canvas.rings(place, faded(WHITE, 0.7), 3.5, 1)
            case "trail":
                ink = TEXT if self._mission.fleet.count == 1 else colour
                canvas.lines(place - half, place + half, faded(ink, 0.7), 1.8)
            case "detected":
                canvas.lines(place - half, place + half, faded(WHITE, 0.4), 0.8)
                canvas.discs(place + half / 2, WHITE, 2.5)
            case "dock":
                HOME.draw(canvas, place, 5)
            case "keep-out":
                box = Rect(place[0], place[1], 0, 0).inflate(2 * half[0], 1.4 * half[0])
                canvas.box(box, KEPT_OUT)
                canvas.box(box, KEPT_OUT_EDGE, outline=1)
            case _:
                BEST.draw(canvas, place, 6.5)
