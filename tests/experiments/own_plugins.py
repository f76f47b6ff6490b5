"""A user's sensor, field and reward model, and plug-ins that scribble on what they are given."""

from contextlib import suppress
from typing import ClassVar

import numpy as np

from robot_gb import Controller, Plan, RewardField, RewardModel, Sensor


class Patchy(Sensor):
    share: float = 0.3

    def chances(self, world, rng):
        return 0.8 * (rng.random((world.size, world.size)) < self.share)


class Squared(RewardField):
    def means(self, world, rng):
        return rng.random(world.size) ** 2


class Grazed(RewardModel):
    figure_names: ClassVar[tuple[str, ...]] = ("top",)
    bite: float = 0.01

    def means(self, field, rng):
        while True:
            field[(yield field)] *= 1 - self.bite

    @classmethod
    def figures(cls, truth, total, rounds):
        return {"top": truth["means"].max()} if truth else {}


class Counting(RewardModel):
    _rounds: int = 0

    def score(self, means, worked, robots):
        self._rounds += 1
        return self._rounds


def scribble(array):
    while isinstance(array.base, np.ndarray):
        array = array.base
    with suppress(ValueError):  # NumPy refuses for some
        array.flags.writeable = True
        array[:] = 0


class Assigner(Controller):
    def plans(self, mission, belief):
        mission.detection.data = np.zeros(mission.detection.nnz)
        mission.world.moves.indices = mission.world.moves.indices[::-1]
        yield Plan.stay(belief.node, mission.horizon)


class Unlocker(Controller):
    def plans(self, mission, belief):
        for array in mission.detection.data, mission.switch_costs, mission.world.lengths:
            scribble(array)
        yield Plan.stay(belief.node, mission.horizon)


class RoughSensor(Patchy):
    def chances(self, world, rng):
        scribble(world.lengths)
        return super().chances(world, rng)


class RoughField(Squared):
    def means(self, world, rng):
        scribble(world.lengths)
        return super().means(world, rng)
