"""What the robot has learned of a floor on which dirt comes back."""

import numpy as np

from robot_gb.base.arrays import Floats, Ints, Records, read_only
from robot_gb.base.jit import kernel
from robot_gb.rewards.belief import Belief, Snapshot
from robot_gb.rewards.observation import SIGHTING, Observation


class DirtBelief(Belief):
    """A sample is one round's fall of dirt: `mean` is a node's rate, and `count` the rounds that
    it was measured over. Two readings of a node differ by all that fell between them.
    """

    lying: Floats
    """The dirt at the node when it was last seen or swept, in the user's units."""
    last_seen: Ints
    """The round of that reading, or 0."""

    def __init__(
        self, size: int, node: int, reward_range: tuple[float, float] = (0.0, 1.0)
    ) -> None:
        super().__init__(size, node, reward_range)
        self._lying, self._last_seen = np.zeros(size), np.zeros(size, np.int64)
        self.lying, self.last_seen = read_only(self._lying), read_only(self._last_seen)

    def update(self, observation: Observation) -> None:
        """A leg's reward is what it collected; a sighting's mean is what lay there at its end."""
        legs, readings = observation.legs.copy(), observation.sightings
        falls = np.empty(len(legs) + len(readings), SIGHTING)
        _difference(self._lying, self._last_seen, legs, read_only(readings), falls)
        super().update(Observation(legs, falls))

    def snapshot(self) -> Snapshot:
        readings = {"lying": self._lying.copy(), "last_seen": self._last_seen.copy()}
        return {**super().snapshot(), **readings}

    def restore(self, snapshot: Snapshot) -> None:
        """Learned rates come without readings, and start on a clean floor."""
        super().restore(snapshot)
        self._lying[:] = snapshot.get("lying", 0.0)
        self._last_seen[:] = snapshot.get("last_seen", self.rounds)


@kernel
def _difference(
    lying: Floats, last_seen: Ints, legs: Records, readings: Records, falls: Records
) -> None:
    """Fills `falls` with what fell since each node's last reading, and counts them in `legs`."""
    first = used = 0
    for leg in legs:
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
                lying[node], last_seen[node] = 0.0 if node == here else amount, now
                used += 1
        first += leg["sightings"]
        leg["sightings"] = used - used_before
