"""The bar under the map: the play button, the timeline with its swaps, and the clock."""

import pygame
from pygame import Rect

from robot_gb.base.clock import DAY
from robot_gb.base.time_axis import moment_in_words, round_time
from robot_gb.base.wording import duration
from robot_gb_sim.viewer.canvas import Canvas
from robot_gb_sim.viewer.captions import short_name
from robot_gb_sim.viewer.pace import progress, time_at
from robot_gb_sim.viewer.playhead import Playhead
from robot_gb_sim.viewer.style import LANES, MUTED, PANEL, RAISED, RULE, SKY, TEXT, brief, rgb

HEIGHT = 52
_MOST_SHIFTS = 100


class Timeline:
    """Logarithmic in rounds, since most learning is early; even in time, where there is a clock."""

    def __init__(self, canvas: Canvas, rect: Rect, playhead: Playhead) -> None:
        self._canvas, self._rect, self._playhead = canvas, rect, playhead
        unit, self._fleet = canvas.unit, playhead.lanes[0].run.mission.fleet
        self._period = self._fleet.clock.period
        self._scale: tuple[int, pygame.Surface] | None = None
        readout = 330 if self._period else 270
        self.button = Rect(rect.left, rect.top, 50 * unit, rect.h)
        self.track = Rect(self.button.right + 6 * unit, rect.top, rect.w - readout * unit, rect.h)

    def round_at(self, x: float) -> int:
        share = min(max((x - self.track.left) / max(1, self.track.w), 0), 1)
        end = self._playhead.end
        return round(share * end if self._period else time_at(share * progress(end)))

    def x_of(self, time: float) -> float:
        end = self._playhead.end or 1
        share = time / end if self._period else progress(time) / progress(end)
        return self.track.left + self.track.w * share

    def draw(self, interactive: bool) -> None:
        canvas, playhead, track, unit = self._canvas, self._playhead, self.track, self._canvas.unit
        y = track.centery
        self._draw_scale()
        self._draw_button(playing=interactive and not (playhead.paused or playhead.over))
        known = min(lane.known for lane in playhead.lanes)
        for time, colour in ((playhead.end, RAISED), (known, RULE), (playhead.time, SKY)):
            canvas.box(
                Rect(track.left, y - 2 * unit, self.x_of(time) - track.left, 4 * unit), colour
            )
        self._draw_swaps()
        canvas.discs((self.x_of(playhead.time), y), TEXT, 7)
        right, now = self._rect.right - 16 * unit, moment_in_words(self._fleet.clock, playhead.time)
        canvas.text(now, (right, y - 8 * unit), 14, TEXT, "midright", bold=True)
        detail = f"of {playhead.end:,}"
        if period := self._period:
            spent = duration(playhead.time * period)
            detail = f"{spent * (spent != now)} of {duration(playhead.end * period)}".strip()
        detail += f" · {playhead.label}" * interactive
        canvas.text(detail, (right, y + 10 * unit), 11, MUTED, "midright")

    def _draw_scale(self) -> None:
        """The ground with its shifts and ticks, which change only with the run's end."""
        canvas, unit, y = self._canvas, self._canvas.unit, self.track.centery
        if self._scale and self._scale[0] == self._playhead.end:
            canvas.surface.blit(self._scale[1], self._rect)
            return
        canvas.box(self._rect, PANEL)
        self._draw_shifts()
        for time, label in self._ticks():
            x = self.x_of(time)
            canvas.box(Rect(x, y + 4 * unit, 1, 4 * unit), MUTED)
            canvas.text(label, (x, y + 9 * unit), 10, MUTED, "midtop")
        self._scale = self._playhead.end, canvas.surface.subsurface(self._rect).copy()

    def _ticks(self) -> list[tuple[float, str]]:
        end, period = self._playhead.end, self._period
        if not period:
            return [(10**power, brief(10**power)) for power in range(1, len(str(end)))]
        step = round_time(end * period / 8)
        count = int(end * period / step + 1e-6)
        return [(tick * step / period, duration(tick * step)) for tick in range(1, count + 1)]

    def _draw_shifts(self) -> None:
        """As bands behind the track, while there are few enough to tell apart."""
        shift, end, unit = self._fleet.shift, self._playhead.end, self._canvas.unit
        if not (shift and self._period) or end * self._period > _MOST_SHIFTS * DAY:
            return
        for first, last in self._fleet.clock.shifts_until(shift, end):
            if first > end:
                return
            left, right = self.x_of(max(0, first - 1)), self.x_of(min(last, end))
            band = Rect(left, self.track.centery - 7 * unit, max(1, right - left), 14 * unit)
            self._canvas.box(band, RULE, 2)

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
            for lane, colour in zip(self._playhead.lanes, LANES, strict=False)
            for round, name in lane.history.controllers.items()
            if 1 < round <= self._playhead.end
        ]
        limit = self.track.right + 40 * unit
        for round, name, colour in sorted(swaps, reverse=True):
            x = self.x_of(round - 1)
            canvas.lines((x, y - 18 * unit), (x, y + 4 * unit), colour, 2)
            if (room := limit - x - 8 * unit) > 20 * unit:
                canvas.text(short_name(name), (x + 4 * unit, y - 14 * unit), 10, colour, room=room)
            limit = x
