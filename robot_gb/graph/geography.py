"""Longitude and latitude to metres and back."""

import re
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from robot_gb.base.arrays import Floats, row_of_entries
from robot_gb.base.errors import InputError
from robot_gb.graph.world import World

if TYPE_CHECKING:
    from pyproj import Proj


def to_points(world: World, xy: ArrayLike) -> Floats:
    """Metres, from positions of shape (..., 2) in the map's own frame."""
    return _convert(world.projection, xy, inverse=False)


def to_xy(world: World, points: ArrayLike) -> Floats:
    """The map's own frame, from metres."""
    return _convert(world.projection, points, inverse=True)


def position(world: World, node: int) -> str:
    """To a centimetre, or in degrees to about a metre."""
    assert world.xy is not None
    return ", ".join(f"{axis:.{5 if world.projection else 2}f}" for axis in world.xy[node])


def is_geographic(crs: str, source: object) -> bool:
    """Whether a coordinate system is in degrees. If not, it must be in metres."""
    from pyproj import CRS
    from pyproj.exceptions import CRSError

    try:
        # Old OSMnx files spell EPSG:4326 as {'init': 'epsg:4326'} or +init=epsg:4326.
        code = re.search(r"init\W+(epsg:\d+)", crs, re.IGNORECASE)
        system = CRS(code[1] if code else crs)
    except CRSError:
        raise InputError(f"{source}: unknown crs {crs!r:.60}; write one like EPSG:4326") from None
    if not system.is_geographic and any(axis.unit_name != "metre" for axis in system.axis_info):
        raise InputError(f"{source}: crs {crs!r:.60} is not in metres or degrees; convert it")
    return system.is_geographic


def on_earth(world: World, source: object, *, measure_edges: bool = True) -> World:
    """The same world, with its `xy` taken as longitude and latitude on WGS 84."""
    from pyproj import Geod

    xy = world.xy
    assert xy is not None
    if len(bad := np.flatnonzero((np.abs(xy) > (360, 90)).any(axis=1))):
        raise InputError(
            f"{source}: node '{world.ids[bad[0]]}' is at {xy[bad[0]].tolist()}, which is no "
            "longitude and latitude; check their order"
        )
    # A mean direction, so that a map across the date line is centred on itself.
    lon = np.angle(np.exp(1j * np.radians(xy[:, 0])).sum(), deg=True)
    projection = f"+proj=aeqd +lon_0={lon:.4f} +lat_0={xy[:, 1].mean():.4f} +ellps=WGS84 +units=m"
    lengths = world.lengths
    if measure_edges:
        tails, heads = xy[row_of_entries(world.moves)], xy[world.moves.indices]
        lengths = np.asarray(Geod(ellps="WGS84").inv(*_operands(*tails.T, *heads.T))[2]).reshape(-1)
    points = _convert(projection, xy, inverse=False)
    return replace(world, lengths=lengths, points=points, projection=projection)


def _convert(projection: str | None, pairs: ArrayLike, *, inverse: bool) -> Floats:
    array = np.asarray(pairs, np.float64)
    if projection is None:
        return array
    x, y = _operands(array[..., 0], array[..., 1])
    x, y = _projector(projection)(x, y, inverse=inverse)
    return np.stack([x, y], axis=-1).reshape(array.shape)


def _operands(*arrays: Floats) -> list[Any]:
    """pyproj tries an array of one number as a scalar, which some NumPy versions warn of."""
    return [array.item() if array.size == 1 else array for array in arrays]


@cache
def _projector(projection: str) -> "Proj":
    from pyproj import Proj

    return Proj(projection)
