"""The reward model of Gong and Zhang, AAAI 2025."""

from typing import ClassVar

from robot_gb.rewards.model import RewardModel, Words


class Fixed(RewardModel):
    """A place pays the same for ever."""

    words: ClassVar[Words] = Words(truth="True mean reward")
    steady: ClassVar[bool] = True
