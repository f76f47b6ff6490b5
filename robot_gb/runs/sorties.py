"""The sorties of a run: each robot's spells away from its dock."""

import numpy as np

from robot_gb.base.arrays import Ints, Records, read_only
from robot_gb.base.jit import long_kernel
from robot_gb.control.mission import Mission
from robot_gb.rewards.observation import DOCK
from robot_gb.runs.reader import Run

SORTIE = np.dtype([(name, "<i8") for name in ("robot", "first", "rounds", "start", "end")])
"""`first` is its first round, and `start` and `end` are nodes."""


class SortieLog:
    """Give it every leg of a run, in order, in batches of any size."""

    def __init__(self, mission: Mission, start: int) -> None:
        self._open = np.zeros(mission.fleet.count, SORTIE)
        self._open["robot"] = np.arange(len(self._open))
        self._open["start"] = self._open["end"] = [start, *mission.fleet.starts[1:]]
        self._ended: list[Records] = []

    def add(self, legs: Records) -> None:
        ended = np.empty(np.count_nonzero(legs["state"] >= DOCK), SORTIE)
        if count := _log(self._open, read_only(legs), ended):
            self._ended.append(ended[:count])

    @property
    def sorties(self) -> Records:
        """`SORTIE` records, with those that are still going on."""
        return np.concatenate([*self._ended, self._open[self._open["rounds"] > 0]])


def sorties_of(run: Run) -> Records:
    log = SortieLog(run.mission, run.start)
    for legs, _ in run.route():
        log.add(legs)
    return log.sorties


def rounds_out(sorties: Records) -> int:
    """The rounds in which at least one robot was on a sortie."""
    order = np.argsort(sorties["first"])
    firsts: Ints = sorties["first"][order]
    reached = np.maximum.accumulate(firsts + sorties["rounds"][order])
    return int((reached - np.maximum(firsts, np.r_[0, reached[:-1]])).sum())


@long_kernel
def _log(going: Records, legs: Records, ended: Records) -> int:
    count = 0
    for leg in legs:
        robot = leg["robot"] if len(going) > 1 else 0
        sortie = going[robot]
        if leg["state"] < DOCK:
            if not sortie["rounds"]:
                sortie["first"], sortie["start"] = leg["round"] - leg["travel"], sortie["end"]
            sortie["rounds"] += leg["travel"] + leg["rounds"]
        elif sortie["rounds"]:
            ended[count] = going[robot]
            count, sortie["rounds"] = count + 1, 0
        sortie["end"] = leg["node"]
    return count
