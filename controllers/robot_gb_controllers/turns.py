"""Where a route over a floor turns. A real robot loses seconds each time."""

import numpy as np

from robot_gb.base.arrays import Floats, Indices, read_only
from robot_gb.base.jit import inlined, kernel
from robot_gb.graph.edges import NO_EDGE, Edges
from robot_gb.graph.world import World

_STRAIGHT = 0.95  # the squared cosine of 13 degrees


def lane_points(world: World) -> Floats:
    """The positions that `turns` goes by. Only a floor has lanes, so elsewhere there are none."""
    if world.cell is None or world.points is None:
        return read_only(np.zeros((0, 2)))
    return world.points


@inlined
def turns(points: Floats, before: int, node: int, after: int) -> int:
    """1 if the heading changes at `node`, else 0. A robot that stood still may go any way."""
    if len(points) == 0:
        return 0
    in_x, in_y = points[node, 0] - points[before, 0], points[node, 1] - points[before, 1]
    out_x, out_y = points[after, 0] - points[node, 0], points[after, 1] - points[node, 1]
    along = in_x * out_x + in_y * out_y
    return int(along * abs(along) < _STRAIGHT * (in_x**2 + in_y**2) * (out_x**2 + out_y**2))


@kernel
def straight_edges(moves: Edges, points: Floats) -> Indices:
    """For each edge, the one that follows it without a turn, or `NO_EDGE`. Empty without lanes."""
    indptr, indices = moves
    straight = np.full(len(indices) if len(points) else 0, NO_EDGE, np.int32)
    for before in range(len(points)):
        for edge in range(indptr[before], indptr[before + 1]):
            node = indices[edge]
            for onward in range(indptr[node], indptr[node + 1]):
                if not turns(points, before, node, indices[onward]):
                    straight[edge] = onward
    return straight
