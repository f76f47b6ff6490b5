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
    ends: list[str] = []
    edge_features: list[int] = []
    for number, feature in enumerate(document["features"], 1):
        properties, geometry = _member(feature, "properties"), _member(feature, "geometry")
        try:
            if (kind := geometry.get("type")) == "Point":
                node = _id(properties, "id")
                if node in places:
                    raise ValueError(f"a second node has the id {node}; renumber one")
                places[node] = _position(geometry.get("coordinates"))
                name = properties.get("name") or _member(properties, "metadata").get("name")
                names.append(composed(name) if isinstance(name, str) else "")
            elif kind not in ("Polygon", "MultiPolygon"):
                ends += _id(properties, "startid"), _id(properties, "endid")
                edge_features.append(number)
        except ValueError as error:
            raise InputError(f"{path}: feature {number}: {error}") from None
    limits.check_graph(len(places), len(edge_features), path)
    index = {node: number for number, node in enumerate(places)}
    nodes = [index.get(end, -1) for end in ends]
    if -1 in nodes:
        lost = nodes.index(-1)
        raise InputError(
            f"{path}: feature {edge_features[lost // 2]}: no Point has the id {ends[lost]}; "
            "add it or remove the edge"
        )
    return World.from_edges(
        list(places),
        nodes[::2],
        nodes[1::2],
        two_way=settings.directed is False,
        xy=np.array(list(places.values()), np.float64).reshape(-1, 2),
        rooms=names if any(names) else None,
    )


def _member(parent: object, key: str) -> dict[str, Any]:
    member = parent.get(key) if isinstance(parent, dict) else None
    return member if isinstance(member, dict) else {}


def _id(properties: dict[str, Any], key: str) -> str:
    value = properties.get(key)
    # GIS tools save a column of whole numbers as floats.
    if type(value) is int or (type(value) is float and value.is_integer()):
        return str(int(value))
    if type(value) is str and value:
        return composed(value)
    raise ValueError(f"properties.{key} should be a node's id, not {value!r:.40}")


def _position(coordinates: object) -> list[float]:
    xy = coordinates[:2] if isinstance(coordinates, list) else []
    if len(xy) < 2 or not all(type(v) in (int, float) and abs(v) <= limits.MAX_METRES for v in xy):
        raise ValueError(f"coordinates should be [x, y], not {coordinates!r:.40}")
    return xy
