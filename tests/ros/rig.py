"""A follower and a simulated Nav2 robot, joined without ROS and on a clock of their own."""

import math
from functools import cache

import numpy as np

from robot_gb import Controller
from robot_gb.ros.crew import STEPS_A_ROUND, Crew
from robot_gb.ros.follower import Follower
from robot_gb.ros.navigator import Outcome
from robot_gb.ros.settings import SECOND
from robot_gb.ros.track import Track
from robot_gb.runs.reader import Run
from robot_gb_sim.launch_file import load_launch
from robot_gb_sim.launch_file.building import build_ground, load_site
from robot_gb_sim.ros.fleets import settled
from robot_gb_sim.ros.nav_robot import NavRobot
from robot_gb_sim.ros.opening import new_run, resumed_run, stored_run
from robot_gb_sim.ros.topic_map import site_on


@cache
def house(keep):
    return load_site(load_launch(None, {"map": {"file": "house", "keep": keep}}))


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


class Navigator:
    """The action if it `answers`, and else the topic."""

    def __init__(self, robot, answers):
        self.robot, self.answers = robot, answers
        self.listening, self.goals = True, []
        self.obey = robot.send

    @property
    def outcome(self):
        return self.robot.outcome if self.answers else Outcome.UNKNOWN

    def send(self, goal):
        self.goals.append(goal)
        self.obey(goal)

    def cancel(self):
        if self.answers:
            self.robot.cancel()
        return self.answers


def tell_tf(track, now, pose, stamp=None):
    turn = 0, 0, math.sin(pose.yaw / 2), math.cos(pose.yaw / 2)
    track.frames.add("map", "base_link", stamp or now, (pose.x, pose.y, 0, *turn))
    track.hear_frames(now)


class Rig:
    """By default on an open grid of 6 by 6 nodes, a metre apart: node 6 y + x is at (x, y).

    With a `floor`, the map is one from the topic. `route` has the logged node of each round, and
    `truth` the node that the robot was really at.
    """

    def __init__(self, folder, at=0, action=True, tf=True, floor=None, **settings):
        defaults = {"map": {"file": "grid", "size": 6}, "horizon": 10_000, "ros.speed": 1.0}
        if "map" in settings or floor:
            del defaults["map"]
        self.launch = launch = load_launch(None, defaults | settings)
        if stored := stored_run(folder):
            self.run = resumed_run(launch, stored)
        else:
            site = floor and site_on(floor, None, launch)
            if settings.get("map") == "house":
                site = house(launch.map.keep)
            self.run = new_run(launch, folder, site and build_ground(launch, site=site))
        self.settings = settled(launch, self.run.node.mission.fleet)
        self.node, self.track, self.tf = self.run.node, Track(self.settings), tf
        rng = np.random.default_rng(launch.seed)
        self.robot = NavRobot(self.world, at, self.settings, rng, launch.map.robot_radius)
        self.navigator = Navigator(self.robot, action)
        self.follower = Follower(self.run, self.settings, self.navigator, self.track, 0)
        self.crew = Crew(self.run, self.settings, [self.follower])
        self.goals, self.route, self.truth = self.navigator.goals, [], []
        self.sense = lambda: None
        self._tick = round(self.settings.period * SECOND) // STEPS_A_ROUND
        self.now, self._clouds = (100 * STEPS_A_ROUND + 1) * self._tick, 0
        self.tell(self.robot.pose)

    belief = property(lambda self: self.node.belief)
    world = property(lambda self: self.node.mission.world)

    def tell(self, pose, stamp=None):
        if not self.tf:
            return self.track.hear_pose(self.now, stamp or self.now, "map", pose)
        return tell_tf(self.track, self.now, pose, stamp)

    def carry(self, x, y):
        self.robot.position = np.array([x, y], float)
        self.robot.cancel()

    def freeze(self):
        self.robot.stalled = True

    def thaw(self):
        self.robot.stalled = False

    def cloud(self, *rows, stamp=None, frame="map"):
        """Rows of x, y and value."""
        self._clouds += 1
        rows = np.insert(np.array(rows, float).reshape(-1, 3), 2, 0, axis=1)
        self.follower.intake.hear_cloud(
            self.now + self._clouds if stamp is None else stamp, frame, rows
        )

    def value(self, value):
        self.follower.intake.hear_value(value, self.now)

    def wait(self, periods):
        for _ in range(round(periods * STEPS_A_ROUND)):
            self._step()

    def rounds(self, count):
        end = self.belief.rounds + count
        for _ in range((count + 50) * STEPS_A_ROUND):
            if self.belief.rounds == end:
                return
            self._step()
        raise AssertionError(self.follower.state)

    def stored(self):
        return Run(self.run.close())

    def _step(self):
        self.now += self._tick
        report = self.robot.drive(self._tick / SECOND)
        if self.tf or report:
            self.tell(self.robot.pose if self.tf else report)
        if self.now // self._tick % STEPS_A_ROUND == 0:
            self._really_at = self.robot.node
            if self.follower.state == "running":
                self.sense()
        before = self.belief.rounds
        self.crew.step(self.now)
        if self.belief.rounds > before:
            self.route.append(self.belief.node)
            self.truth.append(self._really_at)
