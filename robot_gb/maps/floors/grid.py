"""From a floor to G_c: a node wherever the robot fits on a cell's centre."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from robot_gb.base.arrays import Floats, Ints, Mask
from robot_gb.base.errors import InputError
from robot_gb.base.limits import MAX_NODES
from robot_gb.graph.clearance import drivable, roomy_pixels
from robot_gb.graph.floor import FREE, Floor
from robot_gb.graph.geography import Frame, to_xy
from robot_gb.graph.world import World
from robot_gb.maps.floors.passages import open_passages
from robot_gb.maps.settings import MapSettings

if TYPE_CHECKING:
    from robot_gb.maps.shapes.zones import Zones

CELL = 0.4
ROBOT_RADIUS = 0.15
# `CELL` suits any building. Larger grounds get a cell that leaves a map of a handy size.
_MOST_FINE_CELLS, _MOST_COARSE_CELLS = 500_000, 100_000
_METRES = Frame()


def default_cell(area: float, box: float = 0.0) -> float:
    """For a floor of `area` square metres, in a rectangle of `box`: 0.4, or 1, 2, 5, 10, 20..."""
    if max(area, box / 4) <= _MOST_FINE_CELLS * CELL**2:
        return CELL
    sides = (digit * 10.0**power for power in count() for digit in (1, 2, 5))
    return next(side for side in sides if max(area, box / 10) <= _MOST_COARSE_CELLS * side**2)


def grid_world(
    floor: Floor,
    settings: MapSettings,
    source: object = "map",
    frame: Frame = _METRES,
    zones: "Sequence[Zones]" = (),
) -> World:
    """All parts of the floor. `source` is what errors call it, and `zones` are its own.

    Nodes are numbered from the top left, row by row; those added for narrow passages come last.
    """
    area = np.count_nonzero(floor.pixels == FREE) * floor.resolution**2
    cell = settings.cell or max(default_cell(area), floor.resolution)
    keepouts = []
    if settings.keepout or zones:
        from robot_gb.maps.floors.keepout_files import read_zones
        from robot_gb.maps.floors.keepouts import closed_floor
        from robot_gb.maps.shapes.zones import rings_of

        zones = [*zones, *read_zones(settings, frame)]
        floor, keepouts = closed_floor(floor, zones, frame), rings_of(zones)
        if area and not (floor.pixels == FREE).any():
            raise InputError(f"{source}: keep-out zones cover the whole floor; draw smaller ones")
    robot = ROBOT_RADIUS if settings.robot_radius is None else settings.robot_radius
    # From here on, lengths are in pixels.
    step, radius = cell / floor.resolution, robot / floor.resolution
    _check_size(floor, step, source)
    spots, nodes = _cell_centres(floor, step, radius)

    def moves(tails: Ints, heads: Ints, allowed: Mask | bool = True) -> tuple[Mask, Ints]:
        found = (tails >= 0) & (heads >= 0) & allowed
        pairs = np.column_stack((tails[found], heads[found]))
        clear = drivable(floor, spots, pairs, radius)
        found[found] = clear
        return found, pairs.compress(clear, axis=0)

    across, pairs_across = moves(nodes[:, :-1], nodes[:, 1:])
    along, pairs_along = moves(nodes[:-1], nodes[1:])
    pairs = np.concatenate((pairs_across, pairs_along))
    squares = across[:-1] & across[1:] & along[:, :-1] & along[:, 1:]
    # Cells no larger than pixels miss no passage.
    if step > 1 and 2 * radius < min(floor.pixels.shape):
        fringe = _fringe(floor, squares, step, radius)
        spots, pairs = open_passages(floor, fringe, spots, pairs, step, radius)
    if not len(spots):
        raise InputError(
            f"{source}: a robot of radius {robot:g} m fits on no cell of {cell:g} m; "
            "check the map's resolution and that a picture's floor is white, or use a smaller "
            "map.robot_radius or map.cell"
        )
    if settings.connectivity == 8:
        falling = moves(nodes[1:, :-1], nodes[:-1, 1:], squares)[1]
        rising = moves(nodes[:-1, :-1], nodes[1:, 1:], squares)[1]
        pairs = np.concatenate((pairs, falling, rising))
    ids = list(map(str, range(len(spots))))
    # Rounded, so that the log says 0.6 and not 0.6000000000000001.
    points = floor.to_points(spots).round(9)
    world = World.from_edges(ids, pairs[:, 0], pairs[:, 1], xy=points, floor=floor, cell=cell)
    xy = to_xy(frame, points)
    return replace(world, xy=xy, crs=frame.crs, projection=frame.projection, keepouts=keepouts)


def _check_size(floor: Floor, step: float, source: object) -> None:
    free = int(np.count_nonzero(floor.pixels == FREE))
    if not free:
        cure = "in a picture, floor is opaque and lighter than grey 205"
        raise InputError(f"{source}: no part of the floor is free to drive on; {cure}")
    # Cells off the floor take memory too, but far less than nodes.
    if max(free, floor.pixels.size / 10) > MAX_NODES * step * step:
        raise InputError(
            f"{source}: the grid would pass the limit of {MAX_NODES:,} nodes; use a larger map.cell"
        )


def _cell_centres(floor: Floor, step: float, radius: float) -> tuple[Floats, Ints]:
    """The centres on which the robot fits, and each cell's node or -1."""
    ys, xs = (np.arange(0.5, size / step - 1e-9) * step for size in floor.pixels.shape)
    free = floor.pixels[np.ix_(ys.astype(int), xs.astype(int))] == FREE
    rows, columns = np.nonzero(free[::-1])
    rows = len(ys) - 1 - rows
    spots = np.column_stack((xs[columns], ys[rows]))
    fits = drivable(floor, spots, np.arange(len(spots)).repeat(2), radius)
    nodes = np.full(free.shape, -1)
    nodes[rows[fits], columns[fits]] = np.arange(np.count_nonzero(fits))
    return spots[fits], nodes


def _fringe(floor: Floor, squares: Mask, step: float, radius: float) -> Mask:
    """`roomy_pixels` without the open floor: cells whose node has whole squares all round it."""
    fringe = roomy_pixels(floor, radius)
    rows, columns = (((np.arange(size) + 0.5) / step).astype(int) for size in floor.pixels.shape)
    inner = squares[:-1, :-1] & squares[:-1, 1:] & squares[1:, :-1] & squares[1:, 1:]
    outer = np.pad(~inner, (1, 2), constant_values=True)
    fringe[1:-1, 1:-1] &= outer.take(columns, axis=1).take(rows, axis=0)
    return fringe
