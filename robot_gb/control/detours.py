"""What becomes of plans when a real robot leaves its route, or finds a place closed."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from robot_gb.base.arrays import frozen_csr, row_of_entries
from robot_gb.control.controller import Controller
from robot_gb.control.mission import Mission
from robot_gb.control.plan import Plan
from robot_gb.graph.world import World
from robot_gb.rewards.belief import Belief
from robot_gb.rewards.observation import LOST


def direct_stretch(world: World, here: int, plan: Plan) -> Iterator[int]:
    """The plan's nodes up to its goal: the first stay, or where it starts to double back.

    A route ends at its goal. A tour has many, since heading for its end would skip the rest.
    """
    behind: set[int] = set()
    for index in range(len(plan.nodes)):
        node, beside = int(plan.nodes[index]), world.neighbours(here).tolist()
        if node in behind or node not in beside:
            return
        yield node
        if plan.rounds[index] > 1:
            return
        behind.update(beside, (here,))
        here = node


def end_of_route(world: World, plan: Plan) -> int:
    """The index of the plan's goal, if all before it is only the way there. Otherwise 0."""
    nodes = plan.nodes
    if plan.rounds[0] > 1:
        return 0
    last = len(list(direct_stretch(world, int(nodes[0]), plan.between(1, plan.duration))))
    stays = last + 1 == len(nodes) or plan.rounds[last] > 1 or nodes[last + 1] == nodes[last]
    return last if stays else 0


class OpenPart:
    """The places that the robot can reach and leave again without entering a closed one.

    A controller is given this as its whole map, so none waits for ever for a closed place.
    """

    def __init__(self, whole: Mission, belief: Belief, closed: Collection[int]) -> None:
        from scipy.sparse.csgraph import connected_components

        here, fleet = belief.node, whole.fleet
        usable = np.ones(whole.size, bool)
        usable[list(closed)] = False
        usable[here] = True
        nodes, moves = np.flatnonzero(usable).astype(np.int32), whole.world.moves
        _, parts = connected_components(moves[nodes][:, nodes], connection="strong")
        self.nodes = nodes = nodes[parts == parts[np.searchsorted(nodes, here)]]
        self.index = np.full(whole.size, -1)
        self.index[nodes] = np.arange(len(nodes))
        self._home = int(self.index[here])
        inside = (self.index[row_of_entries(moves)] >= 0) & (self.index[moves.indices] >= 0)
        chances = whole.detection[nodes][:, nodes].sorted_indices()
        self.mission = replace(
            whole,
            world=whole.world.part(nodes),
            detection=frozen_csr(chances.data, chances.indices, chances.indptr),
            switch_costs=whole.switch_costs[inside],
            fleet=replace(fleet, docks=self._near(fleet.docks), starts=self._near(fleet.starts)),
        )

    def route(self, belief: Belief, goal: int) -> list[int]:
        start, end = int(self.index[belief.node]), int(self.index[goal])
        path = self.mission.ossp.route(start, end, belief.mean[self.nodes], belief.top_mean)
        return list(self.nodes[path].tolist())

    def plans(
        self, controller: Controller, rng: np.random.Generator, whole: Belief
    ) -> Iterator[Plan]:
        """The controller's plans for this part, in the whole map's indices."""
        while len(self.nodes) == 1:
            yield Plan.stay(whole.node)
        belief = self.mission.new_belief(0)
        belief.robot = whole.robot
        # Robots with the same part share their memory, and no others: their indices differ.
        belief.team.shared = whole.team.shared.setdefault((OpenPart, self.nodes.tobytes()), {})
        self._copy(whole, belief)
        for plan in controller.plans(self.mission.with_rng(rng), belief):
            notes = {key: self._renumbered(note) for key, note in (plan.notes or {}).items()}
            yield Plan(self.nodes[plan.nodes], plan.rounds, notes).in_state(plan.state)
            self._copy(whole, belief)

    def _copy(self, whole: Belief, part: Belief) -> None:
        arrays = dict(whole.snapshot())
        del arrays["place"]
        place = np.array([self.index[whole.node], whole.rounds])
        part.restore({key: arrays[key][..., self.nodes] for key in arrays} | {"place": place})
        part.charge, part.deadline, ours, theirs = (
            whole.charge,
            whole.deadline,
            part.team,
            whole.team,
        )
        ours.nodes[:], ours.goals[:] = self._near(theirs.nodes), self._near(theirs.goals)
        ours.states[:] = np.where(self.index[theirs.nodes] < 0, LOST, theirs.states)

    def _near(self, nodes: Iterable[int]) -> tuple[int, ...]:
        """Their indices in this part. One outside it becomes where the robot was at first."""
        return tuple(
            int(self.index[node]) if self.index[node] >= 0 else self._home for node in nodes
        )

    def _renumbered(self, note: Any) -> Any:
        is_nodes = isinstance(note, int | list | tuple | np.ndarray | np.integer)
        if is_nodes and np.asarray(note).dtype.kind in "iu":
            return self.nodes.take(note, mode="clip")
        return note
