"""What stays the same in all episodes of an environment: the map, the spaces and the actions."""

from collections import deque
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from robot_gb.base.errors import InputError
from robot_gb.control.plan import Plan
from robot_gb.maps.settings import MapSettings
from robot_gb.rewards.observation import STATE_NAMES, Observation
from robot_gb.runs.known import read_known
from robot_gb_sim.engine.scenario import Scenario, build_scenario
from robot_gb_sim.launch_file import load_launch, load_map_launch
from robot_gb_sim.launch_file.building import build_ground, ground_for_seed

View = dict[str, Any]
Info = dict[str, Any]
ActionMask = NDArray[np.int8]

METADATA = {"render_modes": ["rgb_array"], "render_fps": 30}
_TRAIL = 200
_HUGE = float(np.finfo(np.float32).max)


class Choices(NamedTuple):
    """For each action at a node: 0 stays, and k moves to the k-th neighbour."""

    nodes: list[int]
    plans: list[Plan]
    costs: list[float]
    travel: list[int]
    mask: ActionMask


class Arena:
    def __init__(
        self, launch: str | None, render_mode: str | None, settings: dict[str, Any]
    ) -> None:
        if render_mode not in (None, "rgb_array"):
            raise InputError(f"render_mode: should be 'rgb_array' or None (got {render_mode!r})")
        if launch is None and "map" in settings:
            given, graph = load_map_launch(settings.pop("map"), settings)
        else:
            given, graph = load_launch(launch or "house", settings), None
        # The spaces must stay fixed, so a random map or sensor is not drawn again.
        self._ground = replace(build_ground(given, graph), random_sensor=False)
        self._launch = given.model_copy(update={"map": MapSettings()})
        self._first = build_scenario(self._launch, self._ground)
        self.mission = mission = self._first.mission
        if given.belief:
            read_known(given.belief, mission, known := mission.new_belief(self._first.start))
            self._known = known
        self.is_plain = not mission.fleet.columns
        """Whether this is the paper's robot, with no clock, dock or team."""
        self._moves = int(np.diff(mission.world.moves.indptr).max()) + 1
        self.actions = self._moves + bool(mission.fleet.docks)
        self.dock_action = self._moves if mission.fleet.docks else None
        self.width = int(np.diff(mission.detection.indptr).max())
        """The most nodes that a round can detect."""
        # Every mask is a window on this, so a hub does not cost its degree for each node.
        self._masks = np.repeat(np.array([1, 0], np.int8), self.actions)
        self.waiting_mask = self._masks[self.actions - 1 :][: self.actions]
        self.choices_at, self._step_to = cache(self._at), cache(Plan.stay)
        self.renderer = Renderer(self._first) if render_mode else None

    def scenario(self, seed: int) -> Scenario:
        """That of a new episode, which the renderer now follows."""
        launch = self._launch.model_copy(update={"seed": seed})
        scenario = build_scenario(launch, ground_for_seed(launch, self._ground))
        if launch.belief:
            scenario = scenario.starting_from(self._known)
        if self.renderer:
            self.renderer.begin(scenario)
        return scenario

    def observation_space(self, *, timed: bool) -> spaces.Dict:
        size, horizon, count = self.mission.size, self.mission.horizon, self.mission.fleet.count
        parts: dict[str, spaces.Space[Any]] = {
            "node": spaces.Discrete(size),
            "detected": spaces.Box(-1, size - 1, (self.width,), np.int64),
            "samples": spaces.Box(-_HUGE, _HUGE, (self.width,), np.float64),
        }
        if timed:
            parts["state"] = spaces.Discrete(len(STATE_NAMES))
            parts["charge"] = spaces.Box(0, 1, (1,), np.float64)
            parts["time"] = spaces.Box(0, horizon, (2,), np.int64)
        if count > 1:
            parts["team"] = spaces.Box(0, size - 1, (count,), np.int64)
        return spaces.Dict(list(parts.items()))

    def refuse_unknown(self, action: int) -> None:
        if not 0 <= action < self.actions:
            raise ValueError(f"actions are 0 to {self.actions - 1}, not {action}")

    def _at(self, node: int) -> Choices:
        world = self.mission.world
        nodes, edges = [node, *world.neighbours(node).tolist()], world.moves.indptr[node : node + 2]
        return Choices(
            nodes,
            list(map(self._step_to, nodes)),
            [0.0, *self._first.switch_costs[slice(*edges)].tolist()],
            [0, *(self.mission.move_rounds[slice(*edges)] - 1).tolist()],
            self._masks[self.actions - len(nodes) :][: self.actions],
        )


class Renderer:
    """Draws an episode as robot 0 knows it."""

    def __init__(self, scenario: Scenario) -> None:
        from robot_gb_sim.viewer.picture import MapPicture

        radius = scenario.launch.sensor.radius
        self._picture = MapPicture(scenario.mission, size=(640, 480), sensor_radius=radius)
        self.begin(scenario)

    def begin(self, scenario: Scenario) -> None:
        self._belief, self._seen = (
            scenario.mission.new_belief(scenario.start),
            Observation.nothing(),
        )
        self._trail: deque[int] = deque(maxlen=_TRAIL)

    def see(self, seen: Observation) -> None:
        belief, team, legs, self._seen = self._belief, self._belief.team, seen.legs, seen
        belief.knowledge.absorb(seen)
        belief.rounds = int((legs["round"] + legs["rounds"]).min()) - 1
        belief.charge = next(iter(legs["charge"][legs["robot"] == 0].tolist()), belief.charge)
        team.nodes[legs["robot"]], team.states[legs["robot"]] = legs["node"], legs["state"]
        self._trail.append(belief.node)
        belief.node = int(team.nodes[0])

    def picture(self) -> NDArray[np.uint8]:
        detected = self._seen.sightings["node"].tolist()
        return self._picture.draw(self._belief, trail=list(self._trail), detected=detected)
