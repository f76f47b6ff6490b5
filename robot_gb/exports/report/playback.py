"""The robots' routes as a page plays them, in a size that does not grow with the run."""

from typing import Any

import numpy as np

from robot_gb.base.arrays import Records
from robot_gb.exports.report.heat_map import HeatMap
from robot_gb.graph.courses import Courses
from robot_gb.runs.reader import Run
from robot_gb.runs.robot_runs import robot_runs

MOST_POINTS = 60_000


def tracks(run: Run, courses: Courses, ground: HeatMap) -> tuple[list[Any], int]:
    """Each robot's `rounds`, `x`, `y`, `state` and `charge` at the corners of its line.

    Of a long run they hold only every so many corners, which is the second result.
    """
    robots = robot_runs(run)
    most, step = max(20, MOST_POINTS // len(robots)), 1
    lines = [_Line(courses, robot.start) for robot in robots]
    for index in range(len(run.frames)):
        for robot, line in zip(robots, lines, strict=True):
            line.add(robot.legs(robot.frames[index])[0], step)
        while max(len(line.rows) for line in lines) > most:
            step *= 2
            for line in lines:
                line.rows = line.rows[::2]
    return [line.columns(ground) for line in lines], step


class _Line:
    """Rows of the round, x, y, state and charge."""

    def __init__(self, courses: Courses, start: int) -> None:
        self._courses, self._node, self._count = courses, start, 1
        self.rows = self._last = np.array([[0, *courses.points[start], 0, 1]])

    def add(self, legs: Records, step: int) -> None:
        if not len(legs):
            return
        # A leg has its arrival and, if it goes on, its last round.
        which = np.repeat(np.arange(len(legs)), 1 + (legs["rounds"] > 1))
        is_end = np.diff(which, prepend=-1) == 0
        rounds = np.r_[
            self._last[0, 0], legs["round"][which] + is_end * (legs["rounds"][which] - 1)
        ]
        line, places = self._courses.path(np.r_[self._node, legs["node"][which]])
        along = np.r_[0, np.hypot(*np.diff(line, axis=0).T).cumsum()] + 1e-9 * np.arange(len(line))
        times = np.interp(along, along[places], rounds)
        owner = which[np.searchsorted(places, np.arange(1, len(line))) - 1]
        rows = np.c_[times[1:], line[1:], legs["state"][owner], legs["charge"][owner]]
        self.rows = np.r_[self.rows, rows[-self._count % step :: step]]
        self._node, self._last, self._count = legs["node"][-1], rows[-1:], self._count + len(rows)

    def columns(self, ground: HeatMap) -> dict[str, list[float]]:
        rows = np.r_[self.rows, self._last]
        (x, y), (rounds, _, _, state, charge) = ground.on_page(rows[:, 1:3]).T, rows.T
        whole = {"x": x, "y": y, "state": state, "charge": 100 * charge}
        columns = {name: values.round().astype(int).tolist() for name, values in whole.items()}
        return {"rounds": rounds.round(2).tolist(), **columns}
