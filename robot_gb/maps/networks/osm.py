"""OpenStreetMap: every node of every `highway` way, joined as traffic may go."""

import logging
from array import array
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from robot_gb.base import limits
from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.errors import InputError
from robot_gb.base.extras import require
from robot_gb.files.text import ending, read_bytes
from robot_gb.graph.geography import on_earth
from robot_gb.graph.world import World
from robot_gb.maps.settings import MapSettings

_NOT_BUILT = ("proposed", "planned", "construction", "abandoned", "razed", "no")
_ONE_WAY = {"yes": 1, "true": 1, "1": 1, "-1": -1, "reverse": -1}
_CURE = "cut out a smaller area, as with osmium extract"


def read_osm(path: Path, settings: MapSettings) -> World:
    require("osmium", "osm", f"Reading {path}")
    import osmium

    data = read_bytes(path)
    file = osmium.io.FileBuffer(data, "pbf" if ending(path) == ".pbf" else "osm")
    refs, counts, directions, names = array("q"), [], [], []
    try:
        for way in _roads(file):
            refs.extend([node.ref for node in way.nodes])
            counts.append(len(way.nodes))
            directions.append(0 if settings.directed is False else _direction(way.tags))
            names.append(way.tags.get("name", ""))
            limits.check_graph(0, len(refs), path, _CURE)
        ids, nodes = np.unique(np.asarray(refs, np.int64), return_inverse=True)
        limits.check_graph(len(ids), 0, path, _CURE)
        xy = _locations(file, ids)
    except (RuntimeError, ValueError, IndexError, osmium.InvalidLocationError) as error:
        raise InputError(f"{path}: damaged or cut off ({error}); get a whole copy") from None

    # An extract may hold a way but not all of its nodes.
    found = ~np.isnan(xy[:, 0])
    ways = np.repeat(np.arange(len(counts)), counts)
    steps = np.flatnonzero((ways[:-1] == ways[1:]) & found[nodes[:-1]] & found[nodes[1:]])
    if not len(steps):
        raise InputError(f"{path}: holds no highway way with its nodes; export an area with roads")
    if not found.all():
        logging.getLogger("robot_gb").info(
            f"{path}: roads stop short of {(~found).sum():,} nodes that the file lacks."
        )
    nodes = np.where(found, np.cumsum(found) - 1, -1)[nodes]
    direction = np.array(directions)[ways[steps]]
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
    return on_earth(world, path)


def _roads(file: Any) -> Iterator[Any]:
    import osmium

    ways = osmium.FileProcessor(file, osmium.osm.WAY)
    for way in ways.with_filter(osmium.filter.KeyFilter("highway")):
        if (
            isinstance(way, osmium.osm.Way)
            and way.visible
            and way.tags["highway"] not in _NOT_BUILT
        ):
            yield way


def _direction(tags: Any) -> int:
    """1 along the way, -1 against it, 0 for both."""
    implied = tags.get("junction") in ("roundabout", "circular") or tags["highway"] == "motorway"
    return _ONE_WAY.get(tags.get("oneway", "yes" if implied else "no"), 0)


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
