"""From all that a file holds to one strongly connected world."""

import logging
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components, dijkstra

from robot_gb.base.arrays import Indices
from robot_gb.base.errors import InputError
from robot_gb.graph.world import World
from robot_gb.maps.places import find_node
from robot_gb.maps.settings import MapSettings

_log = logging.getLogger("robot_gb")
_SPARE_NODES, _RETRIES = 500, 100


def choose_part(
    world: World, settings: MapSettings, start: str | Sequence[float] | None, source: str
) -> tuple[World, int]:
    """The part that holds `start`, else `around`, else the largest, cut down to `keep` nodes.

    Also the node where the robot starts: at `start`, else at `around`, else the first.
    """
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
            nodes = _nearest_connected(world, anchor, settings.keep, source)
    if first is not None and first not in nodes:
        raise InputError(
            f"{source}: start is outside the {len(nodes):,} nodes kept round map.around; "
            "move it, or raise map.keep"
        )
    first = centre if first is None else first
    kept = world if len(nodes) == world.size else world.part(nodes)
    return kept, 0 if first is None else int(np.searchsorted(nodes, first))


def _nearest_connected(world: World, centre: int, count: int, source: str) -> Indices:
    """Grow from `centre`, nearest first. A node comes with its way there and its way back."""
    graph = world.distances()
    (there, before, _), (back, after, _) = (
        dijkstra(edges, indices=[centre], return_predecessors=True, min_only=True)
        for edges in (graph, graph.T)
    )
    order = np.argsort(there + back, kind="stable")[: np.isfinite(there + back).sum()]
    kept = {centre: None}  # a set that remembers its order
    sizes = []  # of `kept` before each addition

    def missing_for(node: int, most: int) -> dict[int, None]:
        """What must come with `node`; unfinished once that is more than `most`."""
        loop: dict[int, None] = {}
        for tree in before, after:
            step = node
            while step not in kept and len(loop) <= most:
                loop[step] = None
                step = int(tree[step])
        return loop

    def grow(nodes: NDArray[np.integer]) -> None:
        for node in nodes.tolist():
            if len(kept) == count:
                return
            if 0 < len(loop := missing_for(node, count - len(kept))) <= count - len(kept):
                sizes.append(len(kept))
                kept.update(loop)

    grow(order[: count + _SPARE_NODES])
    # One-way loops may not add up to the count. Then undo the last few and try other orders.
    shuffler, workable = np.random.default_rng(0), len(kept)
    for attempt in range(_RETRIES if len(kept) < count else 0):
        undone = 1 + attempt // 10
        size = sizes[-undone:][0] if sizes else 1
        del sizes[-undone:]
        while len(kept) > size:
            kept.popitem()
        grow(shuffler.permutation(order[max(count - _SPARE_NODES, 0) : count + _SPARE_NODES]))
        if len(kept) == count:
            break
    if len(kept) < count:
        workable = workable if workable > 1 else len(order)
        raise InputError(
            f"{source}: found no {count:,} nodes there that one-way edges join both ways; "
            f"set map.keep to {workable}, or map.directed to false"
        )
    return np.array(sorted(kept), np.int32)
