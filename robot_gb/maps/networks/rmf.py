"""Open-RMF navigation graphs: on each level, vertices in metres and one-way lanes."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from robot_gb.base import limits
from robot_gb.base.errors import InputError, suggest
from robot_gb.files.text import composed
from robot_gb.files.yaml import read_yaml
from robot_gb.graph.geography import METRES
from robot_gb.graph.world import World
from robot_gb.maps.networks.listing import Listing
from robot_gb.maps.settings import MapSettings

_MOST_BYTES = 16 * limits.MAX_YAML_BYTES


def read_rmf_graph(path: Path, settings: MapSettings) -> World:
    """A vertex's id is its number, by which lanes name it."""
    document = _mapping(read_yaml(path, ("building_name", "levels"), _MOST_BYTES))
    name, level = _level(path, document, settings.storey)
    vertices, lanes = level["vertices"], level["lanes"]
    if any(isinstance(vertex, list) and len(vertex) > 3 for vertex in vertices):
        raise InputError(
            f"{path}: is a Traffic Editor building, not a navigation graph; make one with "
            "ros2 run rmf_building_map_tools building_map_generator nav"
        )
    where = f"{path}: level {name}"
    xy = np.array([_pair(vertex, f"{where}, vertex {n}") for n, vertex in enumerate(vertices)])
    ends = np.array([_pair(lane, f"{where}, lane {n}") for n, lane in enumerate(lanes)])
    if len(bad := np.flatnonzero(~np.isin(ends, np.arange(len(xy))).all(axis=1))):
        raise InputError(f"{where}, lane {bad[0]}: should join vertices from 0 to {len(xy) - 1}")
    crs = document.get("crs_name")
    if crs and "offset" in document:
        # Some releases give positions from the offset, and others in the system itself.
        offset, middle = _pair(document["offset"], f"{path}: offset"), xy.mean(axis=0)
        if np.hypot(*middle) < np.hypot(*(middle - offset)):
            xy += offset
    both = np.array([_options(lane).get("is_bidirectional") is True for lane in lanes])
    names = [_options(vertex).get("name") for vertex in vertices]
    return Listing(
        path,
        list(map(str, range(len(xy)))),
        ends.astype(np.int64),
        settings.directed is False or both,
        xy,
        str(crs or METRES),
        ["" if name is None else composed(str(name)) for name in names],
    ).world(settings.crs)


def _level(path: Path, document: dict[str, Any], storey: str | None) -> tuple[str, dict[str, Any]]:
    levels = {
        composed(name).casefold(): (name, level)
        for name, level in _mapping(document.get("levels")).items()
        if all(
            isinstance(rows := _mapping(level).get(key), list) and rows
            for key in ("vertices", "lanes")
        )
    }
    if not levels:
        raise InputError(f"{path}: no level has vertices and lanes; get a whole navigation graph")
    names = [name for name, _ in levels.values()]
    if storey is None and len(levels) > 1:
        raise InputError(f"{path}: has the levels {', '.join(names)}; set map.storey to one")
    chosen = next(iter(levels)) if storey is None else composed(storey).casefold()
    if chosen not in levels:
        raise InputError(
            f"{path}: map.storey: no level {storey!r:.40} has lanes; {suggest(chosen, names)}"
        )
    return levels[chosen]


def _pair(row: Any, where: str) -> tuple[float, float]:
    with suppress(TypeError, ValueError, LookupError):
        x, y = float(row[0]), float(row[1])
        if isinstance(row, list) and abs(x) <= limits.MAX_METRES >= abs(y):
            return x, y
    raise InputError(f"{where}: should start with two numbers, not {row!r:.40}")


def _options(row: list[Any]) -> dict[str, Any]:
    return _mapping(row[-1])


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
