"""What is known of a map's rewards, whichever robot found it out and wherever that is now."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from robot_gb.base.arrays import Floats, Ints, Records, read_only
from robot_gb.base.jit import long_kernel, subkernel, unchecked
from robot_gb.rewards.hours import Hours
from robot_gb.rewards.observation import DOCK, LEG, SIGHTING, Observation
from robot_gb.rewards.readings import SEEN, UNTIMED, VISIT, as_observation

COUNT, OWN_COUNT, VISITS, LAST_VISIT = range(4)
MEAN, DEVIATIONS, OWN_MEAN = range(3)
_UNOBSERVED, _TOP = range(2)
_UNKNOWN = -1

Snapshot = Mapping[str, NDArray[Any]]


class Sums(NamedTuple):
    """All that a plain `Knowledge` holds, as kernels take it."""

    counts: Ints
    moments: Floats
    summary: Ints
    """How many nodes have no sample, and the node with the highest mean if that is known."""
    low: float
    span: float


class Knowledge:
    """Sums of the samples of each node, on the unit scale. `Belief` says what each array holds."""

    def __init__(self, size: int, reward_range: tuple[float, float] = (0.0, 1.0)) -> None:
        self.low, self.span = float(reward_range[0]), float(reward_range[1] - reward_range[0])
        tables = np.zeros((4, size), np.int64), np.zeros((3, size)), np.array([size, _UNKNOWN])
        self._sums = Sums(*tables, self.low, self.span)
        self.count, self.own_count, self.visits, self.last_visit = read_only(self._sums.counts)
        self.mean, self.deviations, self.own_mean = read_only(self._sums.moments)
        self._absorb = unchecked(_absorb, self._sums, np.empty(0, LEG), np.empty(0, SIGHTING))

    def absorb(self, observation: Observation) -> tuple[int, int]:
        """Take in at least one leg. Returns the last leg's node and last round."""
        return self._absorb(self._sums, observation.legs, observation.sightings)

    def take_readings(self, readings: Records, per: float) -> None:
        """Take in `READING` records. `per` is the rounds in which a table states a rate."""
        readings = readings[np.lexsort((readings["kind"], readings["round"]))]
        last_visit, timed = self.last_visit.copy(), readings[readings["kind"] != UNTIMED]
        if len(timed) and not (self.count.any() or last_visit.any()):
            last_visit[:] = timed["round"][0] - 1  # any place has waited since they began
        self._take_values(readings, per, last_visit)
        there = timed[timed["kind"] != SEEN]
        np.maximum.at(last_visit, there["node"], there["round"])
        self._sums.counts[LAST_VISIT] = last_visit

    @property
    def plain_sums(self) -> Sums | None:
        """If `add_up` on these is all that `absorb` does, so that a kernel may do it instead."""
        return self._sums if type(self).absorb is Knowledge.absorb else None

    @property
    def unobserved(self) -> int:
        return self._sums.summary.item(_UNOBSERVED)

    def top_mean(self) -> float:
        summary = self._sums.summary
        if summary.item(_TOP) == _UNKNOWN:
            summary[_TOP] = self.mean.argmax()
        return float(self.mean[summary.item(_TOP)])

    def noise(self) -> float:
        repeats = self._repeats()
        return float(np.sqrt(self.deviations.sum() / repeats)) if repeats else np.nan

    def estimates(self) -> Floats:
        return np.where(self.count > 0, self.low + self.span * self.mean, np.nan)

    def spreads(self) -> Floats:
        """Each node's own standard deviation, in the user's units; NaN below two samples."""
        repeats = np.where(self.count > 1, self.count - 1, np.nan)
        return np.asarray(self.span * np.sqrt(self.deviations / repeats))

    def intervals(self) -> tuple[Floats, Floats]:
        """95% intervals of the estimates, in the user's units; NaN where nothing can be said."""
        from scipy.special import stdtrit

        # A few samples say little of their own spread, and a noisy node is noisier than the pool.
        noise = np.fmax(self.noise() * self.span, self.spreads())
        count = np.where(self.count > 0, self.count, np.nan)
        margin = stdtrit(float(self._repeats()), 0.975) * noise / np.sqrt(count)
        return self.estimates() - margin, self.estimates() + margin

    def stock(self, nodes: Ints, round: float) -> Floats:
        """How much is thought to have piled up at these nodes, under a model in which any does."""
        return np.zeros(len(nodes))

    def last_stock(self) -> tuple[Floats, Ints]:
        """How much lay at each node when it was last seen or swept, and the round of that."""
        return np.zeros(len(self.count)), np.zeros(len(self.count), np.int64)

    def hours(self) -> Hours | None:
        """How much has piled up at each time of day, under a model that keeps that."""
        return None

    def snapshot(self) -> Snapshot:
        return {"counts": self._sums.counts.copy(), "moments": self._sums.moments.copy()}

    def restore(self, snapshot: Snapshot) -> None:
        self._sums.counts[:] = snapshot["counts"]
        self._sums.moments[:] = snapshot["moments"]
        self._sums.summary[:] = (self.count == 0).sum(), _UNKNOWN

    def _take_values(self, readings: Records, per: float, last_visit: Ints) -> None:
        """The readings are in order of time, and `last_visit` is each node's before them."""
        if len(samples := readings[readings["kind"] != VISIT]):
            values = samples["value"] / per
            sums = np.ones(len(values)), values, values**2
            self.absorb(as_observation(samples["round"], samples["node"], sums))

    def _repeats(self) -> int:
        return int(self.count.sum() - np.count_nonzero(self.count))


@long_kernel
def _absorb(sums: Sums, legs: Records, sightings: Records) -> tuple[int, int]:
    return add_up(sums, legs, sightings)


@subkernel
def add_up(sums: Sums, legs: Records, sightings: Records) -> tuple[int, int]:
    """Returns the last leg's node and last round."""
    counts, moments, summary, low, span = sums
    unobserved, top = summary[_UNOBSERVED], summary[_TOP]
    here = now = first = 0
    for leg in legs:
        here, now = leg["node"], leg["round"] + leg["rounds"] - 1
        if leg["state"] < DOCK:
            counts[VISITS, here] += leg["rounds"]
            counts[LAST_VISIT, here] = max(now, counts[LAST_VISIT, here])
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
    summary[_UNOBSERVED], summary[_TOP] = unobserved, top
    return here, now
