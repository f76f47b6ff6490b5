"""An episode with a clock, docks or a team. A step lasts until some robot's leg ends."""

from typing import NamedTuple

import numpy as np
from gymnasium.error import ResetNeeded

from robot_gb.base.arrays import Floats, Ints, Records, read_only
from robot_gb.base.jit import kernel
from robot_gb.rewards.belief import Belief
from robot_gb.rewards.observation import LEG, LOST, WORK, Observation
from robot_gb_sim.engine.scorekeeper import Scorekeeper
from robot_gb_sim.engine.simulator import Simulator
from robot_gb_sim.gym.arena import Arena, Info, View
from robot_gb_sim.gym.robot import Leg, SteeredRobot


class Outcome(NamedTuple):
    """Each list has an entry for each robot."""

    views: list[View]
    rewards: list[float]
    lost: list[bool]
    infos: list[Info]


class Episode:
    def __init__(self, arena: Arena, seed: int) -> None:
        scenario = arena.scenario(seed)
        self._arena, self._simulator = arena, Simulator(scenario)
        self._scorekeeper = Scorekeeper(scenario, self._simulator.regrets)
        mission, self._nodes = scenario.mission, list(scenario.mission.fleet.starts)
        knowledge = mission.new_belief(scenario.start).knowledge
        self.robots = [
            SteeredRobot(arena, self._simulator, mission, Belief(knowledge, node, robot))
            for robot, node in enumerate(self._nodes)
        ]
        self._charges = [1.0] * len(self._nodes)
        self._blank = np.full((len(self._nodes), arena.width), -1, np.int64)
        self._now, self._horizon, self.over = 0, mission.horizon, False

    def beginning(self) -> Outcome:
        return self._outcome(Observation.nothing(), [], 0)

    def step(self, actions: list[int]) -> Outcome:
        """The action of a robot that is in the middle of something is passed over."""
        if self.over:
            raise ResetNeeded("the episode is over; call reset")
        for action in (min(actions), max(actions)):
            self._arena.refuse_unknown(action)
        for robot, action in zip(self.robots, actions, strict=True):
            if not robot.legs:
                robot.act(action)
        before = self._now
        outcome = self._outcome(*self._play(), self._now - before)
        if self._now == self._horizon or all(outcome.lost):
            while self._now < self._horizon:  # the world goes on
                self._play()
            self.over, regret = True, self._scorekeeper.totals().regret
            for info in outcome.infos:
                info["regret"] = regret
        return outcome

    def _play(self) -> tuple[Observation, list[float]]:
        """Up to the next end of a leg. Returns the legs that began, and their switching costs."""
        heads = [robot.legs[0] for robot in self.robots]
        before, now = self._now, min([leg[0] + leg[2] for leg in heads]) - 1
        begun: list[tuple[Leg, float]] = []
        for index, (robot, leg) in enumerate(zip(self.robots, heads, strict=True)):
            if before < leg[0] <= now:
                begun.append((leg, robot.costs.popleft()))
                self._nodes[index] = leg[1]
            if leg[0] + leg[2] == now + 1:
                self._charges[index] = leg[6]
                robot.legs.popleft()
                if not robot.legs:
                    robot.look_ahead()
        self._now = now
        if not begun:
            return Observation.nothing(), []
        if now > before + 1:
            begun.sort(key=lambda pair: pair[0][0])
        seen = self._simulator.draw(np.array([leg for leg, _ in begun], LEG))
        self._scorekeeper.add(seen)
        if self._arena.camera:
            self._arena.camera.see(seen)
        return seen, [cost for _, cost in begun]

    def _outcome(self, seen: Observation, costs: list[float], rounds: int) -> Outcome:
        now, robots, rewards = self._now, self.robots, [0.0] * len(self.robots)
        detected, samples = self._blank.copy(), np.zeros(self._blank.shape)
        for leg, cost in zip(seen.legs.tolist(), costs, strict=True):
            rewards[leg[7]] = leg[4] - cost
        _tabulate(seen.legs, seen.sightings, detected, samples)
        states = [robot.legs[0][8] if robot.legs else WORK for robot in robots]
        times = np.array([(now, max(0, robot.deadline - now)) for robot in robots], np.int64)
        charges = np.array(self._charges)[:, None]
        views = [
            {
                "node": node,
                "detected": detected[index],
                "samples": samples[index],
                "state": states[index],
                "charge": charges[index],
                "time": times[index],
            }
            for index, node in enumerate(self._nodes)
        ]
        if len(robots) > 1:
            team = read_only(np.array(self._nodes, np.int64))  # one for all
            for view in views:
                view["team"] = team
        infos = [{"action_mask": robot.mask(), "rounds": rounds} for robot in robots]
        return Outcome(views, rewards, [state == LOST for state in states], infos)


@kernel
def _tabulate(legs: Records, sightings: Records, detected: Ints, samples: Floats) -> None:
    """A row for each robot."""
    first = 0
    for leg in legs:
        for column in range(leg["sightings"]):
            detected[leg["robot"], column] = sightings[first + column]["node"]
            samples[leg["robot"], column] = sightings[first + column]["total"]
        first += leg["sightings"]
