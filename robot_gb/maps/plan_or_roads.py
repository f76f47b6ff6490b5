"""From a file of shapes to a world: is it a floor plan, or a network of roads?"""

import logging

import numpy as np
import shapely

from robot_gb.base.arrays import Mask
from robot_gb.base.errors import InputError
from robot_gb.base.wording import counted
from robot_gb.graph.world import World
from robot_gb.maps.choose_crs import choose_crs
from robot_gb.maps.networks.no_fly import closed_network
from robot_gb.maps.placing import frame_for
from robot_gb.maps.plans.roles import TYPE_KEYS, claim_of, typed_role
from robot_gb.maps.settings import GRID_KEYS, MapSettings
from robot_gb.maps.shapes.drawing import LINE, POINT, POLYGON, Drawing, Tags, word
from robot_gb.maps.shapes.storeys import one_storey
from robot_gb.maps.shapes.zones import Zones

_SHARED_KEYS = ("crs", "storey", "layer", "kind")
_ROAD_KEYS = {"highway", "fclass", "oneway", "dirtravel", "lanes", "maxspeed", "road", "street"}
_ROAD_WORDS = {"road", "street", "path", "lane", "track", "route", "footway", "trail", "centerline"}
_WIDEST_BUILDING = 300.0  # metres

_log = logging.getLogger("robot_gb")


def drawing_world(drawing: Drawing, settings: MapSettings) -> World:
    source = drawing.source
    # On a street map, `level` marks underpasses and bridges, which the streets lead to.
    if settings.storey or not any("highway" in tags for tags in drawing.all_tags):
        drawing = one_storey(drawing, settings.storey)
    if (drawing.dimensions == POINT).all():
        raise InputError(
            f"{source}: holds no floor and no roads; draw rooms as polygons, or roads as lines"
        )
    corners = shapely.get_coordinates(drawing.shapes[drawing.dimensions != POINT])
    crs = choose_crs(drawing.crs, settings.crs, corners, source)
    roads = (drawing.dimensions == LINE) & np.array(list(map(_is_road, drawing.tags)))
    if (settings.kind or _kind(drawing, roads, crs)) == "roads":
        settings.refuse_all_but(("directed", "floor", "ways", *_SHARED_KEYS), "a network of lines")
        return _roads_world(drawing, roads, crs, settings)
    from robot_gb.maps.plans.floor_plan import plan_world

    settings.refuse_all_but((*GRID_KEYS, "resolution", *_SHARED_KEYS), "a floor plan")
    return plan_world(drawing.only(~roads), crs, settings)


def _is_road(tags: Tags) -> bool:
    if not _ROAD_KEYS.isdisjoint(tags):
        return typed_role(tags) not in ("wall", "door")
    return any(
        word(str(tags[key])).removesuffix("s") in _ROAD_WORDS for key in TYPE_KEYS if key in tags
    )


def _kind(drawing: Drawing, roads: Mask, crs: str) -> str:
    """Lines that say nothing of themselves are walls in a building, and roads without one."""
    if roads.any():
        return "roads"
    roles = np.array([claim_of(tags).role or "" for tags in drawing.tags])
    lines = drawing.shapes[(drawing.dimensions == LINE) & (roles == "")]
    areas = drawing.shapes[(drawing.dimensions == POLYGON) & (roles != "keepout")]
    if not len(areas):
        return "roads" if len(lines) else "plan"
    if not len(lines) or np.isin(roles, ("wall", "door")).any():
        return "plan"
    from robot_gb.maps.shapes.measuring import in_metres

    frame = frame_for(crs, shapely.get_coordinates(areas), drawing.source)
    building = shapely.GeometryCollection(list(in_metres(areas, frame))).convex_hull.buffer(1)
    lines = in_metres(lines, frame)
    within = shapely.length(shapely.intersection(lines, building)).sum()
    share = within / max(shapely.length(lines).sum(), 1e-9)
    if share > 0.5 and np.ptp(np.reshape(building.bounds, (2, 2)), axis=0).max() < _WIDEST_BUILDING:
        return "plan"
    raise InputError(
        f"{drawing.source}: its lines may be roads, or walls among its polygons; "
        "set map.kind to roads or to plan"
    )


def _roads_world(drawing: Drawing, roads: Mask, crs: str, settings: MapSettings) -> World:
    from robot_gb.maps.networks.line_strings import line_world

    dimensions, source = drawing.dimensions, drawing.source
    # Beside highways, the lines of an OpenStreetMap extract are rivers, rails and fences.
    if any("highway" in tags for tags in drawing.all_tags) and settings.kind is None:
        others = ("waterway", "railway", "barrier", "power", "aerialway", "boundary", "natural")
        roads = roads | np.array([tags.keys().isdisjoint(others) for tags in drawing.tags])
    else:
        roads = roads | np.array([typed_role(tags) is None for tags in drawing.tags])
    roads &= dimensions == LINE
    if not roads.any():
        raise InputError(f"{source}: holds no roads; draw them as lines, or remove map.kind")
    zones = np.zeros(len(roads), np.bool_)
    for shape in np.flatnonzero(dimensions == POLYGON):
        zones[shape] = claim_of(drawing.all_tags[drawing.features[shape]]).role == "keepout"
    if unused := int((~roads & ~zones & (dimensions != POINT)).sum()):
        _log.info(
            f"{source}: read as roads, without {counted(unused, 'other shape')}; "
            "map.kind can say otherwise."
        )
    frame = frame_for(crs, shapely.get_coordinates(drawing.shapes[roads]), source)
    world = line_world(drawing.only(roads | (dimensions == POINT)), frame, settings)
    if not zones.any():
        return world
    drawing.only(zones).refuse_bad_outlines()
    own = Zones(shapely.force_2d(drawing.shapes[zones]), str(source), may_miss=True)
    return closed_network(world, [own], source)
