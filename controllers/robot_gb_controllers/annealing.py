"""Shortens and straightens a closed tour, by simulated annealing on 2-opt and 3-opt exchanges."""

from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Ints, frozen_csr
from robot_gb.base.jit import inlined, kernel, long_kernel, subkernel
from robot_gb.graph.breadth_first import UNSEEN, Frontier, forget, grow, seed
from robot_gb.graph.edges import Edges
from robot_gb.graph.world import World
from robot_gb_controllers.turns import lane_points, turns

_TURN = 0.7  # what a turn costs, in moves
_HOT, _COLD = 0.5, 0.15  # the annealing's first and last temperature, in moves
_TRIES = 40  # at each jump or turn in a pass
_FARTHEST_APART = 20_000  # an exchange rewrites all of the order between its cuts


class _Tour(NamedTuple):
    order: Ints
    """Each node once, and the first again."""
    gaps: Ints
    """The moves from each of those to the next."""
    place: Ints
    """Where each node is in `order`."""
    points: Floats
    """As `turns` takes them."""


class _Effort(NamedTuple):
    work: int
    temperature: float
    luck: Floats
    """Uniform draws, which are used round and round."""


def anneal(world: World, order: Ints, gaps: Ints) -> tuple[Ints, Ints]:
    """`order` has each node once and the first again; `gaps` are the moves from each to the next.

    Passes run forwards and backwards in turn, so that both ends of every jump are worked on.
    """
    size, columns = len(gaps), world.moves.tocsc()
    into = frozen_csr(columns.data, columns.indices, columns.indptr)
    graphs = Edges.of(world.moves), Edges.of(into)
    two_way = all(map(np.array_equal, *graphs))
    # Steps of work, some 4 ns each, end the search: the clock must never change a lap.
    work = budget = min(100 * size**2, 70_000_000) + min(8000 * size, 400_000_000) + 500 * size
    rng, frontier = np.random.default_rng(0), Frontier.of(size)
    tour = _Tour(order, gaps, np.zeros(size, np.int64), lane_points(world))
    best, least, waste = (order.copy(), gaps.copy()), np.inf, _waste(tour)
    while True:
        if waste.sum() < least:
            best, least = (order.copy(), gaps.copy()), waste.sum()
        if work <= 0 or least == 0:
            return best
        for graph in graphs:
            tour.place[order[:-1]] = np.arange(size)
            starts = rng.permutation(order[:-1][waste > 0])
            luck = rng.random(min(5 * _TRIES * len(starts), 1 << 14) + 7)
            effort = _Effort(work, _COLD + (_HOT - _COLD) * work / budget, luck)
            work -= size + 2000 + _exchange(graph, two_way, tour, frontier, starts, effort)
            order[:], gaps[:] = order[::-1], gaps[::-1]
            waste = _waste(tour)


@kernel
def _waste(tour: _Tour) -> Floats:
    """At each place, what its turn and the way on cost beyond one move."""
    order, gaps = tour.order, tour.gaps
    waste = np.empty(len(gaps))
    for at in range(len(gaps)):
        before = order[at - 1 if at else -2]
        waste[at] = gaps[at] - 1 + _TURN * turns(tour.points, before, order[at], order[at + 1])
    return waste


@long_kernel
def _exchange(
    moves: Edges, two_way: bool, tour: _Tour, frontier: Frontier, starts: Ints, effort: _Effort
) -> int:
    """Tries random 2-opt and 3-opt exchanges at each of `starts`, and returns the work done.

    Exchanges that gain nothing are made too. They move a jump about until it meets another.
    """
    order, gaps, place = tour.order, tour.gaps, tour.place
    most_work, temperature, luck = effort
    size, work, drawn = len(gaps), 0, 0
    for node in starts:
        for _ in range(_TRIES):
            drawn = (drawn + 5) % (len(luck) - 5)
            i = place[node]
            near, first = _nearby(moves, node, luck[drawn])
            flip = two_way and luck[drawn + 1] < 0.5
            if flip:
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
            in_order = 0 < (j - i) % size < (k - i) % size + flip
            work += 10
            # Measuring a long jump takes a wide search, so it gets fewer tries.
            too_far = high - low > _FARTHEST_APART or saved * luck[drawn + 3] > 8
            if not in_order or too_far or work > most_work:
                continue
            slack = -temperature * np.log(1 - luck[drawn + 4])
            slack -= _TURN * _added_turns(tour, i, j, k) if len(tour.points) else 0
            saved += int(np.floor(slack))
            if saved < 1:
                continue
            last, searched = _moves_between(moves, frontier, tail, head, saved)
            work += searched
            if last > saved:
                continue
            if flip:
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


@inlined
def _added_turns(tour: _Tour, i: int, j: int, k: int) -> int:
    """Of the exchange that cuts after places i, j and k; with two cuts, k is j."""
    order = tour.order
    if j == k:
        added = _rejoined(tour, i, j, order[j + 1], order[i])
        return added + _rejoined(tour, j, i, order[i + 1], order[j])
    added = _rejoined(tour, i, j, order[k], order[k + 1])
    added += _rejoined(tour, j, k, order[i], order[i + 1])
    return added + _rejoined(tour, k, i, order[j], order[j + 1])


@subkernel
def _rejoined(tour: _Tour, cut: int, end: int, before: int, after: int) -> int:
    """The turns added if the stretch after place `cut`, up to `end`, lay between other nodes."""
    order, points = tour.order, tour.points
    was_before, first, last, was_after = order[cut], order[cut + 1], order[end], order[end + 1]
    if first == last:
        return turns(points, before, first, after) - turns(points, was_before, first, was_after)
    second = order[cut + 2 if cut + 2 < len(order) else 1]
    last_but_one = order[end - 1 if end else -2]
    added = turns(points, before, first, second) - turns(points, was_before, first, second)
    added += turns(points, last_but_one, last, after)
    return added - turns(points, last_but_one, last, was_after)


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
    order, gaps, place = tour.order, tour.gaps, tour.place
    for step in range((last - before) // 2):
        left, right = before + 1 + step, last - step
        order[left], order[right] = order[right], order[left]
        gaps[left], gaps[right - 1] = gaps[right - 1], gaps[left]
        place[order[left]], place[order[right]] = left, right
