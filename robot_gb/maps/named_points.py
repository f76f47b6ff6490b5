"""A named point in a file of shapes, such as `dock`, names the node nearest to it."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from robot_gb.base.arrays import Floats
from robot_gb.graph.clearance import drivable
from robot_gb.graph.world import World
from robot_gb.maps.places import on_map

_CANDIDATES = 16


def with_named_points(world: World, names: Sequence[str], points: Floats, source: object) -> World:
    """Each takes a node of its own, and on a floor one that no wall hides from it."""
    if not any(names):
        return world
    assert world.points is not None
    ranks = list(range(1, min(_CANDIDATES, world.size) + 1))
    nearest = np.asarray(KDTree(world.points, balanced_tree=False).query(points, ranks)[1])
    rooms, taken, lost = list(world.rooms or [""] * world.size), set[int](), []
    for name, point, nodes, near in zip(names, points, nearest, on_map(world, points), strict=True):
        if near and world.floor is not None:
            spots = world.floor.to_pixels(np.r_[world.points[nodes], [point]])
            pairs = [(spot, len(nodes)) for spot in range(len(nodes))]
            nodes = nodes[np.argsort(~drivable(world.floor, spots, pairs, 0), kind="stable")]
        node = next((node for node in nodes.tolist() if node not in taken), None)
        if name and near and node is not None:
            rooms[node] = name
            taken.add(node)
        elif name:
            lost.append(name)
    if lost:
        logging.getLogger("robot_gb").info(
            f"{source}: found no node near the point {lost[0]!r:.40}"
            + f" and {len(lost) - 1:,} more" * (len(lost) > 1)
            + "."
        )
    return replace(world, rooms=rooms)
