"""The map as an array of pixels, from plain state: no run folder and no display."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from robot_gb.control.mission import Mission
from robot_gb.rewards.belief import Belief
from robot_gb_sim.viewer.canvas import Size
from robot_gb_sim.viewer.layers import layers_for
from robot_gb_sim.viewer.map_view import MapView
from robot_gb_sim.viewer.scene import Robots, Scene


class MapPicture:
    """Make one for a mission, and `draw` as often as you like."""

    def __init__(
        self, mission: Mission, size: Size = (640, 480), sensor_radius: float | None = None
    ) -> None:
        self._mission = mission
        self._view = MapView(mission, size, sensor_radius)

    def draw(
        self,
        belief: Belief,
        trail: Sequence[int] = (),
        detected: Sequence[int] = (),
        mates: Sequence[tuple[Belief, Sequence[int]]] = (),
    ) -> NDArray[np.uint8]:
        """Height by width by RGB: the belief, with its robot at `belief.node` after `trail`.

        The rest of `belief.team` is drawn too; `mates` gives any of them a trail and a charge.
        """
        team = belief.team
        paths, charges = [[node] for node in team.nodes.tolist()], np.full(team.size, np.nan)
        for each, nodes in (*mates, (belief, trail)):
            paths[each.robot], charges[each.robot] = [*nodes, each.node], each.charge
        longest = max(map(len, paths))
        trails = np.array([path[:1] * (longest - len(path)) + path for path in paths], np.int64)
        robots = Robots.standing(trails, charges if self._mission.fleet.battery else None)
        robots.states = team.states
        seen = np.array(detected, np.int64)
        scene = Scene(belief, robots, belief.robot, detected=seen, time=belief.rounds)
        return self._view.draw(scene, layers_for(self._mission, scene)[0]).to_rgb()
