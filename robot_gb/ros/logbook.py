"""Makes one real robot's legs of its rounds, its samples and its charge."""

import numpy as np

from robot_gb.base.arrays import Records
from robot_gb.control.node import ControllerNode
from robot_gb.rewards.observation import DOCK, SIGHTING, Observation, new_legs
from robot_gb.ros.gauge import Gauge
from robot_gb.ros.places import Places
from robot_gb.ros.real_run import RealRun
from robot_gb.ros.samples import Samples


class Logbook:
    def __init__(self, run: RealRun, node: ControllerNode, places: Places) -> None:
        self.samples = Samples(places, run.unused, run.heard)
        self.gauge = Gauge(node.mission.fleet, node.belief.charge)
        self.travel = run.unlogged[node.belief.robot]
        """The rounds under way since the last leg."""
        self.is_of_dirt = bool(node.mission.model.words.stock)
        """Whether a lone sample is an amount collected."""
        self._run, self._node = run, node
        self._collected: float | None = None

    def add_value(self, place: int, value: float) -> None:
        if not self.is_of_dirt:
            self.samples.add_value(place, value)
        elif self.samples.is_usable(place, value):
            self._collected = (self._collected or 0.0) + value

    def pass_under_way(self) -> None:
        """The round goes into the leg of the arrival, and so do its samples."""
        belief = self._node.belief
        belief.charge = self.gauge.pass_rounds(1, False)
        belief.rounds += 1
        self.travel += 1

    def leg(self, place: int, state: int, docked: bool, rounds: int = 1) -> Observation:
        belief, (sightings, clouds) = self._node.belief, self.samples.take()
        reward = self._reward(place, sightings) + self.travel * belief.low
        if state >= DOCK:
            resting = "samples at the dock" if state == DOCK else "samples of a lost robot"
            self._run.unused.count(resting, int(sightings["count"].sum()))
            sightings, reward = np.empty(0, SIGHTING), 0.0
        if clouds:  # before their samples, so that no restart counts them again
            assert self._run.recorder
            self._run.recorder.note(belief.rounds + 1, "clouds", clouds=clouds)
        travel, self.travel = self.travel, 0
        legs = new_legs(
            round=belief.rounds + 1,
            node=place,
            rounds=rounds,
            sightings=len(sightings),
            reward=reward,
            travel=travel,
            charge=self.gauge.pass_rounds(rounds, docked),
            robot=belief.robot,
            state=state,
        )
        return Observation(legs, sightings)

    def _reward(self, place: int, sightings: Records) -> float:
        if self._collected is not None:
            collected, self._collected = self._collected, 0.0
            return collected
        own = sightings[sightings["node"] == place]
        return float((own["total"] / own["count"]).sum())
