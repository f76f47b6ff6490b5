"""Discounted UCB, from Garivier and Moulines, "On Upper-Confidence Bound Policies for Switching
Bandit Problems", ALT 2011, with the moves and stays of UCB-GG."""

import math
from collections.abc import Iterator
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from robot_gb import Belief, Mission, Plan, tour
from robot_gb.base.settings import Number
from robot_gb_controllers.bounds import BoundController

_LEAST_COUNT = 1e-200


class DiscountedUcb(BoundController):
    """ucb-gg on counts that decay, so that it looks again where its samples have grown old."""

    dynamics: ClassVar[tuple[str, ...]] = ("drift", "fixed")

    discount: Annotated[Number, Field(gt=0, lt=1)] | None = None
    """The weight that a sample keeps from one round to the next; by default 1 - 1 / (4 sqrt T)."""

    def plans(self, mission: Mission, belief: Belief) -> Iterator[Plan]:
        discount = self.discount or 1 - 1 / (4 * math.sqrt(mission.horizon))
        recent, team = _Recent(belief, discount), belief.team
        if self.tour:
            yield from tour(mission, belief)
        while True:
            recent.update()
            if not self.tour and len(
                path := mission.hops.to_nearest_zero(belief.node, belief.count)
            ):
                wanted = int(path[-1])
            else:
                radii = np.sqrt(math.log(max(2, recent.rounds)) / recent.count)
                bounds = recent.mean + self.scale * radii
                bounds[team.goals[team.working & (np.arange(team.size) != belief.robot)]] = -np.inf
                wanted = int(bounds.argmax())
            notes = {"wanted": wanted, "chosen": wanted}
            path = mission.ossp.route(belief.node, wanted, recent.mean, float(recent.mean.max()))
            yield Plan(path, notes=notes)
            recent.update()
            yield Plan.stay(wanted, max(1, int(recent.count[wanted])), notes)


class _Recent:
    """Discounted counts and means. A plan's samples count as spread evenly over its rounds."""

    def __init__(self, belief: Belief, discount: float) -> None:
        self._belief, self._discount, self._now = belief, discount, 0
        self._counted, self._summed, self.mean, self.count = np.zeros((4, len(belief.count)))
        self.rounds = 0.0

    def update(self) -> None:
        belief, elapsed = self._belief, self._belief.rounds - self._now
        kept = self._discount**elapsed
        rounds = (1 - kept) / (1 - self._discount)
        weight, sums = rounds / elapsed if elapsed else 1.0, belief.count * belief.mean
        added = belief.count - self._counted
        self.count = np.maximum(kept * self.count + weight * added, _LEAST_COUNT)
        self.mean += weight * (sums - self._summed - added * self.mean) * (added > 0) / self.count
        self.rounds = kept * self.rounds + rounds
        self._counted, self._summed, self._now = belief.count.astype(float), sums, belief.rounds
