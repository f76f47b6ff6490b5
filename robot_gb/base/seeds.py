"""One seed gives each source of chance a stream of its own, so that none disturbs another."""

from enum import IntEnum

import numpy as np


class Stream(IntEnum):
    MAP = 0
    SENSOR = 1
    FIELD = 2
    SENSING = 3
    CONTROLLER = 4
    START = 5
    REWARD_MODEL = 6

    def generator(self, seed: int, round: int = 0, robot: int = 0) -> np.random.Generator:
        """`round` tells apart the things that begin in mid-run."""
        key = (self.value, round, robot) if robot else (self.value, round)
        return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))
