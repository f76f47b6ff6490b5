"""An episode with a clock, docks or a team. A step lasts until some robot's leg ends."""

from operator import itemgetter
from typing import NamedTuple

import numpy as np
from gymnasium.error import ResetNeeded

from robot_gb.base.arrays import read_only
from robot_gb.base.jit import unchecked
from robot_gb.rewards.belief import Belief
from robot_gb.rewards.observation import LEG, LOST, WORK, Observation
from robot_gb_sim.engine.scorekeeper import Scorekeeper
from robot_gb_sim.engine.simulator import Simulator
from robot_gb_sim.gym.arena import Arena, Info, View
from robot_gb_sim.gym.robot import SteeredRobot
from robot_gb_sim.gym.tables import fill_rows


class Step(NamedTuple):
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
        self._shape = len(self._nodes), arena.width
        self._now, self._horizon, self.over = 0, mission.horizon, False

    def beginning(self) -> Step:
        return self._outcome(Observation.nothing(), {}, 0)

    def step(self, actions: list[int]) -> Step:
        """The action of a robot that is in the middle of something is passed over."""
        if self.over:
            raise ResetNeeded("the episode is over; call reset")
        self._arena.refuse_unknown(min(actions))
        self._arena.refuse_unknown(max(actions))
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

    def _play(self) -> tuple[Observation, dict[int, float]]:
        """Up to the next end of a leg. Returns the legs that began, and what moves cost."""
        before = self._now
        ends = [(leg := robot.legs[0])[0] + leg[2] - 1 for robot in self.robots]
        now, begun, costs = min(ends), [], {}
        for index, robot in enumerate(self.robots):
            leg = robot.legs[0]
            if before < leg[0] <= now:
                begun.append(leg)
                self._nodes[index] = leg[1]
                if cost := robot.costs.popleft():
                    costs[index] = cost
            if ends[index] == now:
                self._charges[index] = leg[6]
                robot.legs.popleft()
                if not robot.legs:
                    robot.look_ahead()
        self._now = now
        if not begun:
            return Observation.nothing(), costs
        if now > before + 1:
            begun.sort(key=itemgetter(0))
        seen = self._simulator.draw(np.array(begun, LEG))
        self._scorekeeper.add(seen)
        if self._arena.renderer:
            self._arena.renderer.see(seen)
        return seen, costs

    def _outcome(self, seen: Observation, costs: dict[int, float], rounds: int) -> Step:
        now, robots, shape = self._now, self.robots, self._shape
        detected, samples, rewards = np.empty(shape, np.int64), np.empty(shape), np.zeros(shape[0])
        times, charges = np.empty((len(robots), 2), np.int64), np.array(self._charges)[:, None]
        tables = detected, samples, rewards
        unchecked(fill_rows, seen.legs, seen.sightings, tables)(seen.legs, seen.sightings, tables)
        for index, cost in costs.items():
            rewards[index] -= cost
        times[:, 0] = now
        times[:, 1] = [robot.deadline - now if robot.deadline > now else 0 for robot in robots]
        states = [robot.legs[0][8] if robot.legs else WORK for robot in robots]
        # Not strict, since an array takes a microsecond to say that it has ended.
        rows = zip(self._nodes, detected, samples, states, charges, times, strict=False)
        views = [
            {
                "node": node,
                "detected": nodes,
                "samples": values,
                "state": state,
                "charge": charge,
                "time": time,
            }
            for node, nodes, values, state, charge, time in rows
        ]
        if len(robots) > 1:
            team = read_only(np.array(self._nodes, np.int64))  # one for all
            for view in views:
                view["team"] = team
        infos = [{"action_mask": robot.mask(), "rounds": rounds} for robot in robots]
        return Step(views, rewards.tolist(), [state == LOST for state in states], infos)
