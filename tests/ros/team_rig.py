"""The logic of both ROS nodes, for any `robot:` section, joined without ROS."""

import csv

import numpy as np

from robot_gb.ros.crew import STEPS_A_ROUND, Crew
from robot_gb.ros.follower import Follower
from robot_gb.ros.settings import SECOND, RosSettings
from robot_gb.ros.track import Track
from robot_gb.runs.reader import Run
from robot_gb_sim.engine.scenario import build_scenario
from robot_gb_sim.launch_file import load_launch
from robot_gb_sim.ros.fleets import settled, with_parameters
from robot_gb_sim.ros.opening import ground_of_file, new_run, resumed_run, stored_run
from robot_gb_sim.ros.played_robot import PlayedRobot
from robot_gb_sim.ros.played_world import PlayedWorld
from ros.rig import Navigator, tell_tf


def launched(settings):
    launch = load_launch(None, {"map": {"file": "grid", "size": 6}, "horizon": 10_000} | settings)
    return with_parameters(launch, launch.ros or RosSettings())


class TeamRig:
    """On the grid of `Rig`. `really` holds the settings in which the played robots differ."""

    def __init__(self, folder, settings, really=None, now=1000 * SECOND, reports_charge=True):
        self.folder, self.launch = folder, launched(settings)
        played = launched(settings | (really or {}))
        ground = ground_of_file(played)
        played = played.model_copy(update={"ros": settled(played, ground.fleet)})
        (folder / "sim").mkdir(parents=True)
        self.world = PlayedWorld(scenario := build_scenario(played, ground), folder / "sim")
        self.robots = [PlayedRobot(played, scenario.mission, n) for n in range(played.robot.count)]
        self.silent, self._reports_charge = set(), reports_charge
        self._tick = round(played.ros.period * SECOND) // STEPS_A_ROUND
        self.now = now // (STEPS_A_ROUND * self._tick) * STEPS_A_ROUND * self._tick
        self.start_node()

    def start_node(self):
        stored = stored_run(log := self.folder / "log")
        self.run = run = resumed_run(self.launch, stored) if stored else new_run(self.launch, log)
        settings = settled(self.launch, run.node.mission.fleet)
        self.followers = [
            Follower(run, settings, Navigator(each.wheels, True), Track(settings), number)
            for number, each in enumerate(self.robots)
        ]
        self.crew = Crew(run, settings, self.followers)

    def kill_node(self):
        self.run.close()
        self.crew, self.followers = None, []

    def wait(self, rounds):
        for _ in range(rounds * STEPS_A_ROUND):
            self._step()

    def finish(self):
        """The rows of the controller's route.csv, and of the simulator's."""
        self.run.close()
        self.world.recorder.close()
        texts = ((self.folder / name / "route.csv").read_text() for name in ("log", "sim"))
        return [list(csv.DictReader(text.splitlines())) for text in texts]

    def stored(self, name="log"):
        return Run(self.folder / name)

    def _step(self):
        self.now += self._tick
        for robot in self.robots:
            robot.wheels.drive(self._tick / SECOND)
        heard = [
            (follower, robot)
            for number, (follower, robot) in enumerate(
                zip(self.followers, self.robots, strict=False)
            )
            if not (number in self.silent or robot.is_lost)
        ]
        for follower, robot in heard:
            tell_tf(follower.track, self.now, robot.wheels.pose)
        if self.now // self._tick % STEPS_A_ROUND == 0:
            observation = self.world.play_round(self.robots)
            for follower, robot in heard:
                if self._reports_charge and robot.has_battery:
                    follower.intake.hear_charge(robot.charge)
                collected, rows = robot.readings(observation) or (None, np.empty((0, 4)))
                if collected is not None:
                    follower.intake.hear_value(collected, self.now)
                follower.intake.hear_cloud(self.now, "map", rows)
        if self.crew:
            self.crew.step(self.now)
        for follower, robot in heard:
            robot.duty = follower.duty
