"""The map that Nav2 sees, and its later editions as SLAM extends it."""

from dataclasses import replace

import numpy as np

from robot_gb.base.arrays import row_of_entries
from robot_gb.graph.floor import UNKNOWN, Floor
from robot_gb.graph.world import World
from robot_gb.runs.carry import NEW, same_places


def upright(floor: Floor) -> Floor:
    """Nav2's costmaps and AMCL ignore the yaw of a map's origin."""
    return replace(floor, origin=(*floor.origin[:2], 0.0))


def as_nav2_sees(world: World) -> World:
    """A grid turns with its floor. A graph that is merely laid over one stays where it is."""
    if world.floor is None or not world.floor.origin[2]:
        return world
    turned, floor = world.floor, upright(world.floor)
    if world.cell is None or world.points is None:
        return replace(world, floor=floor)
    points = floor.to_points(turned.to_pixels(world.all_points)).round(9)
    xy, left_out = points[: world.size], points[world.size :]
    return replace(world, floor=floor, xy=xy, points=xy, left_out_points=left_out)


def in_line_with(floor: Floor, world: World) -> Floor:
    """With a margin that makes its cells fall on those of `world`, wherever its origin went."""
    assert world.floor
    assert world.cell
    assert world.points is not None
    origin = np.array(floor.origin[:2])
    # Node 0 is on a cell's centre. The floor's own origin would drift from edition to edition.
    metres = (origin - world.points[0] + world.cell / 2 + floor.resolution / 2) % world.cell
    left, below = margin = (metres // floor.resolution).astype(int)
    pixels = np.pad(floor.pixels, ((below, 0), (left, 0)), constant_values=UNKNOWN)
    x, y = (origin - margin * floor.resolution).tolist()
    return Floor(pixels, floor.resolution, (x, y, 0.0))


def merged(old: World, new: World) -> World | None:
    """The edges and floor of `new`, on the nodes of `old` and then those that it lacks.

    So the log's nodes keep their numbers and positions. None if no edge has changed.
    """
    assert old.points is not None
    assert new.points is not None
    assert new.floor
    nodes = same_places(old.points, new.points, new.floor.resolution)
    added = nodes == NEW
    nodes[added] = old.size + np.arange(np.count_nonzero(added))
    xy = np.concatenate((old.points, new.points[added]))
    first = 1 + max(map(int, old.ids))
    ids = [*old.ids, *map(str, range(first, first + len(xy) - old.size))]
    ends = nodes[row_of_entries(new.moves)], nodes[new.moves.indices]
    world = World.from_edges(ids, *ends, two_way=False, xy=xy, floor=new.floor, cell=old.cell)
    same = world.size == old.size and not abs(world.moves - old.moves).sum()
    return None if same else world
