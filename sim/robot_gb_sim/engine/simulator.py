"""Drives plans through the true world, and reports what the sensor detected."""

from collections.abc import Iterator

import numpy as np

from robot_gb.base.arrays import Records
from robot_gb.base.errors import IllegalMoveError
from robot_gb.base.jit import unchecked
from robot_gb.base.seeds import Stream
from robot_gb.control.laying_out import FAR, Course, Place, lay_out_alone
from robot_gb.control.node import ControllerNode
from robot_gb.control.plan import Plan
from robot_gb.graph.edges import Edges
from robot_gb.rewards.observation import DOCK, LEG, SIGHTING, Observation
from robot_gb.runs.totals import Scorer
from robot_gb_sim.engine.scenario import Scenario
from robot_gb_sim.truth.drive import Senses, Solo, Task, Terms, hold
from robot_gb_sim.truth.halves import truth_of

_BUFFER_RECORDS = 1 << 15
_NO_ORDER = np.zeros(0, np.int64), np.zeros(0, np.int64), 0
_NOWHERE = 0, 0, 0.0


class Simulator:
    """Runs the scenario's reward model.

    `execute` lays a lone robot's plan out and draws it, in one step. A team's plans go through
    `lay_out`, and their legs then through `draw`, in the order of their rounds.
    """

    def __init__(self, scenario: Scenario) -> None:
        mission, seed = scenario.mission, scenario.launch.seed
        robots = mission.fleet.count
        terms = Terms(scenario.schedule, scenario.switch_costs, seed, robots, scenario.stock)
        truth = truth_of(scenario.model, terms)
        self.regrets: Scorer = truth.regrets
        """Give it every leg once, in order."""
        self._facts, self._complete, self._world = truth.facts, truth.complete, mission.world
        self._solo_kernel = truth.solo_kernel
        self._view_sizes = np.diff(mission.detection.indptr)
        self._widest_view = int(self._view_sizes.max())
        self.course = Course.of(mission, truth.breaks, truth.whole_stays)
        self.node, self.rounds, self._level = scenario.start, 0, self.course.battery
        senses = Senses(
            Edges.of(mission.detection),
            mission.detection.data,
            int(Stream.SENSING.generator(seed).integers(2**63)),
            float(truth.bottom),
            np.zeros(mission.size * (robots > 1), np.int64),
        )
        self._senses, self._rules = senses, hold((self.course, senses))
        self._legs_used, self._sightings_used = self._renew_buffers()
        example = self._facts, self._task, _NO_ORDER, _NOWHERE, (0, 0, 0), 0
        self._drive = unchecked(truth.kernel, *example, variant=scenario.schedule.values.dtype)

    def execute(self, plan: Plan, until: int) -> Observation | None:
        """Drive the plan's first legs, up to round `until` or as many as fit a batch.

        A leg is never split. One that ends later is driven only if no swap could cut it short,
        as a move or a stay at the dock. None if not even the first is driven.
        """
        legs, sightings = self._legs_used, self._sightings_used
        if legs == _BUFFER_RECORDS or sightings >= _BUFFER_RECORDS:
            legs, sightings = self._renew_buffers()
        self._legs_used, self._sightings_used, (self.node, self.rounds, self._level) = self._drive(
            self._facts,
            self._task,
            (plan.nodes, plan.rounds, plan.state),
            (self.node, self.rounds, self._level),
            (legs, legs, sightings),
            until,
        )
        if self._legs_used == legs:
            self._refuse_if_illegal(plan, until)
            return None
        return self._observed(self._task.legs[legs : self._legs_used], sightings)

    def can_execute_many(self, node: ControllerNode) -> bool:
        return bool(self._solo_kernel and node.belief.knowledge.plain_sums and not node.is_timed)

    def execute_many(self, node: ControllerNode, until: int) -> Iterator[Observation]:
        """Drive a lone robot's plans as `execute` would, and yield their legs in batches.

        The kernel adds each leg to the robot's knowledge as it is drawn, so a plan needs no
        observation of its own. That counts for a controller that plans every round.
        """
        next_plan, arrived = node.next_plan, node.note_arrival
        sums, kernel = node.belief.knowledge.plain_sums, self._solo_kernel
        assert sums
        assert kernel
        while (now := self.rounds) < until:
            self._renew_buffers()
            progress, (_, legs, sightings) = np.array([self.node, now, 0, 0]), self._task
            run = hold(
                (self._facts, Solo(self.course, self._senses, legs, sightings, sums, progress))
            )
            drive = unchecked(kernel, run, *_NO_ORDER[:2], until)
            while now < until:
                plan, before = next_plan(), now
                here, now = drive(run, plan.nodes, plan.rounds, until)
                if now == before:  # the buffers are full, or the leg cannot be driven
                    break
                arrived(here, now)
            self.node, self.rounds, self._legs_used, self._sightings_used = progress.tolist()
            if not self._legs_used:
                self._refuse_if_illegal(plan, until)
                return
            yield self._observed(legs[: self._legs_used], 0)

    def preview(self, plan: Plan) -> Observation | None:
        """What `execute` will give for the plan's first leg. Nothing changes.

        None if it has no need to wait, as under a model whose every round is a leg.
        """
        if self.course.longest == 1 or plan.state >= DOCK:
            return None
        place = self.node, self.rounds, self._level
        _, (_, end, _) = self.lay_out(plan, place, np.empty(1, LEG))
        observation = self.execute(plan, end)
        self.node, self.rounds, self._level = place
        return observation

    def lay_out(self, plan: Plan, place: Place, legs: Records) -> tuple[int, Place]:
        """Fill `legs` from the plan. Returns how many there are, and where the robot then is."""
        count, after = lay_out_alone(
            self.course, (plan.nodes, plan.rounds, plan.state), place, legs
        )
        if not count:
            raise self._illegal_move(place[0], int(plan.nodes[0]))
        return count, after

    def draw(self, legs: Records) -> Observation:
        """Fill in what these legs, which are in order of round and robot, earn and observe."""
        first = self._sightings_used
        if first + len(legs) * self._widest_view > len(self._task.sightings):
            _, first = self._renew_buffers(int(self._view_sizes[legs["node"]].sum()))
        task = Task(self._rules, legs, self._task.sightings)
        used = 0, len(legs), first
        _, self._sightings_used, _ = self._drive(self._facts, task, _NO_ORDER, _NOWHERE, used, FAR)
        return self._observed(legs, first)

    def _observed(self, legs: Records, first_sighting: int) -> Observation:
        observation = Observation(legs, self._task.sightings[first_sighting : self._sightings_used])
        if self._complete:
            self._complete(observation)
        return observation

    def _renew_buffers(self, least_sightings: int = 0) -> tuple[int, int]:
        # Observations are views of these, so they are filled once and never written over.
        room = max(least_sightings, 2 * _BUFFER_RECORDS + self._widest_view)
        self._task = Task(self._rules, np.empty(_BUFFER_RECORDS, LEG), np.empty(room, SIGHTING))
        self._legs_used = self._sightings_used = 0
        return 0, 0

    def _refuse_if_illegal(self, plan: Plan, until: int) -> None:
        """For a plan of which nothing was driven."""
        if self.rounds < until:
            self.lay_out(plan, (self.node, self.rounds, self._level), np.empty(1, LEG))

    def _illegal_move(self, here: int, target: int) -> IllegalMoveError:
        ids = self._world.ids
        if not 0 <= target < len(ids):
            return IllegalMoveError(f"planned node {target}, but indices are 0 to {len(ids) - 1}")
        return IllegalMoveError(
            f"planned an illegal move, from node {ids[here]} to {ids[target]}, which is no "
            "neighbour; use mission.route to get there"
        )
