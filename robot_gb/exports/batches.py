"""A run's legs in batches of bounded size: the whole team's, or each robot's."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from tempfile import TemporaryFile

import numpy as np

from robot_gb.base.arrays import Floats, Records
from robot_gb.rewards.observation import LEG, joined
from robot_gb.runs.reader import Run
from robot_gb.runs.totals import Tally, Totals, starting_totals

BATCH = 10_000

Batch = tuple[Records, Floats]
"""Legs and their regrets."""


def leg_batches(run: Run) -> Iterator[Batch]:
    return evenly(run.route())


def evenly(batches: Iterable[Batch], size: int | None = None) -> Iterator[Batch]:
    """`size` legs at a time, by default `BATCH`, however the record was cut."""
    size = size or BATCH
    held: list[Batch] = []
    for batch in batches:
        held.append(batch)
        if sum(len(legs) for legs, _ in held) >= size:
            legs, regrets = _joined(held)
            whole = len(legs) - len(legs) % size
            for first in range(0, whole, size):
                yield legs[first : first + size], regrets[first : first + size]
            held = [(legs[whole:], regrets[whole:])] if whole < len(legs) else []
    if held:
        yield _joined(held)


def _joined(batches: list[Batch]) -> Batch:
    legs, regrets = zip(*batches, strict=True)
    return joined(legs, legs[0].dtype), np.concatenate(regrets)


@dataclass(frozen=True)
class Track:
    """One robot's share of a run."""

    robot: int
    name: str
    """Such as `robot2`. A lone robot has none."""
    start: int
    totals: Totals
    route: Callable[[], Iterator[Batch]]


def tracks_of(run: Run) -> list[Track]:
    """A team's legs are sorted by robot in a scratch file, so that none is read once for each."""
    if run.mission.fleet.count == 1:
        return [Track(0, "", run.start, run.totals, run.route)]
    starts = starting_totals(run.mission, run.start)
    tally, counts = Tally(run.world, starts, None), np.zeros(len(starts), np.int64)
    for legs, regrets in run.route():
        tally.add(legs, regrets)
        counts += np.bincount(legs["robot"], minlength=len(counts))
    with TemporaryFile() as file:
        kind = np.dtype([("leg", LEG), ("regret", np.float64)])
        rows = np.memmap(file, kind, "w+", shape=max(1, int(counts.sum())))
    filled = counts.cumsum() - counts
    shares = [rows[first : first + count] for first, count in zip(filled, counts, strict=True)]
    for legs, regrets in run.route():
        robots = legs["robot"][order := legs["robot"].argsort(kind="stable")]
        places = filled[robots] + np.arange(len(legs)) - robots.searchsorted(robots)
        rows["leg"][places], rows["regret"][places] = legs[order], regrets[order]
        filled += np.bincount(robots, minlength=len(counts))
    return [
        Track(robot, f"robot{robot}", starts[robot].node, totals, partial(_read, shares[robot]))
        for robot, totals in enumerate(tally.robots)
    ]


def _read(rows: Records) -> Iterator[Batch]:
    for first in range(0, len(rows), size := max(1, BATCH // 10)):
        yield np.array(rows["leg"][first : first + size]), rows["regret"][first : first + size]
