"""The PettingZoo environment."""

from collections.abc import Mapping
from functools import cache, cached_property
from typing import Any, TypeVar

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from pettingzoo import ParallelEnv  # type: ignore[import-untyped, unused-ignore]

from robot_gb.control.mission import Mission
from robot_gb_sim.gym.arena import METADATA, Arena, Info, View
from robot_gb_sim.gym.episode import Episode

_Each = TypeVar("_Each")


class TeamEnv(ParallelEnv[str, View, Any]):  # type: ignore[misc, unused-ignore]
    """The agents `robot_0`, `robot_1` and so on, each with the actions of `RobotGbEnv`.

    A step lasts until some robot has ended a round at a node, or a rest.
    """

    metadata = METADATA | {"name": "robot_gb_v0"}

    def __init__(
        self, launch: str | None = None, render_mode: str | None = None, **settings: Any
    ) -> None:
        self.render_mode = render_mode
        self._arena = arena = Arena(launch, render_mode, settings)
        self.possible_agents = [f"robot_{robot}" for robot in range(arena.mission.fleet.count)]
        self.agents: list[str] = []
        self._numbers = {agent: robot for robot, agent in enumerate(self.possible_agents)}
        # Each agent's own, since a space has a generator; and made when asked for, since a large
        # team's are large.
        self._views = cache(lambda agent: arena.observation_space(timed=True))
        self._actions = cache(lambda agent: spaces.Discrete(arena.actions))
        self._rng = np.random.default_rng()

    @cached_property
    def mission(self) -> Mission:
        """What a controller is told: G_c, P and the positions. Changing it changes no episode."""
        return self._arena.mission.copy()

    def observation_space(self, agent: str) -> spaces.Dict:
        """Return what `agent` observes. It is alike for all."""
        return self._views(agent)

    def action_space(self, agent: str) -> "spaces.Discrete[np.int64]":
        """Return what `agent` can do. It is alike for all."""
        return self._actions(agent)

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, View], dict[str, Info]]:
        """Begin an episode, and return each agent's first observation and `info`.

        The means, the noise and random starts are those of a run with this `seed`, or else new.
        There are no `options`; any are passed over, as PettingZoo's own test demands.
        """
        if seed is None:
            seed = int(self._rng.integers(2**63))
        else:
            self._rng = np.random.default_rng(seed)
        self._episode, self.agents = Episode(self._arena, seed), list(self.possible_agents)
        views, _, _, infos = self._episode.beginning()
        return self._by_agent(views), self._by_agent(infos)

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[
        dict[str, View], dict[str, float], dict[str, bool], dict[str, bool], dict[str, Info]
    ]:
        """Play the `actions` of the robots that are free. A masked or missing action stays.

        Returns for each agent its observation, its own reward, whether it is lost, whether the
        horizon is reached, and `info`: the `action_mask`, the `rounds` that the step took, and at
        the end the team's `regret`.
        """
        if not self.agents:
            raise ResetNeeded("no episode is under way; call reset")
        if unknown := actions.keys() - self._numbers.keys():
            last = self.possible_agents[-1]
            raise ValueError(f"agents are robot_0 to {last}, not {unknown.pop()!r}")
        episode = self._episode
        views, rewards, lost, infos = episode.step(
            [int(actions.get(agent, 0)) for agent in self.possible_agents]
        )
        terminated = self._by_agent(lost)
        truncated = {agent: episode.over and not gone for agent, gone in terminated.items()}
        observed, paid, told = self._by_agent(views), self._by_agent(rewards), self._by_agent(infos)
        self.agents = [] if episode.over else [a for a, gone in terminated.items() if not gone]
        return observed, paid, terminated, truncated, told

    def render(self) -> Any:
        """Return an RGB picture of 640 by 480 pixels, or None without a `render_mode`."""
        return self._arena.renderer.picture() if self._arena.renderer else None

    def _by_agent(self, values: list[_Each]) -> dict[str, _Each]:
        if len(self.agents) == len(values):
            return dict(zip(self.agents, values, strict=True))
        return {agent: values[self._numbers[agent]] for agent in self.agents}
