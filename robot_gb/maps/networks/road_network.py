"""Road networks as a pair of `.cnode` and `.cedge` files."""

from pathlib import Path

import numpy as np

from robot_gb.base.errors import InputError
from robot_gb.files.tables import read_bare_table
from robot_gb.graph.geography import on_earth
from robot_gb.graph.world import World
from robot_gb.maps.networks.edge_tables import edges_in, listed_world
from robot_gb.maps.settings import MapSettings


def read_road_network(path: Path, settings: MapSettings) -> World:
    """Either file of the pair leads to the other. The lengths in it are degrees, and are unused."""
    node_file, edge_file = (_sibling(path, kind) for kind in ("node", "edge"))
    nodes = read_bare_table(node_file, ("id", "lon", "lat"))
    edges = read_bare_table(edge_file, ("edge", "source", "target", "length"))
    world = listed_world(nodes, edges_in(edges, settings), settings)
    assert world.xy is not None
    # The same publisher gives other cities in plane coordinates.
    return on_earth(world, node_file) if (np.abs(world.xy) <= 180).all() else world


def _sibling(path: Path, kind: str) -> Path:
    start = path.name.lower().rindex(".c") + 2
    spelled = kind.upper() if path.name[start].isupper() else kind
    sibling = path.with_name(path.name[:start] + spelled + path.name[start + len(kind) :])
    if not sibling.is_file():
        raise InputError(f"{path}: needs {sibling.name} beside it; put it there")
    return sibling
