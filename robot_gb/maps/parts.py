"""From all that a file holds to one strongly connected world."""

import logging
from collections.abc import Sequence

import numpy as np
from scipy.sparse.csgraph import connected_components, dijkstra

from robot_gb.arrays import Indices
from robot_gb.errors import InputError
from robot_gb.maps.places import find_node
from robot_gb.maps.settings import MapSettings
from robot_gb.world import World

_log = logging.getLogger("robot_gb")


def choose_part(
    world: World, settings: MapSettings, start: str | Sequence[float] | None, source: str
) -> tuple[World, int]:
    """The part that holds `start`, else `around`, else the largest, cut down to `keep` nodes."""
    if world.size == 0:
        raise InputError(f"{source}: holds no place for the robot; check that it is a whole map")
    if settings.around is not None and settings.keep is None:
        raise InputError(f"{source}: map.around needs map.keep, the number of nodes to keep")
    count, parts = connected_components(world.moves, connection="strong")
    sizes = np.bincount(parts)[parts]
    first = centre = None
    if start is not None:
        # Off a grid, a position is rough, and never means a dead end of a one-way street.
        among = sizes > 1 if world.cell is None else None
        first = find_node(world, start, f"{source}: start", among=among)
    if settings.around is not None:
        among = sizes >= (settings.keep or 1) if first is None else parts == parts[first]
        key = f"{source}: map.around"
        centre = find_node(world, settings.around, key, among=among, standing=False)
    if first is None and centre is None and sizes.max() == 1 and world.moves.nnz:
        raise InputError(
            f"{source}: no edge has a way back; add the return edges or set map.directed to false"
        )
    anchor = next(node for node in (centre, first, int(sizes.argmax())) if node is not None)
    nodes = np.flatnonzero(parts == parts[anchor]).astype(np.int32)
    if count > 1:
        which = (
            "largest part"
            if first is None and centre is None
            else f"part that holds node {world.ids[anchor]}"
        )
        _log.info(
            f"Kept the map's {which}: {len(nodes):,} nodes. Left out {world.size - len(nodes):,} "
            f"in {count - 1:,} other part{'s' * (count > 2)}."
        )
    if settings.keep is not None:
        if settings.keep > len(nodes):
            raise InputError(
                f"{source}: map.keep is {settings.keep:,}, but only {len(nodes):,} nodes are "
                "connected there; lower it"
            )
        if settings.keep < len(nodes):
            nodes = _nearest_connected(world, anchor, settings.keep)
        if len(nodes) < settings.keep:
            _log.warning(f"One-way edges let map.keep cut out only {len(nodes):,} nodes there.")
    if first is not None and first not in nodes:
        raise InputError(
            f"{source}: start is outside the {len(nodes):,} nodes kept round map.around; "
            "move it, or raise map.keep"
        )
    kept = world if len(nodes) == world.size else world.part(nodes)
    return kept, 0 if first is None else int(np.searchsorted(nodes, first))


def _nearest_connected(world: World, centre: int, count: int) -> Indices:
    """Grow from `centre`, nearest first. A node comes with its way there and its way back."""
    graph = world.distances()
    there, before = dijkstra(graph, indices=centre, return_predecessors=True)
    back, after = dijkstra(graph.T, indices=centre, return_predecessors=True)
    order = np.argsort(there + back, kind="stable")[: np.isfinite(there + back).sum()]
    kept = {centre}
    # Only the last few places are hard to fill, and nothing far away fits into them.
    for node in order[: 4 * count + 1000].tolist():
        room = count - len(kept)
        if room == 0:
            break
        loop: set[int] = set()
        for tree in before, after:
            step = node
            while step not in kept and len(loop) <= room:
                loop.add(step)
                step = int(tree[step])
        if len(loop) <= room:
            kept |= loop
    return np.array(sorted(kept), np.int32)
