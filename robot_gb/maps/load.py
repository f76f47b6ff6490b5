"""From the `map` settings to a world: find the file, pick its reader, keep one part."""

from collections.abc import Sequence
from dataclasses import replace
from math import isqrt
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from robot_gb.base import limits
from robot_gb.base.bundled import share
from robot_gb.base.errors import InputError, suggest
from robot_gb.files.collector import collector_paused
from robot_gb.files.text import is_file
from robot_gb.graph.families import FAMILIES, RANDOM_FAMILIES, family_edges
from robot_gb.graph.world import World
from robot_gb.maps.datasets import DATASETS
from robot_gb.maps.formats import read_map_file
from robot_gb.maps.parts import choose_part
from robot_gb.maps.settings import MapSettings

if TYPE_CHECKING:
    import networkx as nx

# The files of each bundled map, by the setting that names them.
BUNDLED_MAPS = {
    "house": {"file": "house.yaml"},
    "warehouse": {"file": "warehouse.yaml"},
    "town": {"file": "town-streets.csv", "nodes": "town-junctions.csv"},
    "california": {"file": "california-roads.csv", "nodes": "california-towns.csv"},
}
_FAMILY_SIZE, _GRID_SIDE = 20, 10


def load_map(
    settings: MapSettings,
    start: str | Sequence[float] | None = None,
    *,
    rng: np.random.Generator | None = None,
    graph: "nx.Graph[Any] | World | None" = None,
) -> tuple[World, int]:
    """The strongly connected world, and the node where the robot starts.

    `start` is a node id, a room's or town's name, or a position in the map's own frame; without
    it the robot starts at the first node. `graph` takes the place of `settings.file`. Random
    families are drawn from `rng`.
    """
    source = settings.file or "the graph"
    if (graph is None) == (settings.file is None):
        raise InputError("map.file: give one map, either as a file or name or as a graph")
    if isinstance(graph, World):
        settings.refuse_all_but((), "a world that is already built")
        world = graph
    elif graph is not None:
        from robot_gb.maps.networks.networkx_graphs import from_networkx

        settings.refuse_all_but(("directed", "floor", "crs"), "a NetworkX graph")
        world = from_networkx(graph, source, settings.directed, settings.crs)
    elif family := family_of(settings):
        world = _family_world(family, settings, rng or np.random.default_rng(0))
    else:
        settings = with_paths(settings)
        with collector_paused():
            world = read_map_file(Path(str(settings.file)), settings, start)
    limits.check_graph(world.size, world.moves.nnz, source)
    if settings.floor is not None:
        from robot_gb.maps.floors.ros_map import read_floor

        if world.xy is None or world.projection not in (None, world.crs):
            raise InputError(f"{source}: map.floor needs nodes with x and y in metres; remove it")
        world = replace(world, floor=read_floor(Path(settings.floor)))
    # A floor that was read has had its zones closed before its grid was laid.
    if settings.keepout and (graph is not None or world.cell is None):
        from robot_gb.maps.floors.keepout_files import read_zones
        from robot_gb.maps.networks.no_fly import closed_network

        world = closed_network(world, read_zones(settings, world), source)
    return choose_part(world, settings, start, source)


def depends_on_seed(settings: MapSettings) -> bool:
    """Whether each seed has a map of its own."""
    return family_of(settings) in RANDOM_FAMILIES


def family_of(settings: MapSettings) -> str | None:
    name = settings.file or ""
    return name.lower() if name.lower() in FAMILIES and not is_file(name) else None


def family_size(name: str, settings: MapSettings) -> int:
    return settings.size or (_GRID_SIDE if name == "grid" else _FAMILY_SIZE)


def _family_world(name: str, settings: MapSettings, rng: np.random.Generator) -> World:
    settings.refuse_all_but(("size", *FAMILIES[name]), "this graph family")
    size = family_size(name, settings) ** (2 if name == "grid" else 1)
    limits.check_graph(size, 0, name, "lower map.size")
    edges = family_edges(name, size, rng, groups=settings.groups, density=settings.density)
    xy = None
    if name == "grid":
        xy = np.column_stack(np.divmod(np.arange(size, dtype=float), isqrt(size))[::-1])
    return World.from_edges(list(map(str, range(size))), *edges, two_way=False, xy=xy)


def with_paths(settings: MapSettings) -> MapSettings:
    """Replace a bundled or fetched map's name with its files. A file of that name comes first."""
    name = str(settings.file)
    if Path(name).name != name or Path(name).suffix or is_file(name):
        return settings
    if files := BUNDLED_MAPS.get(name.lower()):
        paths = {key: str(share() / "maps" / file) for key, file in files.items()}
        return settings.model_copy(
            update=paths | settings.model_dump(include={"nodes"}, exclude_none=True)
        )
    if dataset := DATASETS.get(name.lower()):
        if not dataset.is_fetched():
            raise InputError(f"{name}: not downloaded yet; run robot-gb fetch {dataset.name}")
        return settings.model_copy(update={"file": str(dataset.path)})
    if name.lower() in (file.stem for file in (share() / "launch").glob("*.yaml")):
        raise InputError(f"{name}: this is a launch file, not a map; use `robot-gb launch {name}`")
    cure = suggest(name, [*BUNDLED_MAPS, *FAMILIES, *(known.name for known in DATASETS.values())])
    raise InputError(f"{name}: no such file, and no map has that name; {cure}")
