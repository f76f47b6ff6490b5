"""Plans as stamped positions and observations as clouds, with nothing lost on the way."""

import numpy as np
from scipy.spatial import KDTree

from robot_gb.base.arrays import Floats, Ints, Records
from robot_gb.base.errors import IllegalMoveError, InputError
from robot_gb.base.limits import MAX_NUMBER
from robot_gb.control.plan import Plan
from robot_gb.graph.world import World
from robot_gb.rewards.observation import SIGHTING, Observation, new_legs
from robot_gb.ros.real_run import RealRun

# Lock step has a time of its own. At this rate the longest run still fits a ROS stamp.
ROUND_NANOSECONDS = 1_000_000
MOST_LEGS = 100  # in one path

# A leg is a row with a count of 0 at the robot's node, then a row for each node that it observed.
_FIELDS = ("x", "y", "z", "value", "count", "sum", "sum_of_squares", "rounds")
ROW = np.dtype([(name, "<f8") for name in _FIELDS])


class Codec:
    def __init__(self, world: World) -> None:
        self.positions = np.zeros((world.size, 3))
        if world.points is None:
            self.positions[:, 0] = np.arange(world.size)
        else:
            self.positions[:, :2] = world.points
            _, spot, sharing = np.unique(
                world.points @ (1, 1j), return_inverse=True, return_counts=True
            )
            shared = np.flatnonzero(sharing[spot] > 1)
            self.positions[shared, 2] = 1e-6 * np.arange(len(shared))  # tells them apart
        self._tree = KDTree(self.positions)

    def plan(self, first_stamp: int, stamps: Ints, positions: Floats) -> Plan:
        """The path's own stamp is the rounds so far, and a pose's is the end of its leg."""
        rounds = np.diff(stamps, prepend=first_stamp) // ROUND_NANOSECONDS
        if (rounds < 1).any():
            raise InputError("the route's stamps do not rise; give both nodes ros.lock_step:=true")
        return Plan(self._nodes(positions), rounds)

    def rows(self, observation: Observation) -> Records:
        legs, seen = observation.legs, observation.sightings
        rows = np.zeros(len(legs) + len(seen), ROW)
        is_leg = np.zeros(len(rows), bool)
        is_leg[np.cumsum(legs["sightings"] + 1) - legs["sightings"] - 1] = True
        nodes = np.empty(len(rows), np.int64)
        nodes[is_leg], nodes[~is_leg] = legs["node"], seen["node"]
        rows["x"], rows["y"], rows["z"] = self.positions[nodes].T
        rows["rounds"][is_leg], rows["sum"][is_leg] = legs["rounds"], legs["reward"]
        rows["count"][~is_leg], rows["sum"][~is_leg] = seen["count"], seen["total"]
        rows["sum_of_squares"][~is_leg] = seen["squares"]
        rows["value"] = rows["sum"] / (rows["count"] + rows["rounds"])
        return rows

    def observation(self, rounds_before: int, rows: Records) -> Observation:
        nodes = self._nodes(np.column_stack([rows[axis] for axis in "xyz"]))
        is_leg = rows["count"] == 0
        own, others = rows[is_leg], rows[~is_leg]
        legs = new_legs(node=nodes[is_leg], rounds=own["rounds"], reward=own["sum"])
        seen = np.empty(len(others), SIGHTING)
        legs["round"] = rounds_before + 1 + np.cumsum(legs["rounds"]) - legs["rounds"]
        legs["sightings"] = np.diff(np.flatnonzero(is_leg), append=len(rows)) - 1
        seen["node"], seen["count"] = nodes[~is_leg], others["count"]
        seen["total"], seen["squares"] = others["sum"], others["sum_of_squares"]
        return Observation(legs, seen)

    def _nodes(self, positions: Floats) -> Ints:
        distances, nodes = self._tree.query(np.nan_to_num(positions, nan=MAX_NUMBER))
        if np.any(distances > 1e-4):
            x, y, _ = positions[np.argmax(distances)]
            raise InputError(
                f"the other ROS node names ({x:g}, {y:g}), which is no node of this map; "
                "give both the same launch file and settings"
            )
        return np.asarray(nodes, np.int64)


class Turns:
    """The controller's side: `ask` for some legs, and `hear` what came of them."""

    def __init__(self, run: RealRun) -> None:
        self.run, self.node = run, run.node
        self.codec = Codec(run.node.mission.world)
        self.asked: Plan | None = None
        self._recorder = run.begin(run.node.belief.node)

    def ask(self) -> Plan:
        """The same legs until they are answered."""
        if self.asked is None:
            plan = self.node.next_plan()
            self.asked = Plan(plan.nodes[:MOST_LEGS], plan.rounds[:MOST_LEGS])
            if not 0 <= plan.nodes.min() <= plan.nodes.max() < self.node.mission.size:
                raise IllegalMoveError(self.node.blame("planned a node that the map lacks"))
        return self.asked

    def hear(self, stamp: int, rows: Records) -> bool:
        """Whether this was the answer, and not a repeat of an earlier one."""
        node, asked = self.node, self.asked
        if asked is None or stamp != node.belief.rounds * ROUND_NANOSECONDS:
            return False
        if rows.dtype != ROW or not len(rows) or rows["count"][0]:
            raise InputError(
                "the samples are not in lock step; give both nodes ros.lock_step:=true"
            )
        observation = self.codec.observation(node.belief.rounds, rows)
        self._recorder.add(observation)
        # After a restart, the answer is what the robot did while the record was behind.
        driven = Plan(observation.legs["node"], observation.legs["rounds"])
        if _stops(driven) == _stops(asked.between(0, driven.duration)):
            node.observe(observation)
        else:
            node.observe_detour(observation)
        self.asked = None
        return True


def _stops(plan: Plan) -> list[tuple[int, int]]:
    """Each node with the round in which the robot leaves it, however its stay is cut into legs."""
    leaving = np.diff(plan.nodes, append=-1) != 0
    ends = np.cumsum(plan.rounds)[leaving]
    return list(zip(plan.nodes[leaving].tolist(), ends.tolist(), strict=True))
