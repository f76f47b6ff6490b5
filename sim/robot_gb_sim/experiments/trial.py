"""One run of a comparison. It keeps totals and a regret curve, and no record."""

from time import thread_time
from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Ints
from robot_gb.base.errors import RobotGbError, describe
from robot_gb.rewards.dirt import Dirtfall
from robot_gb.runs.totals import Curve
from robot_gb_sim.engine.scorekeeper import Scorekeeper
from robot_gb_sim.engine.session import Session
from robot_gb_sim.experiments.case import Stage

CURVE_POINTS = 100
FIGURES = ("regret", "reward", "switches", "distance", "seconds")
OUTCOME = np.dtype(
    [
        ("run", "<i8"),
        ("regret", "<f8"),
        ("reward", "<f8"),
        ("switches", "<i8"),
        ("distance", "<f8"),
        ("seconds", "<f8"),
        ("floor", "<f8"),  # of the mean dirt, where dirt regrows
        ("curve", "<f8", CURVE_POINTS),
    ]
)


class Failure(NamedTuple):
    run: int
    message: str


# An `OUTCOME` record as bytes, which pass between processes far sooner than an array does.
Report = bytes | Failure


def curve_rounds(horizon: int) -> Ints:
    """Evenly spaced up to the horizon. Under `CURVE_POINTS` rounds, some come twice."""
    return -(-np.arange(1, CURVE_POINTS + 1) * horizon // CURVE_POINTS)


def try_run(stage: Stage, run: int, seed: int, entrant: int) -> Report:
    try:
        scenario = stage.scenario(seed, entrant)
        session = Session(scenario)
        began, curve = thread_time(), Curve(curve_rounds(scenario.mission.horizon))
        scorekeeper = Scorekeeper(scenario, session.simulator.regrets, curve)
        session.listen = scorekeeper.add
        session.advance()
        totals = scorekeeper.totals()
    except (Exception, SystemExit) as error:
        message = str(error) if isinstance(error, RobotGbError) else describe(error)
        return Failure(run, message.replace(f"controller {stage.choices[entrant].name} ", "it "))
    figures = totals.regret, totals.reward, totals.switches, totals.distance, thread_time() - began
    regrows = scenario.mission.dynamics == "regrow"
    floor = Dirtfall.of(scenario.truth).floor(totals.rounds) if regrows else np.nan
    return np.array((run, *figures, floor, curve.values), OUTCOME).tobytes()
