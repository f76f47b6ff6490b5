"""What a plan starts from: the readings, on a scale that suits them."""

from dataclasses import replace

from robot_gb.control.mission import Mission
from robot_gb.rewards.belief import Belief
from robot_gb.ros.reward_range import learned_range
from robot_gb.runs.carry import carried, with_range
from robot_gb.runs.known import read_known
from robot_gb_sim.launch_file.settings import Launch


def known_before(launch: Launch, mission: Mission, start: int) -> tuple[Mission, Belief]:
    """Unless a range is stated, it is learned from the readings, as on a real robot."""
    known = mission.new_belief(start)
    if launch.belief is None:
        return mission, known
    read_known(launch.belief, mission, known)
    if launch.rewards.range is None and not mission.model.words.stock:
        low, high = learned_range(mission.reward_range, known)
        costs = mission.switch_costs * known.span / (high - low)
        mission = replace(mission, reward_range=(low, high), switch_costs=costs)
        known = carried(with_range(known), mission)
    return mission, known
