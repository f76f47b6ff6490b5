"""Road networks as a pair of `.cnode` and `.cedge` files."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from robot_gb.base import limits
from robot_gb.base.arrays import Floats
from robot_gb.base.errors import InputError
from robot_gb.base.units import is_unit, metres_per
from robot_gb.files.tables import Table, read_bare_table
from robot_gb.files.text import read_text
from robot_gb.graph.geography import LONLAT, Frame, in_degrees, metres_between
from robot_gb.graph.lines import straight_lengths
from robot_gb.graph.world import World
from robot_gb.maps.choose_crs import choose_crs
from robot_gb.maps.networks.edge_tables import edges_in, listing_with_nodes
from robot_gb.maps.networks.listing import declared_by, fitting_unit
from robot_gb.maps.placing import frame_for
from robot_gb.maps.settings import MapSettings

_LONGEST_ROAD = 0.3  # degrees, for a typical edge: 33 km
_ROUNDING = 1e-5  # of lengths and positions that are written to six decimals


def read_road_network(path: Path, settings: MapSettings) -> World:
    """Either file of the pair leads to the other.

    The same publisher gives some networks in degrees and others on a plane, and neither says which.
    """
    node_file, edge_file = (_sibling(path, kind) for kind in ("node", "edge"))
    nodes = read_bare_table(node_file, ("id", "x", "y"))
    edges = read_bare_table(edge_file, ("edge", "source", "target", "length"))
    listing = listing_with_nodes(nodes, edges_in(edges, settings), settings)
    xy, stated = listing.xy, edges.numbers("length", 0, limits.MAX_METRES)
    assert xy is not None
    tails, heads = xy[listing.ends.T]
    heading = _heading(nodes)
    declared = declared_by([_unit(axis, heading) for axis in "xy"], node_file)
    if re.search(r"(?i)\blon\w*\W+lat", heading) or (
        not (declared or settings.crs) and _in_degrees(xy, tails, heads, stated)
    ):
        declared = LONLAT
    crs = choose_crs(declared, settings.crs, xy, node_file)
    if unit := _unit("(?:length|dist)[a-z]*", _heading(edges)):
        lengths = stated * metres_per(unit, edge_file)
    else:
        lengths = _metres(stated, tails, heads, frame_for(crs, xy, node_file))
    return replace(listing, crs=crs, lengths=lengths, length_unit=1).world(None)


def _in_degrees(xy: Floats, tails: Floats, heads: Floats, stated: Floats) -> bool:
    """Either short roads lie far from the origin, or the lengths are those on the globe."""
    if (np.abs(xy) > (180, 90)).any():
        return False
    away = np.maximum(xy.min(axis=0), -xy.max(axis=0)).max()
    short = np.median(straight_lengths(tails, heads)) < _LONGEST_ROAD
    if short and away > np.ptp(xy, axis=0).max() / 4:
        return True
    return bool(fitting_unit(stated, metres_between(frame_for(LONLAT, xy, ""), tails, heads)))


def _metres(stated: Floats, tails: Floats, heads: Floats, frame: Frame) -> Floats:
    """Lengths are usually in the coordinates' own unit, even where that is the degree."""
    straight, drawn = straight_lengths(tails, heads), metres_between(frame, tails, heads)
    own_unit = fitting_unit(stated, straight, 1.0)
    if not own_unit and (unit := fitting_unit(stated, drawn)):
        return stated * unit
    if not in_degrees(frame):
        return stated * (drawn.sum() / straight.sum() if straight.any() else 1)
    # A degree is shorter eastwards than northwards, so only how much a road winds carries over.
    winds = (stated > straight + _ROUNDING) & (straight > 0) & bool(own_unit)
    return np.asarray(drawn * np.divide(stated, straight, np.ones(len(drawn)), where=winds))


def _heading(table: Table) -> str:
    """The line above the first row, if there is one."""
    if table.lines[0] == 1:
        return ""
    above = read_text(table.path).split("\n", table.lines[0] - 1)[:-1]
    return "\n".join(above).strip().rpartition("\n")[2]


def _unit(column: str, heading: str) -> str:
    found = re.search(rf"(?i)\b{column}\s*[(\[_/]\s*([^\s,;)\]]+)", heading)
    return found[1] if found and is_unit(found[1]) else ""


def _sibling(path: Path, kind: str) -> Path:
    start = path.name.lower().rindex(".c") + 2
    name = path.name[:start] + kind + path.name[start + len(kind) :]
    if name.lower() == path.name.lower():
        return path
    alike = [file for file in path.parent.iterdir() if file.name.lower() == name.lower()]
    if not alike:
        raise InputError(f"{path}: needs {name} beside it; put it there")
    return max(alike, key=lambda file: file.name == name)
