"""When a robot must turn for home, and how long it then stays there."""

import math
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from robot_gb.base.arrays import read_only
from robot_gb.control.homing import NEVER, Homing
from robot_gb.control.mission import Mission
from robot_gb.control.plan import Plan
from robot_gb.rewards.belief import Belief
from robot_gb.rewards.observation import DOCK, RETURN

_PARKING = 2  # rounds that a real robot takes to come to rest at its dock


class Sorties:
    """Of one robot that has a dock."""

    def __init__(self, mission: Mission, belief: Belief) -> None:
        self._mission, self._fleet, self._belief = mission, mission.fleet, belief
        self.homing = self._unhindered = self._open = mission.homing(belief.robot)
        self.slowness = 1.0
        """How many times longer than planned a real robot's ways may take."""
        self.full: float | None = None
        """For a battery that reports its own charge, the share at which the robot may leave."""
        self.homeward = False
        self._has_worked = False
        # The earliest round in which it may leave the dock; None until it has docked.
        self._first_chance: int | None = 0

    def close(self, places: Collection[int]) -> None:
        mission, dock = self._mission, self.homing.dock
        self._open = self._unhindered
        if places:
            self._open = Homing.of(mission.world.moves, mission.move_rounds, dock, places)
        self.slow_down(self.slowness)

    def slow_down(self, slowness: float) -> None:
        self.slowness, self.homing = slowness, self._open
        if slowness > 1:
            ways = np.array([self._open.to_dock, self._open.from_dock])
            ways = np.ceil(ways * slowness) + np.array([[_PARKING], [0]]) * (ways > 0)
            back, out = read_only(ways.clip(0, NEVER).astype(np.int64))
            self.homing = replace(self._open, to_dock=back, from_dock=out)

    def take_up(self, mission: Mission, belief: Belief) -> None:
        """Go on with another edition of the map. `close` must follow."""
        self._mission, self._fleet, self._belief = mission, mission.fleet, belief
        self._unhindered = mission.homing(belief.robot)

    def out_of_reach(self) -> list[int]:
        """The nodes that no sortie can come back from."""
        trips = self.homing.from_dock + self.homing.to_dock
        return list(np.flatnonzero(trips > self._fleet.longest_sortie).tolist())

    def deadline(self) -> int:
        """The round by whose end the robot must be at the dock."""
        rounds, charge = self._belief.rounds, self._belief.charge
        return min(self._closing_time(), rounds + self._fleet.rounds_in(charge))

    def turn_home(self) -> None:
        """If it has only just left, nothing that is wanted fits into this shift."""
        belief, self.homeward = self._belief, True
        is_idle = not self._has_worked and belief.charge >= 1 and belief.node == self.homing.dock
        self._first_chance = max(belief.rounds + 1, self._closing_time()) + 1 if is_idle else None

    def errand(self) -> Plan | None:
        """The way home, or the stay at the dock. None once the robot may work."""
        if not self.homeward:
            return None
        node, rounds = self._belief.node, self._belief.rounds
        if node != self.homing.dock:
            # A place that was given up on is a better chance than none.
            way = self.homing.way_home(node) or self._unhindered.way_home(node)
            return Plan(way, notes={"phase": "going home"}).in_state(RETURN)
        if (leaves := self._leaving_round()) > rounds + 1:
            return Plan.stay(node, leaves - rounds - 1, {"phase": "docked"}).in_state(DOCK)
        self.homeward = self._has_worked = False
        if self.full:  # for this one decision, since a controller may wait for a full battery
            self._belief.charge = 1.0
        return None

    def note(self, state: int) -> None:
        """The robot has driven a leg in this state."""
        if state < DOCK:
            self._has_worked = True
        elif self._first_chance is None:
            self._first_chance = 0

    def _leaving_round(self) -> int:
        fleet, belief = self._fleet, self._belief
        charging = math.ceil((1 - belief.charge) * fleet.recharge - 1e-6)
        if self.full:  # it is asked again after every round
            charging = int(belief.charge < self.full)
        # Even a swap of batteries takes a round, which parts one sortie from the next.
        earliest = belief.rounds + 2 if self._first_chance is None else self._first_chance
        round = max(earliest, belief.rounds + 1 + charging)
        return max(round, fleet.clock.shift_at(fleet.shift, round)[0]) if fleet.shift else round

    def _closing_time(self) -> int:
        """The last round of the run or of this shift. Between shifts it is past."""
        rounds, horizon, shift = self._belief.rounds, self._mission.horizon, self._fleet.shift
        if shift is None:
            return horizon
        first, last = self._fleet.clock.shift_at(shift, rounds + 1)
        return rounds if first > rounds + 1 else min(last, horizon)
