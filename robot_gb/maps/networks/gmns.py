"""GMNS, the General Modeling Network Specification: `link.csv` with `node.csv` beside it."""

import logging
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from robot_gb.base.arrays import Mask
from robot_gb.base.errors import InputError
from robot_gb.base.units import metres_per
from robot_gb.files.table_text import find_header
from robot_gb.files.tables import Table, read_table
from robot_gb.files.text import read_text
from robot_gb.graph.world import World
from robot_gb.maps.networks.edge_tables import edges_in, listing_of, shapes_in
from robot_gb.maps.settings import MapSettings

_ENDS = ("fromnodeid", "tonodeid")
_NODE = ("nodeid", "xcoord", "ycoord")
_FLAGS = {
    **dict.fromkeys(("true", "t", "yes", "y", "1", "1.0", "wahr", "vrai"), True),
    **dict.fromkeys(("false", "f", "no", "n", "0", "0.0", "falsch", "faux"), False),
}


def is_gmns(head: str) -> bool:
    return find_header(head, (*_ENDS, "linkid"), (*_ENDS, "directed"), _NODE) is not None


def read_gmns(path: Path, settings: MapSettings) -> World:
    """`path` is the table of links or that of nodes."""
    links = read_table(path, _ENDS, _NODE)
    if links.layout == _NODE:
        if (link_file := _beside(path, "node", "link")) is None:
            raise InputError(f"{path}: lists the nodes of a GMNS network; put link.csv beside it")
        return read_gmns(link_file, settings.model_copy(update={"nodes": str(path)}))
    if not len(links):
        raise InputError(f"{path}: holds no links; get a whole copy")
    node_file = settings.nodes or _beside(path, "link", "node")
    if node_file is None:
        logging.getLogger("robot_gb").info(f"{path}: has no node.csv beside it, so no positions.")
    listing = listing_of(edges_in(links, settings), settings, node_file)
    config = _config(_beside(path, "link", "config"))
    if (unit := config.get("longlength")) and not listing.length_unit:
        listing = replace(listing, length_unit=metres_per(unit, f"{path}: config's long_length"))
    if links.has("geometryid") and (shape_file := _beside(path, "link", "geometry")):
        table = read_table(shape_file, ("geometryid", "geometry"))
        shared = dict(zip(table.text("geometryid"), shapes_in(table) or (), strict=True))
        keys = links.text("geometryid", required=False)
        own = listing.shapes or [None] * len(links)
        shapes = [shape or shared.get(key) for shape, key in zip(own, keys, strict=True)]
        listing = replace(listing, shapes=shapes)
    # Without flags, a network's links are one-way. A table on its own is a list of edges.
    one_way = _one_way(links, node_file is not None or bool(settings.directed))
    two_way = settings.directed is False or ~one_way
    return replace(listing, two_way=two_way, crs=config.get("crs", listing.crs)).world(settings.crs)


def _one_way(links: Table, usually: bool) -> Mask:
    one_way = np.full(len(links), usually)
    if links.has("dirflag"):
        flags = links.numbers("dirflag", -1, 1, empty=int(usually))
        one_way = flags != 0
    if links.has("directed"):
        for row, flag in enumerate(links.text("directed", required=False)):
            if flag and flag.lower() not in _FLAGS:
                raise links.error(row, f"'directed' should be true or false, not {flag!r:.40}")
            one_way[row] = _FLAGS.get(flag.lower(), one_way[row])
    return one_way


def _config(path: Path | None) -> dict[str, str]:
    keys = ("crs",), ("longlength",)
    if path is None or find_header(read_text(path), *keys) is None:
        return {}
    table = read_table(path, *keys)
    cells = {key: table.text(key, required=False) for (key,) in keys if table.has(key)}
    return {key: column[0] for key, column in cells.items() if column and column[0]}


def _beside(path: Path, own: str, other: str) -> Path | None:
    """`city_node.csv` for `city_link.csv`, or else `node.csv`, in any letter case."""
    files = {file.name.lower(): file for file in path.parent.iterdir() if file != path}
    twin = re.sub(f"(.*){own}", rf"\1{other}", path.name.lower())
    return next((files[name] for name in (twin, f"{other}.csv") if name in files), None)
