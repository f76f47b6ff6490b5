"""The many ways in which files name a coordinate system or a unit."""

import re

from robot_gb.base.errors import InputError
from robot_gb.base.units import is_degrees, is_unit, metres_per
from robot_gb.graph.geography import LONLAT, METRES, is_on_earth, system_of

_LONLAT_NAMES = r"(?i)lon\W?lat|((urn:ogc:def:crs:)?ogc:([\d.]*:)?)?crs:?84|epsg:4326"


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
        system = system_of(text)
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
