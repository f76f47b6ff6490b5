"""A random walk: what no learning at all costs."""

from collections.abc import Iterator
from typing import ClassVar

from robot_gb import Belief, Controller, Mission, Plan
from robot_gb_controllers.steps import chances, choices_at

_PLAN_ROUNDS = 64


class RandomWalk(Controller):
    """Each round, stays or moves to a neighbour, all with equal chance."""

    dynamics: ClassVar[tuple[str, ...]] = ("fixed", "regrow")

    def plans(self, mission: Mission, belief: Belief) -> Iterator[Plan]:
        choices, draws = choices_at(mission), chances(mission)
        while True:
            walk = [belief.node]
            for _ in range(_PLAN_ROUNDS):
                nearby = choices(walk[-1])
                walk.append(nearby[int(next(draws) * len(nearby))])
            yield Plan(walk[1:])
