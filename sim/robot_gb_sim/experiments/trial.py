"""One run of a comparison. It keeps totals and a regret curve, and no record."""

from typing import Any, NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Indices, Ints, Records
from robot_gb.base.errors import RobotGbError, describe
from robot_gb.base.jit import working_time
from robot_gb.base.plugins import PluginName
from robot_gb.control.choice import ControllerChoice
from robot_gb.control.plan import Plan
from robot_gb.rewards.belief import Belief
from robot_gb.rewards.model import RewardModel
from robot_gb.rewards.observation import WORK
from robot_gb.runs.sorties import SortieLog
from robot_gb.runs.totals import Curve
from robot_gb_sim.engine.scorekeeper import Scorekeeper
from robot_gb_sim.engine.session import Session
from robot_gb_sim.experiments.case import Stage
from robot_gb_sim.experiments.yardsticks import Yardsticks, has_yardsticks, yardsticks

CURVE_POINTS = 100


def outcome_type(model: type[RewardModel]) -> np.dtype[Any]:
    """What is kept of a run. `figures` are those that the reward model names."""
    return np.dtype(
        [
            ("run", "<i8"),
            ("regret", "<f8"),
            ("reward", "<f8"),
            ("switches", "<i8"),
            ("distance", "<f8"),
            ("seconds", "<f8"),
            ("episodes", "<i8"),
            ("rounds", "<i8"),
            ("period", "<f8"),
            ("places", "<i8"),
            *((name, "<f8") for name in Yardsticks._fields),
            ("figures", "<f8", (len(model.figure_names),)),
            ("curve", "<f8", CURVE_POINTS),
        ]
    )


class Task(NamedTuple):
    run: int
    seed: int
    entrant: int


class Failure(NamedTuple):
    run: int
    message: str

    @classmethod
    def of(cls, run: int, error: BaseException) -> "Failure":
        return cls(run, str(error) if isinstance(error, RobotGbError) else describe(error))


# A record of `outcome_type` as bytes, which pass between processes far sooner than an array does.
Report = bytes | Failure


class _Episodes:
    """A journal that counts the plans which end in a stay: the paper's episodes."""

    def __init__(self, belief: Belief) -> None:
        self.count, self._belief = 0, belief

    def controller_started(self, round: int, choice: ControllerChoice) -> None:
        pass

    def plan_made(self, round: int, plan: Plan) -> None:
        nodes = plan.nodes
        if plan.state != WORK:
            return
        if plan.duration == 1:  # apart, for the speed of controllers that plan every round
            self.count += nodes.item() == self._belief.node
        elif plan.rounds.item(-1) > 1 or nodes.item(-1) == nodes.item(-2):
            self.count += 1


def curve_rounds(horizon: int) -> Ints:
    """Evenly spaced up to the horizon. Under `CURVE_POINTS` rounds, some come twice."""
    return -(-np.arange(1, CURVE_POINTS + 1) * horizon // CURVE_POINTS)


def try_run(stage: Stage, task: Task) -> Report:
    try:
        scenario = stage.scenario(task.seed, task.entrant)
        record = task.run, *_play(Session(scenario), stage)
    except (Exception, SystemExit) as error:
        culprit = f"controller {PluginName.of(stage.choices[task.entrant].name).shown} "
        return Failure(task.run, Failure.of(task.run, error).message.replace(culprit, "it "))
    return np.array(record, outcome_type(scenario.mission.model)).tobytes()


def _play(session: Session, stage: Stage) -> tuple[Any, ...]:
    """The fields of `outcome_type`, after `run`."""
    scenario, mission = session.scenario, session.scenario.mission
    model = mission.model
    log = SortieLog(mission, scenario.start) if has_yardsticks(mission) else None
    regrets = session.simulator.regrets  # not the session, which would then be in a cycle

    def score(legs: Records, edges: Indices) -> Floats:
        if log:
            log.add(legs)
        return regrets(legs, edges)

    began, curve = working_time(), Curve(curve_rounds(mission.horizon))
    scorekeeper = Scorekeeper(scenario, score, curve)
    session.listen, session.may_batch = scorekeeper.add, True
    journals = [_Episodes(node.belief) for node in session.nodes]
    for node, journal in zip(session.nodes, journals, strict=True):
        node.journal = journal
    session.advance()
    session.close()
    totals, seconds = scorekeeper.totals(), working_time() - began
    neglect = stage.neglect(scenario, curve.rounds)
    totals = totals._replace(regret=totals.regret + neglect[-1])
    known = (
        model.figures(scenario.truth, totals.regret, totals.rounds) if model.figure_names else {}
    )
    return (
        *(totals.regret, totals.reward, totals.switches, totals.distance, seconds),
        sum(journal.count for journal in journals),
        *(totals.rounds, mission.fleet.clock.period or np.nan, mission.size),
        *(yardsticks(scenario, log.sorties, totals.regret) if log else Yardsticks()),
        [float(known.get(name, np.nan)) for name in model.figure_names],
        curve.values + neglect,
    )
