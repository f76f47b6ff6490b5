"""Where on a map the rows of a user's table lie."""

import numpy as np

from robot_gb.base import limits
from robot_gb.base.arrays import Floats
from robot_gb.base.errors import InputError
from robot_gb.base.units import is_degrees, is_unit, metres_per
from robot_gb.files.point_features import PointFeatures
from robot_gb.files.tables import Table
from robot_gb.files.value_column import DEGREES, NODE, XY
from robot_gb.graph.crs_names import crs_name
from robot_gb.graph.geography import (
    LONLAT,
    METRES,
    crs_of,
    in_degrees,
    is_on_earth,
    reprojected,
    to_points,
)
from robot_gb.graph.world import World


def ways_to_place(world: World) -> tuple[tuple[str, ...], ...]:
    """The columns by which a table may give a place, the best first.

    Positions outlast an edit of the map, which may renumber its nodes.
    """
    if world.points is None:
        return NODE, XY, DEGREES  # positions are then refused, with the reason
    # On a map with a place on earth, x and y may be some other frame's.
    return (DEGREES, XY, NODE) if world.projection else (XY, DEGREES, NODE)


def points_in(table: Table, world: World) -> Floats:
    """Each row's position in the metres of `world.points`."""
    if world.points is None:
        raise InputError(f"{table.path}: the map has no coordinates; give a table of node,mean")
    axes = ("lon", "lat") if table.layout[0] == "lon" else ("x", "y")
    crs = ours = crs_of(world)
    units = [unit if is_unit(unit := table.unit(axis)) else "" for axis in axes]
    if isinstance(table, PointFeatures):
        usual = LONLAT if world.projection else ours
        crs = crs_name(table.crs, table.path) if table.crs else usual
    elif axes[0] == "lon" or any(map(is_degrees, units)):
        crs = LONLAT
    elif any(units) and (in_degrees(world) or not world.projection):
        crs = METRES
    if is_on_earth(crs) != is_on_earth(ours):
        cause = "has a place on earth; give lon,lat,value"
        if is_on_earth(crs):
            cause = "is not geographic; give x,y,value in its own frame"
        raise InputError(f"{table.path}: the map {cause}")
    bounds = (360, 90) if crs == LONLAT else (limits.MAX_METRES, limits.MAX_METRES)
    xy = np.column_stack([table.numbers(axis, -b, b) for axis, b in zip(axes, bounds, strict=True)])
    if crs == METRES and any(units):
        xy *= [metres_per(unit or max(units), table.path) for unit in units]
    return to_points(world, reprojected(xy, crs, ours))
