"""The robots on the map: where each is along its road, its trail, and its charge."""

import numpy as np

from robot_gb.base.arrays import Floats
from robot_gb.graph.courses import Courses
from robot_gb.graph.lines import straight_lengths
from robot_gb.rewards.observation import DOCK, LOST
from robot_gb_sim.viewer.camera import Camera
from robot_gb_sim.viewer.canvas import Canvas
from robot_gb_sim.viewer.scene import Robots
from robot_gb_sim.viewer.style import BLACK, ROAD, TEXT, WHITE, Colours, faded
from robot_gb_sim.viewer.symbols import CROSS, SHADOW, draw_charges, draw_robots

_MOST_NUMBERED = 12


class TeamView:
    """All trails are one line, so that a hundred robots take as few calls as one."""

    def __init__(self, courses: Courses, robots: Robots) -> None:
        self._robots = robots
        line, stops = courses.path(robots.trails.ravel())
        places = stops.reshape(len(robots), -1)
        along = np.r_[0, straight_lengths(line[:-1], line[1:]).cumsum()]
        first, left, last = along[places[:, [0, -min(2, places.shape[1]), -1]]].T
        reached = left + robots.arrived * (last - left)
        behind = np.maximum(first, reached - 1e-8 * along[-1])
        self.points, before = (
            np.column_stack([np.interp(each, along, axis) for axis in line.T])
            for each in (reached, behind)
        )
        self._headings = (self.points - before) * (1, -1)
        corners = np.arange(len(line))
        owners = places[:, 0].searchsorted(corners, "right") - 1
        self._line = np.where((along > reached[owners])[:, None], self.points[owners], line)
        self._pieces = np.flatnonzero((corners < places[owners, -1]) & (along < reached[owners]))
        self._owners = owners = owners[self._pieces]
        self._freshness = (self._pieces + 1 - places[owners, 0]) / np.ptp(places, axis=1)[owners]

    def draw_trails(self, canvas: Canvas, camera: Camera, colours: Colours) -> None:
        line = camera.to_screen(self._line)
        starts, ends = line[self._pieces], line[self._pieces + 1]
        if len(colours) == 1:
            canvas.lines(starts, ends, faded(WHITE, 0.05 + 0.7 * self._freshness), 1.8)
        else:
            canvas.lines(starts, ends, faded(BLACK, 0.4 * self._freshness), 3.6)
            canvas.lines(starts, ends, faded(colours[self._owners], 0.2 + 0.8 * self._freshness), 2)

    def draw_robots(
        self, canvas: Canvas, camera: Camera, colours: Colours, radius: float, chosen: int
    ) -> None:
        robots, places = self._robots, camera.to_screen(self.points)
        lost, team = robots.states == LOST, len(robots) > 1
        colours = np.where(lost, np.uint32(ROAD), colours)
        headings = self._headings * (robots.states < DOCK)[:, None]
        own = np.arange(len(robots)) == chosen
        for group in (~own, own) if team else (own,):  # the chosen one on top
            size = radius if group is own or len(robots) <= _MOST_NUMBERED else 0.7 * radius
            draw_robots(canvas, places[group], headings[group], size, colours[group])
            if robots.charges is not None:
                below = places[group & ~lost] + (0, (size + 6) * canvas.unit)
                draw_charges(canvas, below, robots.charges[group & ~lost], 2 * size)
        if not team:
            return
        CROSS.draw(canvas, places[lost], 0.6 * radius)
        canvas.rings(places[chosen], SHADOW, radius + 3, 3)
        canvas.rings(places[chosen], colours[chosen], radius + 3, 1.6)
        taken: list[Floats] = []
        for robot in (chosen, *range(len(robots) if len(robots) <= _MOST_NUMBERED else 0)):
            place = places[robot] + (0, -(radius + 11) * canvas.unit)
            crowded = any(np.abs(place - other).max() < 10 * canvas.unit for other in taken)
            if not crowded and camera.sees(place, place):
                canvas.text(str(robot), tuple(place), 12, TEXT, "center", bold=True, halo=True)
                taken.append(place)
