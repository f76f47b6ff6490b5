"""A run's legs in batches of bounded size."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from robot_gb.base.arrays import Floats, Ints, Records
from robot_gb.graph.courses import Courses
from robot_gb.runs.reader import Run

BATCH = 10_000


def leg_batches(run: Run, every_round: bool = False) -> Iterator[tuple[Records, Floats]]:
    """Legs and their regrets, `BATCH` at a time however the record was cut.

    With `every_round`, each round is a leg of its own, with an even share of its leg's figures.
    """
    batches = _single_rounds(run) if every_round else run.route()
    held: list[tuple[Records, Floats]] = []
    for batch in batches:
        held.append(batch)
        if sum(len(legs) for legs, _ in held) >= BATCH:
            legs, regrets = map(np.concatenate, zip(*held, strict=True))
            whole = len(legs) - len(legs) % BATCH
            for first in range(0, whole, BATCH):
                yield legs[first : first + BATCH], regrets[first : first + BATCH]
            held = [(legs[whole:], regrets[whole:])] if whole < len(legs) else []
    if held:
        legs, regrets = map(np.concatenate, zip(*held, strict=True))
        yield legs, regrets


def _single_rounds(run: Run) -> Iterator[tuple[Records, Floats]]:
    for legs, regrets in run.route():
        firsts = np.ascontiguousarray(legs["round"])
        end = int(firsts[-1] + legs["rounds"][-1])
        for first in range(int(firsts[0]), end, BATCH):
            rounds = np.arange(first, min(first + BATCH, end))
            index = np.searchsorted(firsts, rounds, "right") - 1
            singles = legs.take(index)
            shares = regrets[index] / singles["rounds"]
            singles["reward"] /= singles["rounds"]
            singles["round"], singles["rounds"] = rounds, 1
            yield singles, shares


def passed_points(run: Run, courses: Courses) -> Iterator[Floats]:
    """The route's line, a stretch at a time. Each starts at the point where the last one ended."""
    here = run.start
    for legs, _ in leg_batches(run):
        nodes = np.r_[here, legs["node"]]
        nodes, here = nodes[np.r_[True, nodes[1:] != nodes[:-1]]], nodes[-1]
        if len(nodes) > 1:
            yield courses.path(nodes)[0]


class Driver:
    """Follows the robot through the batches of a run on a map with coordinates."""

    def __init__(self, run: Run) -> None:
        assert run.world.points is not None
        self._points, self._node, self._yaw = run.world.points, run.start, 0.0

    def follow(self, nodes: Ints) -> tuple[NDArray[np.bool_], Floats]:
        """Whether each leg begins with a move, and the direction of the last move by then."""
        before = np.r_[self._node, nodes[:-1]]
        moved = nodes != before
        across, up = (self._points[nodes[moved]] - self._points[before[moved]]).T
        yaws = np.r_[self._yaw, np.arctan2(up, across)][np.cumsum(moved)]
        self._node, self._yaw = nodes[-1], yaws[-1]
        return moved, yaws
