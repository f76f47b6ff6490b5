"""Consecutive legs, unpacked so that any instant among them is found at once."""

from collections.abc import Callable
from functools import cache, cached_property

import numpy as np

from robot_gb.base.arrays import Floats, Records
from robot_gb.graph.world import World
from robot_gb.rewards.observation import Observation
from robot_gb.runs.totals import Totals, tally

UNRECORDED = -1  # in place of a frame's index


class Stretch:
    """The legs of one frame of the record, or the stay that is under way after the last."""

    def __init__(
        self,
        world: World,
        index: int,
        before: Totals,
        legs: Records,
        regrets: Floats,
        sightings: Callable[[], Records],
    ) -> None:
        self.index, self.before, self.legs = index, before, legs
        self._world, self._sightings = world, cache(sightings)
        self.nodes = np.r_[before.node, self.legs["node"]]
        """Where the robot was at each of `ends`."""
        self.ends = before.rounds + np.r_[0, np.cumsum(self.legs["rounds"])]
        """The round before the first leg, then the last round of each."""
        self.start, self.end = before.rounds, int(self.ends[-1])
        self._firsts = np.r_[0, np.cumsum(self.legs["sightings"])]
        self._rewards = before.reward + np.r_[0, np.cumsum(self.legs["reward"])]
        self._regret_sums = before.regret + np.r_[0, np.cumsum(regrets)]
        self._tallied = 0, before

    def leg_at(self, round: int) -> int:
        return int(self.ends.searchsorted(round)) - 1

    def ended_by(self, round: int) -> int:
        """How many legs are over after `round`."""
        return int(self.ends.searchsorted(round, "right")) - 1

    def observation(self, first: int, stop: int) -> Observation:
        sightings = self._sightings()[self._firsts[first] : self._firsts[stop]]
        return Observation(self.legs[first:stop], sightings)

    def sightings(self, leg: int) -> Records:
        return self.observation(leg, leg + 1).sightings

    def reward_and_regret(self, leg: int, time: float) -> tuple[float, float]:
        """Each is taken to grow evenly within the leg."""
        ends, span = self.ends[leg : leg + 2], slice(leg, leg + 2)
        reward, regret = self._rewards[span], self._regret_sums[span]
        return float(np.interp(time, ends, reward)), float(np.interp(time, ends, regret))

    def distance(self, legs: int) -> float:
        """How far the robot has driven once it has begun so many legs."""
        done, totals = self._tallied if self._tallied[0] <= legs else (0, self.before)
        if legs > done:
            totals, _ = tally(self._world, totals, self.legs[done:legs], None)
            self._tallied = legs, totals
        return totals.distance

    @cached_property
    def moves(self) -> tuple[Floats, Floats]:
        """Times, and how many moves the stretch has had by each. A leg moves in its first round."""
        moved = np.cumsum(self.nodes[1:] != self.nodes[:-1], dtype=np.float64)
        times = np.c_[self.ends[:-1] + 1.0, self.ends[1:]].ravel()
        return np.r_[self.start, times], np.r_[0, moved.repeat(2)]
