"""Shortens and straightens a closed tour, by simulated annealing on 2-opt and 3-opt exchanges."""

from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Ints, Sparse
from robot_gb.base.jit import kernel, long_kernel, subkernel
from robot_gb_controllers.lap.jumps import Scratch, rounds_between
from robot_gb_controllers.roads import Roads, is_two_way
from robot_gb_controllers.turns import turns

_TURN = 0.7  # what a turn costs, in moves
_HOT, _COLD = 0.65, 0.15  # the annealing's first temperature in moves, and its last in rounds
# Sorties of more moves than this lose little on the ways out and back, so a mild search will do.
_LONG_SORTIE, _MILD = 2000, (0.4, 0.2)
_HOTTER = 4.6  # times, where some moves take far longer than the usual one
_HARDER = 8  # times more work where moves take unequal times, or sorties must fit
_WITH_LANES = 0.6  # times the work on a floor, where a try takes longer and lanes settle sooner
_TRIES = 40  # at each jump or turn in a pass
_FIRST_FINE, _PROHIBITIVE = 3.0, 1e12
_FINE_STEP = 1.1  # after each pass, the fine for overlong sorties rises or falls by this factor
_FINES = 0.1, 300.0  # for a round too many; past the greater, the search goes back to its best tour
_FARTHEST_APART = 20_000  # an exchange rewrites all of the order between its cuts


class SortieLimit(NamedTuple):
    """Limits the rounds from each of some nodes to the next of them. The tour begins at one."""

    docks: Ints
    longest: int
    times: Ints
    """Scratch, one longer than `docks`."""
    lenient: bool = False
    """Whether the search may pass through sorties that are too long. What it returns has none."""


NO_LIMIT = SortieLimit(np.zeros(0, np.int64), 0, np.zeros(1, np.int64))


class _Tour(NamedTuple):
    order: Ints
    """Each node once, and the first again."""
    gaps: Ints
    """The rounds from each of those to the next."""
    place: Ints
    """Where each node is in `order`."""
    points: Floats
    """As `turns` takes them."""
    move: float
    """The rounds of a usual move."""
    clock: Ints
    """The rounds until each place. It is kept up only if there are sorties."""
    sorties: SortieLimit


class _Effort(NamedTuple):
    work: int
    temperature: float
    fine: float
    overrun: int
    """The rounds by which the sorties are too long, in all."""
    luck: Floats
    """Uniform draws, which are used round and round."""


def anneal(
    times: Sparse, points: Floats, order: Ints, gaps: Ints, sorties: SortieLimit = NO_LIMIT
) -> tuple[Ints, Ints]:
    """`order` has each node once and the first again; `gaps` are the rounds from each to the next.

    `times` holds each edge's rounds. Passes run forwards and backwards in turn, so that both ends
    of every jump are worked on.
    """
    size, graphs = len(gaps), (Roads.of(times), Roads.of(times.T.tocsr()))
    two_way = is_two_way(times)
    move = float(np.median(times.data)) if times.nnz else 1.0
    # Steps of work, some 4 ns each, end the search: the clock must never change a lap.
    settling = min(100 * size**2, 70_000_000) * (_WITH_LANES if len(points) else 1)
    work = int(settling) + min(8000 * size, 400_000_000) + 500 * size
    hot, cold, fine = _HOT * move, _COLD, _FIRST_FINE
    if not graphs[0].are_even:
        hot *= _HOTTER
    if graphs[0].are_even and sorties.longest > _LONG_SORTIE:
        hot, cold = _MILD
    elif not graphs[0].are_even or len(sorties.docks):
        work += min(_HARDER * work, 300_000_000)
    rng, scratch, budget = np.random.default_rng(0), Scratch.of(times), work
    tour = _Tour(order, gaps, np.zeros(size, np.int64), points, move, np.zeros_like(order), sorties)
    best, least, waste = (order.copy(), gaps.copy()), np.inf, _waste(tour)
    while True:
        if waste.sum() < least and not _overrun(tour):
            best, least = (order.copy(), gaps.copy()), waste.sum()
        if work <= 0 or least == 0:
            return best
        if fine == _FINES[1] and _overrun(tour):
            order[:], gaps[:] = best
            waste, fine = _waste(tour), _FIRST_FINE
        for graph in graphs:
            tour.place[order[:-1]], tour.clock[1:] = np.arange(size), gaps.cumsum()
            starts = rng.permutation(order[:-1][waste > 0])
            luck = rng.random(min(5 * _TRIES * len(starts), 1 << 14) + 7)
            overrun = _overrun(tour)
            fine = float(np.clip(fine * _FINE_STEP ** (1 if overrun else -1), *_FINES))
            fine = fine if sorties.lenient else _PROHIBITIVE
            effort = _Effort(work, cold + (hot - cold) * work / budget, fine, overrun, luck)
            work -= size + 2000 + _exchange(graph, two_way, tour, scratch, starts, effort)
            order[:], gaps[:] = order[::-1], gaps[::-1]
            waste = _waste(tour)


def _overrun(tour: _Tour) -> int:
    if not len(tour.sorties.docks):
        return 0
    departures = np.flatnonzero(np.isin(tour.order[:-1], tour.sorties.docks))
    return int((np.add.reduceat(tour.gaps, departures) - tour.sorties.longest).clip(0).sum())


@kernel
def _waste(tour: _Tour) -> Floats:
    """At each place, what its turn and the way on cost beyond one round."""
    order, gaps, turn = tour.order, tour.gaps, _TURN * tour.move
    waste = np.empty(len(gaps))
    for at in range(len(gaps)):
        before = order[at - 1 if at else -2]
        waste[at] = gaps[at] - 1 + turn * turns(tour.points, before, order[at], order[at + 1])
    return waste


@long_kernel
def _exchange(
    roads: Roads, two_way: bool, tour: _Tour, scratch: Scratch, starts: Ints, effort: _Effort
) -> int:
    """Tries random 2-opt and 3-opt exchanges at each of `starts`, and returns the work done.

    Exchanges that gain nothing are made too. They move a jump about until it meets another.
    """
    order, gaps, place = tour.order, tour.gaps, tour.place
    most_work, temperature, fine, overrun, luck = effort
    size, work, drawn, docks = len(gaps), 0, 0, len(tour.sorties.docks)
    for node in starts:
        for _ in range(_TRIES):
            drawn = (drawn + 5) % (len(luck) - 5)
            i = place[node]
            near, first = _nearby(roads, node, luck[drawn])
            flip = two_way and luck[drawn + 1] < 0.5
            if flip:
                j = k = place[near]
                tail, head, second = order[i + 1], order[j + 1], 0
                saved = gaps[i] + gaps[j] - first
            else:
                j = _wrapped(place[near] - 1, size)
                near, second = _nearby(roads, order[j], luck[drawn + 2])
                k = _wrapped(place[near] - 1, size)
                tail, head = order[k], order[i + 1]
                saved = gaps[i] + gaps[j] + gaps[k] - first - second
            low, high = min(i, min(j, k)), max(i, max(j, k))
            in_order = 0 < _wrapped(j - i, size) < _wrapped(k - i, size) + flip
            work += 10
            # Measuring a long jump takes a wide search, so it gets fewer tries.
            too_far = high - low > _FARTHEST_APART or saved * luck[drawn + 3] > 8 * tour.move
            if flip and high - low == 1 and first >= gaps[low]:
                node = order[high]  # these two are joined already, so it only moves on
                continue
            if not in_order or too_far or work > most_work:
                continue
            slack = -temperature * np.log(1 - luck[drawn + 4])
            slack -= _TURN * tour.move * _added_turns(tour, i, j, k) if len(tour.points) else 0
            saved += int(np.floor(slack))
            most = saved + int(min(fine * overrun, 4 * tour.move))
            if most < 1:
                continue
            last, searched = rounds_between(roads, scratch, tail, head, most)
            work += searched
            if last > most:
                continue
            middle = high if flip else i + j + k - low - high
            if docks:
                joins = first, second, last
                if not flip and low != i:
                    joins = (second, last, first) if low == j else (last, first, second)
                # What follows the middle cut comes first, and ends at the high one.
                joins = joins if flip else (joins[0], joins[2], joins[1])
                work += docks * docks // 4
                after = _overrun_after(tour, (low, middle, high), joins)
                if last + fine * (after - overrun) > saved:
                    continue
                overrun = after
            if flip:
                _reverse(tour, low, high)
                gaps[low], gaps[high] = first, last
                node = order[high]
            else:
                cut_i, cut_j, cut_k = order[i], order[j], order[k]
                _reverse(tour, low, middle)
                _reverse(tour, middle, high)
                _reverse(tour, low, high)
                gaps[place[cut_i]], gaps[place[cut_j]], gaps[place[cut_k]] = first, second, last
                node = cut_k
            work += (high - low) // 2
            if docks:
                for at in range(low, size):
                    tour.clock[at + 1] = tour.clock[at] + gaps[at]
                work += (size - low) // 8
    return work


@subkernel
def _wrapped(index: int, size: int) -> int:
    """As `index % size` from `-size` on, without the division."""
    return index + size * (index < 0)


@subkernel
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
def _nearby(roads: Roads, node: int, luck: float) -> tuple[int, int]:
    """The end of a random walk, mostly of one move, and its rounds."""
    indptr, indices = roads.moves
    length, rounds = 1 + (luck > 0.7) + (luck > 0.9), 0
    luck *= 1024
    for _ in range(length):
        luck = (luck - int(luck)) * (indptr[node + 1] - indptr[node])
        edge = indptr[node] + int(luck)
        node, rounds = indices[edge], rounds + roads.rounds[edge]
    return node, rounds


@subkernel
def _overrun_after(tour: _Tour, cuts: tuple[int, int, int], joins: tuple[int, int, int]) -> int:
    """Of an exchange at these rising places, with these rounds on from each. A 2-opt exchange
    has its second cut twice, and no second join.
    """
    (low, middle, high), clock, (docks, longest, times, _) = cuts, tour.clock, tour.sorties
    second = clock[low] + joins[0] + clock[high] - clock[middle + 1] + joins[1]
    if middle == high:
        second = clock[low] + joins[0]
    later = second + clock[middle] - clock[low + 1] + joins[2] - clock[high + 1]
    for index in range(len(docks)):
        at = tour.place[docks[index]]
        time = clock[at]
        if at > high:
            time += later
        elif at > middle:
            time += clock[low] + joins[0] - clock[middle + 1]
        elif at > low:
            time = second + (clock[high] - time if middle == high else time - clock[low + 1])
        slot = index
        while slot and times[slot - 1] > time:
            times[slot], slot = times[slot - 1], slot - 1
        times[slot] = time
    times[-1] = clock[-1] + later
    overrun = 0
    for index in range(len(docks)):
        overrun += max(0, times[index + 1] - times[index] - longest)
    return overrun


@subkernel
def _reverse(tour: _Tour, before: int, last: int) -> None:
    """Turns round what follows `before`, up to `last`, with the gaps inside it."""
    order, gaps, place = tour.order, tour.gaps, tour.place
    for step in range((last - before) // 2):
        left, right = before + 1 + step, last - step
        order[left], order[right] = order[right], order[left]
        gaps[left], gaps[right - 1] = gaps[right - 1], gaps[left]
        place[order[left]], place[order[right]] = left, right
