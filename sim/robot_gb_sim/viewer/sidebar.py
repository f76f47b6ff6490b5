"""The panel beside the map: the score, the robots, the controller's reasons, and the legend."""

from collections.abc import Sequence

import numpy as np
from pygame import Rect

from robot_gb.base.wording import counted, figure, metres
from robot_gb_sim.viewer import captions, roster
from robot_gb_sim.viewer.canvas import Canvas
from robot_gb_sim.viewer.chart import draw_chart
from robot_gb_sim.viewer.cleaning import cleaning_figures
from robot_gb_sim.viewer.layers import Layer
from robot_gb_sim.viewer.legend import Legend
from robot_gb_sim.viewer.notes import MEANINGS
from robot_gb_sim.viewer.place_names import place_name
from robot_gb_sim.viewer.playback import Playback
from robot_gb_sim.viewer.scene import Scene
from robot_gb_sim.viewer.style import LANES, MUTED, PANEL, RAISED, TEXT, robot_colours
from robot_gb_sim.viewer.symbols import symbols_for

WIDTH = 310
_DOING = 44  # the height of the sentence on what the robot is doing


class Sidebar:
    """Writes downwards from the top; the legend has the bottom."""

    def __init__(self, canvas: Canvas, rect: Rect, lanes: Sequence[Playback]) -> None:
        self._canvas, self._rect, self._lanes = canvas, rect, lanes
        self._inner = rect.inflate(-32 * canvas.unit, -20 * canvas.unit)
        self._mission = mission = lanes[0].run.mission
        self._model, self._legend = mission.model, Legend(mission)
        self._floor = self._inner.bottom - self._legend.height * canvas.unit
        self._has_roster = bool({"robot", "state"} & {*mission.fleet.columns})
        self._caveat, self._y = lanes[0].run.caveat, 0.0
        self.rows: dict[int, Rect] = {}
        """Where each listed robot was last drawn."""

    def draw(self, scenes: Sequence[Scene], chosen: int, layer: Layer, thinned: bool) -> None:
        canvas, inner, scene = self._canvas, self._inner, scenes[chosen]
        canvas.box(self._rect, PANEL)
        self._y = inner.top
        self._draw_score(scenes)
        self._paragraph(self._caveat, 11, MUTED, 1)
        self._rule(self._y + 6 * canvas.unit)
        self._y += 14 * canvas.unit
        self._draw_reasons(scene, chosen)
        self._rule(self._floor - 8 * canvas.unit)
        place = Rect(inner.left, self._floor, inner.w, inner.bottom - self._floor)
        colour = int(robot_colours(len(scene.robots), chosen)[scene.robot])
        self._legend.draw(canvas, place, layer, scene, colour, thinned)

    def _draw_score(self, scenes: Sequence[Scene]) -> None:
        canvas, inner, lanes = self._canvas, self._inner, self._lanes
        curves = [lane.curve(scene) for lane, scene in zip(lanes, scenes, strict=True)]
        period = self._mission.fleet.clock.period
        title, meaning = "Reward", "collected so far"
        if lanes[0].has_regret:
            model = self._model
            title, meaning = model.words.score.capitalize(), model.words.score_meaning
            if period:
                meaning = meaning.replace("the rounds", "time")
            curves = [(at, model.shown(sums, np.ceil(at).astype(np.int64))) for at, sums in curves]
        scores = [figure(values[-1]) for _, values in curves]
        y = self._next(26)
        canvas.text(title, (inner.left, y), 16, bold=True)
        canvas.text(meaning, (inner.left, self._next(16)), 11, MUTED)
        if len(scenes) == 1:
            canvas.text(scores[0], (inner.right, y), 20, LANES[0], "midright", bold=True)
        height: float = 88 if self._has_roster else 120 if len(scenes) == 1 else 112
        height += 0.3 * max(0, inner.h / canvas.unit - 610)
        chart = Rect(inner.left, self._y + 6 * canvas.unit, inner.w, height * canvas.unit)
        swaps = [[round for round in lane.history.controllers if round > 1] for lane in lanes]
        draw_chart(canvas, chart, curves, swaps, max(lane.end for lane in lanes), period)
        self._y = chart.bottom
        if len(scenes) > 1:
            for scene, score, colour in zip(scenes, scores, LANES, strict=False):
                self._pair(captions.short_name(scene.controller), score, colour, colour)
            return
        scene = scenes[0]
        if lanes[0].has_regret:
            self._pair(self._model.words.reward, figure(scene.reward))
        measured = lanes[0].run.world.points is not None
        driven = metres(scene.distance) if measured else counted(round(scene.distance), "move")
        self._pair("driven", driven)
        if self._model.words.stock:
            for row in cleaning_figures(self._mission, scene):
                self._pair(*row)

    def _draw_roster(self, scene: Scene, lane: int) -> None:
        unit, inner, count = self._canvas.unit, self._inner, len(scene.robots)
        room = max(1, int(((self._floor - self._y) / unit - _DOING - 8) // roster.ROW))
        if count > room:
            self._paragraph(roster.head_count(scene.robots), 12, MUTED, 1)
            self._y += 2 * unit
            room = min(max(1, room - 1), 3)
        place = Rect(inner.left, self._y, inner.w, 0)
        self.rows = roster.draw_roster(self._canvas, place, scene, robot_colours(count, lane), room)
        self._y += len(self.rows) * roster.ROW * unit

    def _draw_reasons(self, scene: Scene, lane: int) -> None:
        canvas, inner, unit = self._canvas, self._inner, self._canvas.unit
        name, world = captions.short_name(scene.controller), self._mission.world
        canvas.text(name, (inner.left, self._next(24)), 16, LANES[lane], bold=True, room=inner.w)
        if self._has_roster:
            self._draw_roster(scene, lane)
        elif len(self._lanes) == 1:
            self._paragraph(captions.method(scene.controller), 11, MUTED, 3)
        below = self._y + _DOING * unit  # what follows must not jump as this sentence changes
        self._y += 5 * unit
        self._paragraph(captions.doing(self._mission, scene), 13, TEXT, 2)
        self._y = below
        for name, symbol in symbols_for(scene.notes.marks).items():
            if not self._has_room(18):
                break
            nodes, y, left = scene.notes.marks[name], self._next(18), inner.left + 24 * unit
            which = place_name(world, nodes[0]) if len(nodes) == 1 else counted(len(nodes), "node")
            which = f"all {which}" if len(nodes) == world.size > 1 else which
            symbol.draw(canvas, np.array([inner.left + 8 * unit, y]), 6)
            canvas.text(f"{name}: {which}", (left, y), 12, room=inner.right - left)
            if name in MEANINGS and self._has_room(15):
                canvas.text(MEANINGS[name], (left, self._next(15)), 11, MUTED)
        for name, text in scene.notes.texts.items():
            if self._has_room(18):
                self._pair(name, text)

    def _pair(self, name: str, value: str, left: int = MUTED, right: int = TEXT) -> None:
        canvas, inner, y = self._canvas, self._inner, self._next(18)
        used = canvas.text(name, (inner.left, y), 12, left, room=inner.w * 0.6)
        room = inner.w - used.w - 10 * canvas.unit
        canvas.text(value, (inner.right, y), 12, right, "midright", room=room)

    def _paragraph(self, text: str, size: float, colour: int, most_lines: int) -> None:
        inner = self._inner
        lines = self._canvas.wrap(text, inner.w, size)
        for line in filter(None, [*lines[: most_lines - 1], " ".join(lines[most_lines - 1 :])]):
            self._canvas.text(line, (inner.left, self._next(size + 4)), size, colour, room=inner.w)

    def _next(self, height: float) -> float:
        """Take a line of this height, and give its middle."""
        self._y += height * self._canvas.unit
        return self._y - height * self._canvas.unit / 2

    def _has_room(self, height: float) -> bool:
        return self._y + (height + 8) * self._canvas.unit <= self._floor

    def _rule(self, y: float) -> None:
        self._canvas.box(Rect(self._inner.left, y, self._inner.w, 1), RAISED)
