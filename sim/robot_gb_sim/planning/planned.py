"""What `plan` returns, and how it is put in words."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from robot_gb.base.arrays import Records
from robot_gb.base.wording import counted, figure, metres, percent, time_or_rounds
from robot_gb.control.mission import Mission
from robot_gb.rewards.belief import Belief
from robot_gb.rewards.observation import DOCK
from robot_gb.runs.sorties import SortieLog
from robot_gb.runs.totals import Tally, starting_totals


@dataclass(frozen=True, eq=False, repr=False)
class Planned:
    """Printing it gives its summary."""

    mission: Mission
    legs: Records
    """As those of `Run.route`. A `node` is an index into `mission.world.ids`."""
    reward: float
    """What all robots together expect to earn; NaN if nothing was known."""
    rounds: int
    """From the first robot's leaving until the last is back."""
    distance: float
    sorties: int
    unread: int
    """The places that have no reading yet."""
    newly_read: int
    """How many of those are expected to get one."""
    path: Path | None = None
    """The file or folder that was written."""

    @classmethod
    def of(cls, mission: Mission, known: Belief, legs: Records) -> "Planned":
        log = SortieLog(mission, known.node)
        tally = Tally(mission.world, starting_totals(mission, known.node), None)
        log.add(legs)
        tally.add(legs)
        firsts, ends = log.sorties["first"], log.sorties["first"] + log.sorties["rounds"]
        out = legs[legs["state"] < DOCK]
        visits = np.bincount(out["node"], out["rounds"], mission.size)
        misses = mission.detection.copy()
        misses.data = np.log1p(-misses.data.clip(None, 1 - 1e-12))
        chances = -np.expm1(visits @ misses)[known.count == 0]
        rounds = int(ends.max() - firsts.min()) if len(firsts) else 0
        figures = tally.totals.reward, rounds, tally.totals.distance, len(firsts)
        return cls(mission, legs, *figures, len(chances), round(float(chances.sum())))

    @property
    def seconds(self) -> float | None:
        """`rounds` as a time, if a round has a length."""
        period = self.mission.fleet.clock.period
        return period and self.rounds * period

    def __repr__(self) -> str:
        mission, fleet = self.mission, self.mission.fleet
        what = counted(self.sorties, "sortie") + (f" of {fleet.count:,} robots" * (fleet.count > 1))
        length = "" if mission.world.points is None else f", {metres(self.distance)}"
        lines = [f"Planned {what}: {time_or_rounds(self.rounds, fleet.clock.period)}{length}"]
        if not math.isnan(self.reward):
            lines.append(f"expected {mission.model.words.reward}: {figure(self.reward)}")
        elif not mission.model.words.stock:
            lines.append("There are no readings yet, so this is a survey.")
        if mission.model.words.stock:
            cleaned = len(np.unique(self.legs["node"][self.legs["state"] < DOCK]))
            lines.append(f"cleans {percent(cleaned / mission.size)} of the floor")
        elif self.unread:
            unread = counted(self.unread, "place")
            lines.append(f"expected to see {self.newly_read:,} of the {unread} with no reading")
        return "\n".join([*lines, f"written: {self.path}"] if self.path else lines)
