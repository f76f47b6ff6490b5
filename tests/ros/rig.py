"""A follower and a simulated Nav2 robot, joined without ROS and without a clock."""

import math

import numpy as np

from robot_gb import Controller
from robot_gb.ros.follower import Follower
from robot_gb.ros.settings import RosSettings
from robot_gb.runs.reader import Run
from robot_gb_sim.launch_file import load_launch
from robot_gb_sim.ros.nav_robot import NavRobot
from robot_gb_sim.ros.opening import new_run, resumed_run, stored_run


class GoAndStay(Controller):
    """Goes to `goal`, stays, and then parks at node 0."""

    goal: int = 0
    stay: int = 5

    def plans(self, mission, belief):
        yield mission.route(belief, self.goal, self.stay, {"chosen": self.goal})
        while True:
            yield mission.route(belief, 0, 1000)


def go_and_stay(goal, stay=5):
    return {"name": "ros.rig:GoAndStay", "goal": goal, "stay": stay}


class Rig:
    """By default on an open grid of 6 by 6 nodes, a metre apart: node 6 y + x is at (x, y)."""

    def __init__(self, folder, at=0, **settings):
        defaults = {"map": {"file": "grid", "size": 6}, "horizon": 10_000, "ros.speed": 1.0}
        if "map" in settings:
            del defaults["map"]
        launch = load_launch(None, defaults | settings)
        self.settings = launch.ros or RosSettings()
        stored = stored_run(folder)
        self.run = resumed_run(launch, stored) if stored else new_run(launch, folder)
        self.follower = Follower(self.run, self.settings)
        self.node, self.belief = self.run.node, self.run.node.belief
        self.world = self.node.mission.world
        self.robot = NavRobot(self.world, at, self.settings, np.random.default_rng(1))
        self.stamp, self.goals, self.route, self.errors = 0, [], [], []
        self.obey = lambda goal: self.robot.head_for(goal.x, goal.y)
        self.sense = lambda: None
        self.tell(self.robot.report())

    def tell(self, pose):
        self.stamp += 1
        self.follower.hear_pose(self.stamp, "map", pose)

    def carry(self, x, y):
        self.robot.position = np.array([x, y], float)
        self.robot.head_for(x, y)
        self.tell(self.robot.report())

    def cloud(self, *rows, stamp=None, frame="map"):
        self.stamp += 1
        rows = np.array(rows, float).reshape(-1, 3)
        self.follower.hear_cloud(self.stamp if stamp is None else stamp, frame, rows)

    def rounds(self, count):
        for _ in range(count):
            if goal := self.follower.steer():
                self.goals.append(goal)
                self.obey(goal)
            for _ in range(4):
                if pose := self.robot.drive(self.settings.period / 4):
                    self.tell(pose)
            self.sense()
            self.follower.end_round()
            self.route.append(self.belief.node)
            self.errors.append(math.dist(self.robot.position, self.world.points[self.belief.node]))

    def block(self, *nodes):
        """The robot halts when it is sent to one of these."""
        places = [tuple(self.world.points[node]) for node in nodes]
        self.obey = lambda goal: self.robot.head_for(
            *(self.robot.position if goal[:2] in places else goal[:2])
        )

    def stored(self):
        return Run(self.run.close())
