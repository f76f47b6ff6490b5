"""Drives plans through the true world, and reports what the sensor detected."""

import numpy as np

from robot_gb.base.errors import IllegalMoveError
from robot_gb.base.jit import unchecked
from robot_gb.base.seeds import Stream
from robot_gb.control.plan import Plan
from robot_gb.graph.edges import Edges
from robot_gb.rewards.observation import LEG, SIGHTING, Observation
from robot_gb.rewards.schedule import Schedule
from robot_gb.runs.totals import Scorer
from robot_gb_sim.engine.scenario import Scenario
from robot_gb_sim.truth.drive import Log, Terrain
from robot_gb_sim.truth.halves import truth_of

_BUFFER_RECORDS = 1 << 15


class Simulator:
    """Runs the scenario's reward model."""

    def __init__(self, scenario: Scenario) -> None:
        mission, seed = scenario.mission, scenario.launch.seed
        truth = truth_of(scenario.model, Schedule.of(scenario.truth), scenario.switch_costs, seed)
        self.node, self.rounds = scenario.start, 0
        self.regrets: Scorer = truth.regrets
        """Give it every leg once, in order."""
        self._facts, self._complete, self._world = truth.facts, truth.complete, mission.world
        self._widest_view = int(np.diff(mission.detection.indptr).max())
        self._terrain = Terrain(
            Edges.of(mission.world.moves),
            Edges.of(mission.detection),
            mission.detection.data,
            int(Stream.SENSING.generator(seed).integers(2**63)),
            truth.whole_stays,
        )
        self._legs_used, self._sightings_used = self._renew_log()
        stay = Plan.stay(0)
        example = self._log, (stay.nodes, stay.rounds), (0, 0, 0, 0), 0
        self._drive = unchecked(truth.kernel, self._facts, self._terrain, *example)

    def execute(self, plan: Plan, until: int) -> Observation | None:
        """Drive the plan's first legs: those that end by round `until`, or as many as fit a batch.

        None if even the first ends later; a leg is never split.
        """
        first_leg, first_sighting = self._legs_used, self._sightings_used
        if first_leg == _BUFFER_RECORDS or first_sighting >= _BUFFER_RECORDS:
            first_leg, first_sighting = self._renew_log()
        legs, sightings = log = self._log
        self._legs_used, self._sightings_used, self.node, self.rounds = self._drive(
            self._facts,
            self._terrain,
            log,
            (plan.nodes, plan.rounds),
            (first_leg, first_sighting, self.node, self.rounds),
            until,
        )
        if self._legs_used > first_leg:
            observation = Observation(
                legs[first_leg : self._legs_used], sightings[first_sighting : self._sightings_used]
            )
            if self._complete:
                self._complete(observation)
            return observation
        if self.rounds + (plan.rounds[0] if self._terrain.whole_stays else 1) <= until:
            raise self._illegal_move(int(plan.nodes[0]))
        return None

    def preview(self, plan: Plan) -> Observation | None:
        """What `execute` will give for the plan's first leg. Nothing changes.

        None under a model whose every round is a leg, as none lasts long enough to be looked at.
        """
        if not self._terrain.whole_stays:
            return None
        place = self.node, self.rounds
        observation = self.execute(plan, self.rounds + int(plan.rounds[0]))
        self.node, self.rounds = place
        return observation

    def _renew_log(self) -> tuple[int, int]:
        # Observations are views of these, so they are filled once and never written over.
        self._log = Log(
            np.empty(_BUFFER_RECORDS, LEG), np.empty(_BUFFER_RECORDS + self._widest_view, SIGHTING)
        )
        self._legs_used = self._sightings_used = 0
        return 0, 0

    def _illegal_move(self, target: int) -> IllegalMoveError:
        ids = self._world.ids
        if not 0 <= target < len(ids):
            return IllegalMoveError(f"planned node {target}, but indices are 0 to {len(ids) - 1}")
        return IllegalMoveError(
            f"planned an illegal move, from node {ids[self.node]} to {ids[target]}, which is no "
            "neighbour; use mission.route to get there"
        )
