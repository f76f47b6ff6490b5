"""Decides, for one robot after another, whether to sweep, to roam or to follow an itinerary."""

import numpy as np

from robot_gb import Belief, Mission, Plan
from robot_gb.base.arrays import Ints
from robot_gb_controllers.patrol.beam import MOVES_A_SEARCH
from robot_gb_controllers.patrol.dirt import Dirt
from robot_gb_controllers.patrol.forecast import DirtForecast
from robot_gb_controllers.patrol.itinerary import Itinerary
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
_USUAL_RIPENESS = 0.5  # of a floor that is cleaned without rest: a node is halfway through its wait
_LEAST_SPILL = 0.1  # at one node, as a share of the dirt that sweeping leaves on the whole floor


class Planner:
    """One serves a whole team. A *lap* is here the time in which it could sweep the map."""

    def __init__(self, mission: Mission, belief: Belief, max_wait: int | None, daily: bool) -> None:
        self._mission, fleet = mission, mission.fleet
        self._sweeper = sweeper = sweeper_for(mission)(mission, belief)
        circuit, lap = sweeper.circuit, sweeper.cycle()
        self._given_wait, self._max_wait, self._safe_wait = max_wait, 0, 0
        self._usual_laps = _USUAL_WAIT_LAPS_WITH_RESTS if has_sorties(fleet) else _USUAL_WAIT_LAPS
        self._move = circuit.rounds / len(circuit.lap)
        self._moves = _moves_of_a_plan(len(circuit.lap), fleet.count)
        self._rounds = round(self._moves * self._move)
        self._forecast = DirtForecast(mission, belief, lap, daily)
        self._verdict = Verdict(circuit, lap, measures=not has_sorties(fleet))
        self._roaming = Roaming(mission, self._moves, self._move)
        hours = belief.knowledge.hours()
        self._itinerary = Itinerary(mission, hours) if hours and Itinerary.suits(mission) else None
        self._followed: Itinerary | None = None
        self._came_from = belief.team.nodes.copy()
        self._began = self._next_lesson = self._next_survey = self._until = belief.rounds
        self._pays = self._roams = False
        self._free_until = self._next_probe = belief.rounds

    def plan(self, belief: Belief) -> Plan:
        sweeper, bookings = self._sweeper, self._sweeper.bookings
        is_alone = belief.team.size == 1
        if is_alone or bookings.call_the_roll(belief) or belief.rounds >= self._next_survey:
            self._survey(belief)
        if self._roams and (roamed := self._roam(belief)):
            (route, rounds), phase = roamed, "itinerary" if self._followed else "roam"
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
        sure = sweeper.sure_wait(self._mission, len(sweeper.bookings.present))
        self._max_wait = self._given_wait or max(round(self._usual_laps * lap), 2 * sure)
        # In a team, a robot may begin a plan just before the next survey.
        self._next_survey = now + self._rounds
        self._until = now + self._rounds * min(2, belief.team.size)
        self._safe_wait = self._max_wait - sure
        if has_sorties(self._mission.fleet):
            self._safe_wait = max(self._safe_wait, round(_LEAST_SAFE_LAPS * lap))
        if self._followed:
            self._roams = self._may_pause()
            return
        dirt = self._forecast.dirt(belief, last_visit)
        wants_to = self._pays or self._is_worth_leaving_the_lap(dirt, now, lap)
        self._roams = wants_to and self._may_pause()
        if self._roams:
            if has_sorties(self._mission.fleet):
                dirt = _at_working_pace(dirt, now - last_visit)
            self._roaming.survey(now, last_visit, dirt, self._safe_wait)

    def _learn(self, belief: Belief, lap: float) -> None:
        forecast, sweeper, now = self._forecast, self._sweeper, belief.rounds
        forecast.learn(belief, len(sweeper.circuit.lap) / lap)
        self._next_lesson, self._followed = now + _PLANS_A_LESSON * self._rounds, None
        itinerary = self._itinerary
        if itinerary and (falls := forecast.falls()) is not None and itinerary.expect(falls, now):
            self._followed = itinerary
        elif share := forecast.best_share(now, lap):
            self._pays = share * _WASTE_IN_A_RUSH < 1
        else:
            ages = (now - sweeper.bookings.last_visit).clip(0)
            self._pays = self._verdict.roaming_pays(forecast.steady_rates, ages, now, lap)

    def _may_pause(self) -> bool:
        """A lone robot asks for several plans at once, as its visits can only add to the slack."""
        sweeper, until = self._sweeper, self._until
        if until > self._next_probe and self._mission.fleet.count == 1:
            self._next_probe = until + _PLANS_A_LESSON * self._rounds
            if sweeper.may_pause(self._next_probe, self._max_wait):
                self._free_until = self._next_probe
        return until <= self._free_until or sweeper.may_pause(until, self._max_wait)

    def _is_worth_leaving_the_lap(self, dirt: Dirt, now: int, lap: float) -> bool:
        """It takes more than a lap's worth of a node's dirt. In the first lap that is the sign of
        a patch. Later it may be only a busy hour, so it must also be much of the floor's dirt.
        """
        rates, spills = dirt.rates, dirt.spills
        is_large = spills.max() > _LEAST_SPILL * rates.sum() * lap / 2
        return bool((spills / rates).max() > lap and (is_large or now <= self._began + lap))

    def _roam(self, belief: Belief) -> tuple[Ints, Ints] | None:
        """As much of a route as fits the sortie, and its rounds. None if it is better to sweep."""
        sweeper, bookings, fleet = self._sweeper, self._sweeper.bookings, self._mission.fleet
        route, home = self._route(belief), thrifty_end(fleet, belief)
        # Plans of one length end together, and a team's are then played in fewer steps.
        route = bookings.giving_way(belief, route)[: len(route)]
        rounds = bookings.home_in_turn(belief, route, bookings.fitting(belief, route, home), home)
        if not len(rounds):
            # From the dock, the sweep's quickest ways may fit where this does not.
            return None if belief.node == fleet.docks[belief.robot] else (route[:0], rounds)
        if rounds[-1] > self._until and not sweeper.may_pause(int(rounds[-1]), self._max_wait):
            self._roams = False
            return None
        return route[: len(rounds)], rounds

    def _route(self, belief: Belief) -> Ints:
        now, last_visit = belief.rounds, self._sweeper.bookings.last_visit
        if not self._followed:
            return self._roaming.route(int(self._came_from[belief.robot]), belief.node, now)
        lying = self._forecast.lying(belief, last_visit)
        return self._followed.route(belief, lying, (now - last_visit) / self._safe_wait)


def _at_working_pace(dirt: Dirt, ages: Ints) -> Dirt:
    """Paces count the rests too. So after a lap of work nothing would seem worth a turn, and the
    robots would dawdle where they are.
    """
    ripeness = float(dirt.paces @ np.maximum(ages, 1.0)) / len(ages)
    return dirt._replace(paces=dirt.paces * max(1.0, _USUAL_RIPENESS / ripeness))


def _moves_of_a_plan(lap: int, robots: int) -> int:
    """For a lap of so many moves."""
    moves = lap // (_PLANS_A_LAP * robots)
    if robots > 1:
        # Longer plans claim more ground, which keeps the robots apart.
        return min(max(moves, 2 * MOVES_A_SEARCH), 1 + lap // (_FEWEST_PLANS_A_LAP * robots))
    if moves <= _SHORTEST_PLAN:
        return _SHORTEST_PLAN
    return MOVES_A_SEARCH * round(moves / MOVES_A_SEARCH)
