"""One robot of `ros sim`: its battery, its dock and its legs."""

import math

import numpy as np

from robot_gb.base.arrays import Floats, Records
from robot_gb.base.seeds import Stream
from robot_gb.control.mission import Mission
from robot_gb.rewards.observation import DOCK, LEG, LOST, RETURN, WORK, Observation, new_legs
from robot_gb.ros.gauge import recharged
from robot_gb.ros.places import Places
from robot_gb.ros.settings import RosSettings
from robot_gb_sim.launch_file.settings import Launch
from robot_gb_sim.ros.nav_robot import NavRobot


class PlayedRobot:
    """It charges while it is at its dock and is told to. With a flat battery it stands still."""

    def __init__(self, launch: Launch, mission: Mission, number: int) -> None:
        settings, fleet = launch.ros or RosSettings(), mission.fleet
        rng = Stream.SENSING.generator(launch.seed, 1 + number)
        start, radius = fleet.starts[number], launch.map.robot_radius
        self.wheels = NavRobot(mission.world, start, settings, rng, radius)
        self.duty, self.charge, self.is_lost = WORK, 1.0, False
        self.has_battery = bool(fleet.battery)
        self._mission, self._number, self._travel = mission, number, 0
        self._last_round = dict(fleet.losses).get(number, math.inf)
        self._points = np.asarray(mission.world.points)
        slack = settings.goal_tolerance + settings.pose_step + max(0.01, 8 * settings.pose_noise)
        self._near = Places(mission.world).near(slack)

    def end_round(self, round: int, is_last: bool) -> Records:
        """Its leg, or none if it is under way."""
        fleet, node = self._mission.fleet, self.wheels.node
        state = RETURN if fleet.docks and self.duty in (RETURN, DOCK) else WORK
        if fleet.docks and self.duty == DOCK and self._is_near(fleet.docks[self._number]):
            node, state = fleet.docks[self._number], DOCK
        if self.is_lost:
            state = LOST
        else:
            self.charge = recharged(fleet, self.charge, 1, state == DOCK)
        self.is_lost = round >= self._last_round
        self.wheels.stalled = self.is_lost or not self.charge
        moving = self._mission.travel is not None and state < DOCK
        if moving and not (is_last or self._is_near(node)):
            self._travel += 1
            return np.empty(0, LEG)
        travel, self._travel = self._travel, 0
        return new_legs(
            round=round,
            node=node,
            travel=travel,
            charge=self.charge,
            robot=self._number,
            state=state,
        )

    def readings(self, observation: Observation) -> tuple[float | None, Floats] | None:
        """The dirt that it collected, if any piles up, and rows of x, y, z and a sample."""
        own = observation.of_legs(observation.legs["robot"] == self._number)
        if not len(own.legs) or own.legs["state"][0] >= DOCK:
            return None
        seen, collected = own.sightings, None
        if self._mission.model.words.stock:
            collected = float(own.legs["reward"][0])
            seen = seen[seen["node"] != own.legs["node"][0]]
        points = self._points[seen["node"]]
        return collected, np.column_stack((points, np.zeros(len(seen)), seen["total"]))

    def _is_near(self, node: int) -> bool:
        return math.dist(self.wheels.position, self._points[node]) <= self._near
