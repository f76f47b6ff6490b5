"""The first walk over the map, which a team shares out."""

from collections.abc import Iterator

import numpy as np

from robot_gb.control.mission import Mission
from robot_gb.control.plan import Plan
from robot_gb.rewards.belief import Belief

_NOTES = {"phase": "tour"}
# A robot claims this share of its part of what is left, so that all finish at about the same time.
_BITE = 1 / 4


def tour(mission: Mission, belief: Belief) -> Iterator[Plan]:
    """Visit every node that has had no visit: `yield from tour(mission, belief)`.

    In a team, a robot's tour ends when team-mates are on their way to all that are left.
    """
    if belief.team.size == 1:
        while not belief.visits.all():  # a real robot may miss some the first time
            yield Plan(mission.hops.tour(belief.node, belief.visits), notes=_NOTES)
        return
    shared = belief.team.shared
    claims = shared.get(_Claims) or shared.setdefault(_Claims, _Claims(mission, belief))
    while walk := claims.next_walk(belief):
        yield Plan(walk, notes=_NOTES)


class _Claims:
    def __init__(self, mission: Mission, belief: Belief) -> None:
        self._hops, self._left, self._stock_round = mission.hops, 0, 0
        self._walks: dict[int, list[int]] = {}
        self._take_stock(belief)

    def next_walk(self, belief: Belief) -> list[int]:
        """On and on to the nearest node that nobody has claimed. Empty if there is none."""
        self._walks.pop(belief.robot, None)
        walk = self._claim(belief)
        if not walk and belief.rounds > self._stock_round:
            self._take_stock(belief)
            walk = self._claim(belief)
        if walk:
            self._walks[belief.robot] = walk
        return walk

    def _claim(self, belief: Belief) -> list[int]:
        walk: list[int] = []
        here, length = belief.node, _BITE * self._left / belief.team.size
        while self._left and len(walk) <= length:
            path = self._hops.to_nearest_zero(here, self._taken).tolist()
            self._taken[path[-1]], self._left = 1, self._left - 1
            if not belief.visits[path[-1]]:  # or somebody has passed it meanwhile
                walk, here = walk + (path[1:] or path), path[-1]
        return walk

    def _take_stock(self, belief: Belief) -> None:
        """Frees the claims of robots that are lost or have gone to charge."""
        self._taken, working = belief.visits.copy(), belief.team.working
        for robot, walk in self._walks.items():
            self._taken[walk] += working[robot]
        self._stock_round = belief.rounds
        self._left = int(np.count_nonzero(self._taken == 0))
