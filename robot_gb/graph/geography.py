"""Coordinate systems: between a map's own frame, metres, and longitude and latitude."""

import logging
import re
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from robot_gb.base.arrays import Floats, row_of_entries
from robot_gb.base.errors import InputError
from robot_gb.base.units import is_degrees, is_unit, metres_per
from robot_gb.graph.world import World

if TYPE_CHECKING:
    from pyproj import CRS, Proj, Transformer

LONLAT, METRES = "EPSG:4326", "m"
_LONLAT_NAMES = r"(?i)lon\W?lat|((urn:ogc:def:crs:)?ogc:([\d.]*:)?)?crs:?84|epsg:4326"
# A projection that stretches the map by less than this, as UTM does, is used as it is.
_TRUE_TO_SCALE = 0.002
_SITE = 0.2  # degrees across

_log = logging.getLogger("robot_gb")


class Frame(NamedTuple):
    """The two fields of a `World` that say what its coordinates mean.

    | the map is in | `crs` | `projection` |
    | plain metres | None | None |
    | another plain unit | "ft" | None |
    | WGS 84 degrees | None | a local one |
    | a projection that is true to scale there | "EPSG:32632" | the same |
    | any other system | "EPSG:3857" | a local one |
    """

    crs: str | None = None
    projection: str | None = None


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


def on_earth(world: World, source: object, *, measure_edges: bool = True) -> World:
    """The same world, with its `xy` taken as longitude and latitude on WGS 84."""
    return placed(world, LONLAT, source, measure_edges=measure_edges)


def choose_crs(declared: str | None, given: str | None, xy: Floats, source: object) -> str:
    """`map.crs` if that is `given`, else what the file `declared`, else what `xy` must mean."""
    if given is not None:
        crs = crs_name(given, f"{source}: map.crs")
        if declared is not None and not _same(declared, crs):
            _log.info(f"{source}: read in {given}, as map.crs says, not in {declared:.60}.")
        return crs
    if declared is not None:
        return crs_name(declared, source)
    low, high = xy.min(axis=0), xy.max(axis=0)
    across = (high - low).max()
    if not across or (np.abs(xy) > (360, 90)).any():
        return METRES
    if np.abs(xy[:, 0]).min() > 170:  # it may cross the date line
        across = max(np.ptp(xy[:, 0] % 360), high[1] - low[1]) or across
    # A map in metres lies at or near its origin, and no robot's map is a few hands wide.
    away = np.maximum(low, -high).max() / across
    if across <= _SITE or (across < 1 and away > 3):
        _log.info(f"{source}: taken to be in longitude and latitude; map.crs can say otherwise.")
        return LONLAT
    # Degrees are written with four to nine decimals; metres with fewer, or with all of a float's.
    fine = (xy.round(3) != xy) & (xy.round(9) == xy)
    is_fine = fine.mean() > 0.5
    is_round = np.isclose(xy * 20, (xy * 20).round(), rtol=0).mean() > 0.5  # as typed by hand
    round_the_globe = low[0] < -60 and high[0] > 60 and not is_round
    if away > (0.25 if is_fine else 3 if is_round else 0.75) or round_the_globe:
        raise InputError(
            f"{source}: positions from {low.tolist()} to {high.tolist()} may be degrees or "
            f"metres; set map.crs to {LONLAT} or to metres"
        )
    if is_fine:
        _log.info(f"{source}: taken to be in metres, not degrees; map.crs can say otherwise.")
    return METRES


def crs_name(text: str, source: object) -> str:
    """The one spelling of a unit, or of anything that pyproj reads as a coordinate system."""
    text = text.strip()
    # Old OSMnx files spell EPSG:4326 as {'init': 'epsg:4326'} or +init=epsg:4326.
    if code := re.search(r"init\W+(epsg:\d+)", text, re.IGNORECASE):
        text = code[1]
    if is_degrees(text) or re.fullmatch(_LONLAT_NAMES, text):
        return LONLAT
    if not is_on_earth(text):
        return METRES if metres_per(text, source) == 1 else text.lower()
    from pyproj.exceptions import CRSError

    cure = f"set map.crs to one such as {LONLAT}, or to a unit such as metres or feet"
    try:
        system = _system(text)
    except CRSError:
        raise InputError(f"{source}: unknown crs {text!r:.60}; {cure}") from None
    if system.is_engineering:
        unit = system.axis_info[0].unit_name
        return crs_name(unit, source) if is_unit(unit) else METRES
    if not (system.is_geographic or system.is_projected):
        raise InputError(f"{source}: crs {text!r:.60} is not that of a flat map; {cure}")
    if system.equals(LONLAT, ignore_axis_order=True):
        return LONLAT
    authority = system.to_authority(min_confidence=100)
    return ":".join(authority) if authority else text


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
    lonlat = lonlat if centred or np.ptp(lonlat, axis=0).max() > _SITE else lonlat[:1]
    # A mean direction, so that a map across the date line is centred on itself.
    lon = np.angle(np.exp(1j * np.radians(lonlat[:, 0])).sum(), deg=True)
    centre = f"+lon_0={lon:.4f} +lat_0={lonlat[:, 1].mean():.4f}"
    return Frame(None if crs == LONLAT else crs, f"+proj=aeqd {centre} +ellps=WGS84 +units=m")


def crs_of(world: World | Frame) -> str:
    """The system of `xy`, spelled as by `crs_name`."""
    return world.crs or (LONLAT if world.projection else METRES)


def is_on_earth(crs: str) -> bool:
    """Whether it is a system with a place on earth, and not a plain unit."""
    return crs == LONLAT or (crs != METRES and not is_unit(crs))


def in_degrees(world: World | Frame) -> bool:
    """Whether `xy` is longitude and latitude."""
    return bool(world.projection) and (world.crs is None or _system(world.crs).is_geographic)


def to_points(world: World | Frame, xy: ArrayLike) -> Floats:
    """Metres, from positions of shape (..., 2) in the map's own frame."""
    if (unit := _unit(world)) is not None:
        return np.asarray(xy, np.float64) * unit
    return _applied(_projector(world.projection), to_lonlat(world, xy))


def to_xy(world: World | Frame, points: ArrayLike) -> Floats:
    """The map's own frame, from metres."""
    if (unit := _unit(world)) is not None:
        return np.asarray(points, np.float64) / unit
    return from_lonlat(world, _applied(partial(_projector(world.projection), inverse=True), points))


def to_lonlat(world: World | Frame, xy: ArrayLike) -> Floats:
    """WGS 84, from the own frame of a map that has a `projection`."""
    return reprojected(xy, crs_of(world), LONLAT)


def from_lonlat(world: World | Frame, lonlat: ArrayLike) -> Floats:
    """The own frame of a map that has a `projection`, from WGS 84."""
    return reprojected(lonlat, LONLAT, crs_of(world))


def reprojected(xy: ArrayLike, crs: str, target: str) -> Floats:
    """Between two systems on earth, or two plain units. East comes first in all of them."""
    array = np.asarray(xy, np.float64)
    if crs == target:
        return array
    if not is_on_earth(crs):
        return array * (metres_per(crs, crs) / metres_per(target, target))
    return _applied(_transformer(crs, target).transform, array)


def converted(xy: ArrayLike, crs: str, target: str, source: object) -> Floats:
    """`reprojected`, for a file that may not be in a system that leads to `target`."""
    if is_on_earth(crs) != is_on_earth(target):
        raise InputError(
            f"{source}: is in {crs:.60} and the map in {target:.60}, but only one of those is a "
            "place on earth; save both in the same coordinates, or set map.crs"
        )
    result = reprojected(xy, crs, target)
    if not np.isfinite(result).all():
        raise InputError(f"{source}: holds a position that is no place in {crs:.60}; mend it")
    return result


def metres_between(world: World | Frame, starts: Floats, ends: Floats) -> Floats:
    """The distances between two lists of positions in the map's own frame."""
    if (unit := _unit(world)) is not None:
        return np.asarray(np.hypot(*(ends - starts).T) * unit)
    return _geodesics(to_lonlat(world, starts), to_lonlat(world, ends))


def position(world: World, node: int) -> str:
    """To two decimals, or in degrees to about a metre."""
    assert world.xy is not None
    return ", ".join(f"{axis:.{5 if in_degrees(world) else 2}f}" for axis in world.xy[node])


def _same(declared: str, crs: str) -> bool:
    try:
        return crs_name(declared, "") == crs
    except InputError:
        return False


def _unit(world: World | Frame) -> float | None:
    """The metres in one unit of `xy`, if that is all that sets it apart from `points`."""
    if world.projection is None:
        return metres_per(crs_of(world), "crs")
    if world.projection == world.crs:
        return _system(world.projection).axis_info[0].unit_conversion_factor
    return None


def _true_to_scale(crs: str, xy: Floats) -> bool:
    if not _system(crs).is_projected:
        return False
    spots = np.r_[xy[xy.argmin(axis=0)], xy[xy.argmax(axis=0)], [xy.mean(axis=0)]]
    frame, starts = Frame(crs, crs), np.tile(spots, (2, 1))
    ends = np.r_[spots + (10, 0), spots + (0, 10)]  # noqa: RUF005
    true = _geodesics(to_lonlat(frame, starts), to_lonlat(frame, ends))
    return np.allclose(metres_between(frame, starts, ends), true, rtol=_TRUE_TO_SCALE, atol=0)


def _geodesics(starts: Floats, ends: Floats) -> Floats:
    from pyproj import Geod

    return np.asarray(Geod(ellps="WGS84").inv(*_operands(*starts.T, *ends.T))[2]).reshape(-1)


def _applied(convert: Any, pairs: ArrayLike) -> Floats:
    array = np.asarray(pairs, np.float64)
    x, y = convert(*_operands(array[..., 0], array[..., 1]))
    return np.stack([x, y], axis=-1).reshape(array.shape)


def _operands(*arrays: Floats) -> list[Any]:
    """pyproj tries an array of one number as a scalar, which some NumPy versions warn of."""
    return [array.item() if array.size == 1 else array for array in arrays]


@cache
def _system(crs: str) -> "CRS":
    from pyproj import CRS

    system = CRS(crs)
    return system.to_2d() if len(system.axis_info) > 2 else system


@cache
def _projector(projection: str) -> "Proj":
    from pyproj import Proj

    return Proj(projection)


@cache
def _transformer(crs: str, target: str) -> "Transformer":
    from pyproj import Transformer

    return Transformer.from_crs(crs, target, always_xy=True)
