"""The figures of a run beyond its totals, gathered as its legs go by."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from robot_gb.base.arrays import Ints, Records
from robot_gb.base.plugins import blamed
from robot_gb.control.mission import Mission
from robot_gb.runs.informed import best_earnings, informed_share
from robot_gb.runs.reader import Run
from robot_gb.runs.robot_runs import robot_runs
from robot_gb.runs.sorties import SortieLog
from robot_gb.runs.totals import Totals
from robot_gb.runs.upkeep import Figures, Upkeep

# A few seconds of searching. Past that, the figures go without the informed best.
_MOST_STEPS = 20_000_000


class FigureLog:
    """Give it every leg, in order. It keeps sums for each node, shift and sortie, and no legs."""

    def __init__(
        self,
        mission: Mission,
        start: int,
        last_visit: Ints,
        truth: Mapping[str, Any],
        after: int = 0,
    ) -> None:
        self._mission, self._truth = mission, truth
        self._log = SortieLog(mission, start) if mission.fleet.docks else None
        piles_up = mission.model.words.stock
        self._upkeep = Upkeep(mission, last_visit, truth, after) if piles_up else None

    @classmethod
    def of(cls, run: Run, after: int = 0) -> "FigureLog":
        """From one pass over a stored run."""
        log = cls(run.mission, run.start, run.belief(0).last_visit, run.truth, after)
        for legs, _ in run.route():
            log.add(legs)
        return log

    def add(self, legs: Records) -> None:
        for part in self._log, self._upkeep:
            if part and len(legs):
                part.add(legs)

    def figures(self, totals: Totals, robots: Sequence[Totals], whole: bool = True) -> Figures:
        """As `run.json` holds them. Unless `whole`, only those that cost next to nothing."""
        mission, figures = self._mission, _plain(totals)
        if period := mission.fleet.clock.period:
            figures["seconds"] = round(totals.rounds * period, 6)
        with blamed(f"reward model {mission.dynamics}: figures"):
            own = mission.model.figures(self._truth if whole else {}, totals.regret, totals.rounds)
            figures |= {str(name): float(own[name]) for name in own if name not in figures}
        each = [_plain(robot) for robot in robots]
        if self._log and whole:
            sorties = self._log.sorties
            figures |= self._of_sorties(sorties, totals.regret)
            counts = np.bincount(sorties["robot"], minlength=len(each)).tolist()
            rounds = np.bincount(sorties["robot"], sorties["rounds"], len(each)).tolist()
            for robot, count, out in zip(each, counts, rounds, strict=True):
                robot |= {"sorties": count, "rounds_out": int(out)}
        if self._upkeep and whole:
            figures |= self._upkeep.figures(totals.rounds)
        if mission.model.averaged:
            for robot in each:
                del robot["regret"]  # the whole floor's dirt is no one robot's
        return figures | ({"robots": each} if len(each) > 1 else {})

    def _of_sorties(self, sorties: Records, regret: float) -> Figures:
        figures: Figures = {"sorties": len(sorties), "rounds_out": int(sorties["rounds"].sum())}
        if self._truth and self._mission.model.steady and len(sorties):
            terms = self._mission, self._truth["means"], sorties
            if not math.isnan(best := best_earnings(*terms, _MOST_STEPS)):
                figures["informed_best"] = best
                figures["informed_share"] = informed_share(*terms, regret, best)
        return figures


def figures_of(run: Run, after: int | str = 0) -> Figures:
    """The figures of `run.json`, from the record. Idleness counts from `after`, such as `150s`."""
    rounds = run.mission.fleet.clock.rounds(after, "after")
    return FigureLog.of(run, rounds).figures(run.totals, [each.totals for each in robot_runs(run)])


def _plain(totals: Totals) -> Figures:
    return {name: value for name, value in totals._asdict().items() if name != "node"}
