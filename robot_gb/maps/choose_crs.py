"""What a map's coordinates are: as the user says, as the file says, or as its numbers show."""

import logging

import numpy as np

from robot_gb.base.arrays import Floats
from robot_gb.base.errors import InputError
from robot_gb.graph.crs_names import crs_name
from robot_gb.graph.geography import LONLAT, METRES

SITE = 0.2  # degrees across
# A plan that was typed in metres lies within so many of its origin, unless it is a large one.
_TYPED_OFFSET = 20

_log = logging.getLogger("robot_gb")


def choose_crs(declared: str | None, given: str | None, xy: Floats, source: object) -> str:
    """`map.crs` if that is `given`, else what the file `declared`, else what `xy` must mean."""
    if given is not None:
        crs = crs_name(given, f"{source}: map.crs")
        if declared is not None and not _same(declared, crs):
            _log.info(f"{source}: read in {given}, as map.crs says, not in {declared:.60}.")
        return crs
    if declared is not None:
        return crs_name(declared, source)
    return _shown_by(xy, source)


def _shown_by(xy: Floats, source: object) -> str:
    """Degrees or metres. Numbers that could as well be either are refused."""
    low, high = xy.min(axis=0), xy.max(axis=0)
    across = (high - low).max()
    if not across or (np.abs(xy) > (360, 90)).any():
        return METRES
    if np.abs(xy[:, 0]).min() > 170:  # it may cross the date line
        across = max(np.ptp(xy[:, 0] % 360), high[1] - low[1]) or across
    # A map in metres lies at or near its origin, and no robot's map is a few hands wide.
    offset = np.maximum(low, -high).max()
    away = offset / across
    if across <= SITE or (across < 1 and away > 3):
        _log.info(f"{source}: taken to be in longitude and latitude; map.crs can say otherwise.")
        return LONLAT
    # Degrees are written with four to nine decimals; metres with fewer, or with all of a float's.
    fine = (xy.round(3) != xy) & (xy.round(9) == xy)
    is_fine = fine.mean() > 0.5
    is_round = np.isclose(xy * 20, (xy * 20).round(), rtol=0).mean() > 0.5  # as typed by hand
    round_the_globe = low[0] < -60 and high[0] > 60 and not is_round
    is_ruled = is_round and offset <= _TYPED_OFFSET and (away <= 0.25 or _is_ruled(xy))
    furthest = 0.25 if is_fine else 3 if is_ruled else 0.75
    if away > furthest or round_the_globe:
        raise InputError(
            f"{source}: positions from {low.tolist()} to {high.tolist()} may be degrees or "
            f"metres; set map.crs to {LONLAT} or to metres"
        )
    if is_fine or away > (0.75 if is_ruled else 0.25):
        _log.info(f"{source}: taken to be in metres, not degrees; map.crs can say otherwise.")
    return METRES


def _is_ruled(xy: Floats) -> bool:
    """In whole metres or in rows, as people lay out a plan. Towns lie neither way."""
    if (xy == xy.round()).all():
        return True
    from scipy.spatial import KDTree

    xy = np.unique(xy, axis=0)
    nearest = np.ravel(KDTree(xy).query(xy, [2])[1])
    return bool((xy == xy[nearest]).any(axis=1).mean() > 0.5)


def _same(declared: str, crs: str) -> bool:
    try:
        return crs_name(declared, "") == crs
    except InputError:
        return False
