"""From positions in the ROS frame to nodes."""

import numpy as np
from scipy.spatial import KDTree

from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.errors import InputError
from robot_gb.graph.world import OFF_MAP, World


class Places:
    def __init__(self, world: World) -> None:
        if world.points is None:
            raise InputError(
                "map: has no coordinates, so a robot cannot be told where to go; give its nodes "
                "x and y, or use ros.lock_step:=true"
            )
        self.points = world.points
        self.floor, self._cell = world.floor, world.cell or 0.0
        gone = gone_nodes(world)
        self.gone = frozenset(gone.tolist())
        self._nodes = np.setdiff1d(np.arange(world.size), gone)
        self._tree = KDTree(self.points[self._nodes])
        self._around: dict[int, list[int]] = {}
        self._reach = world.reach()

    def find(self, points: Floats, slack: float = 0.0) -> Ints:
        """The node nearest to each finite point, or `OFF_MAP`."""
        distances, found = self._tree.query(points)
        nodes = self._nodes.take(found, mode="clip")
        near = distances <= self._reach[nodes] + slack
        if self.floor is not None and not slack:
            pixels = self.floor.to_pixels(points)
            near &= ((pixels >= 0) & (pixels <= self.floor.pixels.shape[::-1])).all(axis=1)
        return np.where(near, nodes, OFF_MAP)

    def nearest(self, point: Floats) -> int:
        return int(self._nodes[self._tree.query(point)[1]])

    def near(self, doubt: float) -> float:
        """How close a robot must come to a node to have been there. On a grid, its cell will do."""
        return max(doubt, 0.75 * self._cell)

    def around(self, node: int) -> list[int]:
        """The eight nodes nearest to this one, leaving out any at its very position."""
        if node not in self._around:
            distances, found = map(np.asarray, self._tree.query(self.points[node], range(1, 10)))
            others = found[(distances > 0) & np.isfinite(distances)]
            self._around[node] = self._nodes[others].tolist()
        return self._around[node]

    def depth(self, node: int, points: Floats) -> Floats:
        """How far inside the node's cell each point is: the ground that is nearest to that node."""
        spokes = self.points[self.around(node)] - self.points[node]
        lengths = np.hypot(*spokes.T)
        room = lengths / 2 - (points - self.points[node]) @ spokes.T / lengths
        return np.asarray(room.min(axis=1, initial=np.inf))


def gone_nodes(world: World) -> Ints:
    """Those that a later edition of the map has taken away. They stay in the log, without edges."""
    return np.flatnonzero((np.diff(world.moves.indptr) == 0) & (world.size > 1))


def distance_to_line(point: Floats, corners: Floats) -> float:
    """How far `point` is from the line through `corners`, of which there are two or more."""
    steps, offsets = np.diff(corners, axis=0), point - corners[:-1]
    shares = (offsets * steps).sum(axis=1) / np.maximum((steps * steps).sum(axis=1), 1e-18)
    return float(np.hypot(*(offsets - shares.clip(0, 1)[:, None] * steps).T).min())
