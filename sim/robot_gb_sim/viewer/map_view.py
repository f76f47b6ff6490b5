"""One pane: the map, and on it the robots, and what one of them senses and means to do."""

from dataclasses import replace

import numpy as np
from pygame import Rect

from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.wording import metres
from robot_gb.control.mission import Mission
from robot_gb.graph.courses import split_line
from robot_gb.rewards.observation import DOCK
from robot_gb_sim.viewer import place_names
from robot_gb_sim.viewer.camera import Camera
from robot_gb_sim.viewer.canvas import Canvas, Size
from robot_gb_sim.viewer.ground import Ground, GroundView
from robot_gb_sim.viewer.layers import CHANCES, SENSING, Layer
from robot_gb_sim.viewer.scene import Scene
from robot_gb_sim.viewer.style import (
    BACKGROUND,
    TEXT,
    WHITE,
    faded,
    robot_colours,
    round_up,
    within,
)
from robot_gb_sim.viewer.symbols import BEST, HOME, SHADOW, symbols_for
from robot_gb_sim.viewer.team_view import TeamView

_MOST_RAYS = 200
_TOUR_SHOWN = 30  # a whole tour would hide the map


class MapView:
    def __init__(self, mission: Mission, size: Size, sensor_radius: float | None = None) -> None:
        self.ground = ground = Ground(mission)
        self.canvas = Canvas(size)
        self.camera = Camera.fitting(ground.extent, 1.2 * ground.spacing, size)
        self.showing_notes = True
        self._home = self.camera
        self._sensor_radius = sensor_radius
        self._docks = np.unique(np.array(mission.fleet.docks, np.int64))
        self._names = place_names.PlaceNames(ground)
        self._view: GroundView | None = None
        self._written: list[tuple[str, Rect]] = []
        self._marked: dict[str, tuple[Ints, Floats]] = {}

    def resize(self, size: Size, unit: float) -> None:
        self.canvas = Canvas(size, unit)
        self.camera, self._view = replace(self.camera, size=size), None

    def fit(self) -> None:
        self.camera = replace(self._home, size=self.camera.size)

    @property
    def view(self) -> GroundView:
        if self._view is None or self._view.camera != self.camera:
            self._view = GroundView(self.ground, self.camera, self.canvas.unit)
            self._written, self._marked = self._names.arrange(self.canvas, self._view), {}
        return self._view

    def robot_point(self, scene: Scene) -> Floats:
        return np.asarray(TeamView(self.ground.courses, scene.robots).points[scene.robot])

    def robot_at(self, scene: Scene, pixel: tuple[int, int]) -> int | None:
        places = self.camera.to_screen(TeamView(self.ground.courses, scene.robots).points)
        distances = np.hypot(*(places - pixel).T) / self.canvas.unit
        return int(distances.argmin()) if distances.min() <= self._robot_radius + 3 else None

    def draw(self, scene: Scene, layer: Layer, lane: int = 0, pointed: int | None = None) -> Canvas:
        canvas, view, size = self.canvas, self.view, self._robot_radius
        view.draw(canvas, layer, scene)
        team = TeamView(self.ground.courses, scene.robots)
        colours = robot_colours(len(scene.robots), lane)
        if layer is SENSING:
            self._draw_chances(scene.node if pointed is None else pointed)
        self._draw_marks(scene, size, several=True)
        for name, rect in self._written:
            canvas.text(name, rect.center, place_names.SIZE, TEXT, "center", halo=True)
        team.draw_trails(canvas, self.camera, colours)
        if scene.state < DOCK:
            self._draw_sensor(scene, self.camera.to_screen(team.points[scene.robot]))
            self._draw_route(scene, int(colours[scene.robot]))
        HOME.draw(canvas, view.places[self._docks], size + 3 if len(self._docks) < 13 else size)
        if scene.best is not None:
            BEST.draw(canvas, view.places[scene.best], size + 1)
        self._draw_marks(scene, size, several=False)
        team.draw_robots(canvas, self.camera, colours, size, scene.robot)
        if pointed is not None:
            self._draw_reach(pointed)
            canvas.rings(view.places[pointed], WHITE, size, 1.5)
        self._draw_scale_bar()
        return canvas

    @property
    def _robot_radius(self) -> float:
        return within(0.5 * self.view.gap, 7, 16)

    def _draw_sensor(self, scene: Scene, robot: Floats) -> None:
        canvas, view = self.canvas, self.view
        if self._sensor_radius:
            reach = self._sensor_radius * self.camera.scale / canvas.unit
            if reach < 2000:
                canvas.rings(robot, faded(WHITE, 0.45), reach, 1)
        if scene.robots.arrived[scene.robot] == 1 or self.ground.mission.travel is None:
            self._draw_reach(scene.node)
        every = 1 + len(scene.detected) // _MOST_RAYS
        share = np.broadcast_to(scene.detected_share, len(scene.detected))[::every].clip(0, 1)
        places = view.places[scene.detected[::every]]
        canvas.lines(robot, places, faded(WHITE, 0.35 * share), 0.8)
        canvas.discs(places, faded(WHITE, share), within(view.gap / 9, 0.8, 3))

    def _draw_chances(self, node: int) -> None:
        """One row of P, which the web of all rows would hide."""
        view, detection = self.view, self.ground.mission.detection
        row = slice(*detection.indptr[node : node + 2])
        colours = CHANCES.colours(detection.data[row])
        self.canvas.discs(view.places[detection.indices[row]], colours, view.radius)

    def _draw_reach(self, node: int) -> None:
        view = self.view
        if view.gap > 6:
            places = view.places[view.visible(self.ground.mission.in_view(node).astype(np.int64))]
            self.canvas.rings(places, faded(WHITE, 0.5), within(view.gap / 7, 2, 4.5), 0.8)

    def _draw_route(self, scene: Scene, colour: int) -> None:
        if not len(scene.route) and scene.robots.arrived[scene.robot] == 1:
            return
        touring = scene.tour_left or len(scene.route) > len(self.ground.points) / 2
        nodes = np.append(scene.node, scene.route[: _TOUR_SHOWN if touring else None])
        courses, robots = self.ground.courses, scene.robots
        move = courses.path(robots.trails[scene.robot, -2:])[0]
        ahead = split_line(move, robots.arrived[scene.robot])[1]
        points = self.camera.to_screen(np.r_[ahead, courses.path(nodes)[0][1:]])
        self.canvas.path(points, SHADOW, 4.6)
        self.canvas.path(points, colour, 2.6)

    def _draw_marks(self, scene: Scene, size: float, several: bool) -> None:
        view = self.view
        for name, symbol in symbols_for(scene.notes.marks if self.showing_notes else ()).items():
            nodes = scene.notes.marks[name]
            if (len(nodes) > 1) != several or len(nodes) == len(view.places) > 1:
                continue
            if name not in self._marked or self._marked[name][0] is not nodes:
                self._marked[name] = nodes, view.places[view.visible(nodes, 8 * view.unit)]
            places = self._marked[name][1]
            if not several:
                symbol.draw(self.canvas, places, size + 5)
            elif self.ground.tiled:
                radius = within(0.33 * view.gap, 1.5 if len(places) > 300 else 4, 12)
                symbol.draw(self.canvas, places, radius, slight=True)
            else:  # round each disc or beside it, since its colour must show
                aside = view.radius * view.unit * (symbol.shape == "dot")
                symbol.draw(
                    self.canvas, np.add(places, (aside, -aside)), view.radius + 2, slight=True
                )

    def _draw_scale_bar(self) -> None:
        if self.ground.world.points is None:
            return
        canvas, unit = self.canvas, self.canvas.unit
        length = round_up(45 * unit / self.camera.scale)
        left, base = 16 * unit, canvas.rect.bottom - 12 * unit
        right, top = left + length * self.camera.scale, base - 5 * unit
        corners = [(left, top + 2), (left, base), (right, base), (right, top + 2)]
        canvas.lines((left, top), (right, top), faded(BACKGROUND, 0.8), 22)
        canvas.path(corners, TEXT, 1.5)
        canvas.text(metres(length), ((left + right) / 2, base - 1), 11, TEXT, "midbottom")
