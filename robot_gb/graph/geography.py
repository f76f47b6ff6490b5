"""Positions and distances: between a map's own frame, metres, and longitude and latitude."""

from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from robot_gb.base.arrays import Floats
from robot_gb.base.errors import InputError
from robot_gb.base.units import is_unit, metres_per
from robot_gb.graph.world import World

if TYPE_CHECKING:
    from pyproj import CRS, Proj, Transformer

LONLAT, METRES = "EPSG:4326", "m"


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


def crs_of(world: World | Frame) -> str:
    """The system of `xy`, spelled as by `crs_name`."""
    return world.crs or (LONLAT if world.projection else METRES)


def is_on_earth(crs: str) -> bool:
    """Whether it is a system with a place on earth, and not a plain unit."""
    return crs == LONLAT or (crs != METRES and not is_unit(crs))


def in_degrees(world: World | Frame) -> bool:
    """Whether `xy` is longitude and latitude."""
    return bool(world.projection) and (world.crs is None or system_of(world.crs).is_geographic)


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
    return geodesics(to_lonlat(world, starts), to_lonlat(world, ends))


def position(world: World, node: int) -> str:
    """To two decimals, or in degrees to about a metre."""
    assert world.xy is not None
    return ", ".join(f"{axis:.{5 if in_degrees(world) else 2}f}" for axis in world.xy[node])


def _unit(world: World | Frame) -> float | None:
    """The metres in one unit of `xy`, if that is all that sets it apart from `points`."""
    if world.projection is None:
        return metres_per(crs_of(world), "crs")
    if world.projection == world.crs:
        return system_of(world.projection).axis_info[0].unit_conversion_factor
    return None


def geodesics(starts: Floats, ends: Floats) -> Floats:
    """The metres between two lists of longitudes and latitudes, on the WGS 84 ellipsoid."""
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
def system_of(crs: str) -> "CRS":
    """pyproj's object for a system on earth, without its heights."""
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
