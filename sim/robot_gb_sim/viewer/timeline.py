"""The bar under the map: the play button, the timeline with its swaps, and the round."""

import math

import pygame
from pygame import Rect

from robot_gb_sim.viewer.canvas import Canvas
from robot_gb_sim.viewer.captions import short_name
from robot_gb_sim.viewer.clock import Clock
from robot_gb_sim.viewer.pace import progress, time_at
from robot_gb_sim.viewer.style import LANES, MUTED, PANEL, RAISED, RULE, SKY, TEXT, brief, rgb

HEIGHT = 52


class Timeline:
    def __init__(self, canvas: Canvas, rect: Rect, clock: Clock) -> None:
        self._canvas, self._rect, self._clock = canvas, rect, clock
        unit = canvas.unit
        self.button = Rect(rect.left, rect.top, 50 * unit, rect.h)
        self.track = Rect(self.button.right + 6 * unit, rect.top, rect.w - 270 * unit, rect.h)

    def round_at(self, x: float) -> int:
        share = min(max((x - self.track.left) / max(1, self.track.w), 0), 1)
        return round(time_at(share * progress(self._clock.end)))

    def x_of(self, time: float) -> float:
        return self.track.left + self.track.w * progress(time) / progress(self._clock.end or 1)

    def draw(self, interactive: bool) -> None:
        canvas, clock, track, unit = self._canvas, self._clock, self.track, self._canvas.unit
        y = track.centery
        canvas.box(self._rect, PANEL)
        self._draw_button(playing=interactive and not (clock.paused or clock.over))
        known = min(lane.known for lane in clock.lanes)
        for time, colour in ((clock.end, RAISED), (known, RULE), (clock.time, SKY)):
            canvas.box(
                Rect(track.left, y - 2 * unit, self.x_of(time) - track.left, 4 * unit), colour
            )
        for power in range(1, len(str(clock.end))):
            x = self.x_of(10**power)
            canvas.box(Rect(x, y + 4 * unit, 1, 4 * unit), MUTED)
            canvas.text(brief(10**power), (x, y + 9 * unit), 10, MUTED, "midtop")
        self._draw_swaps()
        canvas.discs((self.x_of(clock.time), y), TEXT, 7)
        right = self._rect.right - 16 * unit
        count = f"round {math.ceil(clock.time):,}"
        canvas.text(count, (right, y - 8 * unit), 14, TEXT, "midright", bold=True)
        detail = f"of {clock.end:,}" + f" · {clock.label}" * interactive
        canvas.text(detail, (right, y + 10 * unit), 11, MUTED, "midright")

    def _draw_button(self, playing: bool) -> None:
        canvas, (x, y), size = self._canvas, self.button.center, 7 * self._canvas.unit
        if playing:
            for left in (x - 0.8 * size, x + 0.25 * size):
                canvas.box(Rect(left, y - size, 0.6 * size, 2 * size), TEXT, 1)
        else:
            corners = [(x - 0.7 * size, y - size), (x + size, y), (x - 0.7 * size, y + size)]
            pygame.draw.polygon(canvas.surface, rgb(TEXT), corners)
            canvas.path([*corners, corners[0]], TEXT, 1.5)

    def _draw_swaps(self) -> None:
        canvas, y, unit = self._canvas, self.track.centery, self._canvas.unit
        swaps = [
            (round, name, colour)
            for lane, colour in zip(self._clock.lanes, LANES, strict=False)
            for round, name in lane.history.controllers.items()
            if 1 < round <= self._clock.end
        ]
        limit = self.track.right + 40 * unit
        for round, name, colour in sorted(swaps, reverse=True):
            x = self.x_of(round - 1)
            canvas.lines((x, y - 18 * unit), (x, y + 4 * unit), colour, 2)
            if (room := limit - x - 8 * unit) > 20 * unit:
                canvas.text(short_name(name), (x + 4 * unit, y - 14 * unit), 10, colour, room=room)
            limit = x
