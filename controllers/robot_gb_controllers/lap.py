"""A short closed walk over every node: the travelling salesman's problem, counted in moves."""

from hashlib import sha256
from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Ints, Sparse, frozen_csr, read_only
from robot_gb.base.jit import inlined, long_kernel, subkernel
from robot_gb.graph.breadth_first import UNSEEN, Frontier, forget, grow, seed
from robot_gb.graph.edges import Edges
from robot_gb.graph.hops import Hops
from robot_gb.graph.world import World

_TRIES = 40  # at each jump in a pass
_FARTHEST_APART = 20_000  # an exchange rewrites all of the order between its cuts
_UPHILL = 0.004  # the chance that an exchange may lengthen the lap by two moves
_LAPS_KEPT = 16

_laps: dict[bytes, Ints] = {}


class _Tour(NamedTuple):
    order: Ints
    """Each node once, and the first again."""
    gaps: Ints
    """The moves from each of those to the next."""
    place: Ints
    """Where each node is in `order`."""


def shortest_lap(world: World) -> Ints:
    """The nodes of a lap, the first one move from the last. It depends on the map alone."""
    # By content, since each run of a user's controller has its own copy of the world.
    key = sha256(world.moves.indptr.tobytes() + world.moves.indices.tobytes()).digest()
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
    return _fill_in(hops, *_shorten(world.moves, walk[firsts], np.diff(firsts)))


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


def _shorten(moves: Sparse, order: Ints, gaps: Ints) -> tuple[Ints, Ints]:
    """Passes run forwards and backwards in turn, so that both ends of a jump are worked on."""
    size, columns = len(gaps), moves.tocsc()
    graphs = Edges.of(moves), Edges.of(frozen_csr(columns.data, columns.indices, columns.indptr))
    two_way = all(map(np.array_equal, *graphs))
    # Steps of work, some 4 ns each, end the search: the clock must never change a lap.
    work = min(100 * size**2, 70_000_000) + min(8000 * size, 400_000_000) + 500 * size
    rng = np.random.default_rng(0)
    place, frontier = np.zeros(size, np.int64), Frontier.of(size)
    best = order.copy(), gaps.copy()
    while work > 0 and best[1].sum() > size:
        for graph in graphs:
            place[order[:-1]] = np.arange(size)
            jumps = rng.permutation(order[:-1][gaps > 1])
            luck = rng.random(min(4 * _TRIES * len(jumps), 1 << 16) + 1)
            tour = _Tour(order, gaps, place)
            work -= size + 2000 + _exchange(graph, two_way, tour, frontier, jumps, luck, work)
            order, gaps = order[::-1].copy(), gaps[::-1].copy()
        if gaps.sum() < best[1].sum():
            best = order.copy(), gaps.copy()
    return best


@long_kernel
def _exchange(
    moves: Edges,
    two_way: bool,
    tour: _Tour,
    frontier: Frontier,
    jumps: Ints,
    luck: Floats,
    most_work: int,
) -> int:
    """Tries random 2-opt and 3-opt exchanges at each jump, and returns the work done.

    Exchanges that gain nothing are made too. They move a jump about until it meets another.
    """
    order, gaps, place = tour
    size, work, drawn = len(gaps), 0, 0
    for node in jumps:
        for _ in range(_TRIES):
            drawn = (drawn + 4) % (len(luck) - 4)
            i = place[node]
            near, first = _nearby(moves, node, luck[drawn])
            turn = two_way and luck[drawn + 1] < 0.5
            if turn:
                j = k = place[near]
                tail, head, second = order[i + 1], order[j + 1], 0
                saved = gaps[i] + gaps[j] - first
            else:
                j = (place[near] - 1) % size
                near, second = _nearby(moves, order[j], luck[drawn + 2])
                k = (place[near] - 1) % size
                tail, head = order[k], order[i + 1]
                saved = gaps[i] + gaps[j] + gaps[k] - first - second
            low, high = min(i, min(j, k)), max(i, max(j, k))
            in_order = 0 < (j - i) % size < (k - i) % size + turn
            work += 10
            # Measuring a long jump takes a wide search, so it gets fewer tries.
            too_far = high - low > _FARTHEST_APART or saved * luck[drawn + 3] > 8
            if not in_order or too_far or work > most_work:
                continue
            saved += 2 * (luck[drawn + 3] < _UPHILL)
            last, searched = _moves_between(moves, frontier, tail, head, saved)
            work += searched
            if last > saved:
                continue
            if turn:
                _reverse(tour, low, high)
                gaps[low], gaps[high] = first, last
                node = order[high]
            else:
                middle = i + j + k - low - high
                cut_i, cut_j, cut_k = order[i], order[j], order[k]
                _reverse(tour, low, middle)
                _reverse(tour, middle, high)
                _reverse(tour, low, high)
                gaps[place[cut_i]], gaps[place[cut_j]], gaps[place[cut_k]] = first, second, last
                node = cut_k
            work += (high - low) // 2
    return work


@subkernel
def _nearby(moves: Edges, node: int, luck: float) -> tuple[int, int]:
    """The end of a random walk, mostly of one move, and its length."""
    indptr, indices = moves
    length = 1 + (luck > 0.7) + (luck > 0.9)
    luck *= 1024
    for _ in range(length):
        luck = (luck - int(luck)) * (indptr[node + 1] - indptr[node])
        node = indices[indptr[node] + int(luck)]
    return node, length


@inlined
def _moves_between(
    moves: Edges, frontier: Frontier, start: int, goal: int, most: int
) -> tuple[int, int]:
    """The fewest moves, or one more than `most`; and the edges searched."""
    queue, depth, _ = frontier
    done, found, searched = 0, seed(frontier, 0, start), 0
    while done < found and depth[goal] == UNSEEN and depth[queue[done]] < most:
        node = queue[done]
        searched += moves.indptr[node + 1] - moves.indptr[node]
        done, found = done + 1, grow(moves, frontier, node, found)
    fewest = most + 1 if depth[goal] == UNSEEN else depth[goal]
    forget(frontier, found)
    return fewest, searched


@subkernel
def _reverse(tour: _Tour, before: int, last: int) -> None:
    """Turns round what follows `before`, up to `last`, with the gaps inside it."""
    order, gaps, place = tour
    for step in range((last - before) // 2):
        left, right = before + 1 + step, last - step
        order[left], order[right] = order[right], order[left]
        gaps[left], gaps[right - 1] = gaps[right - 1], gaps[left]
        place[order[left]], place[order[right]] = left, right
