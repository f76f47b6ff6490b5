"""Nav2 route graphs: GeoJSON points with an `id`, and one-way edges from `startid` to `endid`."""

from pathlib import Path
from typing import Any

import numpy as np

from robot_gb.base import limits
from robot_gb.base.errors import InputError
from robot_gb.files.text import composed
from robot_gb.graph.world import World
from robot_gb.maps.settings import MapSettings


def is_route_graph(document: dict[str, Any]) -> bool:
    features = document.get("features")
    return isinstance(features, list) and any(
        not _member(feature, "properties").keys().isdisjoint(("startid", "endid"))
        for feature in features
    )


def read_route_graph(path: Path, document: dict[str, Any], settings: MapSettings) -> World:
    """Coordinates are metres whatever `crs` says. An edge's own coordinates and id are unused."""
    places: dict[str, list[float]] = {}
    names: list[str] = []
    edges: list[tuple[str, str, str]] = []
    for number, feature in enumerate(document["features"], 1):
        where = f"{path}: feature {number}"
        properties, geometry = _member(feature, "properties"), _member(feature, "geometry")
        if geometry.get("type") == "Point":
            node = _id(properties, "id", where)
            if node in places:
                raise InputError(f"{where}: a second node has the id {node}; renumber one")
            places[node] = _position(geometry.get("coordinates"), where)
            name = properties.get("name") or _member(properties, "metadata").get("name")
            names.append(composed(name) if isinstance(name, str) else "")
        elif geometry.get("type") not in ("Polygon", "MultiPolygon"):
            edges.append(
                (_id(properties, "startid", where), _id(properties, "endid", where), where)
            )
    limits.check_graph(len(places), len(edges), path)
    index = {node: number for number, node in enumerate(places)}
    for *ends, where in edges:
        for end in ends:
            if end not in index:
                raise InputError(f"{where}: no Point has the id {end}; add it or remove the edge")
    return World.from_edges(
        list(places),
        [index[edge[0]] for edge in edges],
        [index[edge[1]] for edge in edges],
        two_way=settings.directed is False,
        xy=np.array(list(places.values()), np.float64).reshape(-1, 2),
        rooms=names if any(names) else None,
    )


def _member(parent: object, key: str) -> dict[str, Any]:
    member = parent.get(key) if isinstance(parent, dict) else None
    return member if isinstance(member, dict) else {}


def _id(properties: dict[str, Any], key: str, where: str) -> str:
    value = properties.get(key)
    if isinstance(value, float) and value.is_integer():  # as GIS tools save a column of numbers
        return str(int(value))
    if type(value) in (int, str) and value != "":
        return composed(str(value))
    raise InputError(f"{where}: properties.{key} should be a node's id, not {value!r:.40}")


def _position(coordinates: object, where: str) -> list[float]:
    xy = coordinates[:2] if isinstance(coordinates, list) else []
    if len(xy) < 2 or not all(type(v) in (int, float) and abs(v) <= limits.MAX_METRES for v in xy):
        raise InputError(f"{where}: coordinates should be [x, y], not {coordinates!r:.40}")
    return xy
