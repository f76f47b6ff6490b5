"""Keep-out zones as polygons in the frame of a map."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import shapely

from robot_gb.base.arrays import Floats, Mask
from robot_gb.base.errors import InputError
from robot_gb.base.limits import MAX_METRES
from robot_gb.base.wording import counted
from robot_gb.graph.crs_names import crs_name
from robot_gb.graph.geography import LONLAT, Frame, converted, crs_of, in_degrees, to_points, to_xy
from robot_gb.graph.world import World
from robot_gb.maps.shapes.drawing import LINE, POINT, Drawing, Shapes
from robot_gb.maps.shapes.measuring import bent, in_metres, solid

_SMALLEST = 0.02  # metres

_log = logging.getLogger("robot_gb")


class Zones(NamedTuple):
    """The polygons of one file or one item of the setting, in the map's own frame."""

    shapes: Shapes
    source: str
    may_miss: bool = False
    """Whether they are part of the map's own file, and so are surely in its frame."""


def zone_polygons(drawing: Drawing, frame: World | Frame) -> Shapes:
    """A line that ends where it starts is a polygon's outline, and any other a barrier.

    A point with a `radius`, as web maps save a circle, is that circle.
    """
    points = (drawing.dimensions == POINT) & (_radii(drawing) == 0)
    if points.all():
        raise InputError(f"{drawing.source}: holds no keep-out zone; draw each as a polygon")
    if points.any():
        _log.info(f"{drawing.source}: left out {counted(int(points.sum()), 'point')}: no zone.")
    drawing = drawing.only(~points)
    shapes = shapely.force_2d(drawing.shapes)
    rings = shapely.is_closed(shapes) & (shapely.get_num_points(shapes) > 3)
    shapes[rings] = [shapely.Polygon(ring.coords) for ring in shapes[rings]]
    drawing = replace(drawing, shapes=shapes)
    drawing.refuse_bad_outlines()
    own, crs = crs_of(frame), _crs(drawing, frame)
    if crs != own:
        convert = partial(converted, crs=crs, target=own, source=drawing.source)
        shapes = bent(shapes, convert, lambda xy: to_points(frame, convert(xy)))
    if not np.isfinite(to_points(frame, shapely.get_coordinates(shapes))).all():
        raise InputError(
            f"{drawing.source}: the keep-out misses the map, which is in {own:.60}; "
            "check its coordinates and their order"
        )
    radii = _radii(drawing)
    discs = shapely.buffer(in_metres(shapes[radii > 0], frame), radii[radii > 0], quad_segs=16)
    shapes[radii > 0] = shapely.transform(discs, partial(to_xy, frame))
    if np.ptp(to_points(frame, shapely.get_coordinates(shapes)), axis=0).max() < _SMALLEST:
        raise InputError(
            f"{drawing.source}: the keep-out is under {_SMALLEST} m across, so it may be in "
            f"degrees; draw it in the map's own coordinates ({own:.60})"
        )
    lines = drawing.dimensions == LINE
    barriers = [solid(line) for line in in_metres(shapes[lines], frame)]
    shapes[lines] = shapely.transform(np.array(barriers, object), partial(to_xy, frame))
    return np.asarray(shapes)


def _radii(drawing: Drawing) -> Floats:
    """Per shape, in metres; 0 for all but a point that states one."""
    radii = np.zeros(len(drawing.shapes))
    for point in np.flatnonzero(drawing.dimensions == POINT).tolist():
        tags = drawing.all_tags[drawing.features[point]]
        radius = tags.get("radius", tags.get("radiusm", 0))
        try:
            radii[point] = float(radius)
        except (TypeError, ValueError):
            radii[point] = -1
        if not 0 <= radii[point] <= MAX_METRES:
            raise drawing.error(point, f"'radius' should be a number of metres, not {radius!r:.40}")
    return radii


def _crs(drawing: Drawing, frame: World | Frame) -> str:
    if drawing.crs is not None:
        return crs_name(drawing.crs, drawing.source)
    # GeoJSON is in degrees unless it says otherwise, and no projected map has such small numbers.
    small = (np.abs(shapely.get_coordinates(drawing.shapes)) <= (180, 90)).all()
    return LONLAT if frame.projection and small and not in_degrees(frame) else crs_of(frame)


def rings_of(zones: Sequence[Zones]) -> list[list[Floats]]:
    """As `World.keepouts` holds them."""
    return [
        [shapely.get_coordinates(ring) for ring in shapely.get_rings(polygon)]
        for group in zones
        for polygon in shapely.get_parts(group.shapes)
    ]


def report_misses(zones: Zones, near: Mask, closing: Mask, extent: Floats) -> None:
    if not (near.any() or zones.may_miss):
        spans = [
            " to ".join(
                str(corner.round(5).tolist()) for corner in (xy.min(axis=0), xy.max(axis=0))
            )
            for xy in (shapely.get_coordinates(zones.shapes), extent)
        ]
        raise InputError(
            f"{zones.source}: the keep-out misses the map: it spans {spans[0]}, and the map "
            f"{spans[1]}; check its coordinates and their order"
        )
    if idle := int((~closing).sum()):
        _log.info(
            f"{zones.source}: the robot could not go to {idle:,} of "
            f"{counted(len(closing), 'keep-out zone')} anyway."
        )
