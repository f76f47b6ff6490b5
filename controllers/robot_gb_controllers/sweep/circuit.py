"""A lap with its times."""

import numpy as np

from robot_gb import Mission
from robot_gb.base.arrays import Floats, Ints
from robot_gb_controllers.lap import lap_of
from robot_gb_controllers.roads import arrivals


class Circuit:
    """A *place* is an index into the lap. Past its end, places count on into later laps."""

    def __init__(self, lap: Ints, reached: Ints) -> None:
        """`reached` has the rounds from the first place to each later one, and back to it."""
        self.lap, self.rounds, self.clock = lap, int(reached[-1]), np.r_[0, reached[:-1]]
        visits = np.argsort(lap, kind="stable")
        nodes, times = lap[visits], self.clock[visits]
        next_lap = times[np.searchsorted(nodes, nodes)] + self.rounds
        self.waits = np.empty_like(lap)
        """From each place on the lap, the rounds until it comes to that node again."""
        self.waits[visits] = np.where(np.diff(nodes, append=-1), next_lap, np.roll(times, -1))
        self.waits -= self.clock

    @classmethod
    def of(cls, mission: Mission) -> "Circuit":
        return mission.once(cls, lambda: cls.along(mission, lap_of(mission)))

    @classmethod
    def along(cls, mission: Mission, lap: Ints) -> "Circuit":
        return cls(lap, arrivals(mission, lap[0], np.roll(lap, -1)))

    def longest_waits(self, last_visit: Ints) -> Ints:
        """For a robot that goes on from each place in round 0: the longest wait of any node."""
        # Going on from place k, a node is next reached at the return of its last place up to k.
        ends = self.clock + self.waits - last_visit[self.lap]
        latest = np.maximum(np.maximum.accumulate(ends), ends.max() - self.rounds)
        return np.asarray(latest - self.clock)

    def after(self, place: int, moves: int) -> Ints:
        first = (place + 1) % len(self.lap)
        if first + moves <= len(self.lap):
            return self.lap[first : first + moves]
        return self.lap[np.arange(first, first + moves) % len(self.lap)]

    def moves_within(self, place: int, rounds: int) -> int:
        laps, clock = divmod(self.clock[place] + rounds, self.rounds)
        return int(laps * len(self.lap) + np.searchsorted(self.clock, clock, "right") - 1 - place)

    def meetings(self, reached: Floats, phases: Ints) -> tuple[Ints, Ints]:
        """The first place and round at which a robot can meet a point that goes round the lap.

        It can be at each node by round `reached`. In round 0 a point's clock is its phase.
        """
        # Its lead over the clock never falls along the lap, since the lap is one way to go.
        leads = self.clock - reached[self.lap]
        laps, lead = np.divmod(phases - leads[0], self.rounds)
        places = np.searchsorted(np.r_[leads, leads[0] + self.rounds], lead + leads[0])
        clock = np.r_[self.clock, self.rounds][places] + laps.astype(np.int64) * self.rounds
        return places % len(self.lap), clock - phases
