"""Plans the next two laps by the timetable, as an order of sections of the lap.

Roaming shuffles the order of the whole floor, and that costs dirt for a lap or two after a rush.
An itinerary leaves the lap for the rooms that need it, and takes it up again where it left off.
"""

import numpy as np

from robot_gb import Belief, Mission
from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.jit import kernel
from robot_gb.rewards.daily_totals import fallen_between, running_totals
from robot_gb.rewards.hours import HOURS, Hours
from robot_gb_controllers.patrol.dirt import OVERDUE
from robot_gb_controllers.patrol.ordering import Prospect, improve
from robot_gb_controllers.patrol.sections import Sections, bounds_for
from robot_gb_controllers.roads import QuickestWays, is_two_way, move_times
from robot_gb_controllers.sweep.bookings import has_sorties
from robot_gb_controllers.sweep.circuit import Circuit

_LAPS_AHEAD, _STEPS_AHEAD = 2, 48
_PLANS_A_LAP, _SHORTEST_PLAN = 24, 32
_MOST_PASSES = 512
_DETOUR = 0.5  # of the mean way between two sections
_SHARPNESS = 2.0  # above 1, since a rush begins and ends more suddenly than its hours show
_MOST_REPEATS = 1.2  # the lap's moves for each node; sections that cross are judged wrongly


class Itinerary:
    """Each route is the start of the order, which is then improved anew."""

    def __init__(self, mission: Mission, hours: Hours) -> None:
        self._mission, self._hours, self._circuit = mission, hours, Circuit.of(mission)
        self._ways = QuickestWays(mission.hops, mission.size)
        self._order, self._length, self._end = np.zeros(_MOST_PASSES, np.int64), 0, -1
        self._next_cut, self._has_sections = 0.0, False

    @staticmethod
    def suits(mission: Mission) -> bool:
        """An order knows nothing of team-mates or of rests."""
        if mission.fleet.count > 1 or has_sorties(mission.fleet):
            return False
        is_plain = len(Circuit.of(mission).lap) <= _MOST_REPEATS * mission.size
        return is_plain and is_two_way(move_times(mission))

    def expect(self, falls: Floats, now: int) -> bool:
        """Take in each node's dirt in each hour. False if it is too patchy for sections."""
        if now >= self._next_cut:
            bounds = bounds_for(self._circuit.lap, falls)
            self._has_sections = bounds is not None
            self._next_cut = now + HOURS * self._hours.rounds
            if bounds is not None:
                self._cut(bounds)
        if self._has_sections:
            self._totals = running_totals(_quarters(np.asarray(self._sections.sums @ falls)))
            self._usual_take = self._totals[:, -1].sum() / (HOURS * self._hours.rounds)
        return self._has_sections

    def route(self, belief: Belief, lying: Floats, urgency: Floats) -> Ints:
        """`urgency` is the share of its safe wait that each node has used up."""
        sections, order, here = self._sections, self._order, belief.node
        if here != self._end:
            self._start_from(here)
        lying = sections.sums @ np.maximum(lying, OVERDUE * self._usual_take * (urgency**2) ** 2)
        horizon = float(_LAPS_AHEAD * self._circuit.rounds)
        times = self._hours.at([belief.rounds, belief.rounds + horizon])
        dirt = _left_alone(self._totals, lying, *times)
        prospect = Prospect(self._gaps, sections.rounds, dirt, horizon, self._detour)
        length = improve(prospect, order, self._length, self._mission.rng)
        parts, moves, made = [], 0, 0
        while (
            moves < max(_SHORTEST_PLAN, len(self._circuit.lap) / _PLANS_A_LAP) and made < length - 1
        ):
            made += 1
            nodes = sections.passes[order[made]]
            way = nodes[:1] if here == nodes[0] else self._ways.between(here, nodes[0])
            parts += [way, nodes[1:]]
            here, moves = nodes[-1], moves + len(way) + len(nodes) - 1
        order[: length - made], self._length, self._end = order[made:length], length - made, here
        return np.concatenate(parts)

    def _cut(self, bounds: Ints) -> None:
        self._sections = sections = Sections(self._mission, bounds)
        gaps = np.array([sections.rounds_from(nodes[-1]) for nodes in sections.passes])
        self._gaps, self._detour = np.r_[gaps, gaps[:1]], _DETOUR * gaps.mean()
        self._length, self._end = 0, -1

    def _start_from(self, node: int) -> None:
        """The last row of the gaps stands for a pass that ends where the robot is."""
        self._gaps[-1], self._order[0] = self._sections.rounds_from(node), len(self._gaps) - 1
        if self._length < 2:
            self._order[1], self._length = self._gaps[-1].argmin(), 2


def _quarters(falls: Floats) -> Floats:
    """Shares each hour's dirt among its quarters, with more towards the busier hour beside it."""
    logs, offsets = np.log(falls)[..., None], np.array([-3, -1, 1, 3]) / 8
    beside = np.where(offsets < 0, np.roll(logs, 1, axis=1), np.roll(logs, -1, axis=1))
    shares = np.exp(_SHARPNESS * np.abs(offsets) * (beside - logs))
    return np.reshape(falls[..., None] * shares / shares.sum(axis=2)[..., None], (len(falls), -1))


@kernel
def _left_alone(totals: Floats, lying: Floats, since: float, until: float) -> Floats:
    dirt = np.empty((len(lying), _STEPS_AHEAD + 1))
    for section in range(len(lying)):
        for step in range(_STEPS_AHEAD + 1):
            time = since + (until - since) * step / _STEPS_AHEAD
            dirt[section, step] = lying[section] + fallen_between(totals, section, since, time)
    return dirt
