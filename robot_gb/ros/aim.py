"""Where to put a goal, so that a robot which stops short of it comes to rest in the right cell."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats
from robot_gb.graph.clearance import drivable
from robot_gb.ros.places import Places

ROOMY = 0.2  # metres inside a cell
_SHUNNED = 0.1  # metres round a goal that failed
_DIRECTIONS = np.exp(2j * np.pi * np.arange(24) / 24)


class Shot(NamedTuple):
    goal: Floats
    depth: float
    """How many metres inside the node's cell the robot should stop; negative if outside it."""


class Aim:
    """A goal lies beyond its node by up to the tolerance, or to one side where a wall is there."""

    def __init__(self, places: Places, radius: float) -> None:
        self._places, self._radius = places, radius

    def at(
        self,
        node: int,
        origin: Floats,
        shortfall: float,
        closed: Collection[int] = (),
        failed: Sequence[Floats] = (),
        enough: float = ROOMY,
    ) -> Shot:
        """The best goal for a robot that drives straight from `origin`.

        None leaves its node for the sake of more than `enough` metres inside the cell.
        """
        places = self._places
        centre = places.points[node]
        ahead = complex(*(centre - origin))
        rays = _DIRECTIONS * (ahead / abs(ahead) if ahead else 1)
        offsets = np.r_[0, np.outer(np.linspace(0.05, 1.6, 32) * shortfall, rays).ravel()]
        goals = centre + np.column_stack((offsets.real, offsets.imag))
        ways = goals - origin
        lengths = np.maximum(np.hypot(*ways.T), 1e-9)
        stops = origin + ways * (1 - shortfall / lengths).clip(0)[:, None]
        depths = places.depth(node, stops)
        scores = np.minimum(depths, enough) - 0.02 * np.abs(offsets)
        for goal in failed:
            scores[np.hypot(*(goals - goal).T) < _SHUNNED] -= 10
        usable = np.ones(len(goals), bool)
        if closed:
            usable &= ~np.isin(places.find(goals, 1.0), list(closed))
        if (floor := places.floor) is not None:
            pairs = np.column_stack((np.zeros(len(goals)), np.arange(len(goals))))
            usable &= drivable(
                floor, floor.to_pixels(goals), pairs, self._radius / floor.resolution
            )
        usable[0] = True
        best = np.where(usable, scores, -np.inf).argmax()
        return Shot(goals[best], float(depths[best]))

    def run_up(self, node: int, shortfall: float, closed: Collection[int]) -> tuple[int, float]:
        """The node nearby from which the robot gets deepest into this one's cell, and how deep."""
        points = self._places.points
        others = [
            other
            for other in self._places.around(node)
            if other not in closed and self.is_clear(points[other], points[node])
        ]
        depths = {other: self.at(node, points[other], shortfall, closed).depth for other in others}
        return max(depths.items(), key=lambda item: item[1], default=(node, -np.inf))

    def is_clear(self, start: Floats, end: Floats) -> bool:
        """Whether a robot can go straight there. It may stand nearer to a wall than it should."""
        if (floor := self._places.floor) is None:
            return True
        spots = floor.to_pixels(np.array([start, end]))
        return bool(drivable(floor, spots, [(0, 1)], self._radius / 2 / floor.resolution)[0])
