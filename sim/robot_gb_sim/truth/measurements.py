"""A user's own measurements as the true mean of each node."""

import logging
from pathlib import Path

import numpy as np

from robot_gb.base import limits
from robot_gb.base.arrays import Floats, Ints, Mask
from robot_gb.base.errors import InputError
from robot_gb.files.tables import Table, read_table
from robot_gb.files.text import ending
from robot_gb.graph.floor import Floor
from robot_gb.graph.geography import to_points, to_xy
from robot_gb.graph.node_tables import node_values
from robot_gb.graph.world import World
from robot_gb.maps.formats import PICTURE_ENDINGS
from robot_gb.maps.places import on_map

_log = logging.getLogger("robot_gb")
_BY_NODE, _BY_XY, _BY_DEGREES = ("node", "mean"), ("x", "y", "value"), ("lon", "lat", "value")
_CANDIDATES = 6


def read_means(
    path: str | Path,
    world: World,
    value_range: tuple[float, float] | None,
    column: str | None = None,
) -> Floats:
    """A mean per node in the user's units, which lie in `value_range` (0 to 1 if None).

    The file is a table of `node,mean`, a table of points (`x,y,value` or `lon,lat,value`), or a
    grey image of the whole map, in which black is the bottom of the range and white the top.
    """
    low, high = value_range or (0.0, 1.0)
    if ending(Path(path)) in PICTURE_ENDINGS:
        return np.clip(low + (high - low) * _greys_at_nodes(Path(path), world), low, high)
    # On a geographic map, x and y may be some other frame's.
    by_position = (_BY_DEGREES, _BY_XY) if world.projection else (_BY_XY, _BY_DEGREES)
    table = read_table(path, *by_position, _BY_NODE)
    values = table.numbers(table.layout[-1])
    if len(bad := np.flatnonzero((values < low) | (values > high))):
        raise table.error(
            bad[0],
            f"{values[bad[0]]:g} is outside the rewards' range, {low:g} to {high:g}; set "
            f"rewards.range to hold every value, from {values.min():g} to {values.max():g}",
        )
    # Beside positions, a column `id` numbers the measurements, and only `node` names nodes.
    placed = table.layout != _BY_NODE and world.points is not None
    if "node" in table.headings or (table.has("node") and not placed):
        return node_values(table, world, "mean")
    return np.clip(_spread(table, values, world), low, high)  # a mean can round past its values


def _spread(table: Table, values: Floats, world: World) -> Floats:
    """A node gets the average of the points beside it, or else the nearest point's value."""
    points = _points(table, world)
    assert world.points is not None
    inside = on_map(world, points)
    if not inside.any():
        raise InputError(f"{table.path}: no point lies on the map; check the columns and units")
    if not inside.all():
        _log.info(f"{table.path}: left out {(~inside).sum():,} points that lie off the map.")
    points, values = points[inside], values[inside]

    # Nodes that were left out still claim their points, so that a cut changes no average.
    nodes, distances, _ = _nearest(points, world.all_points, world.floor)
    reach = np.full(world.size + 1, world.cell or 0.0)
    np.maximum.at(reach, world.moves.indices, world.lengths)
    beside = (nodes < world.size) & (distances <= reach[np.minimum(nodes, world.size)])
    counts = np.bincount(nodes[beside], minlength=world.size)
    means = np.bincount(nodes[beside], values[beside], world.size) / np.maximum(counts, 1)

    bare = np.flatnonzero(counts == 0)
    spots, spot_of_point = np.unique(points @ [1, 1j], return_inverse=True)
    spot_values = np.bincount(spot_of_point, values) / np.bincount(spot_of_point)
    nearest, _, seen = _nearest(world.points[bare], np.c_[spots.real, spots.imag], world.floor)
    means[bare] = spot_values[nearest]
    if not seen.all() and counts.any():
        means[bare[~seen]] = means[_nearest_along_map(world, counts > 0)[bare[~seen]]]
    return means


def _points(table: Table, world: World) -> Floats:
    if world.points is None:
        raise InputError(f"{table.path}: the map has no coordinates; give a table of node,mean")
    if table.layout == _BY_DEGREES and world.projection is None:
        raise InputError(f"{table.path}: the map is not geographic; give x,y,value in its metres")
    bounds = (360, 90) if world.projection else (limits.MAX_METRES, limits.MAX_METRES)
    axes = zip(table.layout, bounds, strict=False)
    return to_points(world, np.column_stack([table.numbers(axis, -b, b) for axis, b in axes]))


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


def _nearest_along_map(world: World, measured: Mask) -> Ints:
    from scipy.sparse.csgraph import dijkstra

    found = dijkstra(world.distances(), False, np.flatnonzero(measured), True, min_only=True)
    return np.asarray(found[2], np.int64)


def _greys_at_nodes(path: Path, world: World) -> Floats:
    """From 0 to 1. The image is stretched over the floor, or else over the nodes' bounds."""
    from robot_gb.maps.floors.images import read_greys

    if world.points is None or world.xy is None:
        raise InputError(f"{path}: the map has no coordinates to lay it over; use node,mean rows")
    if world.floor is not None:
        shares = world.floor.to_pixels(world.points) / world.floor.pixels.shape[::-1]
    else:
        whole = np.r_[world.xy, to_xy(world, world.all_points[world.size :])]
        span = np.ptp(whole, axis=0)
        shares = (world.xy - whole.min(axis=0)) / np.where(span > 0, span, 1)
    image, opaque = read_greys(path, upright=True)
    size = np.array(image.size)
    columns, rows = np.clip(shares * size, 0, size - 1).astype(np.int64).T
    under = size[1] - 1 - rows, columns
    greys: Floats = np.asarray(image)[under] / 255
    return greys if opaque is None else greys * np.asarray(opaque)[under]
