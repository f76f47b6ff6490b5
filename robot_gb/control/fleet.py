"""The robots of a run: how fast they are, how long they last, and where they dock."""

import math
from dataclasses import dataclass, field

import numpy as np

from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.clock import DAY, MOST_ROUNDS, SLACK, Clock, Shift


@dataclass(frozen=True)
class Fleet:
    """With its defaults it is the paper's robot: one, that takes a round for each move."""

    count: int = 1
    clock: Clock = field(default_factory=Clock)
    speed: float | None = None
    """Metres a second."""
    battery: int | None = None
    """The rounds of work in a full charge."""
    recharge: float = 0.0
    """The rounds from empty to full."""
    reserve: float = 0.1
    """The share of the battery that is still left on coming home."""
    shift: Shift | None = None
    docks: tuple[int, ...] = ()
    """Each robot's node, if they have any."""
    starts: tuple[int, ...] = ()
    """Each robot's node before round 1."""
    losses: tuple[tuple[int, int], ...] = ()
    """A robot and its last round, for each that is lost."""
    may_drop_out: bool = False
    """Whether a robot can be lost at any time and come back, as a real one can."""

    @property
    def columns(self) -> tuple[str, ...]:
        """Those that `route.csv` has after the usual ones."""
        used = {
            "robot": self.count > 1,
            "travel": self.speed,
            "time": self.clock.period,
            "state": self.docks or self.losses or self.may_drop_out,
            "charge": self.battery,
        }
        return tuple(name for name, feature in used.items() if feature)

    @property
    def longest_sortie(self) -> int:
        """The most rounds that a robot can be sure of between two dockings."""
        longest = self.rounds_in(1.0)
        if self.shift and (period := self.clock.period):
            # A shift that begins within a round loses that round.
            times = self.shift.start - self.clock.start_of_day, DAY
            aligned = all(abs(math.remainder(time / period, 1)) < 1e-9 for time in times)
            longest = min(longest, math.floor(self.shift.length / period + 1e-6) - (not aligned))
        return longest

    @property
    def working_share(self) -> float:
        """Roughly the share of all rounds that a robot spends away from its dock."""
        share = self.battery / (self.battery + self.recharge) if self.battery else 1.0
        if self.shift and (period := self.clock.period):
            return max(share * self.shift.length, self.longest_sortie * period) / DAY
        return share

    def rounds_in(self, charge: float) -> int:
        """The rounds until a battery with this share is down to its reserve."""
        if self.battery is None:
            return MOST_ROUNDS
        return math.floor((charge - self.reserve) * self.battery + 1e-6)

    def move_rounds(self, lengths: Floats) -> Ints:
        """The rounds that edges of these lengths take."""
        if self.speed is None or self.clock.period is None:
            return np.ones(len(lengths), np.int64)
        rounds = np.ceil(lengths / (self.speed * self.clock.period) - SLACK)
        return np.asarray(rounds.clip(1, MOST_ROUNDS + 1), np.int64)
