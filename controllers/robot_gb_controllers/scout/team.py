"""What the robots of a team tell each other, so that they share out the work."""

from typing import NamedTuple

import numpy as np

from robot_gb import Belief
from robot_gb.base.arrays import Ints

_NOTHING = np.zeros(0, np.int64)


class Claims(NamedTuple):
    """What a robot's working team-mates mean to do."""

    nodes: Ints = _NOTHING
    """Those on their routes."""
    rounds: Ints = _NOTHING
    """At each of `nodes`."""
    taken: Ints = _NOTHING
    """Where they will stay. A node pays only one robot."""


class Board:
    """One robot's access to the claims of all."""

    def __init__(self, belief: Belief) -> None:
        self._belief = belief
        self._claims: dict[int, Claims] = belief.team.shared.setdefault(Board, {})

    def others(self) -> Claims:
        """A robot that is lost or charging claims nothing."""
        self._claims.pop(self._belief.robot, None)
        if not self._claims:
            return Claims()
        working = self._belief.team.working
        claims = [claim for robot, claim in self._claims.items() if working[robot]]
        nodes, rounds, taken = map(np.concatenate, zip(Claims(), *claims, strict=True))
        # Each node once, or a large team's routes would cost far more than a pass over the map.
        totals = np.bincount(nodes, rounds).astype(np.int64)
        return Claims(np.flatnonzero(totals), totals[totals > 0], taken)

    def claim(self, path: list[int], goal: int, stay: int) -> None:
        if self._belief.team.size > 1:
            nodes, rounds = np.array([*path, goal]), np.array([1] * len(path) + [stay])
            self._claims[self._belief.robot] = Claims(
                nodes, rounds, nodes[-1:] if stay else _NOTHING
            )
