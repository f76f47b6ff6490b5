"""From the rooms, walls, doors and zones of a plan to a floor and its grid."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from robot_gb.base.arrays import Floats
from robot_gb.base.errors import InputError
from robot_gb.base.limits import MAX_PIXELS, check_limit
from robot_gb.graph.floor import FREE, KEEP_OUT, UNKNOWN, WALL, Floor
from robot_gb.graph.geography import on_earth, to_points, to_xy
from robot_gb.graph.world import World
from robot_gb.maps.floors.grid import CELL, grid_world
from robot_gb.maps.floors.raster import covered_pixels, touched_pixels
from robot_gb.maps.settings import MapSettings

Role = Literal["room", "wall", "door", "obstacle", "keepout"]

# No floor is this small in metres, and none is this large in degrees.
_DEGREES_ACROSS = 0.2
# In metres.
_PIXEL = 0.05
_HAIR = 0.001  # half the width of a line, and of a crack between rooms that is taken for none
_OUTER_WALL = 0.15
_THICKEST_WALL = 0.5
_DOOR_WIDTH = 0.9


class Piece(NamedTuple):
    shape: BaseGeometry
    role: Role
    name: str
    where: str
    """The file and the place in it, for errors."""


def plan_world(pieces: list[Piece], settings: MapSettings, path: Path) -> World:
    corners = shapely.get_coordinates([piece.shape for piece in pieces if piece.role == "room"])
    if not len(corners):
        raise InputError(f"{path}: holds no floor; draw the floor or its rooms as polygons")
    if np.ptp(corners, axis=0).max() > _DEGREES_ACROSS or (np.abs(corners) > (360, 90)).any():
        return _metric_world(pieces, settings, path)
    if settings.keepout is not None:
        raise InputError(f"{path}: map.keepout needs a plan in metres; draw the zones in the plan")
    frame = on_earth(World.from_edges(["corner"], [], [], xy=corners[:1]), path)
    shapes = shapely.transform([piece.shape for piece in pieces], lambda xy: to_points(frame, xy))
    if not np.isfinite(shapely.get_coordinates(shapes)).all():
        raise InputError(f"{path}: mixes degrees with other units; use one throughout")
    shapes = shapely.make_valid(shapes)
    pieces = [piece._replace(shape=shape) for piece, shape in zip(pieces, shapes, strict=True)]
    world = _metric_world(pieces, settings, path)
    assert world.points is not None
    return replace(world, xy=to_xy(frame, world.points), projection=frame.projection)


def _metric_world(pieces: list[Piece], settings: MapSettings, path: Path) -> World:
    rooms = [piece for piece in pieces if piece.role == "room"]
    _refuse_idle_shapes(rooms)
    keepout = _union([_solid(piece.shape) for piece in pieces if piece.role == "keepout"])
    building = _union([room.shape for room in rooms]).buffer(_OUTER_WALL, join_style="mitre")
    floor = _blank_floor(building, settings, path)
    free = _free_area(pieces)
    floor.pixels[touched_pixels(_edges(building, floor), floor.pixels.shape)] = WALL
    floor.pixels[covered_pixels(_edges(free, floor), floor.pixels.shape)] = FREE
    if not keepout.is_empty:
        closed = touched_pixels(_edges(keepout, floor), floor.pixels.shape)
        floor.pixels[closed & (floor.pixels == FREE)] = KEEP_OUT
    world = grid_world(floor, settings, path)
    named = [room for room in rooms if room.name]
    return replace(world, rooms=_room_names(named, world)) if named else world


def _refuse_idle_shapes(rooms: list[Piece]) -> None:
    shapes = [room.shape for room in rooms]
    for inner, outer in shapely.STRtree(shapes).query(shapes, "covered_by").T:
        if not rooms[inner].name and shapes[inner].area < 0.5 * shapes[outer].area:
            raise InputError(
                f"{rooms[inner].where}: lies inside another polygon, so it may be a room or "
                "furniture; make it a hole of that polygon, or give it a name or the type obstacle"
            )


def _free_area(pieces: list[Piece]) -> BaseGeometry:
    def shapes(role: Role) -> list[BaseGeometry]:
        return [piece.shape for piece in pieces if piece.role == role]

    rooms = shapes("room")
    area = _closed(_union(rooms), 2 * _HAIR)
    walls = _union([_solid(wall) for wall in shapes("wall")])
    if doors := shapes("door"):
        openings = _union([_opening(door) for door in doors])
        # A door between rooms that touch shows that the plan draws its walls as mere borders.
        borders = _shared_borders(rooms)
        if borders.intersection(openings).area > 0.1 * _HAIR:
            walls = walls.union(borders)
        walls = walls.difference(openings)
        thresholds = openings.intersection(_closed(area, _THICKEST_WALL))
        area = _union([area, thresholds, *(door for door in doors if door.area)])
        area = _closed(area, 2 * _HAIR)
    return area.difference(_union([walls, *map(_solid, shapes("obstacle"))]))


def _opening(door: BaseGeometry) -> BaseGeometry:
    if door.area:
        return door.buffer(2 * _HAIR, join_style="mitre")
    if door.length:
        return door.buffer(_THICKEST_WALL / 2, cap_style="flat")
    return door.buffer(_DOOR_WIDTH / 2)


def _shared_borders(rooms: list[BaseGeometry]) -> BaseGeometry:
    grown = np.asarray(shapely.buffer(rooms, _HAIR, join_style="mitre"))
    ones, others = shapely.STRtree(grown).query(grown, "intersects")
    overlaps = shapely.intersection(grown[ones[ones < others]], grown[others[ones < others]])
    thin = shapely.area(overlaps) < 2 * _HAIR * shapely.length(overlaps)
    return _union(overlaps[thin].tolist())


def _blank_floor(building: BaseGeometry, settings: MapSettings, path: Path) -> Floor:
    """Its pixels divide a cell evenly, and its cells are counted from (0, 0)."""
    cell = settings.cell or max(CELL, settings.resolution or 0)
    resolution = settings.resolution or cell / math.ceil(round(cell / _PIXEL, 9) or 1)
    low, high = np.reshape(building.bounds, (2, 2))
    low = np.floor(low / cell) * cell
    columns, rows = np.ceil((high - low) / resolution).tolist()
    cure = "check that the plan is in metres, or use a larger map.resolution"
    check_limit(rows * columns, MAX_PIXELS, "pixels", path, cure)
    pixels = np.full((int(rows), int(columns)), UNKNOWN, np.uint8)
    return Floor(pixels, resolution, (float(low[0]), float(low[1]), 0.0))


def _edges(area: BaseGeometry, floor: Floor) -> Floats:
    rings = shapely.get_rings(shapely.get_parts(area))
    corners, ring = shapely.get_coordinates(rings, return_index=True)
    corners = floor.to_pixels(corners)
    return np.stack((corners[:-1], corners[1:]), axis=1).compress(ring[:-1] == ring[1:], axis=0)


def _room_names(rooms: list[Piece], world: World) -> list[str]:
    """Where rooms overlap, the smallest one counts."""
    assert world.points is not None
    order = world.points[:, 0].argsort()
    x, y = world.points[order].T
    names = np.full(world.size, "", object)
    for room in sorted(rooms, key=lambda room: -room.shape.area):
        left, bottom, right, top = room.shape.bounds
        near = np.arange(x.searchsorted(left), x.searchsorted(right, "right"))
        near = near[(bottom <= y[near]) & (y[near] <= top)]
        names[order[near[shapely.intersects_xy(room.shape, x[near], y[near])]]] = room.name
    return list(names)


def _union(shapes: list[BaseGeometry]) -> BaseGeometry:
    return shapely.union_all(shapes) if shapes else shapely.Polygon()


def _solid(shape: BaseGeometry) -> BaseGeometry:
    return shape if shape.area else shape.buffer(_HAIR, cap_style="square", join_style="mitre")


def _closed(area: BaseGeometry, gap: float) -> BaseGeometry:
    """With the gaps that are narrower than `gap` filled."""
    return area.buffer(gap / 2, join_style="mitre").buffer(-gap / 2, join_style="mitre")
