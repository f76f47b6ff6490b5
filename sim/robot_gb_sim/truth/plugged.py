"""The draws of a user's own reward model, whose methods are called round by round."""

from collections import deque
from typing import Any

import numpy as np

from robot_gb.base.arrays import Floats, Indices, Ints, Records
from robot_gb.base.errors import PluginError
from robot_gb.base.jit import inlined, kernel
from robot_gb.base.plugins import blamed
from robot_gb.base.seeds import Stream
from robot_gb.rewards.model import RewardModel
from robot_gb.rewards.observation import Observation
from robot_gb.rewards.schedule import Schedule
from robot_gb_sim.truth.draws import State
from robot_gb_sim.truth.drive import Log, Progress, Terrain, Truth, drive, with_tolls


class PluggedTruth(Truth):
    def __init__(self, model: RewardModel, schedule: Schedule, tolls: Floats, seed: int) -> None:
        self.kernel, self.facts, self.complete = _drive, (), self._fill
        self._model, self._tolls, self._size = model, tolls, schedule.means.shape[1]
        self._culprit = f"reward model {type(model).__name__}"
        # Two streams, so that what the robot happens to see changes no later mean.
        world_rng, self._rng = (Stream.REWARD_MODEL.generator(seed, part) for part in range(2))
        with blamed(self._culprit):
            self._means = model.means(schedule.means[0].copy(), world_rng)
        if not hasattr(self._means, "send"):
            raise PluginError(f"{self._culprit}: `means` should yield the means of each round")
        self._worked: Any = None
        self._scores: deque[float] = deque()

    def regrets(self, legs: Records, edges: Indices) -> Floats:
        scores = np.array([self._scores.popleft() for _ in range(len(legs))])
        return with_tolls(scores, self._tolls, edges)

    def _fill(self, observation: Observation) -> None:
        legs, sightings, first = observation.legs, observation.sightings, 0
        nodes, totals, rewards = sightings["node"], sightings["total"], legs["reward"]
        with blamed(self._culprit):
            for index, (round, here, _, count, _) in enumerate(legs.tolist()):
                seen = nodes[first : first + count].tolist()
                drawn = seen if here in seen else [*seen, here]
                samples = self._round(round, here, np.array(drawn))
                totals[first : first + count] = samples[:count]
                rewards[index], first = samples[drawn.index(here)], first + count
        sightings["squares"] = totals * totals

    def _round(self, round: int, here: int, drawn: Ints) -> Floats:
        try:
            means = np.asarray(self._means.send(self._worked), np.float64)
        except StopIteration:
            raise self._fault(
                round, "ran out of means; yield them in a `while True` loop"
            ) from None
        if means.shape != (self._size,):
            raise self._fault(round, f"yielded the shape {means.shape}; yield a mean for each node")
        self._worked = np.array([here])
        samples = np.asarray(self._model.samples(drawn, means[drawn], self._rng), np.float64)
        if samples.shape != drawn.shape:
            raise self._fault(round, f"gave samples of the shape {samples.shape}; give one a node")
        score = float(self._model.score(means, self._worked))
        if not abs(score) + samples @ samples < np.inf:
            raise self._fault(round, "gave a mean, sample or score that is NaN or infinite")
        self._scores.append(score)
        return samples

    def _fault(self, round: int, fault: str) -> PluginError:
        return PluginError(f"round {round}: {self._culprit} {fault}")


@inlined
def _observe(
    facts: Any, state: State, node: int, count: int, now: int
) -> tuple[State, float, float]:
    return state, 0.0, 0.0


@inlined
def _collect(facts: Any, state: State, node: int, unseen: int, observed: float, now: int) -> float:
    return 0.0


@kernel
def _drive(
    facts: Any, terrain: Terrain, log: Log, plan: tuple[Ints, Ints], progress: Progress, until: int
) -> Progress:
    """Moves and detects, and leaves the values blank."""
    return drive(_observe, _collect, facts, terrain, log, plan, progress, until)
