"""Some rounds of a run, unpacked so that any instant among them is found at once."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from robot_gb.base.arrays import Floats, Ints, Records
from robot_gb.graph.world import World
from robot_gb.rewards.observation import LEG, SIGHTING, Observation, joined
from robot_gb.runs.totals import Tally, Totals, last_rounds
from robot_gb_sim.viewer.tails import Batch

_ROBOT_SHIFT = 44  # above any round


class Stretch:
    """The rounds of one frame of the record, or the stay that is under way after the last.

    `legs` are the `tail`'s and its own, robot by robot. A leg's number is its place among them.
    """

    def __init__(
        self,
        world: World,
        index: int,
        before: Totals,
        end: int,
        tail: Batch,
        own: tuple[Records, Floats],
        sightings: Callable[[], Records],
    ) -> None:
        self.index, self.start, self.end = index, before.rounds, end
        self._world, self._before, self._tail = world, before, tail
        self._own_sightings = sightings
        self._recorded = recorded = joined((tail.legs, own[0]), LEG)
        self._order = order = np.argsort(recorded["robot"], kind="stable")
        self.legs = legs = recorded.take(order)
        self.ends = ends = last_rounds(legs)
        self.begins: Ints = legs["round"] - legs["travel"] - 1
        """The round before each leg."""
        self._keys = (legs["robot"].astype(np.int64) << _ROBOT_SHIFT) + ends
        self._robots = np.arange(int(legs["robot"][-1]) + 1) << _ROBOT_SHIFT
        self._firsts = self._keys.searchsorted(self._robots)
        self._lasts = np.r_[self._firsts[1:], len(legs)] - 1
        # The totals before a frame hold the tail's legs whole, even those that are not over.
        amounts = np.array([legs["reward"], np.r_[tail.regrets, own[1]][order]])
        self._sums = np.c_[np.zeros(2), amounts.cumsum(axis=1)]
        in_tail = tail.legs["reward"].sum(), tail.regrets.sum()
        self._base = np.subtract((before.reward, before.regret), in_tail)
        self._tallied: tuple[int, Tally] | None = None

    def legs_at(self, round: int) -> Ints:
        """The number of each robot's leg."""
        return np.asarray(np.minimum(self._keys.searchsorted(self._robots + round), self._lasts))

    def trails(self, legs: Ints, length: int) -> Ints:
        """A row of nodes for each robot, up to that of its leg. Short ones repeat their first."""
        length = min(length, int((legs - self._firsts).max()) + 1)
        steps = np.maximum(legs[:, None] + np.arange(1 - length, 1), self._firsts[:, None])
        return np.asarray(self.legs["node"][steps])

    def shares(self, legs: Ints, time: float) -> Floats:
        """How much of each of these legs is over."""
        begins = self.begins[legs]
        return np.asarray(np.minimum(1.0, (time - begins) / (self.ends[legs] - begins)))

    def observation(self, after: int, until: int) -> Observation:
        """The legs that end after one round and by another."""
        ends, firsts, whole = self._by_end
        first, stop = ends.searchsorted([after, until], "right")
        return Observation(whole.legs[first:stop], whole.sightings[firsts[first] : firsts[stop]])

    def sightings(self, leg: int) -> Records:
        firsts, sightings = self._sightings
        place = self._order[leg]
        return sightings[firsts[place] : firsts[place + 1]]

    def reward_and_regret(self, legs: Ints, time: float) -> list[float]:
        """The team's. Each is taken to grow evenly within a leg."""
        sums = self._sums
        begun = (sums[:, legs + 1] - sums[:, legs]) * self.shares(legs, time)
        return list(self._base + (sums[:, legs] - sums[:, self._firsts] + begun).sum(axis=1))

    def distance(self, round: int) -> float:
        """How far the team has driven in the moves that end by `round`."""
        moves = int(self._arrivals.searchsorted(round, "right"))
        if self._tallied is None or self._tallied[0] > moves:
            self._tallied = 0, self._new_tally()
        done, tally = self._tallied
        if moves > done:
            tally.add(self._recorded[done:moves], np.zeros(moves - done))
            self._tallied = moves, tally
        return self._distance_before + tally.totals.distance

    @cached_property
    def moves(self) -> tuple[Floats, Floats]:
        """Times, and in how many rounds of the stretch some robot has been moving by each."""
        moved = np.diff(self.legs["node"], prepend=0) != 0
        moved[self._firsts] = False
        times = np.r_[self.start, self.begins[moved], self.legs["round"][moved], self.end]
        steps = np.r_[0, np.repeat([1, -1], np.count_nonzero(moved)), 0]
        order = np.argsort(times := times.clip(self.start, self.end), kind="stable")
        times, moving = times[order].astype(np.float64), steps[order].cumsum()[:-1] > 0
        return times, np.r_[0, np.cumsum(np.diff(times) * moving)]

    @cached_property
    def _sightings(self) -> tuple[Ints, Records]:
        """Where each recorded leg's begin, and all of them."""
        sightings = self._own_sightings()
        if len(self._tail.sightings):
            sightings = joined((self._tail.sightings, sightings), SIGHTING)
        return np.r_[0, np.cumsum(self._recorded["sightings"])], sightings

    @cached_property
    def _by_end(self) -> tuple[Ints, Ints, Observation]:
        legs, (firsts, sightings) = self._recorded, self._sightings
        if (np.diff(ends := last_rounds(legs)) < 0).any():
            order = np.argsort(ends, kind="stable")
            legs, ends, sources = legs.take(order), ends[order], firsts[order]
            firsts = np.r_[0, np.cumsum(legs["sightings"])]
            shifts = np.repeat(sources - firsts[:-1], legs["sightings"])
            sightings = sightings.take(np.arange(len(shifts)) + shifts)
        return ends, firsts, Observation(legs, sightings)

    @cached_property
    def _arrivals(self) -> Ints:
        return np.maximum.accumulate(self._recorded["round"])

    @cached_property
    def _distance_before(self) -> float:
        """That before the tail."""
        (tally := self._new_tally()).add(self._tail.legs, self._tail.regrets)
        return self._before.distance - tally.totals.distance

    def _new_tally(self) -> Tally:
        return Tally(self._world, [Totals(node) for node in self.legs["node"][self._firsts]], None)
