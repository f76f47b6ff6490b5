"""A short closed walk over every node: the travelling salesman's problem, in moves and turns."""

from hashlib import sha256

import numpy as np

from robot_gb.base.arrays import Ints, read_only
from robot_gb.graph.hops import Hops
from robot_gb.graph.world import World
from robot_gb_controllers.annealing import anneal
from robot_gb_controllers.turns import lane_points

_LAPS_KEPT = 16

_laps: dict[bytes, Ints] = {}


def shortest_lap(world: World) -> Ints:
    """The nodes of a lap, the first one move from the last. It depends on the map alone."""
    # By content, since each run of a user's controller has its own copy of the world.
    content = world.moves.indptr, world.moves.indices, lane_points(world)
    key = sha256(b"".join(array.tobytes() for array in content)).digest()
    if (lap := _laps.get(key)) is None:
        if len(_laps) >= _LAPS_KEPT:
            _laps.clear()
        lap = _laps[key] = read_only(_find_lap(world))
    return lap


def _find_lap(world: World) -> Ints:
    hops = Hops(world.moves)
    walk = hops.tour(0, np.zeros(world.size, np.int64))
    walk = np.r_[walk, _path(hops, np.ones(world.size, np.int64), walk[-1], 0)]
    firsts = np.r_[np.sort(np.unique(walk, return_index=True)[1]), len(walk) - 1]
    return _fill_in(hops, *anneal(world, walk[firsts], np.diff(firsts)))


def _path(hops: Hops, ones: Ints, start: int, goal: int) -> Ints:
    ones[goal] = 0
    path = hops.to_nearest_zero(int(start), ones)
    ones[goal] = 1
    return path[1:]


def _fill_in(hops: Hops, order: Ints, gaps: Ints) -> Ints:
    ones, jumps = np.ones(len(gaps), np.int64), np.flatnonzero(gaps > 1)
    between = [_path(hops, ones, order[jump], order[jump + 1])[:-1] for jump in jumps]
    places = np.repeat(jumps + 1, [len(nodes) for nodes in between])
    return np.insert(order[:-1], places, np.concatenate([order[:0], *between]))
