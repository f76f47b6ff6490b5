"""From values at scattered points to a value at every node, and never through a wall."""

import logging

import numpy as np
from scipy.sparse import csr_array

from robot_gb.base.arrays import Floats, Ints, Mask, Sparse
from robot_gb.base.errors import InputError
from robot_gb.base.wording import counted
from robot_gb.graph.floor import WALL, Floor
from robot_gb.graph.world import World
from robot_gb.maps.places import on_map

_log = logging.getLogger("robot_gb")
_CANDIDATES = 6


def spread(points: Floats, values: Floats, world: World, source: object) -> Floats:
    """A node gets the average of the points beside it, or else the nearest value in sight.

    `points` are in metres, like `world.points`.
    """
    weights, groups = spreading(points, world, source)
    return np.asarray((weights @ values / weights.sum(axis=1))[groups])


def spreading(points: Floats, world: World, source: object) -> tuple[Sparse, Ints]:
    """Groups of points, as rows of ones, and the group whose average each node gets."""
    assert world.points is not None
    inside = on_map(world, points)
    if not inside.any():
        raise InputError(f"{source}: no point lies on the map; check the columns and units")
    if not inside.all():
        _log.info(f"{source}: left out {counted(int((~inside).sum()), 'point')} off the map.")
    count, numbers, points = len(points), np.flatnonzero(inside), points[inside]

    # Nodes that were left out still claim their points, so that a cut changes no average.
    nodes, distances, seen = _nearest(points, world.all_points, world.floor)
    reach = np.full(world.size + 1, world.cell or 0.0)
    np.maximum.at(reach, world.moves.indices, world.lengths)
    reach = np.where(seen, 1, 2) * reach[np.minimum(nodes, world.size)]  # nodes keep off walls
    beside = (nodes < world.size) & (distances <= reach)
    # Each node has a group, and after those come the groups of points on one spot.
    groups = np.full(world.size, np.nan)
    members: list[Ints] = []

    def average(chosen: Mask) -> Mask:
        members.append(np.c_[nodes[chosen], numbers[chosen]])
        groups[nodes[chosen]] = nodes[chosen]
        return np.bincount(nodes[chosen], minlength=world.size) > 0

    def look_round(chosen: Mask, floor: Floor | None) -> None:
        bare, first = np.flatnonzero(np.isnan(groups)), world.size + len(members) * count
        spots, spot_of_point = np.unique(points[chosen] @ [1, 1j], return_inverse=True)
        members.append(np.c_[first + spot_of_point, numbers[chosen]])
        assert world.points is not None
        nearest, _, found = _nearest(world.points[bare], np.c_[spots.real, spots.imag], floor)
        groups[bare[found]] = first + nearest[found]

    measured = average(beside & seen)
    if seen.any():
        look_round(seen, world.floor)
    if world.floor is not None and not seen.all():
        # A sensor on a wall or a shelf still speaks for a node that sees no other.
        mounted = beside & ~seen & ~_beyond_walls(world.floor, points)
        mounted[mounted] = np.isnan(groups[nodes[mounted]])
        measured |= average(mounted)
        if measured.any() and (hidden := int((~seen & ~mounted).sum())):
            _log.info(f"{source}: left out {counted(hidden, 'point')} that no node can see.")
    if not measured.any():
        look_round(seen if seen.any() else ~seen, None)
    elif (bare := np.isnan(groups)).any():
        groups[bare] = filled(np.where(measured, groups, np.nan), world)[bare]
    used, which = np.unique(groups.astype(np.int64), return_inverse=True)
    owners, owned = np.concatenate(members).T
    ones = csr_array((np.ones(len(owners)), (owners, owned)), (owners.max() + 1, count))
    return ones[used], which


def filled(means: Floats, world: World) -> Floats:
    """Each NaN is replaced by the nearest value along the map."""
    known = np.flatnonzero(~np.isnan(means))
    if len(known) == world.size:
        return means
    from scipy.sparse.csgraph import dijkstra

    nearest = dijkstra(world.distances(), False, known, True, min_only=True)[2]
    return np.where(np.isnan(means), means[nearest], means)


def _beyond_walls(floor: Floor, points: Floats) -> Mask:
    """The points from which the edge of the image can be reached without crossing a wall."""
    from scipy import ndimage

    parts, _ = ndimage.label(np.pad(floor.pixels != WALL, 1, constant_values=True))
    spots = (floor.to_pixels(points) + 1).clip(0, np.array(parts.shape[::-1]) - 1)
    columns, rows = spots.astype(np.int64).T
    return np.asarray(parts[rows, columns] == parts[0, 0])


def _nearest(sources: Floats, targets: Floats, floor: Floor | None) -> tuple[Ints, Floats, Mask]:
    """The nearest target that no wall hides, or else the nearest; how far; and whether in sight."""
    from scipy.spatial import KDTree

    tree = KDTree(targets, balanced_tree=False)
    distances, nearest = map(np.asarray, tree.query(sources))
    if floor is None:
        return nearest, distances, np.ones(len(sources), bool)
    from robot_gb.graph.clearance import visible

    spots, seen = floor.to_pixels(np.r_[sources, targets]), np.zeros(len(sources), bool)
    for rank in range(1, min(_CANDIDATES, len(targets)) + 1):
        hidden = np.flatnonzero(~seen)
        far, others = (np.ravel(column) for column in tree.query(sources[hidden], [rank]))
        clear = visible(floor, spots, np.c_[hidden, len(sources) + others])
        found = hidden[clear]
        nearest[found], distances[found], seen[found] = others[clear], far[clear], True
    return nearest, distances, seen
