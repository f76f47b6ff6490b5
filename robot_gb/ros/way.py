"""How much of a plan to hand to a navigator at once."""

import math
from itertools import islice
from typing import NamedTuple

from robot_gb.base.errors import IllegalMoveError
from robot_gb.control.detours import direct_stretch
from robot_gb.control.node import ControllerNode

_FURTHEST = 100  # nodes
GLANCE = 3  # rounds; any longer at one node is parking


class Way(NamedTuple):
    nodes: list[int]
    """The last node of the plan that the robot reached, then the plan's next. In a stay, one."""
    stop: int
    """The index in `nodes` that the robot must not drive past without entering it."""
    stays: bool
    """Whether the plan stays or ends there."""
    parks: bool
    """Whether it stays there for some time."""
    rounds: int
    """How many the whole plan has left."""


def way_ahead(node: ControllerNode, reached: int) -> Way:
    plan, belief, world = node.next_plan(), node.belief, node.mission.world
    first, points = int(plan.nodes[0]), world.points
    assert points is not None
    starts = [at for at in (belief.node, reached) if at == first or first in world.neighbours(at)]
    if not starts:
        fault = f"planned an illegal move, from index {belief.node} to {first}"
        raise IllegalMoveError(node.blame(f"{fault}; use mission.route to get there"))
    start = reached if reached in starts else starts[0]
    if first == start:
        return Way([first], 0, True, bool(plan.rounds[0] > GLANCE), plan.duration)
    nodes = [start, *islice(direct_stretch(world, start, plan), _FURTHEST)]
    moves = len(nodes) - 1
    stays = bool(moves == len(plan.nodes) or plan.rounds[moves - 1] > 1)
    stays = stays or plan.nodes[moves] == nodes[-1]
    sweeping, metres = bool(node.mission.model.words.stock), 0.0
    for index in range(1, len(nodes)):
        metres += math.dist(*points[nodes[index - 1 : index + 1]])
        turned = metres > math.dist(*points[[start, nodes[index]]]) + 1e-3
        # A navigator cuts corners, which will do on the way to a goal but not on a lap or a tour.
        corner = nodes[index - 1]
        if turned and (sweeping or not (stays or belief.visits[corner])):
            return Way(nodes, index - 1, False, False, plan.duration)
    # A lap goes on where its plan ends.
    stays = stays and not (sweeping and plan.rounds[moves - 1] == 1)
    there = plan.rounds[moves - 1 : moves + 1][plan.nodes[moves - 1 : moves + 1] == nodes[-1]]
    return Way(nodes, moves, bool(stays), bool(there.sum() > GLANCE), plan.duration)
