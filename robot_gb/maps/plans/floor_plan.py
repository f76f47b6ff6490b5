"""From the rooms, walls, doors and zones of a plan to a floor and its grid."""

import logging
import math
from dataclasses import replace
from functools import partial

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from robot_gb.base.arrays import Floats
from robot_gb.base.errors import InputError
from robot_gb.base.limits import MAX_PIXELS, check_limit
from robot_gb.base.wording import counted
from robot_gb.graph.floor import FREE, UNKNOWN, WALL, Floor
from robot_gb.graph.geography import Frame, to_xy
from robot_gb.graph.world import World
from robot_gb.maps.floors.box_search import BoxSearch
from robot_gb.maps.floors.grid import default_cell, grid_world
from robot_gb.maps.floors.raster import covered_pixels, touched_pixels
from robot_gb.maps.named_points import with_named_points
from robot_gb.maps.placing import frame_for
from robot_gb.maps.plans.roles import Piece, Role, pieces_of
from robot_gb.maps.settings import MapSettings
from robot_gb.maps.shapes.drawing import POLYGON, Drawing
from robot_gb.maps.shapes.measuring import HAIR, in_metres, sides, solid
from robot_gb.maps.shapes.zones import Zones

# In metres.
_PIXEL = 0.05
_OUTER_WALL = 0.15
_THICKEST_WALL = 0.5
_DOOR_WIDTH = 0.9
_WIDEST = 5e6  # of a plan on earth
# Beyond this many, pixels grow with the cell.
_FINE_PIXELS, _PIXELS_A_CELL = 64_000_000, 8
_LARGEST_SITE = 375_000  # square metres; a larger plan without a unit may be in millimetres
_NO_FLOOR = "holds no floor; draw the floor or its rooms as polygons"


def plan_world(drawing: Drawing, crs: str, settings: MapSettings) -> World:
    source = drawing.source
    drawing.refuse_bad_outlines()
    if not (drawing.dimensions == POLYGON).any():
        raise InputError(f"{source}: {_NO_FLOOR}")
    corners = shapely.get_coordinates(drawing.shapes[drawing.dimensions == POLYGON])
    frame = frame_for(crs, corners, source, centred=False)
    if frame == Frame() and not (drawing.crs or settings.crs or settings.cell):
        _refuse_doubtful_unit(corners, source)
    shapes = in_metres(shapely.force_2d(drawing.shapes), frame)
    if not np.isfinite(shapely.get_coordinates(shapes)).all():
        raise InputError(f"{source}: mixes degrees with other units; use one throughout")
    if frame.projection and np.ptp(shapely.get_coordinates(shapes), axis=0).max() > _WIDEST:
        raise InputError(
            f"{source}: in {crs:.60} it is over {_WIDEST / 1000:,.0f} km wide, too much to lay "
            "flat; save a smaller part, or set map.crs to what it is drawn in"
        )
    pieces = pieces_of(drawing, shapes)
    rooms, places, closed = (_having(pieces, role) for role in ("room", "place", "keepout"))
    if not rooms:
        raise InputError(f"{source}: {_NO_FLOOR}")
    _refuse_idle_shapes(rooms)
    _announce(pieces, source)

    building = _union([room.shape for room in rooms]).buffer(_OUTER_WALL, join_style="mitre")
    box = shapely.envelope(building).area
    cell = settings.cell or max(default_cell(building.area, box), settings.resolution or 0)
    floor = _blank_floor(building, cell, settings.resolution, source)
    # Projecting opens cracks between fields that touch, which grow with the map.
    crack = max(2 * HAIR, floor.resolution / 25 if frame.projection else 0)
    free = floor.to_pixels(sides(_free_area(pieces, crack)))
    floor.pixels[touched_pixels(floor.to_pixels(sides(building)), floor.pixels.shape)] = WALL
    floor.pixels[covered_pixels(free, floor.pixels.shape)] = FREE
    zones = np.array([solid(piece.shape) for piece in closed], object)
    own = Zones(shapely.transform(zones, partial(to_xy, frame)), str(source), may_miss=True)
    settings = settings.model_copy(update={"cell": cell})
    world = grid_world(floor, settings, source, frame, [own] if closed else [])
    if named := [room for room in rooms if room.name]:
        world = replace(world, rooms=_room_names(named, world))
    points = shapely.get_coordinates([place.shape for place in places])
    return with_named_points(world, [place.name for place in places], points, source)


def _having(pieces: list[Piece], role: str) -> list[Piece]:
    return [piece for piece in pieces if piece.role == role]


def _refuse_doubtful_unit(corners: Floats, source: object) -> None:
    width, height = np.ptp(corners, axis=0)
    if width * height > _LARGEST_SITE:
        raise InputError(
            f"{source}: is {width:,.0f} by {height:,.0f}, which may not be in metres; set map.crs "
            "to its unit (mm, cm, feet or metres) or to its coordinate system"
        )


def _announce(pieces: list[Piece], source: object) -> None:
    """Say which shapes are no floor."""
    found = []
    for role, noun in (
        ("obstacle", "obstacle"),
        ("keepout", "keep-out zone"),
        ("wall", "wall"),
        ("door", "door"),
    ):
        if chosen := _having(pieces, role):
            names = [each.name or each.where.removeprefix(f"{source}: ") for each in chosen]
            names = list(dict.fromkeys(names))
            listed = ", ".join(f"{name:.40}" for name in names[:5]) + ", ..." * (len(names) > 5)
            found.append(f"{counted(len(chosen), noun)} ({listed})")
    if found:
        logging.getLogger("robot_gb").info(f"{source}: found {'; '.join(found)}.")


def _refuse_idle_shapes(rooms: list[Piece]) -> None:
    shapes = [room.shape for room in rooms]
    for inner, outer in shapely.STRtree(shapes).query(shapes, "covered_by").T:
        if not rooms[inner].name and shapes[inner].area < 0.5 * shapes[outer].area:
            raise InputError(
                f"{rooms[inner].where}: lies inside another polygon, so it may be a room or "
                "furniture; make it a hole of that polygon, or give it a name or the type obstacle"
            )


def _free_area(pieces: list[Piece], crack: float) -> BaseGeometry:
    def shapes(role: Role) -> list[BaseGeometry]:
        return [piece.shape for piece in _having(pieces, role)]

    rooms = shapes("room")
    area = _closed(_union(rooms), crack)
    walls = _union([solid(wall) for wall in shapes("wall")])
    if doors := shapes("door"):
        openings = _union([_opening(door) for door in doors])
        # A door between rooms that touch shows that the plan draws its walls as mere borders.
        borders = _shared_borders(rooms)
        if borders.intersection(openings).area > 0.1 * HAIR:
            walls = walls.union(borders)
        walls = walls.difference(openings)
        thresholds = openings.intersection(_closed(area, _THICKEST_WALL))
        area = _union([area, thresholds, *(door for door in doors if door.area)])
        area = _closed(area, 2 * HAIR)
    return area.difference(_union([walls, *map(solid, shapes("obstacle"))]))


def _opening(door: BaseGeometry) -> BaseGeometry:
    if door.area:
        return door.buffer(2 * HAIR, join_style="mitre")
    if door.length:
        return door.buffer(_THICKEST_WALL / 2, cap_style="flat")
    return door.buffer(_DOOR_WIDTH / 2)


def _shared_borders(rooms: list[BaseGeometry]) -> BaseGeometry:
    grown = np.asarray(shapely.buffer(rooms, HAIR, join_style="mitre"))
    ones, others = shapely.STRtree(grown).query(grown, "intersects")
    overlaps = shapely.intersection(grown[ones[ones < others]], grown[others[ones < others]])
    thin = shapely.area(overlaps) < 2 * HAIR * shapely.length(overlaps)
    return _union(overlaps[thin].tolist())


def _blank_floor(
    building: BaseGeometry, cell: float, resolution: float | None, source: object
) -> Floor:
    """Its pixels divide a cell evenly, and its cells are counted from (0, 0)."""
    if resolution is None:
        pixels_a_cell = math.ceil(round(cell / _PIXEL, 9) or 1)
        if shapely.envelope(building).area > _FINE_PIXELS * _PIXEL**2:
            pixels_a_cell = min(pixels_a_cell, _PIXELS_A_CELL)
        resolution = cell / pixels_a_cell
    low, high = np.reshape(building.bounds, (2, 2))
    low = np.floor(low / cell) * cell
    columns, rows = np.ceil((high - low) / resolution).tolist()
    cure = "check that the plan is in metres, or use a larger map.cell or map.resolution"
    check_limit(rows * columns, MAX_PIXELS, "pixels", source, cure)
    pixels = np.full((int(rows), int(columns)), UNKNOWN, np.uint8)
    return Floor(pixels, resolution, (float(low[0]), float(low[1]), 0.0))


def _room_names(rooms: list[Piece], world: World) -> list[str]:
    """Where rooms overlap, the smallest one counts."""
    assert world.points is not None
    names, nodes = np.full(world.size, "", object), BoxSearch(world.points)
    for room in sorted(rooms, key=lambda room: -room.shape.area):
        near = nodes.within(*room.shape.bounds)
        names[near[shapely.intersects_xy(room.shape, *world.points[near].T)]] = room.name
    return list(names)


def _union(shapes: list[BaseGeometry]) -> BaseGeometry:
    return shapely.union_all(shapes) if shapes else shapely.Polygon()


def _closed(area: BaseGeometry, gap: float) -> BaseGeometry:
    """With the gaps that are narrower than `gap` filled."""
    return area.buffer(gap / 2, join_style="mitre").buffer(-gap / 2, join_style="mitre")
