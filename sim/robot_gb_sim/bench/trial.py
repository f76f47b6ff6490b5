"""One run of a comparison. It keeps totals and a regret curve, and no record."""

from time import thread_time
from typing import NamedTuple

import numpy as np

from robot_gb.arrays import Ints
from robot_gb.dirt import Dirtfall
from robot_gb.errors import RobotGbError, describe
from robot_gb.messages import LEG, Observation
from robot_gb.runs.tally import Curve, Totals, tally
from robot_gb_sim.bench.case import Stage
from robot_gb_sim.session import Session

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
_BATCH_BYTES = 1 << 19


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
        began = thread_time()
        totals, curve = measure(session)
    except (Exception, SystemExit) as error:
        message = str(error) if isinstance(error, RobotGbError) else describe(error)
        return Failure(run, message.replace(f"controller {stage.choices[entrant].name} ", "it "))
    figures = totals.regret, totals.reward, totals.switches, totals.distance, thread_time() - began
    regrows = scenario.mission.dynamics == "regrow"
    floor = Dirtfall.of(scenario.truth).floor(totals.rounds) if regrows else np.nan
    return np.array((run, *figures, floor, curve.values), OUTCOME).tobytes()


def measure(session: Session) -> tuple[Totals, Curve]:
    scenario, held = session.scenario, bytearray()
    totals, curve = Totals(scenario.start), Curve(curve_rounds(scenario.mission.horizon))

    def count_held() -> None:
        nonlocal totals
        legs = np.frombuffer(held.copy(), LEG)
        held.clear()
        totals, regrets = tally(scenario.mission.world, totals, legs, session.simulator.regrets)
        curve.add(legs, regrets)

    def hold(observation: Observation) -> None:
        if len(held) > _BATCH_BYTES:
            count_held()
        held.extend(observation.legs.tobytes())

    session.listen = hold
    try:
        session.advance()
        count_held()
    finally:
        del session.listen  # a cycle, which would keep the buffers until the next collection
    return totals, curve
