"""A beam search for the next few moves over ripe ground."""

from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Indices, Ints, Records
from robot_gb.base.held import Held
from robot_gb.base.jit import inlined, long_kernel, subkernel
from robot_gb.graph.edges import NO_EDGE, find_edge
from robot_gb_controllers.roads import Roads

MOVES_A_SEARCH = 18
"""The part of the best route that is driven."""
_WIDTH, _DEPTH = 16, 24  # the routes that are searched side by side, and their length
_ROOM = 4 * _WIDTH  # for offers; when it is full, only the best are kept
# Each of these is in ripeness, of which a good move collects about 1.
_TIDINESS = 1.2  # the bonus for being riper than the neighbours, which leaves no gaps behind
_TURN = 0.6  # the cost of a turn
_DISCOUNT = 0.005  # for each move ahead, or a spill could be put off from search to search

# The last move of a route.
_STEP = np.dtype(
    [
        ("gain", "f8"),  # of the whole route
        ("time", "i8"),  # the rounds of the whole route
        ("marks", "i8"),  # of all its nodes, so that most nodes need no search along it
        ("parent", "i4"),  # the step before
        ("node", "i4"),
        ("edge", "i4"),  # `NO_EDGE` for a stay
        ("way", "i4"),  # one route is kept for each
    ]
)
# What a search has worked out for a node.
_NOTE = np.dtype(
    [
        ("search", "i8"),
        ("worth", "f8"),  # of a visit at the search's start
        ("mark", "i8"),  # one bit, which few of the nodes nearby have
    ]
)


class Prizes(NamedTuple):
    """What a route earns."""

    roads: Roads
    bonus: Floats
    """For taking each edge."""
    straight_on: Indices
    """The edge that follows each without a turn. It is empty where turns are free."""
    usual_degree: int
    paces: Floats
    """The ripeness that each node gains in a round."""
    since: Floats
    """The round from which it has ripened. The search enters its own visits."""
    pull: Floats
    """The worth of ending there."""


class Beams(NamedTuple):
    """Scratch arrays."""

    steps: Records
    """The routes, as a tree. Those of each depth take `_WIDTH` places, the best first."""
    offers: Records
    """The steps that compete for the next depth."""
    ranks: Floats
    offer_by_way: Indices
    notes: Records
    searches: Ints
    """Two numbers, which count them and their notes."""

    @classmethod
    def of(cls, size: int, edges: int) -> "Beams":
        return cls(
            np.zeros((_DEPTH + 1) * _WIDTH, _STEP),
            np.zeros(_ROOM, _STEP),
            np.zeros(_ROOM + _WIDTH),
            np.zeros(edges + size, np.int32),
            np.zeros(size, _NOTE),
            np.zeros(2, np.int64),
        )


@long_kernel
def search(held: Held[tuple[Prizes, Beams]], before: int, here: int, now: int, route: Ints) -> None:
    """Fills `route`, for a robot that came to `here` from `before`."""
    prizes, beams = held.value
    steps, came_by = beams.steps, find_edge(prizes.roads.moves, before, here)
    for first in range(0, len(route), MOVES_A_SEARCH):
        beams.searches[0] += 1
        root, width = steps[0], 1
        root["node"], root["edge"], root["parent"] = here, came_by, -1
        _note(prizes, beams, here, now)
        root["marks"] = beams.notes[here]["mark"]
        for depth in range(1, _DEPTH + 1):
            width = _extend(prizes, beams, width, depth, now)
        began, kept, step = now, min(MOVES_A_SEARCH, len(route) - first), steps[_DEPTH * _WIDTH]
        for depth in range(_DEPTH, 0, -1):
            node, time = step["node"], began + step["time"]
            if depth == kept:
                here, came_by, now = node, step["edge"], time
            if depth <= kept:
                route[first + depth - 1], prizes.since[node] = node, max(time, prizes.since[node])
            step = steps[step["parent"]]


@inlined
def _extend(prizes: Prizes, beams: Beams, width: int, depth: int, now: int) -> int:
    """Finds the best routes that are one move longer, and returns their number."""
    ((indptr, indices), rounds, are_even), bonus, straight_on, _, paces, _, pull = prizes
    steps, offers, ranks, offer_by_way, notes, searches = beams
    first_pull, discount = pull[steps[0]["node"]], 1 - _DISCOUNT * depth
    count, least, first = 0, -np.inf, depth * _WIDTH
    for parent in range(first - _WIDTH, first - _WIDTH + width):
        last = steps[parent]
        end, turn, straight = last["node"], 0.0, NO_EDGE
        if len(straight_on) and last["edge"] != NO_EDGE:
            turn, straight = _TURN, straight_on[last["edge"]]
        # Only the best route may stay, and not where a stay is far shorter than a move.
        may_stay = are_even and parent == first - _WIDTH
        for edge in range(indptr[end] - may_stay, indptr[end + 1]):
            node, gain, time, is_move = end, last["gain"], last["time"] + 1, edge >= indptr[end]
            if is_move:
                node, time = indices[edge], last["time"] + rounds[edge]
                gain += bonus[edge] - turn * (edge != straight)
            note = notes[node]
            if note["search"] != searches[0]:
                _note(prizes, beams, node, now)
            entered = parent if last["marks"] & note["mark"] else -1
            while entered >= 0 and steps[entered]["node"] != node:
                entered = steps[entered]["parent"]
            if entered >= 0:
                gain += (time - steps[entered]["time"]) * paces[node]
            else:
                gain += (note["worth"] + time * paces[node]) * discount
            rank = gain + pull[node]
            if not are_even:  # what counts is then the gain for the time
                rank = (rank - first_pull) / time
            if rank <= least:
                continue
            # One route is kept for each way into a node, and one in all for a hub, so they spread.
            by_edge = is_move and indptr[node + 1] - indptr[node] < _WIDTH
            way = edge if by_edge else len(indices) + node
            slot = offer_by_way[way]
            if slot >= count or offers[slot]["way"] != way:
                slot, count = count, count + 1
            elif rank <= ranks[slot]:
                continue
            offer, offer_by_way[way], ranks[slot] = offers[slot], slot, rank
            offer["gain"], offer["time"], offer["parent"] = gain, time, parent
            offer["marks"] = last["marks"] | note["mark"]
            offer["node"], offer["edge"], offer["way"] = node, edge if is_move else NO_EDGE, way
            if count == _ROOM:
                count = _keep_best(beams, count, first)
                for slot in range(count):
                    offers[slot], ranks[slot] = steps[first + slot], ranks[_ROOM + slot]
                    offer_by_way[offers[slot]["way"]] = slot
                least = ranks[count - 1]
    return _keep_best(beams, count, first)


@subkernel
def _keep_best(beams: Beams, count: int, first: int) -> int:
    """Sorts the best offers into `steps` from `first` on, and their ranks after `_ROOM`.

    Counting the better ones has no branches to mispredict, which makes it the quickest sort here.
    """
    ranks, taken = beams.ranks, 0
    for empty in range(count, _ROOM):
        ranks[empty] = -np.inf
    for offer in range(count):
        place = 0
        for other in range(_ROOM):
            place += ranks[other] > ranks[offer]
        while place < _WIDTH and taken >> place & 1:  # by an equal one
            place += 1
        if place < _WIDTH:
            taken |= 1 << place
            beams.steps[first + place], ranks[_ROOM + place] = beams.offers[offer], ranks[offer]
    return min(count, _WIDTH)


@subkernel
def _note(prizes: Prizes, beams: Beams, node: int, now: int) -> None:
    """A node is worth more if it is riper than its neighbours. A wall counts as a clean one."""
    (indptr, indices), paces, since = prizes.roads.moves, prizes.paces, prizes.since
    ripeness, around = (now - since[node]) * paces[node], 0.0
    for edge in range(indptr[node], indptr[node + 1]):
        other = indices[edge]
        around += min(ripeness, (now - since[other]) * paces[other])
    lead = ripeness - around / max(prizes.usual_degree, indptr[node + 1] - indptr[node])
    note = beams.notes[node]
    beams.searches[1] += 1
    note["search"], note["mark"] = beams.searches[0], 1 << (beams.searches[1] & 63)
    note["worth"] = ripeness + _TIDINESS * lead
