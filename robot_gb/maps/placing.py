"""From a map in its file's own coordinates to one that is measured in metres."""

from dataclasses import replace
from functools import partial

import numpy as np

from robot_gb.base.arrays import Floats, row_of_entries
from robot_gb.base.errors import InputError
from robot_gb.graph.geography import (
    LONLAT,
    METRES,
    Frame,
    geodesics,
    is_on_earth,
    metres_between,
    reprojected,
    system_of,
    to_lonlat,
    to_points,
)
from robot_gb.graph.world import World
from robot_gb.maps.choose_crs import SITE, choose_crs

# A projection that stretches the map by less than this, as UTM does, is used as it is.
_TRUE_TO_SCALE = 0.002


def placed(
    world: World,
    declared: str | None,
    source: object,
    *,
    given: str | None = None,
    measure_edges: bool = True,
) -> World:
    """The same world, with its `xy` taken to be in the system that `choose_crs` picks.

    Without `measure_edges`, its `lengths` are metres already and stay.
    """
    if world.xy is None and given is not None:
        raise InputError(f"{source}: map.crs does not apply to a map without positions; remove it")
    if world.xy is None or not world.size:
        return world
    frame = frame_for(choose_crs(declared, given, world.xy, source), world.xy, source)
    if frame == Frame():
        return world
    lengths = world.lengths
    if measure_edges and world.bends is None:
        # Geodesics are costly, so an edge and its way back share one.
        ends = row_of_entries(world.moves).astype(np.int64), world.moves.indices
        keys = np.minimum(*ends) * world.size + np.maximum(*ends)
        links, link = np.unique(keys, return_inverse=True)
        ones, others = (world.xy.take(nodes, axis=0) for nodes in np.divmod(links, world.size))
        lengths = metres_between(frame, ones, others)[link]
    elif measure_edges:
        lengths = world.edge_lines().lengths(partial(metres_between, frame))
    points = to_points(frame, world.xy)
    return replace(
        world, lengths=lengths, points=points, crs=frame.crs, projection=frame.projection
    )


def placed_in_degrees(world: World, source: object) -> World:
    """The same world, with its `xy` taken as longitude and latitude on WGS 84."""
    return placed(world, LONLAT, source)


def frame_for(crs: str, xy: Floats, source: object, *, centred: bool = True) -> Frame:
    """How to measure a map that has these positions. `crs` is spelled as by `crs_name`.

    A local projection has its origin in their middle. Without `centred`, that of a small site is
    at the first, so that its grid starts at a corner.
    """
    if not is_on_earth(crs):
        return Frame(None if crs == METRES else crs)
    lonlat = reprojected(xy, crs, LONLAT)
    if len(bad := np.flatnonzero(~(np.abs(lonlat) <= (360, 90)).all(axis=1))):
        what = "longitude and latitude" if crs == LONLAT else f"place in {crs:.60}"
        raise InputError(
            f"{source}: {xy[bad[0]].tolist()} is no {what}; check their order, or set map.crs "
            "to the right system or to a unit such as metres"
        )
    if crs != LONLAT and _true_to_scale(crs, xy):
        return Frame(crs, crs)
    lonlat = lonlat if centred or np.ptp(lonlat, axis=0).max() > SITE else lonlat[:1]
    # A mean direction, so that a map across the date line is centred on itself.
    lon = np.angle(np.exp(1j * np.radians(lonlat[:, 0])).sum(), deg=True)
    centre = f"+lon_0={lon:.4f} +lat_0={lonlat[:, 1].mean():.4f}"
    return Frame(None if crs == LONLAT else crs, f"+proj=aeqd {centre} +ellps=WGS84 +units=m")


def _true_to_scale(crs: str, xy: Floats) -> bool:
    if not system_of(crs).is_projected:
        return False
    spots = np.r_[xy[xy.argmin(axis=0)], xy[xy.argmax(axis=0)], [xy.mean(axis=0)]]
    frame, starts = Frame(crs, crs), np.tile(spots, (2, 1))
    ends = np.r_[spots + (10, 0), spots + (0, 10)]  # noqa: RUF005
    true = geodesics(to_lonlat(frame, starts), to_lonlat(frame, ends))
    return np.allclose(metres_between(frame, starts, ends), true, rtol=_TRUE_TO_SCALE, atol=0)
