"""The usual baseline of the patrolling literature."""

from collections.abc import Iterator
from typing import ClassVar

from robot_gb import Belief, Controller, Mission, Plan


class Reactive(Controller):
    """Goes to the neighbour that has waited longest."""

    dynamics: ClassVar[tuple[str, ...]] = ("regrow",)

    def plans(self, mission: Mission, belief: Belief) -> Iterator[Plan]:
        while mission.size == 1:
            yield Plan.stay(0, mission.horizon)
        while True:
            beside = mission.world.neighbours(belief.node)
            visits = belief.last_visit[beside]
            oldest = beside[visits == visits.min()]
            # Drawn, or robots that begin together would never part.
            yield Plan.stay(int(oldest[mission.rng.integers(len(oldest))]))
