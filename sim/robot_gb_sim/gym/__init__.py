"""The simulator as environments for reinforcement learning: Gymnasium's for one robot, and
PettingZoo's for a team. Importing this registers `RobotGb-v0`."""

from typing import TYPE_CHECKING, Any

from robot_gb.base.extras import require

require("gymnasium", "gym", "The Gymnasium environment")

import gymnasium  # noqa: E402

from robot_gb_sim.gym.single import RobotGbEnv  # noqa: E402

if TYPE_CHECKING:
    from robot_gb_sim.gym.team import TeamEnv

__all__ = ["RobotGbEnv", "parallel_env"]


def parallel_env(
    launch: str | None = None, render_mode: str | None = None, **settings: Any
) -> "TeamEnv":
    """Return a PettingZoo parallel environment with an agent for each of `robot.count` robots.

    The arguments are those of `RobotGbEnv`.
    """
    require("pettingzoo", "gym", "The PettingZoo environment")
    from robot_gb_sim.gym.team import TeamEnv

    return TeamEnv(launch, render_mode, **settings)


gymnasium.register("RobotGb-v0", "robot_gb_sim.gym:RobotGbEnv")
