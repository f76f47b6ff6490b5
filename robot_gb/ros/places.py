"""From positions in the ROS frame to nodes."""

import numpy as np
from scipy.spatial import KDTree

from robot_gb.base.arrays import Floats, Ints, row_of_entries
from robot_gb.base.errors import InputError
from robot_gb.graph.world import World

OFF_MAP = -1


class Places:
    def __init__(self, world: World) -> None:
        if world.points is None:
            raise InputError(
                "map: has no coordinates, so a robot cannot be told where to go; give its nodes "
                "x and y, or use ros.lock_step:=true"
            )
        self.points = world.points
        self._floor = world.floor
        self._tree = KDTree(self.points)
        # How far from a node a position may be and still belong to it.
        self._reach = np.full(world.size, world.cell or 0.0)
        if world.cell is None:
            for ends in row_of_entries(world.moves), world.moves.indices:
                np.maximum.at(self._reach, ends, world.lengths)

    def find(self, points: Floats, slack: float = 0.0) -> Ints:
        """The node nearest to each finite point, or `OFF_MAP`."""
        distances, nodes = self._tree.query(points)
        near = distances <= self._reach.take(nodes, mode="clip") + slack
        if self._floor is not None and not slack:
            pixels = self._floor.to_pixels(points)
            near &= ((pixels >= 0) & (pixels <= self._floor.pixels.shape[::-1])).all(axis=1)
        return np.where(near, nodes, OFF_MAP)

    def nearest(self, point: Floats) -> int:
        return int(self._tree.query(point)[1])


def distance_to_line(point: Floats, corners: Floats) -> float:
    """How far `point` is from the line through `corners`, of which there are two or more."""
    steps, offsets = np.diff(corners, axis=0), point - corners[:-1]
    shares = (offsets * steps).sum(axis=1) / np.maximum((steps * steps).sum(axis=1), 1e-18)
    return float(np.hypot(*(offsets - shares.clip(0, 1)[:, None] * steps).T).min())
