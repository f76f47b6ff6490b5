"""Plays the controllers through in advance: nothing is seen, and all pays what is expected."""

from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Ints, Records
from robot_gb.base.errors import IllegalMoveError
from robot_gb.base.jit import kernel
from robot_gb.control.dispatcher import Dispatcher
from robot_gb.control.laying_out import Course, Place, lay_out_alone
from robot_gb.control.mission import Mission
from robot_gb.control.plan import Plan
from robot_gb.rewards.belief import Belief
from robot_gb.rewards.daily_totals import fallen_between, running_totals
from robot_gb.rewards.observation import DOCK, LEG, SIGHTING, Observation, joined
from robot_gb.rewards.payment import paid_rounds
from robot_gb_sim.launch_file.building import build_nodes
from robot_gb_sim.launch_file.settings import Launch


def rehearse(launch: Launch, mission: Mission, known: Belief) -> Records:
    """The legs up to the horizon. Their rewards are NaN if nothing is known."""
    nodes = build_nodes(launch.model_copy(update={"belief": None}), mission, known.node)
    (belief := nodes[0].belief).restore(known.snapshot())
    is_blind = not belief.count.any()
    dispatcher, parts = Dispatcher(nodes, _Rehearsal(mission, belief)), []
    while dispatcher.rounds < mission.horizon:
        if observation := dispatcher.step():
            parts.append(observation.legs)
    legs = _whole_stays(joined(parts, LEG))
    legs["reward"][is_blind & (legs["state"] < DOCK)] = np.nan
    return legs


class _Expected(NamedTuple):
    means: Floats
    bottom: float
    piles_up: bool
    lying: Floats
    paid_until: Ints
    by_hour: Floats
    """The running totals of each node's dirt over a day. Empty where the means hold all day."""
    hour: float
    """In rounds."""
    begin: float
    """The hours from midnight until the plan begins."""

    @classmethod
    def of(cls, mission: Mission, belief: Belief) -> "_Expected":
        knowledge, means = belief.knowledge, _expected_means(belief)
        lying = np.nan_to_num(knowledge.stock(np.arange(mission.size), 0))
        terms = means, belief.low, bool(mission.model.words.stock)
        if not (hours := knowledge.hours()):
            return cls(*terms, lying, np.zeros(mission.size, np.int64), np.zeros((0, 0)), 1.0, 0.0)
        (is_known, falls), (seen, last_seen) = hours.means(), knowledge.last_stock()
        by_hour = running_totals(np.where(is_known, falls.clip(0), hours.rounds * means[:, None]))
        return cls(*terms, seen.copy(), last_seen.copy(), by_hour, hours.rounds, hours.begin)


class _Rehearsal:
    def __init__(self, mission: Mission, belief: Belief) -> None:
        self.course = Course.of(mission, np.zeros(0, np.int64), whole_stays=True)
        self._expected = _Expected.of(mission, belief)

    def lay_out(self, plan: Plan, place: Place, legs: Records) -> tuple[int, Place]:
        order = plan.nodes, plan.rounds, plan.state
        count, after = lay_out_alone(self.course, order, place, legs)
        if not count:
            raise IllegalMoveError("planned a move to a node that is no neighbour")
        return count, after

    def draw(self, legs: Records) -> Observation:
        _pay(self._expected, legs)
        return Observation(legs, np.empty(0, SIGHTING))


@kernel
def _pay(expected: _Expected, legs: Records) -> None:
    means, bottom, piles_up, lying, paid_until, by_hour, hour, begin = expected
    for leg in legs:
        leg["sightings"], leg["reward"] = 0, 0.0
        if leg["state"] >= DOCK:
            continue
        node, rounds, end = leg["node"], leg["rounds"], leg["round"] + leg["rounds"] - 1
        # What piles up is paid for all the rounds since the last visit.
        paid = paid_rounds(paid_until, node, end - paid_until[node] if piles_up else rounds, end)
        if piles_up:
            fallen, now = paid * means[node], begin + end / hour
            if len(by_hour):
                fallen = fallen_between(by_hour, node, now - paid / hour, now)
            leg["reward"], lying[node] = lying[node] + fallen, 0.0
        else:
            leg["reward"] = paid * (means[node] - bottom) + (leg["travel"] + rounds) * bottom


def _expected_means(belief: Belief) -> Floats:
    """In the user's units. Each is drawn to the average, or a lucky sample would be promised."""
    seen = belief.count > 0
    if not seen.any():
        return np.full(len(seen), belief.low + belief.span / 2)
    average, variance = belief.mean[seen].mean(), belief.mean[seen].var()
    noise = np.nan_to_num(belief.noise()) ** 2
    trust = belief.count * variance / (belief.count * variance + noise + 1e-300)
    return np.asarray(belief.low + belief.span * (average + trust * (belief.mean - average)))


def _whole_stays(legs: Records) -> Records:
    """Joins the stays that the dispatcher split."""
    legs = legs[legs["robot"].argsort(kind="stable")]
    marks = legs[["robot", "node", "state"]]
    firsts = np.flatnonzero(np.r_[True, marks[1:] != marks[:-1]])
    whole = legs[firsts]
    for name in "rounds", "reward":
        whole[name] = np.add.reduceat(legs[name], firsts)
    whole["charge"] = legs["charge"][np.r_[firsts[1:] - 1, -1]]
    return whole[whole["round"].argsort(kind="stable")]
