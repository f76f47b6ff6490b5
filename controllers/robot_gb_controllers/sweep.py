"""What a robot vacuum does: the shortest lap over every node, again and again."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from robot_gb import Belief, Controller, Mission, Plan
from robot_gb.arrays import Ints
from robot_gb.mission import Dynamics
from robot_gb_controllers.lap import shortest_lap

_PLAN_ROUNDS = 256


class Sweep(Controller):
    """Repeats the shortest lap over every node that it can find."""

    dynamics: ClassVar[tuple[Dynamics, ...]] = ("regrow",)

    def plans(self, mission: Mission, belief: Belief) -> Iterator[Plan]:
        lap = shortest_lap(mission.world)
        place = place_on_lap(lap, belief)
        while True:
            yield Plan(stretch(lap, place, _PLAN_ROUNDS), notes={"lap": f"{len(lap):,} rounds"})
            place += _PLAN_ROUNDS


def stretch(lap: Ints, place: int, rounds: int) -> Ints:
    """The nodes that follow `place` on the lap."""
    return lap[np.arange(place + 1, place + 1 + rounds) % len(lap)]


def place_on_lap(lap: Ints, belief: Belief) -> int:
    """Where the robot is. At a node that the lap passes twice, its last visits tell which time."""
    places = np.flatnonzero(lap == belief.node)
    back = np.arange(len(lap) // len(places))
    passed = belief.last_visit[lap[places[:, None] - back]] >= belief.rounds - back
    return int(places[passed.sum(axis=1).argmax()])
