"""What the controller node needs of whatever takes its goals."""

from enum import Enum, auto
from typing import Protocol

from robot_gb.files.tf import Pose


class Outcome(Enum):
    """What a navigator says of its last goal."""

    UNKNOWN = auto()
    """It never says."""
    ASKED = auto()
    DRIVING = auto()
    ENDED = auto()
    """Arrived or cancelled. Nav2 also says so of a goal that it dropped."""
    FAILED = auto()
    REFUSED = auto()
    """It is not active yet."""


class Navigator(Protocol):
    outcome: Outcome

    @property
    def listening(self) -> bool:
        """Whether anything is there that may take a goal."""

    @property
    def answers(self) -> bool:
        """Whether it tells what becomes of goals."""

    def send(self, goal: Pose) -> None: ...

    def cancel(self) -> bool:
        """False if it has no way to."""
