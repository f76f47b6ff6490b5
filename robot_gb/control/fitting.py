"""How much of a plan fits into the time that a robot has, when moves take several rounds."""

import numpy as np

from robot_gb.base.arrays import Ints, read_only
from robot_gb.base.jit import kernel, unchecked
from robot_gb.control.mission import Mission
from robot_gb.control.plan import Plan
from robot_gb.graph.edges import NO_EDGE, Edges, find_edge
from robot_gb.rewards.belief import Belief

NO_DOCK = read_only(np.zeros(0, np.int64))


def fitted(
    plan: Plan, mission: Mission, belief: Belief, to_dock: Ints, limits: tuple[int, int]
) -> Plan:
    """The start of a plan that keeps to two limits. It may be empty.

    No move begins after the first round of `limits`, and no stay goes on. By the end of the second
    the robot must be able to reach its dock, if it has one, which takes `to_dock` rounds.
    """
    order, place = (plan.nodes, plan.rounds), (belief.node, belief.rounds)
    facts = mission.edges, mission.move_rounds, to_dock, order, place, *limits
    legs, stay = unchecked(_fit, *facts)(*facts)
    if legs == len(plan.nodes) and stay == plan.rounds.item(-1):
        return plan
    rounds = plan.rounds[:legs].copy()
    rounds[-1:] = stay
    return Plan(plan.nodes[:legs], rounds, plan.notes).in_state(plan.state)


@kernel
def _fit(
    moves: Edges,
    move_rounds: Ints,
    to_dock: Ints,
    plan: tuple[Ints, Ints],
    place: tuple[int, int],
    last_start: int,
    deadline: int,
) -> tuple[int, int]:
    """How many legs fit, and the rounds of the last of them."""
    (nodes, stays), (here, now), stay = plan, place, 0
    for index in range(len(nodes)):
        node, arrival = nodes[index], now + 1
        if now >= last_start:
            return index, stay
        if node != here:
            edge = find_edge(moves, here, node)
            if edge == NO_EDGE:
                return (index, stay) if index else (1, 1)  # for whoever drives it to refuse
            arrival = now + move_rounds[edge]
        latest = deadline - to_dock[node] if len(to_dock) else deadline
        if arrival > latest:
            return index, stay
        stay = min(stays[index], min(latest, max(arrival, last_start)) - arrival + 1)
        if stay < stays[index]:
            return index + 1, stay
        here, now = node, arrival + stay - 1
    return len(nodes), stay
