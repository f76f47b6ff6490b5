"""Decides, for one robot after another, whether to roam or to sweep."""

from robot_gb import Belief, Mission, Plan
from robot_gb.base.arrays import Ints
from robot_gb_controllers.patrol.beam import MOVES_A_SEARCH
from robot_gb_controllers.patrol.dirt import Dirt
from robot_gb_controllers.patrol.forecast import DirtForecast
from robot_gb_controllers.patrol.roaming import Roaming
from robot_gb_controllers.patrol.verdict import Verdict
from robot_gb_controllers.sweep import sweeper_for
from robot_gb_controllers.sweep.bookings import has_sorties
from robot_gb_controllers.sweep.recharging import thrifty_end

_USUAL_WAIT_LAPS, _USUAL_WAIT_LAPS_WITH_RESTS = 10, 5
_LEAST_SAFE_LAPS = 3  # with sorties; a shorter wait is better kept by sweeping than by hurrying
# A survey takes a pass over the map, and serves for a fixed share of a lap. So the work for each
# robot and round is constant.
_PLANS_A_LAP, _FEWEST_PLANS_A_LAP, _SHORTEST_PLAN = 48, 4, 12
_PLANS_A_LESSON = 8
# Roaming leaves about this many times the dirt of free travel. A rush is too short to measure it.
_WASTE_IN_A_RUSH = 1.2
_LEAST_SPILL = 0.1  # at one node, as a share of the dirt that sweeping leaves on the whole floor


class Planner:
    """One serves a whole team. A *lap* is here the time in which it could sweep the map."""

    def __init__(self, mission: Mission, belief: Belief, max_wait: int | None, daily: bool) -> None:
        self._mission, fleet = mission, mission.fleet
        self._sweeper = sweeper = sweeper_for(mission)(mission, belief)
        circuit, lap = sweeper.circuit, sweeper.cycle()
        self._given_wait, self._max_wait = max_wait, 0
        self._usual_laps = _USUAL_WAIT_LAPS_WITH_RESTS if has_sorties(fleet) else _USUAL_WAIT_LAPS
        self._move = circuit.rounds / len(circuit.lap)
        self._moves = _moves_of_a_plan(len(circuit.lap), fleet.count)
        self._rounds = round(self._moves * self._move)
        self._forecast = DirtForecast(mission, belief, lap, daily)
        self._verdict = Verdict(circuit, lap, measures=not has_sorties(fleet))
        self._roaming = Roaming(mission, self._moves, self._move)
        self._came_from = belief.team.nodes.copy()
        self._began = self._next_lesson = self._next_survey = self._until = belief.rounds
        self._pays = self._roams = False

    def plan(self, belief: Belief) -> Plan:
        sweeper, bookings = self._sweeper, self._sweeper.bookings
        is_alone = belief.team.size == 1
        if is_alone or bookings.call_the_roll(belief) or belief.rounds >= self._next_survey:
            self._survey(belief)
        if self._roams and (roamed := self._roam(belief)):
            (route, rounds), phase = roamed, "roam"
            sweeper.pause()
        else:
            route, rounds, phase = sweeper.route(belief, self._moves, self._max_wait), None, "sweep"
        self._came_from[belief.robot] = route[-2] if len(route) > 1 else belief.node
        return bookings.book(belief, route, {"phase": phase}, rounds)

    def _survey(self, belief: Belief) -> None:
        sweeper, now = self._sweeper, belief.rounds
        sweeper.bookings.catch_up(belief)
        last_visit, lap = sweeper.bookings.last_visit, sweeper.cycle()
        if now >= self._next_lesson:
            self._learn(belief, lap)
        dirt = self._forecast.dirt(belief, last_visit)
        sure = sweeper.sure_wait(self._mission, len(sweeper.bookings.present))
        self._max_wait = self._given_wait or max(round(self._usual_laps * lap), 2 * sure)
        # In a team, a robot may begin a plan just before the next survey.
        self._next_survey = now + self._rounds
        self._until = now + self._rounds * min(2, belief.team.size)
        wants_to = self._pays or self._is_worth_leaving_the_lap(dirt, now, lap)
        self._roams = wants_to and sweeper.may_pause(self._until, self._max_wait)
        if self._roams:
            safe_wait = self._max_wait - sure
            if has_sorties(self._mission.fleet):
                safe_wait = max(safe_wait, round(_LEAST_SAFE_LAPS * lap))
            self._roaming.survey(now, last_visit, dirt, safe_wait)

    def _learn(self, belief: Belief, lap: float) -> None:
        forecast, sweeper, now = self._forecast, self._sweeper, belief.rounds
        forecast.learn(belief, len(sweeper.circuit.lap) / lap)
        if share := forecast.best_share(now, lap):
            self._pays = share * _WASTE_IN_A_RUSH < 1
        else:
            ages = (now - sweeper.bookings.last_visit).clip(0)
            self._pays = self._verdict.roaming_pays(forecast.steady_rates, ages, now, lap)
        self._next_lesson = now + _PLANS_A_LESSON * self._rounds

    def _is_worth_leaving_the_lap(self, dirt: Dirt, now: int, lap: float) -> bool:
        """It takes more than a lap's worth of a node's dirt. In the first lap that is the sign of
        a patch. Later it may be only a busy hour, so it must also be much of the floor's dirt.
        """
        rates, spills = dirt.rates, dirt.spills
        is_large = spills.max() > _LEAST_SPILL * rates.sum() * lap / 2
        return bool((spills / rates).max() > lap and (is_large or now <= self._began + lap))

    def _roam(self, belief: Belief) -> tuple[Ints, Ints] | None:
        """As much of a route as fits the sortie, and its rounds. None if it is better to sweep."""
        sweeper, fleet = self._sweeper, self._mission.fleet
        route = self._roaming.route(int(self._came_from[belief.robot]), belief.node, belief.rounds)
        rounds = sweeper.bookings.fitting(belief, route, thrifty_end(fleet, belief))
        if not len(rounds):
            # From the dock, the sweep's quickest ways may fit where this does not.
            return None if belief.node == fleet.docks[belief.robot] else (route[:0], rounds)
        if rounds[-1] > self._until and not sweeper.may_pause(int(rounds[-1]), self._max_wait):
            self._roams = False
            return None
        return route[: len(rounds)], rounds


def _moves_of_a_plan(lap: int, robots: int) -> int:
    """For a lap of so many moves."""
    moves = lap // (_PLANS_A_LAP * robots)
    if robots > 1:
        # Longer plans claim more ground, which keeps the robots apart.
        return min(max(moves, 2 * MOVES_A_SEARCH), 1 + lap // (_FEWEST_PLANS_A_LAP * robots))
    if moves <= _SHORTEST_PLAN:
        return _SHORTEST_PLAN
    return MOVES_A_SEARCH * round(moves / MOVES_A_SEARCH)
