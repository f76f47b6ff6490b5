"""A reward model, a sensor and a field as a user would write them, for `breadth.py`."""

from collections.abc import Generator

import numpy as np
from scipy.sparse import csr_array

from robot_gb import RewardField, RewardModel, Sensor, World
from robot_gb.base.arrays import Floats, Ints


class Tiring(RewardModel):
    def means(self, field: Floats, rng: np.random.Generator) -> Generator[Floats, Ints, None]:
        strength = np.ones(len(field))
        while True:
            worked = yield field * strength
            strength[worked] *= 0.99


class Neighbours(Sensor):
    def chances(self, world: World, rng: np.random.Generator) -> csr_array:
        return 0.8 * world.moves


class Slope(RewardField):
    def means(self, world: World, rng: np.random.Generator) -> Floats:
        return np.linspace(0, 1, world.size)
