"""What the map's colours and signs mean."""

import numpy as np
from pygame import Rect

from robot_gb_sim.viewer.canvas import Canvas
from robot_gb_sim.viewer.layers import Layer
from robot_gb_sim.viewer.scene import Scene
from robot_gb_sim.viewer.style import (
    MUTED,
    NO_VALUE,
    ORANGE,
    SKY,
    TEXT,
    WHITE,
    YELLOW,
    brief,
    faded,
    ramp,
)
from robot_gb_sim.viewer.symbols import BEST, draw_robot

HEIGHT = 118


def draw_legend(canvas: Canvas, rect: Rect, layer: Layer, scene: Scene, thinned: bool) -> None:
    unit = canvas.unit
    title = layer.meaning + " (a sample)" * thinned
    canvas.text(title, (rect.left, rect.top + 8 * unit), 12, room=rect.w)
    bar = Rect(rect.left, rect.top + 22 * unit, rect.w, max(1, 10 * unit))
    below = bar.bottom + 3 * unit
    if layer.scale is None:
        for left, colour, name in ((bar.left, SKY, "two-way"), (bar.centerx, YELLOW, "one-way")):
            canvas.lines((left, bar.bottom), (left + 16 * unit, bar.bottom), colour, 2)
            canvas.text(name, (left + 24 * unit, bar.bottom), 11, MUTED)
    else:
        if layer.missing:
            swatch = Rect(bar.right - 48 * unit, bar.top, 48 * unit, bar.h)
            canvas.box(swatch, NO_VALUE)
            canvas.text(layer.missing, (swatch.centerx, below), 10, MUTED, "midtop")
            bar.w -= round(60 * unit)
        scale, bar = layer.scale(scene), bar.clip(canvas.rect)
        colours = ramp(scale.ramp)[np.arange(bar.w) * 256 // max(1, bar.w)]
        canvas.pixels[bar.top : bar.bottom, bar.left : bar.right] = colours
        canvas.text(brief(scale.low), (bar.left, below), 10, MUTED, "topleft")
        canvas.text(brief(scale.middle), (bar.centerx, below), 10, MUTED, "midtop")
        canvas.text(brief(scale.high), (bar.right, below), 10, MUTED, "topright")
    _draw_signs(canvas, rect.left, rect.top + 68 * unit, rect.w / 2)


def _draw_signs(canvas: Canvas, left: float, top: float, column: float) -> None:
    unit = canvas.unit
    names = ("robot", "best place so far", "planned route", "in sensor reach", "trail", "detected")
    places = np.array(
        [(left + i % 2 * column + 8 * unit, top + i // 2 * 19 * unit) for i in range(6)]
    )
    for name, (x, y) in zip(names, places, strict=True):
        canvas.text(name, (x + 16 * unit, y), 11, MUTED)
    robot, best, route, reach, trail, detected = places
    half = np.array([7 * unit, 0])
    draw_robot(canvas, robot, half, 6.5, SKY)
    BEST.draw(canvas, best, 6.5)
    canvas.lines(route - half, route + half, ORANGE, 2.6)
    canvas.rings(reach, faded(WHITE, 0.7), 3.5, 1)
    canvas.lines(trail - half, trail + half, faded(TEXT, 0.7), 1.8)
    canvas.lines(detected - half, detected + half, faded(WHITE, 0.4), 0.8)
    canvas.discs(detected + half / 2, WHITE, 2.5)
