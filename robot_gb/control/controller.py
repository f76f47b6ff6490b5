"""The contract that every controller keeps."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import ClassVar

from robot_gb.base.settings import Settings
from robot_gb.control.mission import Mission
from robot_gb.control.plan import Plan
from robot_gb.rewards.belief import Belief


class Controller(Settings):
    """Subclass this and write `plans`. Annotated attributes with defaults are its settings.

    A controller is immutable; what it must remember lives in the variables of `plans`.
    """

    dynamics: ClassVar[tuple[str, ...]] = ("fixed",)
    """The reward models under which it makes sense."""

    @abstractmethod
    def plans(self, mission: Mission, belief: Belief) -> Iterator[Plan]:
        """Yield plans until the `mission`'s horizon. After each, `belief` has taken that plan in.

        It may be started in mid-run, on a belief that another controller gathered.
        """

    def check(self, mission: Mission) -> None:
        """Raise `InputError` if the settings cannot work on this mission. Nothing has run yet."""

    @classmethod
    def suits(cls, mission: Mission) -> bool:
        """Whether `dynamics` has the mission's reward model, or the one that it is like."""
        return mission.dynamics in cls.dynamics or mission.model.like in cls.dynamics
