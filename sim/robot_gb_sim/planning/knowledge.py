"""What a plan starts from: the readings, on a scale that suits them, or their forecast."""

import numpy as np

from robot_gb.control.mission import Mission
from robot_gb.rewards.belief import Belief
from robot_gb.rewards.forecast.forecaster import Forecaster
from robot_gb.rewards.knowledge import MEAN, Knowledge
from robot_gb.rewards.reward_range import learned_range
from robot_gb.runs.carry import carried, ranged_snapshot
from robot_gb.runs.known import read_known
from robot_gb_sim.launch_file.settings import Launch

_MOMENTS = 8


def known_before(launch: Launch, mission: Mission, start: int) -> tuple[Mission, Belief]:
    """Unless a range is stated, it is learned from the readings, as on a real robot."""
    known = mission.new_belief(start)
    if launch.belief is None:
        return mission, known
    learns_range = launch.rewards.range is None and not mission.model.words.stock
    read_known(launch.belief, mission, known, learns_range=learns_range)
    if learns_range:
        mission = mission.rescaled(*learned_range(mission.reward_range, known))
        known = carried(ranged_snapshot(known), mission)
    forecaster = mission.model.forecaster(known.knowledge, mission.edges, mission.fleet.clock)
    if forecaster and known.count.any():
        _put_forecast(forecaster, known.knowledge, mission)
    return mission, known


def _put_forecast(forecaster: Forecaster, knowledge: Knowledge, mission: Mission) -> None:
    """Each place's mean becomes what is forecast for it, on average over the outing."""
    fleet = mission.fleet
    forecaster.study(knowledge.count, 0)
    first = fleet.clock.shift_at(fleet.shift, 1)[0] if fleet.shift else 1
    rounds = np.linspace(max(first, 1), mission.horizon, _MOMENTS)
    snapshot, dated = knowledge.snapshot(), forecaster.diary.used > 0
    snapshot["moments"][MEAN, dated] = np.mean([*map(forecaster.means, rounds)], axis=0)[dated]
    knowledge.restore(snapshot)
