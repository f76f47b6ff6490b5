"""Which node a user means by an id, a name or a position."""

from collections.abc import Sequence
from difflib import get_close_matches

import numpy as np

from robot_gb.base.arrays import Floats, Ints, Mask
from robot_gb.base.errors import InputError
from robot_gb.files.text import composed
from robot_gb.graph.floor import FREE, KEEP_OUT, UNKNOWN, WALL, Floor
from robot_gb.graph.geography import in_degrees, position, to_points
from robot_gb.graph.world import World

_OBSTACLES = {WALL: "inside a wall", UNKNOWN: "on unmapped ground", KEEP_OUT: "in a keep-out zone"}
_CANDIDATES = 64


def find_node(
    world: World,
    place: str | Sequence[float],
    key: str,
    *,
    among: Mask | None = None,
    standing: bool = True,
) -> int:
    """The node with this id, in this room or town, or nearest to this position.

    `key` starts every message. A position prefers the nodes `among`. If the robot is `standing`
    there, it must be on free floor with no wall between it and the node.
    """
    if isinstance(place, str):
        return _named_node(world, place, key)
    if world.xy is None or world.points is None:
        raise InputError(f"{key}: the map has no coordinates; give an id such as '{world.ids[0]}'")
    point = to_points(world, place)
    if not on_map(world, point[None])[0]:
        (x0, y0), (x1, y1) = world.xy.min(axis=0), world.xy.max(axis=0)
        x, y = ("longitude", "latitude") if in_degrees(world) else ("x", "y")
        raise InputError(
            f"{key}: {list(place)} is off the map; give [{x}, {y}] with {x} from {x0:g} to {x1:g} "
            f"and {y} from {y0:g} to {y1:g}"
        )
    nodes, distances = _nearest(world.points, point)
    if standing and world.cell is None and _in_zone(world, place):
        raise InputError(
            f"{key}: {list(place)} is {_OBSTACLES[KEEP_OUT]}; the nearest place for the robot is "
            f"[{position(world, int(nodes[0]))}]"
        )
    if among is not None and among.any() and distances[0] > 0:
        nodes, distances = _nearest(world.points[among], point)
        nodes = np.flatnonzero(among)[nodes]
    nearest = int(nodes[0])
    if world.floor is None or not standing or distances[0] < 1e-9:
        return nearest
    from robot_gb.graph.clearance import drivable

    spots = world.floor.to_pixels(np.r_[world.points[nodes], [point]])
    clear = drivable(world.floor, spots, [(spot, len(nodes)) for spot in range(len(nodes))], 0)
    if clear.any():
        return int(nodes[clear][0])
    ground = int(_ground(world.floor, point[None])[0])
    cause = "in a space that the robot cannot reach" if ground == FREE else "off the map"
    raise InputError(
        f"{key}: {list(place)} is {_OBSTACLES.get(ground, cause)}; "
        f"the nearest place for the robot is {world.xy[nearest].round(3).tolist()}"
    )


def on_map(world: World, points: Floats) -> Mask:
    """Which points lie on the floor, or within or near the bounds of all that the file holds."""
    low, high = world.surroundings
    near: Mask = np.asarray(((low <= points) & (points <= high)).all(axis=1))
    return near if world.floor is None else near | (_ground(world.floor, points) >= 0)


def _nearest(points: Floats, point: Floats) -> tuple[Ints, Floats]:
    """The few nearest of `points` in order, and their distances."""
    squares = (points[:, 0] - point[0]) ** 2 + (points[:, 1] - point[1]) ** 2
    last = min(_CANDIDATES, len(points)) - 1
    near = np.flatnonzero(squares <= np.partition(squares, last)[last])
    distances = np.hypot(*(points[near] - point).T)
    order = distances.argsort(kind="stable")
    return near[order], distances[order]


def _named_node(world: World, name: str, key: str) -> int:
    if name in world.ids:
        return world.ids.index(name)
    if not name.isascii() and composed(name) in (ids := list(map(composed, world.ids))):
        return ids.index(composed(name))
    wanted = composed(name).casefold()
    spellings = {room for room in set(world.rooms or ()) if composed(room).casefold() == wanted}
    nodes = [node for node, room in enumerate(world.rooms or ()) if room in spellings]
    if not (name and nodes):
        missing = f"{key}: the map has no node {name!r:.40}"
        missing += " outside its keep-out zones" if world.keepouts else ""
        rooms = {room.casefold(): room for room in world.rooms or () if room}
        if near := get_close_matches(wanted, rooms, n=1):
            raise InputError(f"{missing}; did you mean '{rooms[near[0]]}'?")
        cure = f"give an id such as '{world.ids[0]}'"
        cure += "" if world.xy is None else " or a position [x, y]"
        raise InputError(f"{missing}; {cure}")
    if world.points is None:
        return nodes[0]
    offsets = world.points[nodes] - world.points[nodes].mean(axis=0)
    return nodes[int(np.hypot(*offsets.T).argmin())]


def _in_zone(world: World, xy: Sequence[float]) -> bool:
    if not world.keepouts:
        return False
    import shapely

    zones = [shapely.Polygon(outline, holes) for outline, *holes in world.keepouts]
    return bool(np.any(shapely.intersects_xy(zones, *xy)))


def _ground(floor: Floor, points: Floats) -> Ints:
    """What lies at each point; -1 off the floor."""
    pixels = floor.to_pixels(points)
    inside = ((pixels >= 0) & (pixels < floor.pixels.shape[::-1])).all(axis=1)
    columns, rows = pixels[inside].astype(np.int64).T
    ground = np.full(len(points), -1)
    ground[inside] = floor.pixels[rows, columns]
    return ground
