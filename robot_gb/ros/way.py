"""How much of a plan to hand to a navigator at once."""

import math
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Ints
from robot_gb.base.errors import IllegalMoveError
from robot_gb.control.detours import direct_stretch
from robot_gb.control.mission import Mission
from robot_gb.control.node import ControllerNode
from robot_gb.control.plan import Plan
from robot_gb.rewards.observation import WORK

_FURTHEST = 100  # nodes
_NOWHERE = np.zeros(0, np.int64)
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
    state: int = WORK
    planned: Ints = _NOWHERE
    """All the nodes of the plan."""

    @property
    def next_up(self) -> int:
        return self.nodes[min(1, self.stop)]


def way_ahead(node: ControllerNode, reached: int) -> Way:
    plan = node.next_plan()
    return _way_along(plan, node, reached)._replace(state=plan.state, planned=plan.nodes)


def _way_along(plan: Plan, node: ControllerNode, reached: int) -> Way:
    belief, world = node.belief, node.mission.world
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
    onward = [] if stays else plan.nodes[moves : moves + 1].tolist()
    return Way(nodes + onward, moves, bool(stays), bool(there.sum() > GLANCE), plan.duration)


def planned_rounds(mission: Mission, nodes: list[int]) -> int:
    """What the moves along these nodes take by the stated speed."""
    moves = mission.world.moves
    edges = (
        moves.indptr[a] + mission.world.neighbours(a).searchsorted(b) for a, b in pairwise(nodes)
    )
    return int(mission.move_rounds.take(list(edges), mode="clip").sum()) if nodes[1:] else 0
