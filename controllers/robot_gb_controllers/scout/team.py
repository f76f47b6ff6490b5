"""How the robots of a team share out the places and the search."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from robot_gb import Belief, Mission
from robot_gb.base.arrays import Floats, Ints, Mask
from robot_gb.base.jit import kernel
from robot_gb.graph.breadth_first import UNSEEN, Frontier, forget, grow, seed
from robot_gb.graph.edges import Edges
from robot_gb_controllers.scout.field import Field

_NOTHING = np.zeros(0, np.int64)


class Claims(NamedTuple):
    """What a robot's working team-mates mean to do."""

    nodes: Ints = _NOTHING
    """Those on their routes."""
    rounds: Ints = _NOTHING
    """At each of `nodes`."""
    taken: Ints = _NOTHING
    """Where they will stay. A node pays only one robot."""
    searchers: Ints = _NOTHING
    """Where those are that are on their way to look."""


class Board:
    """One robot's access to the claims of all."""

    def __init__(self, belief: Belief) -> None:
        self._belief = belief
        self._claims: dict[int, tuple[Ints, Ints, Ints]]
        self._searching: dict[int, bool]
        self._entered: dict[int, int]  # the last round in which a robot set off for each node
        shared = belief.team.shared.setdefault(Board, ({}, {}, {}))
        self._claims, self._searching, self._entered = shared

    def others(self) -> Claims:
        """A robot that is lost or charging claims nothing."""
        self._claims.pop(self._belief.robot, None)
        if not self._claims:
            return Claims()
        team = self._belief.team
        working = team.working
        mates = [robot for robot in self._claims if working[robot]]
        claims = [(_NOTHING,) * 3] + [self._claims[robot] for robot in mates]
        nodes, rounds, taken = map(np.concatenate, zip(*claims, strict=True))
        searchers = team.nodes[[robot for robot in mates if self._searching[robot]]]
        # Each node once, or a large team's routes would cost far more than a pass over the map.
        totals = np.bincount(nodes, rounds).astype(np.int64)
        return Claims(np.flatnonzero(totals), totals[totals > 0], taken, searchers)

    def claim(self, path: list[int], goal: int, stay: int, looking: bool) -> None:
        if self._belief.team.size > 1:
            nodes, rounds = np.array([*path, goal]), np.array([1] * len(path) + [stay])
            self._claims[self._belief.robot] = nodes, rounds, nodes[-1:] if stay else _NOTHING
            self._searching[self._belief.robot] = looking and bool(path)

    def gives_way(self, path: list[int], claims: Claims) -> bool:
        """Whether to wait a round: the next node would pay a team-mate, and this one is free."""
        here, now, entered = self._belief.node, self._belief.rounds, self._entered
        if not path or self._belief.team.size == 1:
            return False
        waits = entered.get(path[0]) == now != entered.get(here) and here not in claims.taken
        entered[here if waits else path[0]] = now
        return waits


class Shares:
    """What a robot leaves to the team-mates that are searching."""

    def __init__(self, mission: Mission, field: Field) -> None:
        self._mission, self._field = mission, field

    def keeps_place(self, here: int, claims: Claims) -> bool:
        """Whether the team will need this node, if the unseen ones are like those seen.

        If the robot left it to search, another would have to walk here.
        """
        field, fleet = self._field, self._mission.fleet
        if not len(claims.searchers) or fleet.docks or here in claims.taken:
            return False
        seen = field.memory.trusted.counts > 0
        rank = np.count_nonzero(seen & (field.expected >= field.expected[here]))
        return bool(seen[here] and rank / (seen.sum() + 1) <= fleet.count / (len(seen) + 1))

    def barred(self, here: int, costs: Floats, target: float, claims: Claims) -> Mask:
        """The nodes at which no trip may end, among those with finite `costs`.

        A robot with a fair place to wait at leaves alone the ground that a searcher is nearer to.
        Without one, waiting costs as much as walking, so it may as well help.
        """
        field = self._field
        if not len(claims.searchers) or field.best < (target + field.prior.average) / 2:
            return field.taken
        moves = self._mission.edges
        return field.taken | _nearer_to(claims.searchers, here, costs, moves, self._frontier)

    @cached_property
    def _frontier(self) -> Frontier:
        return Frontier.of(self._mission.size)


@kernel
def _nearer_to(others: Ints, here: int, costs: Floats, moves: Edges, frontier: Frontier) -> Mask:
    """The nodes that are fewer moves from one of `others` than from `here`."""
    theirs = np.zeros(len(costs), np.bool_)
    done, found = 0, seed(frontier, 0, here)
    for node in others:
        if frontier.depth[node] == UNSEEN:
            theirs[node], found = True, seed(frontier, found, node)
    while done < found:
        node = frontier.queue[done]
        theirs[node], done = theirs[frontier.parent[node]], done + 1
        if costs[node] < np.inf:
            found = grow(moves, frontier, node, found)
    forget(frontier, found)
    return theirs
