"""The simulator as a Gymnasium environment. Importing this registers `RobotGb-v0`."""

from collections import deque
from dataclasses import replace
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from robot_gb.base.errors import InputError
from robot_gb.base.extras import require
from robot_gb.control.mission import Mission
from robot_gb.control.plan import Plan
from robot_gb.maps.settings import MapSettings
from robot_gb.rewards.observation import Observation
from robot_gb_sim.engine.scenario import build_scenario
from robot_gb_sim.engine.scorekeeper import Scorekeeper
from robot_gb_sim.engine.simulator import Simulator
from robot_gb_sim.launch_file import load_launch, load_map_launch
from robot_gb_sim.launch_file.building import build_ground, ground_for_seed

require("gymnasium", "gym", "The Gymnasium environment")

import gymnasium  # noqa: E402
from gymnasium import spaces  # noqa: E402

View = dict[str, Any]

_TRAIL = 200
_HUGE = float(np.finfo(np.float32).max)


class _Place(NamedTuple):
    """For each action at a node."""

    plans: list[Plan]
    costs: list[float]
    mask: NDArray[np.int8]


class RobotGbEnv(gymnasium.Env[View, Any]):
    """A step is a round. Action 0 stays, and action k moves to the k-th neighbour by index.

    `launch` is a launch file or a bundled name, and `settings` are laid over it. Without one, `map`
    may be a NetworkX graph. With neither, it is the bundled house. `render_mode` is
    `rgb_array` or None.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 30}  # noqa: RUF012

    def __init__(
        self, launch: str | None = None, render_mode: str | None = None, **settings: Any
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError(f"render_mode: should be 'rgb_array' or None (got {render_mode!r})")
        self.render_mode = render_mode
        if launch is None and "map" in settings:
            self._launch, graph = load_map_launch(settings.pop("map"), settings)
        else:
            self._launch, graph = load_launch(launch or "house", settings), None
        # The spaces must stay fixed, so a random map or sensor is not drawn again.
        self._ground = replace(build_ground(self._launch, graph), random_sensor=False)
        self._launch = self._launch.model_copy(update={"map": MapSettings()})
        self._scenario = build_scenario(self._launch, self._ground)
        self._mission = mission = self._scenario.mission
        actions = int(np.diff(mission.world.moves.indptr).max()) + 1
        width = int(np.diff(mission.detection.indptr).max())
        self.action_space = spaces.Discrete(actions)
        self.observation_space = spaces.Dict(
            node=spaces.Discrete(mission.size),
            detected=spaces.Box(-1, mission.size - 1, (width,), np.int64),
            samples=spaces.Box(-_HUGE, _HUGE, (width,), np.float64),
        )
        self._no_nodes, self._no_samples = np.full(width, -1, np.int64), np.zeros(width)
        # Every mask is a window on this, so a hub does not cost its degree for each node.
        self._masks = np.repeat(np.array([1, 0], np.int8), actions)
        self._actions, self._place, self._step_to = actions, cache(self._at), cache(Plan.stay)
        self._picture: Any = None

    @cached_property
    def mission(self) -> Mission:
        """What a controller is told: G_c, P and the positions. Changing it changes no episode."""
        return self._mission.copy()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[View, dict[str, Any]]:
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
        launch = self._launch.model_copy(update={"seed": seed})
        scenario = build_scenario(launch, ground_for_seed(launch, self._ground))
        self._simulator = Simulator(scenario)
        self._scorekeeper = Scorekeeper(scenario, self._simulator.regrets)
        self._here = self._place(scenario.start)
        self._belief = self._mission.new_belief(scenario.start) if self.render_mode else None
        self._trail: deque[int] = deque(maxlen=_TRAIL)
        self._seen = Observation.nothing()
        return self._view(), {"action_mask": self.action_masks()}

    def step(self, action: int) -> tuple[View, float, bool, bool, dict[str, Any]]:
        """Play one round of `action`. A masked action stays.

        Returns the observation, the reward net of any switching cost, False, whether the horizon is
        reached, and `info`: the `action_mask`, and at the horizon the episode's `regret`.
        """
        simulator, horizon = self._simulator, self._mission.horizon
        plans, costs, _ = self._here
        if not 0 <= (action := int(action)) < len(plans):
            if not 0 <= action < self._actions:
                raise ValueError(f"actions are 0 to {self._actions - 1}, not {action}")
            action = 0
        if (seen := simulator.execute(plans[action], horizon)) is None:
            raise gymnasium.error.ResetNeeded("the horizon is reached; call reset")
        self._seen, self._here = seen, self._place(simulator.node)
        self._scorekeeper.add(seen)
        if self._belief:
            self._trail.append(self._belief.node)
            self._belief.update(seen)
        info: dict[str, Any] = {"action_mask": self._here.mask.copy()}
        if over := simulator.rounds == horizon:
            info["regret"] = self._scorekeeper.totals().regret
        return self._view(), seen.legs["reward"].item() - costs[action], False, over, info

    def action_masks(self) -> NDArray[np.int8]:
        """Return 1 for each action that exists where the robot is, and 0 for the rest."""
        return self._here.mask.copy()

    def render(self) -> Any:
        """Return an RGB picture of 640 by 480 pixels, or None without a `render_mode`."""
        if self._belief is None:
            return None
        if self._picture is None:
            from robot_gb_sim.viewer.picture import MapPicture

            radius = self._scenario.launch.sensor.radius
            self._picture = MapPicture(self._mission, size=(640, 480), sensor_radius=radius)
        detected = self._seen.sightings["node"]
        return self._picture.draw(self._belief, trail=list(self._trail), detected=detected)

    def _view(self) -> View:
        sightings = self._seen.sightings
        count, nodes, samples = len(sightings), self._no_nodes.copy(), self._no_samples.copy()
        nodes[:count], samples[:count] = sightings["node"], sightings["total"]
        return {"node": self._simulator.node, "detected": nodes, "samples": samples}

    def _at(self, node: int) -> _Place:
        world = self._mission.world
        targets = [node, *world.neighbours(node).tolist()]
        costs = self._scenario.switch_costs[slice(*world.moves.indptr[node : node + 2])]
        mask = self._masks[self._actions - len(targets) :][: self._actions]
        return _Place(list(map(self._step_to, targets)), [0.0, *costs.tolist()], mask)


gymnasium.register("RobotGb-v0", "robot_gb_sim.gym:RobotGbEnv")
