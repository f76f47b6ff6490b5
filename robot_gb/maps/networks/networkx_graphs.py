"""NetworkX graphs, and GraphML as NetworkX and OSMnx save it."""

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
from robot_gb.files.text import read_bytes
from robot_gb.graph.geography import is_geographic, on_earth
from robot_gb.graph.world import World
from robot_gb.maps.settings import MapSettings

_AXES = ("x", "y"), ("lon", "lat"), ("longitude", "latitude"), ("Longitude", "Latitude")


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
    world = from_networkx(graph, path, settings.directed)
    graph.clear()  # its views refer to it, so else the garbage collector must search all of it
    return world


def from_networkx(graph: "nx.Graph[Any]", source: object, directed: bool | None = None) -> World:
    """Nodes may have `pos`, `x` and `y`, or `lon` and `lat`, and `name`; edges `cost` and `length`.

    `x` and `y` are metres, unless the graph's `crs` makes them degrees.
    """
    if not isinstance(graph, nx.Graph):
        raise InputError(
            f"{source}: a map is a file or a NetworkX graph, not {type(graph).__name__}"
        )
    if directed and not graph.is_directed():
        raise InputError(f"{source}: its edges have no direction; remove map.directed")
    ids = list(map(str, graph))
    if len(set(ids)) < len(ids):
        twice = next(name for name, times in Counter(ids).items() if times > 1)
        raise InputError(f"{source}: two nodes are both written '{twice}'; rename one")
    index = {node: number for number, node in enumerate(graph)}
    nodes = [data for _, data in graph.nodes(data=True)]
    edges = list(iter(graph.edges(data=True)))  # without `iter` they are counted first, slowly

    def per_edge(key: str) -> Floats:
        default = graph.graph.get("edge_default", {}).get(key, np.nan)
        values = np.array([_number(data.get(key, default)) for *_, data in edges])
        given = np.array([key in data for *_, data in edges], bool)
        wild = (values < 0) | (values > limits.MAX_NUMBER)
        if len(bad := np.flatnonzero(given & np.isnan(values) | wild)):
            tail, head, _ = edges[bad[0]]
            cause = f"the {key} of the edge from '{tail}' to '{head}' should be from 0 to 1e100"
            raise InputError(f"{source}: {cause}")
        return values

    xy, degrees = _positions(nodes, ids, source)
    lengths = per_edge("length")
    measured = xy is not None and not np.isnan(lengths).any()
    names = [str(data.get("name") or "") for data in nodes]
    world = World.from_edges(
        ids,
        [index[edge[0]] for edge in edges],
        [index[edge[1]] for edge in edges],
        two_way=directed is False or not graph.is_directed(),
        costs=np.nan_to_num(per_edge("cost")),
        lengths=lengths if measured else None,
        xy=xy,
        rooms=names if any(names) else None,
    )
    crs = graph.graph.get("crs")
    if xy is not None and (degrees or (crs and is_geographic(str(crs), source))):
        return on_earth(world, source, measure_edges=not measured)
    return world


def _positions(
    nodes: list[dict[str, Any]], ids: list[str], source: object
) -> tuple[Floats | None, bool]:
    """The nodes' positions if they have any, and whether those are surely degrees."""
    keys = set().union(*nodes)
    axes = next((axes for axes in _AXES if keys.issuperset(axes)), None)
    if axes is not None:
        pairs = [(data.get(axes[0]), data.get(axes[1])) for data in nodes]
    elif "pos" in keys:
        pairs = [_pair(data.get("pos")) for data in nodes]
    else:
        return None, False
    xy = np.array([(_number(x), _number(y)) for x, y in pairs])
    if len(bad := np.flatnonzero(~(np.abs(xy) <= limits.MAX_METRES).all(axis=1))):
        raise InputError(
            f"{source}: node '{ids[bad[0]]}' has no usable {' and '.join(axes or ['pos'])}; "
            "give every node a position of two numbers, or none"
        )
    return xy, axes in _AXES[1:]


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
