"""The draws of a user's own reward model, whose methods are called round by round."""

from collections import deque
from itertools import groupby
from typing import Any

import numpy as np

from robot_gb.base.arrays import Floats, Indices, Ints, Records
from robot_gb.base.errors import PluginError
from robot_gb.base.jit import inlined, kernel
from robot_gb.base.plugins import blamed
from robot_gb.base.seeds import Stream
from robot_gb.control.laying_out import Order, Place
from robot_gb.rewards.model import RewardModel
from robot_gb.rewards.observation import DOCK, Observation
from robot_gb_sim.truth.draws import State
from robot_gb_sim.truth.drive import (
    Result,
    Task,
    Terms,
    Truth,
    Used,
    drive,
    every_sample,
    with_tolls,
)


class PluggedTruth(Truth):
    def __init__(self, model: RewardModel, terms: Terms) -> None:
        self.kernel, self.facts, self.complete = _drive, (), self._fill
        self._model, self._tolls, field = model, terms.tolls, terms.schedule.means_at(1).copy()
        self.bottom, self._size = model.range[0], len(field)
        self._culprit = f"reward model {type(model).__name__}"
        # Two streams, so that what the robots happen to see changes no later mean.
        world_rng, self._rng = (Stream.REWARD_MODEL.generator(terms.seed, n) for n in range(2))
        with blamed(self._culprit):
            self._means = model.means(field, world_rng)
        if not hasattr(self._means, "send"):
            raise PluginError(f"{self._culprit}: `means` should yield the means of each round")
        self._worked: Any = None
        self._now = 0
        self._played, self._rests_until = [0] * terms.robots, [0] * terms.robots
        self._scores: deque[float] = deque()

    def regrets(self, legs: Records, edges: Indices) -> Floats:
        """In a team, a round's score goes to its first leg."""
        scores = np.array([self._scores.popleft() for _ in range(len(legs))])
        return with_tolls(scores, self._tolls, edges)

    def _fill(self, observation: Observation) -> None:
        legs, sightings = observation.legs, observation.sightings
        firsts = np.r_[0, np.cumsum(legs["sightings"])].tolist()
        nodes, totals, rewards = sightings["node"], sightings["total"], legs["reward"]
        rows = legs[["round", "node", "rounds", "robot", "state"]].tolist()
        with blamed(self._culprit):
            for round, group in groupby(enumerate(rows), lambda row: row[1][0]):
                score, working, together = self._pass_until(round - 1), [], list(group)
                for index, (_, node, rounds, robot, state) in together:
                    self._played[robot] = round + rounds - 1
                    if state < DOCK:
                        working.append((index, node))
                    else:
                        self._rests_until[robot] = round + rounds - 1
                means, paid = self._next_means(), []
                for index, node in working:
                    seen = nodes[firsts[index] : firsts[index + 1]].tolist()
                    drawn = seen if node in seen else [*seen, node]
                    samples = self._samples(np.array(drawn), means)
                    totals[firsts[index] : firsts[index + 1]] = samples[: len(seen)]
                    if node not in paid:
                        rewards[index] += samples[drawn.index(node)]
                        paid.append(node)
                score += self._score(means, paid) + self._pass_until(min(self._played))
                self._scores.extend([score, *[0.0] * (len(together) - 1)])
        sightings["squares"] = totals * totals

    def _pass_until(self, round: int) -> float:
        """Play the rounds in which no robot is on a node, and return their score."""
        return sum(self._score(self._next_means(), []) for _ in range(self._now, round))

    def _next_means(self) -> Floats:
        self._now += 1
        source = self._means  # under `yield from` a list, nothing can be sent
        while (inner := getattr(source, "gi_yieldfrom", None)) is not None:
            source = inner
        told: Any = self._worked if hasattr(source, "send") else None
        try:
            means = np.asarray(self._means.send(told), np.float64)
        except StopIteration:
            raise self._fault("ran out of means; yield them in a `while True` loop") from None
        if means.shape != (self._size,):
            raise self._fault(f"yielded the shape {means.shape}; yield a mean for each node")
        return means

    def _samples(self, nodes: Ints, means: Floats) -> Floats:
        samples = np.asarray(self._model.samples(nodes, means[nodes], self._rng), np.float64)
        if samples.shape != nodes.shape:
            raise self._fault(f"gave samples of the shape {samples.shape}; give one for each node")
        if not samples @ samples < np.inf:
            raise self._fault("gave a sample that is NaN or infinite")
        return samples

    def _score(self, means: Floats, worked: list[int]) -> float:
        self._worked = np.array(worked, np.int64)
        robots = sum(until < self._now for until in self._rests_until)
        if not abs(score := float(self._model.score(means, self._worked, robots))) < np.inf:
            raise self._fault("gave a mean or score that is NaN or infinite")
        return score

    def _fault(self, fault: str) -> PluginError:
        return PluginError(f"round {self._now}: {self._culprit} {fault}")


@inlined
def _observe(
    facts: Any, state: State, node: int, count: int, now: int
) -> tuple[State, float, float]:
    return state, 0.0, 0.0


@kernel
def _drive(facts: Any, task: Task, order: Order, place: Place, used: Used, until: int) -> Result:
    """Moves and detects, and leaves the values blank."""
    return drive(_observe, every_sample, facts, task, order, place, used, until)
