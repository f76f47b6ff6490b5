"""The Gymnasium environment."""

from functools import cached_property
from typing import Any

import gymnasium
import numpy as np

from robot_gb.base.errors import InputError
from robot_gb.base.jit import unchecked
from robot_gb.control.mission import Mission
from robot_gb.rewards.observation import Observation
from robot_gb_sim.engine.scorekeeper import Scorekeeper
from robot_gb_sim.engine.simulator import Simulator
from robot_gb_sim.gym.arena import METADATA, ActionMask, Arena, Info, View
from robot_gb_sim.gym.episode import Episode
from robot_gb_sim.gym.tables import fill_row


class RobotGbEnv(gymnasium.Env[View, Any]):
    """One robot. Action 0 stays, k moves to the k-th neighbour by index, and any last one docks.

    Docking takes it home to recharge, and is masked at the dock on a full battery. A move is masked
    if the robot could not then get home in time, or could not arrive by the horizon.

    A step is a round or, in real time, a whole move. `launch` is a launch file or a bundled name,
    and `settings` are laid over it. Without one, `map` may be a NetworkX graph. With neither, it is
    the bundled house. `render_mode` is `rgb_array` or None.
    """

    metadata = METADATA

    def __init__(
        self, launch: str | None = None, render_mode: str | None = None, **settings: Any
    ) -> None:
        self.render_mode = render_mode
        self._arena = arena = Arena(launch, render_mode, settings)
        if arena.mission.fleet.count > 1:
            raise InputError(
                "robot.count: a Gymnasium environment has one robot; for a team, call "
                "robot_gb_sim.gym.parallel_env with the same arguments"
            )
        self.action_space = gymnasium.spaces.Discrete(arena.actions)
        self.observation_space = arena.observation_space(timed=not arena.is_plain)
        self._episode: Episode | None = None

    @cached_property
    def mission(self) -> Mission:
        """What a controller is told: G_c, P and the positions. Changing it changes no episode."""
        return self._arena.mission.copy()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[View, Info]:
        """Begin an episode, and return its first observation and `info`.

        The means, the noise and a random start are those of a run with this `seed`, or else new.
        The map and P never change. `options` must be empty: settings go to `gymnasium.make`.
        """
        if options:
            raise InputError(
                f"reset takes no options (got {', '.join(map(str, options))}); "
                "give settings to gymnasium.make"
            )
        super().reset(seed=seed)
        seed = int(self.np_random.integers(2**63)) if seed is None else seed
        if not self._arena.is_plain:
            self._episode = Episode(self._arena, seed)
            (view,), _, _, (info,) = self._episode.beginning()
            return view, info
        scenario = self._arena.scenario(seed)
        self._simulator = Simulator(scenario)
        self._scorekeeper = Scorekeeper(scenario, self._simulator.regrets)
        self._here = self._arena.choices_at(scenario.start)
        nothing = Observation.nothing()
        self._fill_row = unchecked(fill_row, nothing.sightings, np.empty(0, np.int64), np.empty(0))
        return self._view(nothing), {"action_mask": self.action_masks()}

    def step(self, action: int) -> tuple[View, float, bool, bool, Info]:
        """Play `action`. A masked action stays.

        Returns the observation, the reward net of any switching cost, whether the robot is lost,
        whether the horizon is reached, and `info`: the `action_mask`, in real time the `rounds`
        that the step took, and at the end the episode's `regret`.
        """
        if episode := self._episode:
            (view,), (reward,), (lost,), (info,) = episode.step([int(action)])
            return view, reward, lost, episode.over and not lost, info
        # The paper's robot has nothing to wait for, which makes its step several times quicker.
        arena, simulator, horizon = self._arena, self._simulator, self._arena.mission.horizon
        _, plans, costs, _, _ = self._here
        if not 0 <= (action := int(action)) < len(plans):
            arena.refuse_unknown(action)
            action = 0
        if (seen := simulator.execute(plans[action], horizon)) is None:
            raise gymnasium.error.ResetNeeded("the horizon is reached; call reset")
        self._here = arena.choices_at(simulator.node)
        self._scorekeeper.add(seen)
        if arena.renderer:
            arena.renderer.see(seen)
        info = {"action_mask": self._here.mask.copy()}
        if over := simulator.rounds == horizon:
            info["regret"] = self._scorekeeper.totals().regret
        return self._view(seen), seen.legs["reward"].item() - costs[action], False, over, info

    def action_masks(self) -> ActionMask:
        """Return 1 for each action that the robot can take now, and 0 for the rest."""
        return self._episode.robots[0].mask() if self._episode else self._here.mask.copy()

    def render(self) -> Any:
        """Return an RGB picture of 640 by 480 pixels, or None without a `render_mode`."""
        return self._arena.renderer.picture() if self._arena.renderer else None

    def _view(self, seen: Observation) -> View:
        nodes, samples = np.empty(width := self._arena.width, np.int64), np.empty(width)
        self._fill_row(seen.sightings, nodes, samples)
        return {"node": self._simulator.node, "detected": nodes, "samples": samples}
