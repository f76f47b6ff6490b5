"""Extra nodes for the doors and corridors that a grid's cell centres miss.

Every node floods the pixels on which the robot fits. Where two floods meet, the robot can drive
from one node to the other; if the graph knows no way nearly as short, that passage is added.
Lengths are in pixels.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robot_gb.base.arrays import Floats, Ints, Mask, read_only
from robot_gb.base.jit import kernel, subkernel
from robot_gb.graph.clearance import is_clear, margin_of
from robot_gb.graph.floor import FREE, Floor
from robot_gb.maps.floors.floods import Flood, write_trail
from robot_gb.maps.floors.growing_graph import (
    GrowingGraph,
    add_edge,
    add_node,
    is_within,
    mark,
)

# In cells: the longest new edge, and the reach of a dead end that gets nodes of its own.
_LONGEST_EDGE = 1.5
_DEAD_END = 2.5
# The detour that is put up with, in cells. Between nodes of the grid it is short, or the way
# through a door close by would do. From added nodes it is longer, or they would crowd round doors.
_GRID_DETOUR = 0.5
_DETOUR = 2.0
_NO_ENTRY = -1


class _Ground(NamedTuple):
    pixels: NDArray[np.uint8]
    margin: float
    """How far the robot's centre keeps from walls."""
    step: float
    """The side of a cell."""


def open_passages(
    floor: Floor, roomy: Mask, spots: Floats, pairs: Ints, step: float, radius: float
) -> tuple[Floats, Ints]:
    """The nodes' positions and two-way edges, with the new ones last."""
    pixels = read_only(np.ascontiguousarray(floor.pixels))
    ground = _Ground(pixels, margin_of(radius), float(step))
    graph, flood = GrowingGraph.of(spots, pairs), Flood.of(floor, roomy, spots, radius)
    # Floods only shrink, so two that were found well joined need no second look.
    unsettled = np.ones(len(spots), np.bool_)
    while True:
        flooded, edges = len(graph.spots()), len(graph.pairs())
        meetings = _meetings(graph, flood, unsettled, step, len(spots))
        graph = _with_passages(graph, ground, flood, meetings)
        if len(graph.pairs()) == edges:
            far = flood.farthest(_DEAD_END * step + 2)
            dead_ends = np.c_[far, np.full((len(far), 2), _NO_ENTRY)]
            graph = _with_passages(graph, ground, flood, dead_ends)
        if len(graph.pairs()) == edges:
            return graph.spots(), graph.pairs().astype(np.int64)
        flood.add_nodes(floor, graph.spots(), flooded, radius)
        unsettled = graph.take_marks()


def _meetings(graph: GrowingGraph, flood: Flood, nodes: Mask, step: float, grid: int) -> Ints:
    """Where the flood of one of `nodes` meets one to which the graph has no way nearly as short.

    A row holds two entries, and the hops of such a way. The first `grid` nodes are the grid's.
    """
    ones, others = flood.borders(nodes)
    starts, goals = flood.owner.take(ones), flood.owner.take(others)
    cells = (flood.depth.take(ones) + flood.depth.take(others) + 1) / step
    spare = np.where(np.maximum(starts, goals) < grid, _GRID_DETOUR, _DETOUR)
    hops = np.maximum((cells + spare + 0.5).astype(np.int64), 2)
    lacking = np.flatnonzero(~graph.are_within(starts, goals, hops))
    lacking = lacking[flood.shortest_first(ones[lacking], others[lacking])]
    return np.column_stack((ones[lacking], others[lacking], hops[lacking]))


def _with_passages(graph: GrowingGraph, ground: _Ground, flood: Flood, ends: Ints) -> GrowingGraph:
    trail = np.empty((2 * flood.depth.max(initial=0) + 4, 2))
    while len(ends):
        graph = graph.with_room_for(len(trail))
        ends = ends[_add_passages(graph, ground, flood, ends, trail) :]
    return graph


@kernel
def _add_passages(
    graph: GrowingGraph, ground: _Ground, flood: Flood, ends: Ints, trail: Floats
) -> int:
    """One through each of `_meetings` that still needs it, or to the dead end of a lone entry.

    Returns how many of `ends` it had room for.
    """
    for done in range(len(ends)):
        if graph.counts[0] + len(trail) > len(graph.xy):
            return done
        if graph.counts[1] + 2 * len(trail) > len(graph.heads):
            return done
        one, other = ends[done, 0], ends[done, 1]
        start, goal = int(flood.owner[one]), int(flood.owner[other])
        # A trail beside a new one may lead through the same door, so it waits for the next flood.
        if other != _NO_ENTRY and (
            graph.marked[start]
            or graph.marked[goal]
            or is_within(graph, start, goal, ends[done, 2])
        ):
            continue
        last = write_trail(flood, graph.xy, one, other, trail)
        if start < 0:
            start = add_node(graph, trail[0, 0], trail[0, 1])
        if other == _NO_ENTRY:
            goal = add_node(graph, trail[last, 0], trail[last, 1])
        node, at = start, int(np.int64(0))  # a plain 0 would compile `_next_stop` twice
        while node != goal:
            at = _next_stop(ground, trail, at, last)
            stop = goal if at == last else add_node(graph, trail[at, 0], trail[at, 1])
            add_edge(graph, node, stop)
            node = stop
        if other != _NO_ENTRY:
            mark(graph, start)
            mark(graph, goal)
    return len(ends)


@subkernel
def _next_stop(ground: _Ground, trail: Floats, at: int, last: int) -> int:
    """The point of the trail to which an edge from `at` leads, so that edges are few and even."""
    if _edge_length(ground, trail, at, last) < math.inf:
        return last
    halfway, shortest, onward, reach = -1, math.inf, at + 1, ground.step
    for ahead in range(at + 1, min(at + int(6 * ground.step), last)):
        out = _edge_length(ground, trail, at, ahead)
        if ahead == at + 1:
            reach = max(reach, out)
        if out <= reach:
            onward = ahead
        if out < shortest:
            longer = max(out, _edge_length(ground, trail, last, ahead))
            if longer < shortest:
                halfway, shortest = ahead, longer
    return onward if halfway < 0 else halfway


@subkernel
def _edge_length(ground: _Ground, trail: Floats, one: int, other: int) -> float:
    """Between two points of the trail; infinite where there can be no edge."""
    start, end = (trail[one, 0], trail[one, 1]), (trail[other, 0], trail[other, 1])
    length = math.hypot(end[0] - start[0], end[1] - start[1])
    if length > max(_LONGEST_EDGE * ground.step, math.hypot(1, 2)):
        return math.inf
    return length if is_clear(ground.pixels, FREE, start, end, ground.margin) else math.inf
