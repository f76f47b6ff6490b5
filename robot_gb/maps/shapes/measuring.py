"""Shapes in metres, and in other frames, where their straight sides are curves."""

from collections.abc import Callable
from functools import partial

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from robot_gb.base.arrays import Floats
from robot_gb.graph.geography import Frame, to_points
from robot_gb.graph.world import World
from robot_gb.maps.shapes.drawing import Shapes

HAIR = 0.001  # half the width of a line, in metres
# A side this long, in metres, bends by less than a millimetre between two projections.
_STRAIGHT = 100.0
_MOST_PIECES = 100  # into which a side across all the shapes is cut


def in_metres(shapes: Shapes, frame: World | Frame) -> Shapes:
    """From the map's own frame to that of `World.points`."""
    if frame.projection in (None, frame.crs):
        return np.asarray(shapely.transform(shapes, partial(to_points, frame)))
    return bent(shapes, partial(to_points, frame), partial(to_points, frame))


def bent(
    shapes: Shapes, convert: Callable[[Floats], Floats], to_metres: Callable[[Floats], Floats]
) -> Shapes:
    """`convert` of each corner, and of enough points between. `to_metres` tells their size."""
    if not len(shapes):
        return shapes
    bounds = shapely.total_bounds(shapes).reshape(2, 2)
    pieces = min(np.hypot(*np.diff(to_metres(bounds), axis=0)[0]) / _STRAIGHT, _MOST_PIECES)
    if pieces > 1:
        shapes = shapely.segmentize(shapes, np.hypot(*np.diff(bounds, axis=0)[0]) / pieces)
    shapes = np.asarray(shapely.transform(shapes, convert))
    # Rings that touched may now cross by a hair.
    broken = ~shapely.is_valid(shapes) & (shapely.get_dimensions(shapes) == 2)
    shapes[broken] = shapely.buffer(shapely.make_valid(shapes[broken]), 0)
    return shapes


def solid(shape: BaseGeometry) -> BaseGeometry:
    """A line or point in metres as a polygon, a hair wide."""
    return shape if shape.area else shape.buffer(HAIR, cap_style="square", join_style="mitre")


def sides(area: BaseGeometry) -> Floats:
    """Of all its rings, with shape (n, 2 ends, x and y)."""
    rings = shapely.get_rings(shapely.get_parts(area))
    corners, ring = shapely.get_coordinates(rings, return_index=True)
    return np.stack((corners[:-1], corners[1:]), axis=1).compress(ring[:-1] == ring[1:], axis=0)
