"""NetworkX graphs, and GraphML as NetworkX and OSMnx save it."""

import re
import warnings
from collections import Counter
from io import BytesIO
from pathlib import Path
from typing import Any, cast
from xml.etree.ElementTree import ParseError

import networkx as nx
import numpy as np

from robot_gb.base import limits
from robot_gb.base.arrays import Floats
from robot_gb.base.errors import InputError
from robot_gb.base.units import is_unit, metres_per
from robot_gb.files.text import composed, read_bytes
from robot_gb.graph.geography import LONLAT
from robot_gb.graph.world import World
from robot_gb.maps.networks.listing import Listing, declared_by
from robot_gb.maps.settings import MapSettings

_AXES = ("x", "y"), ("lon", "lat"), ("longitude", "latitude"), ("lng", "lat")


def read_graphml(path: Path, settings: MapSettings) -> World:
    data = read_bytes(path)
    limits.check_graph(data.count(b"<node "), data.count(b"<edge "), path)
    elements = data.count(b"<") - data.count(b"</")
    cure = "save fewer attributes, or save CSV tables of edges and nodes"
    limits.check_limit(elements, limits.MAX_GRAPHML_ELEMENTS, "elements", path, cure)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about ports and untyped keys, which do no harm
            graph = nx.read_graphml(
                BytesIO(data), node_type=cast(type, _present), force_multigraph=True
            )
    except (
        ParseError,
        nx.NetworkXError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        RecursionError,
    ) as error:
        raise InputError(f"{path}: not GraphML ({error}); mend it, or get a whole copy") from None
    world = from_networkx(graph, path, settings.directed, settings.crs)
    graph.clear()  # its views refer to it, so else the garbage collector must search all of it
    return world


def from_networkx(
    graph: "nx.Graph[Any]", source: object, directed: bool | None = None, crs: str | None = None
) -> World:
    """Nodes may have `pos`, `x` and `y`, or `lon` and `lat`, and `name`; edges `cost`, `length`
    and `geometry`. A key may state its unit, as `x_km` does. `crs` overrules the graph's own.
    """
    if not isinstance(graph, nx.Graph):
        raise InputError(
            f"{source}: a map is a file or a NetworkX graph, not {type(graph).__name__}"
        )
    if directed and not graph.is_directed():
        raise InputError(f"{source}: its edges have no direction; remove map.directed")
    ids = [composed(str(node)) for node in graph]
    if len(set(ids)) < len(ids):
        twice = next(name for name, times in Counter(ids).items() if times > 1)
        raise InputError(f"{source}: two nodes are both written '{twice}'; rename one")
    index = {node: number for number, node in enumerate(graph)}
    nodes = [data for _, data in graph.nodes(data=True)]
    edges = list(iter(graph.edges(data=True)))  # without `iter` they are counted first, slowly
    keys = set().union(graph.graph.get("edge_default", ()), *(data for _, _, data in edges))

    def per_edge(key: str) -> Floats:
        default = graph.graph.get("edge_default", {}).get(key, np.nan)
        if key not in keys:
            return np.full(len(edges), np.nan)
        values = np.array([_number(data.get(key, default)) for _, _, data in edges])
        given = np.array([key in data for _, _, data in edges], bool)
        wild = (values < 0) | (values > limits.MAX_NUMBER)
        if len(bad := np.flatnonzero(given & np.isnan(values) | wild)):
            tail, head, _ = edges[bad[0]]
            cause = f"the {key} of the edge from '{tail}' to '{head}' should be from 0 to 1e100"
            raise InputError(f"{source}: {cause}")
        return values

    xy, declared = _positions(nodes, ids, source)
    whole = {key.lower(): value for key, value in graph.graph.items() if isinstance(key, str)}
    if xy is not None and declared != LONLAT:
        declared = declared or str(whole.get("units") or whole.get("unit") or "") or None
        if whole.get("crs") and declared:  # both hold, as with UTM in kilometres
            crs = crs or str(whole["crs"])
        elif whole.get("crs"):
            declared = str(whole["crs"])
    key, unit = _key_for("length", keys) or ("length", "")
    lengths = per_edge(key)
    return Listing(
        source,
        ids,
        np.array([[index[edge[end]] for edge in edges] for end in (0, 1)], np.int64).T,
        directed is False or not graph.is_directed(),
        xy,
        declared,
        [composed(str(data.get("name") or "")) for data in nodes],
        np.nan_to_num(per_edge("cost")),
        lengths if (unit or xy is not None) and not np.isnan(lengths).any() else None,
        metres_per(unit or "m", source),
        [data.get("geometry") or None for _, _, data in edges] if "geometry" in keys else None,
    ).world(crs)


def _key_for(name: str, keys: set[Any]) -> tuple[str, str] | None:
    """The attribute that is spelled like `x`, `X`, `x_km` or `X (km)`, and its unit."""
    if name in keys:
        return name, ""
    for key in sorted(key for key in keys if isinstance(key, str)):
        found = re.fullmatch(rf"(?i){name}(?:[\s_/(\[]+(.+?)[)\]]?)?", key)
        if found and (found[1] is None or is_unit(found[1])):
            return key, found[1] or ""
    return None


def _positions(
    nodes: list[dict[str, Any]], ids: list[str], source: object
) -> tuple[Floats | None, str | None]:
    """The nodes' positions if they have any, and the unit or system that their keys state."""
    keys = set().union(*nodes)
    for axes in (*_AXES, ("pos",)):
        if len(found := [key for axis in axes if (key := _key_for(axis, keys))]) == len(axes):
            break
    else:
        return None, None
    names, units = zip(*found, strict=True)
    if len(names) == 2:
        pairs = [(data.get(names[0]), data.get(names[1])) for data in nodes]
    else:
        pairs = [_pair(data.get(names[0])) for data in nodes]
    xy = np.array([(_number(x), _number(y)) for x, y in pairs])
    if len(bad := np.flatnonzero(~(np.abs(xy) <= limits.MAX_METRES).all(axis=1))):
        raise InputError(
            f"{source}: node '{ids[bad[0]]}' has no usable {' and '.join(names)}; "
            "give every node a position of two numbers, or none"
        )
    return xy, LONLAT if axes in _AXES[1:] else declared_by(units, source)


def _pair(position: Any) -> tuple[Any, Any]:
    """GraphML has no lists, so a saved `pos` is text such as `(1, 2)`."""
    if isinstance(position, str):
        position = position.strip("()[]! ").replace(",", " ").split()
    try:
        return position[0], position[1]
    except (TypeError, LookupError):
        return None, None


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return np.nan


def _present(node_id: str | None) -> str:
    if node_id is None:
        raise ValueError("a node lacks its id, or an edge its source or target")
    return node_id
