"""The legs from earlier frames that a frame's pictures need.

They are each robot's trail, and those of a team's legs that were recorded ahead of the slowest
robot: a night at the dock may have begun hundreds of frames ago.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Records
from robot_gb.rewards.observation import LEG, SIGHTING, joined, new_legs
from robot_gb.runs.reader import Run
from robot_gb.runs.totals import last_rounds

_MOST_KEPT = 64


class Batch(NamedTuple):
    """Legs in the record's order. Those that are over have lost their sightings."""

    legs: Records
    regrets: Floats
    sightings: Records


class Tails:
    def __init__(self, run: Run) -> None:
        self._run, fleet = run, run.mission.fleet
        self._robots = fleet.count
        self.legs = lru_cache(4)(run.legs)
        """A frame's legs are wanted for its pictures, the curve, and the next one's tail."""
        self.length = max(8, int(np.clip(2.5 * run.world.size**0.5, 12, 500) / fleet.count**0.5))
        """The legs in a trail."""
        starts = new_legs(node=run.starts, robot=np.arange(fleet.count))
        self._first = Batch(starts, np.zeros(fleet.count), np.empty(0, SIGHTING))
        self._known: dict[int, Batch] = {}

    def before(self, index: int) -> Batch:
        """For the frame with this index, which may be the next to be written."""
        if not index:
            return self._first
        run, frames = self._run, self._run.frames
        start = frames[index - 1].after.rounds
        parts, found, earlier = [], np.zeros(self._robots, np.int64), index
        while earlier and earlier not in self._known and found.min() < self.length:
            earlier -= 1
            legs, regrets = self.legs(frame := frames[earlier])
            parts.append(self._trimmed(legs, regrets, lambda: run.sightings(frame), start))
            found += np.bincount(legs["robot"][last_rounds(legs) <= start], None, self._robots)
        if found.min() < self.length:
            parts.append(self._known.get(earlier, self._first))
        whole = _joined(parts[::-1])
        tail = self._known[index] = self._trimmed(*whole[:2], lambda: whole.sightings, start)
        if len(self._known) > _MOST_KEPT:
            del self._known[next(iter(self._known))]
        return tail

    def _trimmed(
        self, legs: Records, regrets: Floats, sightings: Callable[[], Records], start: int
    ) -> Batch:
        ahead = last_rounds(legs) > start
        over = np.flatnonzero(~ahead)
        over = over[np.argsort(legs["robot"][over], kind="stable")]
        robots, kept = legs["robot"][over], ahead.copy()
        kept[over[: -self.length][robots[: -self.length] != robots[self.length :]]] = True
        kept[over[-self.length :]] = True
        seen = np.empty(0, SIGHTING)
        if legs["sightings"][ahead].any():
            seen = sightings()[np.repeat(ahead, legs["sightings"])]
        legs = legs[kept]
        legs["sightings"] *= ahead[kept]
        return Batch(legs, regrets[kept], seen)


def _joined(parts: Sequence[Batch]) -> Batch:
    legs, regrets, sightings = zip(*parts, strict=True)
    return Batch(joined(legs, LEG), np.concatenate(regrets), joined(sightings, SIGHTING))
