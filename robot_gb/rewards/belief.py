"""What the robot has learned. It belongs to the node, so it outlives any one controller."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robot_gb.base.arrays import Floats, Ints, Records, read_only
from robot_gb.base.jit import long_kernel, unchecked
from robot_gb.rewards.observation import LEG, SIGHTING, Observation

COUNT, OWN_COUNT, VISITS, LAST_VISIT = range(4)
MEAN, DEVIATIONS, OWN_MEAN = range(3)
_UNKNOWN = -1

Snapshot = Mapping[str, NDArray[Any]]


class Belief:
    """Read-only arrays with an entry per node. They follow the run, so read them at any time.

    Rewards are on the unit scale, on which the mission's reward range runs from 0 to 1. That is
    why a user's units never change a route.
    """

    count: Ints
    """Samples observed."""
    mean: Floats
    """Their mean, or 0 where there are none."""
    deviations: Floats
    """The sum of their squared deviations from that mean."""
    own_count: Ints
    """Samples observed while at the node itself."""
    own_mean: Floats
    visits: Ints
    """Rounds spent at the node."""
    last_visit: Ints
    """The last round spent there, or 0."""
    node: int
    """Where the robot is."""
    rounds: int
    """Rounds so far."""
    unobserved: int
    """How many nodes have no sample."""

    def __init__(
        self, size: int, node: int, reward_range: tuple[float, float] = (0.0, 1.0)
    ) -> None:
        self._counts = np.zeros((4, size), np.int64)
        self._moments = np.zeros((3, size))
        self.count, self.own_count, self.visits, self.last_visit = read_only(self._counts)
        self.mean, self.deviations, self.own_mean = read_only(self._moments)
        self.node, self.rounds, self.unobserved = node, 0, size
        self.low, self.span = float(reward_range[0]), float(reward_range[1] - reward_range[0])
        self._top = _UNKNOWN
        nothing = np.empty(0, LEG), np.empty(0, SIGHTING)
        self._absorb = unchecked(_absorb, self._counts, self._moments, *nothing, 0.0, 1.0, 0, 0)

    def update(self, observation: Observation) -> None:
        """Take in at least one leg. Only the controller node calls this."""
        self.node, self.rounds, self.unobserved, self._top = self._absorb(
            self._counts,
            self._moments,
            observation.legs,
            observation.sightings,
            self.low,
            self.span,
            self.unobserved,
            self._top,
        )

    @property
    def top_mean(self) -> float:
        """`mean.max()`, mostly without a pass over the map."""
        if self._top == _UNKNOWN:
            self._top = int(self.mean.argmax())
        return float(self.mean[self._top])

    def noise(self) -> float:
        """The standard deviation of a sample, pooled over nodes; NaN until one has two samples."""
        repeats = int(self.count.sum()) - np.count_nonzero(self.count)
        return float(np.sqrt(self.deviations.sum() / repeats)) if repeats else np.nan

    def best_place(self) -> int | None:
        """The node with the highest lower bound, so that one lucky sample does not win."""
        observed = np.flatnonzero(self.count)
        if not len(observed):
            return None
        margin = np.nan_to_num(self.noise()) * np.sqrt(
            2 * np.log(len(observed) + 1) / self.count[observed]
        )
        return int(observed[np.argmax(self.mean[observed] - margin)])

    def estimates(self) -> Floats:
        """The means in the user's units, NaN where there is no sample."""
        return np.where(self.count > 0, self.low + self.span * self.mean, np.nan)

    def snapshot(self) -> Snapshot:
        return {
            "counts": self._counts.copy(),
            "moments": self._moments.copy(),
            "place": np.array([self.node, self.rounds]),
        }

    def restore(self, snapshot: Snapshot) -> None:
        self._counts[:] = snapshot["counts"]
        self._moments[:] = snapshot["moments"]
        self.node, self.rounds = snapshot["place"].tolist()
        self.unobserved = int((self.count == 0).sum())
        self._top = _UNKNOWN


@long_kernel
def _absorb(
    counts: Ints,
    moments: Floats,
    legs: Records,
    sightings: Records,
    low: float,
    span: float,
    unobserved: int,
    top: int,
) -> tuple[int, int, int, int]:
    here = now = first = 0
    for leg in legs:
        here, now = leg["node"], leg["round"] + leg["rounds"] - 1
        counts[VISITS, here] += leg["rounds"]
        counts[LAST_VISIT, here] = now
        for index in range(first, first + leg["sightings"]):
            seen = sightings[index]
            node, added = seen["node"], seen["count"]
            average = seen["total"] / added
            spread = max(0.0, seen["squares"] - seen["total"] * average) / (span * span)
            average = (average - low) / span
            before = counts[COUNT, node]
            shift, share = average - moments[MEAN, node], added / (before + added)
            counts[COUNT, node] = before + added
            moments[MEAN, node] += shift * share
            moments[DEVIATIONS, node] += spread + shift * shift * before * share
            unobserved -= before == 0
            if node == here:
                counts[OWN_COUNT, node] += added
                share = added / counts[OWN_COUNT, node]
                moments[OWN_MEAN, node] += (average - moments[OWN_MEAN, node]) * share
            if node == top and shift < 0:
                top = _UNKNOWN
            elif top != _UNKNOWN and moments[MEAN, node] > moments[MEAN, top]:
                top = node
        first += leg["sightings"]
    return here, now, unobserved, top
