"""Plain state: all that a picture of one instant needs."""

from dataclasses import dataclass, field

import numpy as np

from robot_gb.base.arrays import Floats, Ints
from robot_gb.rewards.belief import Belief
from robot_gb.rewards.observation import WORK
from robot_gb_sim.viewer.notes import Notes

Chosen = Ints | slice
"""Some nodes. A slice spares copying the values of all."""


def _no_nodes() -> Ints:
    return np.zeros(0, np.int64)


@dataclass
class Robots:
    """Each array has a row or an entry for each robot of a team, which may be of one."""

    trails: Ints
    """The latest nodes, oldest first. The last is where the robot is, or is arriving."""
    arrived: Floats
    """How much of the last move is done."""
    states: Ints
    charges: Floats | None = None

    @classmethod
    def standing(cls, trails: Ints, charges: Floats | None = None) -> "Robots":
        return cls(trails, np.ones(len(trails)), np.full(len(trails), WORK), charges)

    def __len__(self) -> int:
        return len(self.trails)


@dataclass
class Scene:
    belief: Belief
    robots: Robots
    robot: int = 0
    """The one whose plan, notes and detections these are."""
    route: Ints = field(default_factory=_no_nodes)
    """The nodes that the plan has left."""
    detected: Ints = field(default_factory=_no_nodes)
    detected_share: Floats | float = 1.0
    """In which share of the leg's rounds each was detected."""
    notes: Notes = field(default_factory=Notes)
    best: int | None = None
    means: Floats | None = None
    """The true ones, which a real robot's run lacks."""
    stock: Floats | None = None
    """Where something such as dirt piles up, how much truly lies at each node."""
    time: float = 0.0
    """Rounds so far; 2.5 is halfway through the third."""
    stay_left: int = 0
    controller: str = ""
    reward: float = 0.0
    """The team's, as are the next two."""
    regret: float = 0.0
    distance: float = 0.0

    @property
    def node(self) -> int:
        return int(self.robots.trails[self.robot, -1])

    @property
    def state(self) -> int:
        return int(self.robots.states[self.robot])

    @property
    def tour_left(self) -> int:
        """On the opening tour, how many nodes have had no visit."""
        touring = self.notes.texts.get("phase") == "tour"
        return int(np.count_nonzero(self.belief.visits == 0)) if touring else 0
