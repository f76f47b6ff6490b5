"""A beam search for the next few moves over ripe ground."""

from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Indices, Ints
from robot_gb.base.jit import inlined, kernel, subkernel
from robot_gb_controllers.roads import Roads
from robot_gb_controllers.turns import turns

_WIDTH, _DEPTH, _KEPT = 16, 24, 18  # routes searched side by side, their length, the part driven
# Each of these is in ripeness, of which a good move collects about 1.
_TIDINESS = 1.2  # the bonus for being riper than the neighbours, which leaves no gaps behind
_TURN = 0.6  # the cost of a turn
_DISCOUNT = 0.005  # for each move ahead, or a spill could be put off from search to search


class Ground(NamedTuple):
    """What a route earns."""

    roads: Roads
    bonus: Floats
    """For taking each edge."""
    points: Floats
    """As `turns` takes them."""
    usual_degree: int
    paces: Floats
    """The ripeness that each node gains in a round."""
    since: Floats
    """The round from which it has ripened. The search enters its own visits."""
    pull: Floats
    """The worth of ending there."""


class Beams(NamedTuple):
    """Scratch arrays. The first three hold the routes of one depth and of the next, in turn."""

    paths: Indices
    times: Ints
    """The rounds until each node of `paths`."""
    gains: Floats
    ranks: Floats
    steps: Ints
    """For each route of the next depth: the route that it extends, its end, way in and rounds."""
    stamps: Ints
    """For each node: the last search that worked out its lead, and the last that entered it."""
    leads: Floats
    searches: Ints
    """One number, which counts them."""

    @classmethod
    def of(cls, size: int) -> "Beams":
        return cls(
            np.zeros((2, _WIDTH, _DEPTH + 1), np.int32),
            np.zeros((2, _WIDTH, _DEPTH + 1), np.int64),
            np.zeros((2, _WIDTH)),
            np.zeros(_WIDTH),
            np.zeros((4, _WIDTH), np.int64),
            np.full((2, size), -1),
            np.zeros(size),
            np.zeros(1, np.int64),
        )


@kernel
def search(ground: Ground, beams: Beams, before: int, here: int, now: int, route: Ints) -> None:
    """Fills `route`, for a robot that came to `here` from `before`."""
    paths, times, steps, stamps = beams.paths, beams.times, beams.steps, beams.stamps
    for first in range(0, len(route), _KEPT):
        stamp = beams.searches[0] = beams.searches[0] + 1
        paths[0, 0, 0], beams.gains[0, 0], stamps[1, here], width = here, 0.0, stamp, 1
        for depth in range(1, _DEPTH + 1):
            old, new = (depth - 1) & 1, depth & 1
            width = _extend(ground, beams, width, depth, before, now)
            for beam in range(width):
                parent, node = steps[0, beam], steps[1, beam]
                for index in range(depth):
                    paths[new, beam, index] = paths[old, parent, index]
                    times[new, beam, index] = times[old, parent, index]
                paths[new, beam, depth], stamps[1, node] = node, stamp
                times[new, beam, depth] = steps[3, beam]
        began = now
        for index in range(first, min(first + _KEPT, len(route))):
            before, here = here, paths[_DEPTH & 1, 0, index - first + 1]
            now = began + times[_DEPTH & 1, 0, index - first + 1]
            route[index], ground.since[here] = here, max(now, ground.since[here])


@inlined
def _extend(ground: Ground, beams: Beams, width: int, depth: int, before: int, now: int) -> int:
    """Ranks the best routes that are one move longer into `steps`, and returns their number."""
    ((indptr, indices), rounds, are_even), bonus, points, _, paces, since, pull = ground
    paths, times, gains, ranks, steps, stamps, leads, searches = beams
    stamp, first_pull = searches[0], pull[paths[0, 0, 0]]
    old, new, found = (depth - 1) & 1, depth & 1, 0
    for beam in range(width):
        end = paths[old, beam, depth - 1]
        behind = paths[old, beam, depth - 2] if depth > 1 else before
        # The first stands for a stay, which is of no use where it is far shorter than a move.
        for edge in range(indptr[end] - are_even, indptr[end + 1]):
            node, gain, time = end, gains[old, beam], times[old, beam, depth - 1] + 1
            if edge >= indptr[end]:
                node, time = indices[edge], time + rounds[edge] - 1
                gain += bonus[edge] - _TURN * turns(points, behind, end, node)
            entered = depth - 1 if stamps[1, node] == stamp else -1
            while entered >= 0 and paths[old, beam, entered] != node:
                entered -= 1
            if entered >= 0:
                gain += (time - times[old, beam, entered]) * paces[node]
            else:
                if stamps[0, node] != stamp:
                    stamps[0, node], leads[node] = stamp, _lead(ground, node, now)
                worth = (now + time - since[node]) * paces[node] + _TIDINESS * leads[node]
                gain += worth * (1 - _DISCOUNT * depth)
            rank = gain + pull[node]
            if not are_even:  # what counts is then the gain for the time
                rank = (rank - first_pull) / time
            if found == _WIDTH and rank <= ranks[found - 1]:
                continue
            # One route is kept for each way into a node, and one in all for a hub, so they spread.
            by_edge = node != end and indptr[node + 1] - indptr[node] < _WIDTH
            way, slot = edge if by_edge else -1 - node, 0
            while slot < min(found, _WIDTH - 1) and steps[2, slot] != way:
                slot += 1
            if slot < found and rank <= ranks[slot]:
                continue
            found = max(found, slot + 1)
            while slot > 0 and ranks[slot - 1] < rank:
                ranks[slot], gains[new, slot] = ranks[slot - 1], gains[new, slot - 1]
                for row in range(4):
                    steps[row, slot] = steps[row, slot - 1]
                slot -= 1
            ranks[slot], gains[new, slot] = rank, gain
            steps[0, slot], steps[1, slot], steps[2, slot] = beam, node, way
            steps[3, slot] = time
    return found


@subkernel
def _lead(ground: Ground, node: int, now: int) -> float:
    """By how much a node is riper than its neighbours. A wall counts as a clean neighbour."""
    (indptr, indices), paces, since = ground.roads.moves, ground.paces, ground.since
    ripeness, around = (now - since[node]) * paces[node], 0.0
    for edge in range(indptr[node], indptr[node + 1]):
        other = indices[edge]
        around += min(ripeness, (now - since[other]) * paces[other])
    return float(ripeness - around / max(ground.usual_degree, indptr[node + 1] - indptr[node]))
