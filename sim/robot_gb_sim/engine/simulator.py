"""Drives plans through the true world, and reports what the sensor detected."""

import numpy as np

from robot_gb.base.arrays import Records
from robot_gb.base.errors import IllegalMoveError
from robot_gb.base.held import hold
from robot_gb.base.jit import unchecked
from robot_gb.base.seeds import Stream
from robot_gb.control.plan import Plan
from robot_gb.control.timetable import FAR, Course, Place, lay_out_alone
from robot_gb.graph.edges import Edges
from robot_gb.rewards.observation import DOCK, LEG, SIGHTING, Observation
from robot_gb.runs.totals import Scorer
from robot_gb_sim.engine.scenario import Scenario
from robot_gb_sim.truth.drive import Senses, Task, Terms
from robot_gb_sim.truth.halves import truth_of

_BUFFER_RECORDS = 1 << 15
_NO_PLAN = Plan(())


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
        self._rules = hold((self.course, senses))
        self._legs_used, self._sightings_used = self._renew_buffers()
        example = (_NO_PLAN.nodes, _NO_PLAN.rounds, 0), (0, 0, 0.0), (0, 0, 0), 0
        self._drive = unchecked(
            truth.kernel, self._facts, self._task, *example, variant=scenario.schedule.values.dtype
        )

    def execute(self, plan: Plan, until: int) -> Observation | None:
        """Drive the plan's first legs, up to round `until` or as many as fit a batch.

        A leg is never split. One that ends later is driven only if no swap could cut it short,
        as a move or a stay at the dock. None if not even the first is driven.
        """
        first_leg, first_sighting = self._legs_used, self._sightings_used
        if first_leg == _BUFFER_RECORDS or first_sighting >= _BUFFER_RECORDS:
            first_leg, first_sighting = self._renew_buffers()
        self._legs_used, self._sightings_used, (self.node, self.rounds, self._level) = self._drive(
            self._facts,
            self._task,
            (plan.nodes, plan.rounds, plan.state),
            (self.node, self.rounds, self._level),
            (first_leg, first_leg, first_sighting),
            until,
        )
        if self._legs_used > first_leg:
            _, legs, sightings = self._task
            observation = Observation(
                legs[first_leg : self._legs_used], sightings[first_sighting : self._sightings_used]
            )
            if self._complete:
                self._complete(observation)
            return observation
        if self.rounds < until:
            self.lay_out(plan, (self.node, self.rounds, self._level), np.empty(1, LEG))
        return None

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
        sightings = np.empty(self._view_sizes[legs["node"]].sum(), SIGHTING)
        task = Task(self._rules, legs, sightings)
        nothing = (_NO_PLAN.nodes, _NO_PLAN.rounds, 0), (0, 0, 0.0)
        _, seen, _ = self._drive(self._facts, task, *nothing, (0, len(legs), 0), FAR)
        observation = Observation(legs, sightings[:seen])
        if self._complete:
            self._complete(observation)
        return observation

    def _renew_buffers(self) -> tuple[int, int]:
        # Observations are views of these, so they are filled once and never written over.
        sightings = np.empty(2 * _BUFFER_RECORDS + self._widest_view, SIGHTING)
        self._task = Task(self._rules, np.empty(_BUFFER_RECORDS, LEG), sightings)
        self._legs_used = self._sightings_used = 0
        return 0, 0

    def _illegal_move(self, here: int, target: int) -> IllegalMoveError:
        ids = self._world.ids
        if not 0 <= target < len(ids):
            return IllegalMoveError(f"planned node {target}, but indices are 0 to {len(ids) - 1}")
        return IllegalMoveError(
            f"planned an illegal move, from node {ids[here]} to {ids[target]}, which is no "
            "neighbour; use mission.route to get there"
        )
