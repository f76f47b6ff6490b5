"""What keep-out zones close of a network."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely

from robot_gb.base.arrays import row_of_entries
from robot_gb.base.errors import InputError
from robot_gb.base.wording import counted
from robot_gb.graph.geography import to_points
from robot_gb.graph.world import World
from robot_gb.maps.shapes.measuring import in_metres
from robot_gb.maps.shapes.zones import Zones, report_misses, rings_of

_log = logging.getLogger("robot_gb")


def closed_network(world: World, zones: Sequence[Zones], source: object) -> World:
    """Without the nodes that lie in a zone and the edges that touch one."""
    if world.xy is None or world.points is None:
        raise InputError(f"{source}: map.keepout needs nodes with positions; give map.nodes")
    lines = world.edge_lines()
    corners = to_points(world, lines.xy)
    # Shapely's objects are costly, so only what lies near a zone becomes one.
    low, high = (
        np.r_[world.points, extreme.reduceat(corners, lines.indptr[:-1])]
        for extreme in (np.minimum, np.maximum)
    )
    whole = shapely.box(*low.min(axis=0), *high.max(axis=0))
    shut = np.zeros(len(low), np.bool_)
    for group in zones:
        shapes = in_metres(group.shapes, world)
        bounds = shapely.total_bounds(shapes)
        close = np.flatnonzero(((low <= bounds[2:]) & (high >= bounds[:2])).all(axis=1))
        nodes, edges = np.split(close, [close.searchsorted(world.size)])
        chosen = replace(lines, xy=corners).take(edges - world.size)
        figures = np.r_[
            shapely.points(world.points[nodes]),
            shapely.linestrings(chosen.xy, indices=chosen.owners) if len(edges) else [],
        ]
        zone, hit = shapely.STRtree(figures).query(shapes, "intersects")
        shut[close[hit]] = True
        closing = np.isin(np.arange(len(shapes)), zone)
        report_misses(group, closing | shapely.intersects(whole, shapes), closing, world.xy)
    open_nodes, open_edges = np.split(~shut, [world.size])
    if not open_nodes.any():
        raise InputError(f"{source}: map.keepout covers the whole map; draw a smaller zone")
    if shut.any():
        tails, heads = row_of_entries(world.moves)[~open_edges], world.moves.indices[~open_edges]
        links = len(np.unique(np.sort([tails, heads], axis=0), axis=1).T)
        closed = f"{counted(int((~open_nodes).sum()), 'node')} and {counted(links, 'edge')}"
        _log.info(f"Keep-out zones close {closed}.")
    world = world.part(np.flatnonzero(open_nodes).astype(np.int32), open_edges)
    return replace(world, keepouts=[*world.keepouts, *rings_of(zones)])
