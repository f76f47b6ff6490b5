"""When each place was seen and what it paid then, in a memory that does not grow with the run."""

import math
from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Ints, Records
from robot_gb.base.jit import kernel, long_kernel, subkernel
from robot_gb.rewards.forecast.habits import STORED, Habits
from robot_gb.rewards.knowledge import Knowledge, Snapshot
from robot_gb.rewards.observation import Observation

FIRST, LAST, SAMPLES, VALUE = range(4)
_ENTRIES, _FEW_ENTRIES, _LARGE_MAP = 96, 8, 200_000
# An entry may span this share of its age.
_BLUR = 1 / 16


class Diary(NamedTuple):
    entries: Floats
    """For each node, oldest first: the first and last round, the samples, and their mean."""
    used: Ints
    """How many entries each node has."""

    @classmethod
    def empty(cls, size: int) -> "Diary":
        length = _ENTRIES if size <= _LARGE_MAP else _FEW_ENTRIES
        return cls(np.zeros((size, length, 4)), np.zeros(size, np.int64))


class DatedKnowledge(Knowledge):
    """Besides the sums of each node's samples, a diary of them on the unit scale."""

    def __init__(self, size: int, reward_range: tuple[float, float] = (0.0, 1.0)) -> None:
        super().__init__(size, reward_range)
        self.diary = Diary.empty(size)
        self.earlier_habits: Habits | None = None
        """How an earlier run found the places to change."""

    def absorb(self, observation: Observation) -> tuple[int, int]:
        _note_all(self.diary, observation.legs, observation.sightings, self.low, self.span)
        return super().absorb(observation)

    def snapshot(self) -> Snapshot:
        """Like every array of one, those of the diary have the nodes along their last axis."""
        entries, used = self.diary
        habits = self.earlier_habits.stored() if self.earlier_habits else np.zeros(len(STORED))
        own = {"entries": entries.copy().transpose(1, 2, 0), "used": used.copy()}
        own |= {name: np.full(len(used), getattr(self, name)) for name in ("low", "span")}
        return {**super().snapshot(), **own, "habits": habits[:, None].repeat(len(used), axis=1)}

    def restore(self, snapshot: Snapshot) -> None:
        super().restore(snapshot)
        entries, used = self.diary
        entries[:], used[:] = snapshot["entries"].transpose(2, 0, 1), snapshot["used"]
        low, span = snapshot["low"][:, None], snapshot["span"][:, None]
        if (low != self.low).any() or (span != self.span).any():  # a real robot's range may grow
            entries[..., VALUE] = (low - self.low + span * entries[..., VALUE]) / self.span
        habits = snapshot["habits"].max(axis=1)
        self.earlier_habits = Habits.from_stored(habits.tolist()) if habits.any() else None


@subkernel
def note(diary: Diary, node: int, first: float, last: float, samples: float, value: float) -> None:
    entries, used = diary.entries[node], diary.used[node]
    if used == len(entries):
        _make_room(entries, last)
        used -= 1
    entries[used, FIRST], entries[used, LAST] = first, last
    entries[used, SAMPLES], entries[used, VALUE] = samples, value
    diary.used[node] = used + 1


@subkernel
def _make_room(entries: Floats, now: float) -> None:
    """Joins the two neighbours that are briefest for their age, or else forgets the oldest.

    Their values play no part, or the diary would fill up with outliers.
    """
    gone, least = 0, np.inf
    for later in range(1, len(entries)):
        span = entries[later, LAST] - entries[later - 1, FIRST] + 1
        age = max(1.0, now - entries[later, LAST])
        if span * span < least * age and span <= max(math.sqrt(age), _BLUR * age):
            gap = entries[later, FIRST] - entries[later - 1, LAST] - 1
            if gap <= span / 2 + math.sqrt(age):
                gone, least = later, span * span / age
    if gone:
        kept, samples = entries[gone - 1], entries[gone - 1, SAMPLES] + entries[gone, SAMPLES]
        kept[VALUE] += (entries[gone, VALUE] - kept[VALUE]) * entries[gone, SAMPLES] / samples
        kept[LAST], kept[SAMPLES] = max(kept[LAST], entries[gone, LAST]), samples
    for later in range(gone + 1, len(entries)):
        for field in range(4):
            entries[later - 1, field] = entries[later, field]


@long_kernel
def _note_all(diary: Diary, legs: Records, sightings: Records, low: float, span: float) -> None:
    first = 0
    for leg in legs:
        begins, ends = float(leg["round"]), float(leg["round"] + leg["rounds"] - 1)
        for seen in sightings[first : first + leg["sightings"]]:
            value = (seen["total"] / seen["count"] - low) / span
            note(diary, seen["node"], begins, ends, float(seen["count"]), value)
        first += leg["sightings"]


@kernel
def note_each(diary: Diary, first: float, last: float, samples: Floats, sums: Floats) -> None:
    """An entry for every node that has had samples in these rounds."""
    for node in range(len(samples)):
        if samples[node] > 0:
            note(diary, node, first, last, samples[node], sums[node] / samples[node])
