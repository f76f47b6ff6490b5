"""What is known of a floor on which dirt comes back."""

from typing import Any

import numpy as np

from robot_gb.base.arrays import Floats, Ints, Records, read_only
from robot_gb.base.clock import Clock
from robot_gb.base.jit import long_kernel, unchecked
from robot_gb.rewards.dirt_readings import falls_in, latest_in
from robot_gb.rewards.hours import Hours, note
from robot_gb.rewards.knowledge import Knowledge, Snapshot
from robot_gb.rewards.observation import DOCK, LEG, SIGHTING, Observation
from robot_gb.rewards.readings import as_observation


class DirtKnowledge(Knowledge):
    """A sample is one round's fall of dirt: `mean` is a node's rate, and `count` the rounds that
    it was measured over. Two readings of a node differ by all that fell between them.
    """

    lying: Floats
    """The dirt at the node when it was last seen or swept, in the user's units."""
    last_seen: Ints
    """The round of that reading, or 0."""

    def __init__(
        self, size: int, reward_range: tuple[float, float] = (0.0, 1.0), clock: Clock | None = None
    ) -> None:
        super().__init__(size, reward_range)
        self._hours = Hours.empty(size, clock or Clock())
        self._lying, self._last_seen = np.zeros(size), np.zeros(size, np.int64)
        self.lying, self.last_seen = read_only(self._lying), read_only(self._last_seen)
        self._latest = self._lying, self._last_seen, self._hours
        nothing = np.empty(0, LEG), np.empty(0, SIGHTING)
        self._difference = unchecked(_difference, self._latest, *nothing, *nothing)

    def absorb(self, observation: Observation) -> tuple[int, int]:
        """A leg's reward is what it collected; a sighting's mean is what lay there at its end."""
        legs, readings = observation.legs, observation.sightings
        falls = Observation(np.empty(len(legs), LEG), np.empty(len(legs) + len(readings), SIGHTING))
        self._difference(self._latest, legs, readings, falls.legs, falls.sightings)
        return super().absorb(falls)

    def intervals(self) -> tuple[Floats, Floats]:
        """The exact interval of a Poisson rate."""
        from scipy.special import gammaincinv

        count = np.where(self.count > 0, self.count, np.nan)
        dirt = (self.estimates() * count).clip(0)
        low = np.where(dirt > 0, gammaincinv(dirt, 0.025), 0)
        return low / count, gammaincinv(dirt + 1, 0.975) / count

    def stock(self, nodes: Ints, round: float) -> Floats:
        since = round - self.last_seen[nodes]
        return np.asarray(self.lying[nodes] + self.estimates()[nodes] * since)

    def last_stock(self) -> tuple[Floats, Ints]:
        return self.lying, self.last_seen

    def hours(self) -> Hours | None:
        return self._hours if self._hours.rounds else None

    def snapshot(self) -> Snapshot:
        readings: dict[str, Any] = {
            "lying": self._lying.copy(),
            "last_seen": self._last_seen.copy(),
        }
        if self._hours.rounds:  # every array of a snapshot has the nodes along its last axis
            readings["hours"] = np.moveaxis(self._hours.sums.copy(), 0, -1)
        return {**super().snapshot(), **readings}

    def restore(self, snapshot: Snapshot) -> None:
        super().restore(snapshot)
        self._lying[:], self._last_seen[:] = snapshot["lying"], snapshot["last_seen"]
        if self._hours.rounds and "hours" in snapshot:
            self._hours.sums[:] = np.moveaxis(snapshot["hours"], -1, 0)

    def _take_values(self, readings: Records, per: float, last_visit: Ints) -> None:
        if not (self.count.any() or self.last_seen.any()):
            self._last_seen[:] = last_visit
        fallen, counts = falls_in(readings, per, len(last_visit))
        if len(nodes := np.flatnonzero(counts)):
            fallen, counts = fallen[nodes], counts[nodes]
            squares = fallen * (fallen + counts - 1) / counts  # as the Poisson law expects
            super().absorb(as_observation(np.zeros_like(nodes), nodes, (counts, fallen, squares)))
        latest = latest_in(readings)
        latest = latest[latest["round"] >= self.last_seen[latest["node"]]]
        nodes = latest["node"]
        self._lying[nodes], self._last_seen[nodes] = latest["value"], latest["round"]


@long_kernel
def _difference(
    latest: tuple[Floats, Ints, Hours],
    driven: Records,
    readings: Records,
    legs: Records,
    falls: Records,
) -> None:
    """Fills `falls` with what fell since each node's last reading, and `legs` to go with them."""
    (lying, last_seen, hours), first, used = latest, 0, 0
    for number in range(len(legs)):
        legs[number] = driven[number]
        leg = legs[number]
        if leg["state"] >= DOCK:
            continue
        here, now, used_before = leg["node"], leg["round"] + leg["rounds"] - 1, used
        # The collection comes first. It makes a sighting of the robot's own node say nothing new.
        for index in range(first - 1, first + leg["sightings"]):
            node, amount = here, leg["reward"]
            if index >= first:
                node = readings[index]["node"]
                amount = readings[index]["total"] / readings[index]["count"]
            rounds, fallen = now - last_seen[node], amount - lying[node]
            if rounds > 0:
                fall = falls[used]
                fall["node"], fall["count"], fall["total"] = node, rounds, fallen
                # The rounds were not seen one by one: this is the Poisson law's expected value.
                fall["squares"] = fallen * (fallen + rounds - 1) / rounds
                if hours.rounds:
                    note(hours, node, last_seen[node], now, fallen)
                lying[node], last_seen[node] = amount, now
                used += 1
            lying[here] = 0.0
        first += leg["sightings"]
        leg["sightings"] = used - used_before
