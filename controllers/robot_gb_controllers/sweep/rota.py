"""Robots with a battery or a shift."""

from typing import NamedTuple

import numpy as np

from robot_gb import Belief, Mission
from robot_gb.base.arrays import Ints
from robot_gb.control.homing import NEVER
from robot_gb_controllers.lap import sortie_cuts, sortie_tours
from robot_gb_controllers.roads import arrivals
from robot_gb_controllers.sweep.circuit import Circuit
from robot_gb_controllers.sweep.recharging import recharge_rounds, staggered_end
from robot_gb_controllers.sweep.slots import Slots
from robot_gb_controllers.sweep.sweeper import Sweeper, farthest

_LEAST_SKIPPED = 1 / 8  # of a stretch; less than that was swept in passing, not begun


class Stretches(NamedTuple):
    """Walks that cover the map between them, and that each fit a sortie. They lie end to end."""

    nodes: Ints
    bounds: Ints
    clock: Ints
    """For each of `nodes`, the rounds from the start of its stretch."""
    way_out: Ints
    """For each stretch, the most rounds from a dock to its start."""
    longest: int
    """The rounds of the longest, with the ways out and back."""
    robots: int
    """How many can drive them all, or else 1."""

    @classmethod
    def of(cls, mission: Mission) -> "Stretches":
        return mission.once(cls, lambda: cls._cut(mission))

    @classmethod
    def _cut(cls, mission: Mission) -> "Stretches":
        """A lone robot has tours from its dock. A team has parts of the lap, which suit any."""
        count, sortie, circuit = (
            mission.fleet.count,
            mission.fleet.longest_sortie,
            Circuit.of(mission),
        )
        out, back, robots = _dock_rounds(mission)
        if count == 1:
            walks = sortie_tours(mission)
        else:
            parts = count * -(-circuit.rounds // (count * sortie))
            ways, even = (out[circuit.lap], back[circuit.lap]), -(-circuit.rounds // parts)
            walks = np.split(circuit.lap, sortie_cuts(circuit.clock, *ways, sortie, even)[1:])
        clock = np.concatenate([np.r_[0, arrivals(mission, walk[0], walk[1:])] for walk in walks])
        nodes, bounds = np.concatenate(walks), np.cumsum([0, *map(len, walks)])
        way_out, lasts = out[nodes[bounds[:-1]]], bounds[1:] - 1
        longest = (way_out + clock[lasts] + back[nodes[lasts]]).max()
        return cls(nodes, bounds, clock, way_out, int(np.clip(longest, 1, sortie)), robots)


class Rota(Sweeper):
    """A free robot takes the stretch that has waited longest.

    It goes by the waits alone. So it carries on after a night, an earlier run or a lost robot.
    """

    def __init__(self, mission: Mission, belief: Belief) -> None:
        super().__init__(mission, belief)
        self._stretches = Stretches.of(mission)
        self._slots = Slots(mission.fleet, self._stretches.longest)

    @classmethod
    def sure_wait(cls, mission: Mission, robots: int) -> int:
        stretches = Stretches.of(mission)
        turns = -(-len(stretches.way_out) // min(robots, stretches.robots))
        # In a team, the first robot to be free may have begun the last stretch only just before.
        return Slots(mission.fleet, stretches.longest).span(turns + (robots > 1))

    def cycle(self) -> float:
        return super().cycle() / self._slots.duty

    def route(self, belief: Belief, moves: int, max_wait: int | None = None) -> Ints:
        stretches, bookings, fleet = self._stretches, self.bookings, self._mission.fleet
        bookings.call_the_roll(belief)
        bookings.catch_up(belief)
        # In a hurry it takes the stretches whole and in turn, as `may_pause` has reckoned.
        until = belief.rounds + stretches.longest
        urgent = max_wait is not None and not self.may_pause(until, max_wait)
        begun, oldest = self._last_begun()
        is_free_to_choose = len(bookings.present) > 1 and not urgent
        chosen = self._old_and_near(belief, oldest) if is_free_to_choose else int(oldest.argmin())
        first, end = stretches.bounds[chosen : chosen + 2]
        whole = route = self._route(belief, first, end)
        skipped = int(np.argmax(begun[first:end] <= oldest[chosen] + stretches.clock[end - 1]))
        if skipped > _LEAST_SKIPPED * (end - first):
            route = self._route(belief, first + skipped, end)
        wanted, home = (whole, belief.deadline) if urgent else (route, staggered_end(fleet, belief))
        if len(bookings.fitting(belief, wanted, home)) == len(wanted):
            return self._giving_way(belief, wanted, home, max_wait)
        if self._should_recharge(belief):
            return route[:0]
        route = bookings.giving_way(belief, route)
        if not len(rounds := bookings.fitting(belief, route, home)):
            return route
        return route[: len(bookings.home_in_turn(belief, route, rounds, home))]

    def may_pause(self, until: int, max_wait: int) -> bool:
        """The stretches are given the slots in the order of their waits."""
        # A robot with another reach plans apart, and has booked nothing here.
        stretches, robots = self._stretches, max(1, np.count_nonzero(self.bookings.ends))
        home = max(until, int(self.bookings.ends.max())) + farthest(self._mission)
        oldest = np.sort(self._last_begun()[1])[::robots]
        starts = self._slots.starts(home, len(oldest)) + int(stretches.way_out.max())
        if self._is_chained and not self._mission.fleet.shift:
            starts += self._restarts(int(starts[-1]) - until) * stretches.longest
        # The run's end may cut a stretch short, so each is given the time to finish.
        return bool((starts + stretches.longest - oldest).max() <= max_wait)

    def _giving_way(self, belief: Belief, route: Ints, home: int, max_wait: int | None) -> Ints:
        """Only if there is time for it, in this sortie and within the wait."""
        if (slower := self.bookings.giving_way(belief, route)) is route:
            return route
        if len(rounds := self.bookings.fitting(belief, slower, home)) < len(slower):
            return route
        # `may_pause` has reckoned with going home first, and then with the longest sortie.
        to_dock, end = self.bookings.to_dock(belief.robot), int(rounds[-1])
        reckoned = belief.rounds + to_dock[belief.node] + self._stretches.longest
        if max_wait is None or end + to_dock[route[-1]] <= reckoned:
            return slower
        return slower if self.may_pause(end, max_wait) else route

    def _old_and_near(self, belief: Belief, begun: Ints) -> int:
        """The stretch that was begun longest ago, if a round on the way counts as two."""
        stretches = self._stretches
        starts, later = stretches.nodes[stretches.bounds[:-1]], begun - begun.min()
        if belief.node == self._mission.fleet.docks[belief.robot]:
            return int((later + 2 * self._mission.homing(belief.robot).from_dock[starts]).argmin())
        # Searching farther can find no better one once the way alone would cost more.
        reach = 1.0 + int(stretches.clock[stretches.bounds[1] - 1]) / 2
        while (
            costs := later + 2 * self._rounds_from(belief.node, reach)[starts]
        ).min() > 2 * reach:
            reach = min(3 * reach, costs.min() / 2)
        return int(costs.argmin())

    def _last_begun(self) -> tuple[Ints, Ints]:
        """When each node's stretch began, if it made the last visit; and the least for each."""
        begun = self.bookings.last_visit[self._stretches.nodes] - self._stretches.clock
        return begun, np.minimum.reduceat(begun, self._stretches.bounds[:-1])

    def _route(self, belief: Belief, first: int, end: int) -> Ints:
        nodes = self._stretches.nodes[first:end]
        route = np.r_[self._ways.between(belief.node, nodes[0]), nodes[1:]]
        return route if len(route) else nodes

    def _should_recharge(self, belief: Belief) -> bool:
        """Whether a whole stretch would still fit into this shift, and this run, after that."""
        fleet, closing = self._mission.fleet, self._mission.horizon
        if not fleet.battery or belief.charge >= 1:
            return False
        if fleet.shift:
            closing = min(closing, fleet.clock.shift_at(fleet.shift, belief.rounds + 1)[1])
        way = int(self.bookings.to_dock(belief.robot)[belief.node])
        rest = recharge_rounds(fleet, (1 - belief.charge) * fleet.battery + way)
        return belief.rounds + way + rest + self._stretches.longest <= closing


def _dock_rounds(mission: Mission) -> tuple[Ints, Ints, int]:
    """Each node's most rounds out and back, for the robots that reach every node; and their number.

    If none does, each will be given only its own reach, so the nearest dock counts.
    """
    fleet = mission.fleet
    _, firsts, counts = np.unique(fleet.docks, return_index=True, return_counts=True)
    longest, shortest = np.zeros((2, mission.size), np.int64), np.full((2, mission.size), NEVER)
    robots = 0
    for robot, count in zip(firsts.tolist(), counts.tolist(), strict=True):
        homing = mission.homing(robot)
        ways = np.array([homing.from_dock, homing.to_dock])
        if (homing.from_dock + homing.to_dock).max() <= fleet.longest_sortie:
            np.maximum(longest, ways, out=longest)
            robots += count
        elif not robots:
            np.minimum(shortest, ways, out=shortest)
    out, back = longest if robots else shortest
    return out, back, max(1, robots)
