"""OpenStreetMap: the nodes of the `highway` ways that a robot can use, joined as traffic goes."""

import logging
import re
from array import array
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from robot_gb.base import limits
from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.errors import InputError
from robot_gb.base.extras import require
from robot_gb.base.wording import counted
from robot_gb.files.text import composed, ending, read_bytes
from robot_gb.graph.world import World
from robot_gb.maps.networks import osm_tags
from robot_gb.maps.placing import placed_in_degrees
from robot_gb.maps.settings import MapSettings

# JOSM keeps what was deleted until it is uploaded, under a mark that osmium does not report.
_DELETED_WAY = re.compile(rb"""<way\s(?=[^>]*\baction=["']delete)[^>]*?\bid=["'](-?\d+)""")
_CURE = "cut out a smaller area, as with osmium extract"

_log = logging.getLogger("robot_gb")


def read_osm(path: Path, settings: MapSettings) -> World:
    require("osmium", "osm", f"Reading {path}")
    import osmium

    data = read_bytes(path)
    file = osmium.io.FileBuffer(data, "pbf" if ending(path) == ".pbf" else "osm")
    refs, counts, directions, names = array("q"), [], [], []
    deleted = set(map(int, _DELETED_WAY.findall(data))) if b"action=" in data else set()
    on_foot = settings.ways == "walk" and not settings.directed
    barriers, unusable = [], 0
    try:
        things: Any = osmium.FileProcessor(file, osmium.osm.NODE | osmium.osm.WAY)
        for thing in things.with_filter(osmium.filter.KeyFilter("highway", "barrier")):
            tags = tuple(islice(listed := thing.tags, len(listed)))  # running off their end is slow
            if isinstance(thing, osmium.osm.Node):
                if osm_tags.blocks(dict(tags), settings.ways):
                    barriers.append(thing.id)
                continue
            way = _judged(tags, settings.ways, on_foot)
            if way is None or not thing.visible or (deleted and thing.id in deleted):
                continue
            if not way.usable:
                unusable += 1
                continue
            members = thing.nodes
            counts.append(len(members))
            refs.extend([members[place].ref for place in range(counts[-1])])
            directions.append(way.direction)
            names.append(way.name)
            limits.check_limit(len(refs), limits.MAX_EDGES, "edges", path, _CURE)
        ids, nodes = np.unique(np.asarray(refs, np.int64), return_inverse=True)
        limits.check_graph(len(ids), 0, path, _CURE)
        xy = _locations(file, ids)
    except (RuntimeError, ValueError, IndexError, osmium.InvalidLocationError) as error:
        raise InputError(f"{path}: damaged or cut off ({error}); get a whole copy") from None

    # An extract may hold a way but not all of its nodes.
    found = ~np.isnan(xy[:, 0])
    blocked = np.isin(ids, barriers)
    ways, passable = np.repeat(np.arange(len(counts)), counts), (found & ~blocked)[nodes]
    steps = np.flatnonzero((ways[:-1] == ways[1:]) & passable[:-1] & passable[1:])
    who = f"map.ways: {settings.ways}" if settings.ways else "a wheeled robot"
    if not len(steps) and (unusable or blocked.any()):
        raise InputError(f"{path}: none of its ways suits {who}; set map.ways to all")
    if not len(steps):
        raise InputError(f"{path}: holds no highway way with its nodes; export an area with roads")
    if unusable or blocked.any():
        both = (unusable, "way"), (int(blocked.sum()), "barrier")
        what = " and ".join(counted(count, noun) for count, noun in both if count)
        _log.info(f"{path}: left out {what} unfit for {who}. Set map.ways to all to keep them.")
    if not found.all():
        _log.info(f"{path}: roads stop short of {(~found).sum():,} nodes that the file lacks.")
    nodes = np.where(found, np.cumsum(found) - 1, -1)[nodes]
    direction = np.array(directions)[ways[steps]] * (settings.directed is not False)
    forward, backward = steps[direction >= 0], steps[direction <= 0]
    named = np.array(list(map(bool, names)))[ways] & (nodes >= 0)
    street = np.full(found.sum(), len(names))
    np.minimum.at(street, nodes[named], ways[named])
    names.append("")
    world = World.from_edges(
        list(map(str, ids[found].tolist())),
        nodes[np.r_[forward, backward + 1]],
        nodes[np.r_[forward + 1, backward]],
        two_way=False,
        xy=xy[found],
        rooms=[names[way] for way in street.tolist()],
    )
    return placed_in_degrees(world, path)


class _Way(NamedTuple):
    usable: bool
    direction: int
    name: str


@lru_cache(4096)
def _judged(pairs: tuple[tuple[str, str], ...], ways: str | None, on_foot: bool) -> _Way | None:
    """None for a way that is not built. Many ways have the same tags."""
    if not osm_tags.is_built(tags := dict(pairs)):
        return None
    name = composed(tags.get("name", ""))
    return _Way(osm_tags.is_usable(tags, ways), osm_tags.direction(tags, on_foot), name)


def _locations(file: Any, ids: Ints) -> Floats:
    """NaN for a node that the file lacks. A pass of its own, as nodes may follow their ways."""
    import osmium

    store = osmium.index.create_map("flex_mem")
    locator = osmium.NodeLocationsForWays(store)
    locator.ignore_errors()
    # The store gets sorted when a way follows nodes, so show it one.
    osmium.apply(osmium.io.Reader(file, osmium.osm.NODE), locator)
    osmium.apply(osmium.io.Reader(osmium.io.FileBuffer(b"w1", "opl")), locator)
    # Editors number new nodes from -1 down, and the store takes no such id.
    drafts = {}
    if len(ids) and ids[0] < 0:
        nodes: Any = osmium.FileProcessor(file, osmium.osm.NODE)
        drafts = {node.id: node.location for node in nodes if node.id < 0}

    def locate(node: int) -> tuple[float, float]:
        try:
            location = drafts[node] if node < 0 else store.get(node)
        except KeyError:
            return np.nan, np.nan
        return location.lon, location.lat

    return np.fromiter(map(locate, ids.tolist()), np.dtype((np.float64, 2)), len(ids))
