"""A team that never rests."""

from collections import Counter

import numpy as np
from scipy.optimize import linear_sum_assignment

from robot_gb import Belief, Mission
from robot_gb.base.arrays import Ints
from robot_gb_controllers.roads import arrivals, is_two_way, move_times
from robot_gb_controllers.sweep.circuit import Circuit
from robot_gb_controllers.sweep.sweeper import Sweeper, farthest

# These bound the offsets tried: times the robots, and times the lap's moves.
_MOST_POINTS, _MOST_MOVES = 256, 50_000
_LONGEST_QUEUE = 16  # robots that stand together leave a round apart, up to so many


class Formation(Sweeper):
    """The robots follow one lap at even intervals, and spread out anew when one is lost."""

    def __init__(self, mission: Mission, belief: Belief) -> None:
        super().__init__(mission, belief)
        self._directions = [self.circuit]
        if is_two_way(move_times(mission)):
            self._directions.append(Circuit.along(mission, self.circuit.lap[::-1]))
        self._places: dict[int, int] = {}
        self._phases: dict[int, Ints] = {}
        self._delays: dict[int, int] = {}

    @classmethod
    def sure_wait(cls, mission: Mission, robots: int) -> int:
        taking_places = farthest(mission) + 2 * int(mission.move_rounds.max(initial=1))
        return (
            -(-Circuit.of(mission).rounds // robots)
            + taking_places
            + min(robots, _LONGEST_QUEUE)
            - 1
        )

    def route(self, belief: Belief, moves: int, max_wait: int | None = None) -> Ints:
        self.bookings.call_the_roll(belief)
        if list(self._phases) != self.bookings.present.tolist():
            self._spread_out(belief)
        robot, circuit, way = belief.robot, self.circuit, np.zeros(0, np.int64)
        if robot not in self._places:
            queuing = np.full(self._delays[robot], belief.node)
            reached = belief.rounds + len(queuing) + self._rounds_from(belief.node)
            (place,), (round,) = circuit.meetings(reached, self._phases[robot])
            node, self._places[robot] = circuit.lap[place], int(place)
            early = int(round - reached[node])
            way = np.r_[queuing, self._ways.between(belief.node, node), np.full(early, node)]
        self._places[robot] += moves
        return np.concatenate([way, circuit.after(self._places[robot] - moves, moves)])

    def pause(self) -> None:
        self._phases = {}

    def _spread_out(self, belief: Belief) -> None:
        """Choose points that go round the lap, and a robot for each, to keep waits short."""
        robots, now = self.bookings.present.tolist(), belief.rounds
        count, starts = len(robots), self._queue_up(belief, robots)
        tried = max(1, min(_MOST_POINTS // count, _MOST_MOVES // len(self.circuit.lap)))
        gap = self.circuit.rounds / count
        offsets = gap * (np.arange(tried)[:, None] / tried + np.arange(count))
        phases = offsets.astype(np.int64) - now
        # For each direction and offset: the places and rounds at which each robot meets each point.
        meetings = np.empty((len(self._directions), tried, 2, count, count), np.int64)
        for index, (node, round) in enumerate(starts):
            reached = round + self._rounds_from(node)
            for direction, circuit in enumerate(self._directions):
                meetings[direction, :, :, index] = np.stack(circuit.meetings(reached, phases), 1)
        least = np.inf
        for direction, trial in np.ndindex(meetings.shape[:2]):
            circuit, met = self._directions[direction], meetings[direction, trial]
            rows, points = linear_sum_assignment((met[1] - now) ** 2.0)
            if (cost := self._rehearse(circuit, starts, met[:, rows, points])) < least:
                least, self.circuit = cost, circuit
                self._phases = dict(zip(robots, phases[trial, points, None], strict=True))
        self._places = {}

    def _queue_up(self, belief: Belief, robots: list[int]) -> list[tuple[int, int]]:
        """Where each robot sets out, and after which round."""
        starts, queues = [], Counter[tuple[int, int]]()
        for robot in robots:
            node, round = free = self.bookings.free(belief, robot)
            self._delays[robot] = queues[free] % _LONGEST_QUEUE
            queues[free] += 1
            starts.append((node, round + self._delays[robot]))
        return starts

    def _rehearse(self, circuit: Circuit, starts: list[tuple[int, int]], met: Ints) -> float:
        """The idleness that taking these places adds to that of the formation.

        After an earlier run, the longest waits count instead.
        """
        lap, gap, mission = circuit.lap, circuit.rounds / len(starts), self._mission
        end = max(round for _, round in starts) + self.sure_wait(mission, len(starts))
        nodes, rounds = [np.arange(mission.size)], [self.bookings.last_visit]
        for (node, free), place, round in zip(starts, *met, strict=True):
            way = self._ways.between(node, lap[place])
            onward = circuit.after(place, circuit.moves_within(place, end - round))
            nodes += [way, onward]
            rounds += [
                free + arrivals(mission, node, way),
                round + arrivals(mission, lap[place], onward),
            ]
        visited, times = np.concatenate(nodes), np.concatenate(rounds)
        if self._is_chained:  # the next run begins afresh, so what this one leaves waits longer
            times[times > mission.horizon] = mission.horizon + self.sure_wait(mission, len(starts))
        order = np.lexsort((times, visited))
        waits = np.diff(times[order])[np.diff(visited[order]) == 0]
        if self._is_chained:  # or each run could pass over the same few nodes
            return float(((waits / gap) ** 8).sum())
        return float((waits - gap) @ waits / 2)
