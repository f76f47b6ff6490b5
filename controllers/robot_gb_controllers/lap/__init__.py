"""Short closed walks over every node: one lap, or tours from a dock that each fit a sortie."""

from collections.abc import Callable
from hashlib import sha256
from itertools import pairwise

import numpy as np

from robot_gb import Mission
from robot_gb.base.arrays import Floats, Ints, Sparse, frozen_csr, read_only
from robot_gb.graph.edges import Edges
from robot_gb.graph.hops import hops_by_time
from robot_gb.graph.world import World
from robot_gb_controllers.lap.annealing import SortieLimit, anneal
from robot_gb_controllers.roads import QuickestWays, arrivals, move_times, step_rounds
from robot_gb_controllers.turns import lane_points

_KEPT = 16
_MOST_TOURS_ANNEALED = 200
_MOST_NODES_ANNEALED_TWICE = 2000  # on larger maps the ways out and back count for little

_found: dict[bytes, list[Ints]] = {}


def shortest_lap(world: World, move_rounds: Ints | None = None) -> Ints:
    """The nodes of a lap, the first one move from the last. It depends on the map alone, and on
    the rounds of its edges if those differ.
    """
    moves, points = world.moves, lane_points(world)
    if move_rounds is None or (move_rounds == move_rounds[:1]).all():
        move_rounds = np.ones(moves.nnz, np.int64)
    times = frozen_csr(move_rounds.astype(np.float64), moves.indices, moves.indptr)
    return _kept(times, points, (), lambda: [_find_lap(times, points)])[0]


def lap_of(mission: Mission) -> Ints:
    return mission.once(lap_of, lambda: shortest_lap(mission.world, mission.move_rounds))


def sortie_tours(mission: Mission) -> list[Ints]:
    """For a lone robot. Each tour begins and ends at its dock."""
    terms = mission.fleet.docks[0], mission.fleet.longest_sortie
    points = lane_points(mission.world)
    return _kept(move_times(mission), points, terms, lambda: _find_tours(mission, *terms))


def sortie_cuts(clock: Ints, out: Ints, back: Ints, sortie: int, longest: int) -> Ints:
    """The places at which a walk's stretches begin, if each must fit a sortie.

    The arrays hold each place's rounds along the walk, from the dock and to it. No stretch takes
    `longest` rounds.
    """
    home, cuts = np.maximum.accumulate(clock + back), [0]
    while (first := cuts[-1]) < len(clock):
        fits = np.searchsorted(home, clock[first] - out[first] + sortie, "right")
        cuts.append(max(first + 1, int(min(fits, np.searchsorted(clock, clock[first] + longest)))))
    return np.array(cuts[:-1])


def _kept(
    times: Sparse, points: Floats, terms: tuple[int, ...], find: Callable[[], list[Ints]]
) -> list[Ints]:
    # By content, since each run of a user's controller has its own copy of the world.
    content = times.indptr, times.indices, times.data, points, np.array(terms)
    key = sha256(b"".join(array.tobytes() for array in content)).digest()
    if (walks := _found.get(key)) is None:
        walks = [read_only(walk) for walk in find()]
        if len(_found) >= _KEPT:
            _found.clear()
        _found[key] = walks
    return walks


def _find_lap(times: Sparse, points: Floats) -> Ints:
    size, travel = times.shape[0], times.data.astype(np.int64) - 1
    hops = hops_by_time(times, travel if travel.any() else None)
    ways, walk = QuickestWays(hops, size), hops.tour(0, np.zeros(size, np.int64))
    walk = np.r_[walk, ways.between(walk[-1], 0)]
    steps = step_rounds(Edges.of(times), read_only(travel + 1), int(walk[0]), read_only(walk[1:]))
    return _fill_in(ways, *anneal(times, points, *_stops(walk, steps.cumsum())))


def _stops(walk: Ints, rounds: Ints) -> tuple[Ints, Ints]:
    """A closed walk as `anneal` takes it. `rounds` are those until each node but the first."""
    firsts = np.r_[np.sort(np.unique(walk, return_index=True)[1]), len(walk) - 1]
    return walk[firsts], np.diff(np.r_[0, rounds][firsts])


def _find_tours(mission: Mission, dock: int, sortie: int) -> list[Ints]:
    """Cuts the lap into sorties, and anneals them as one tour over several twins of the dock."""
    lap, size, homing = lap_of(mission), mission.size, mission.homing()
    walk = np.r_[np.roll(lap, -int(np.argmax(lap == dock))), dock]
    order, gaps = _stops(walk, arrivals(mission, dock, walk[1:]))
    out, back = homing.from_dock[order], homing.to_dock[order]
    cuts = sortie_cuts(np.r_[0, gaps.cumsum()], out, back, sortie, 2 * sortie)[1:]
    if not len(cuts := cuts[cuts < size]):
        return [walk]
    twins = size + np.arange(len(cuts))
    gaps[cuts - 1] = back[cuts - 1]
    order, gaps = np.insert(order, cuts, twins), np.insert(gaps, cuts, out[cuts])
    real, docks = np.r_[np.arange(size), np.full(len(cuts), dock)], np.r_[dock, twins]
    if len(docks) <= _MOST_TOURS_ANNEALED:
        times, points = move_times(mission)[real, :][:, real], lane_points(mission.world)
        points = read_only(points[real]) if len(points) else points
        sorties = SortieLimit(docks, sortie, np.zeros(len(docks) + 1, np.int64))
        order, gaps = anneal(times := times.sorted_indices(), points, order, gaps, sorties)
        if size <= _MOST_NODES_ANNEALED_TWICE:
            order, gaps = anneal(times, points, order, gaps, sorties._replace(lenient=True))
    ways = QuickestWays(mission.hops, size)
    return [
        np.r_[_fill_in(ways, real[order[first : last + 1]], gaps[first:last]), dock]
        for first, last in pairwise(np.flatnonzero(real[order] == dock))
        if last > first + 1
    ]


def _fill_in(ways: QuickestWays, order: Ints, gaps: Ints) -> Ints:
    """The walk over these stops, without the last."""
    jumps = np.flatnonzero(gaps > 1)
    between = [ways.between(order[jump], order[jump + 1])[:-1] for jump in jumps]
    places = np.repeat(jumps + 1, [len(nodes) for nodes in between])
    return np.insert(order[:-1], places, np.concatenate([order[:0], *between]))
