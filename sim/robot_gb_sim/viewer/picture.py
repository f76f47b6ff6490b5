"""The map as an array of pixels, from plain state: no run folder and no display."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from robot_gb.control.mission import Mission
from robot_gb.rewards.belief import Belief
from robot_gb_sim.viewer.canvas import Size
from robot_gb_sim.viewer.layers import layers_for
from robot_gb_sim.viewer.map_view import MapView
from robot_gb_sim.viewer.scene import Scene


class MapPicture:
    """Make one for a mission, and `draw` as often as you like."""

    def __init__(
        self, mission: Mission, size: Size = (640, 480), sensor_radius: float | None = None
    ) -> None:
        self._mission = mission
        self._view = MapView(mission, size, sensor_radius)

    def draw(
        self, belief: Belief, trail: Sequence[int] = (), detected: Sequence[int] = ()
    ) -> NDArray[np.uint8]:
        """Height by width by RGB: the belief, with the robot at `belief.node` after `trail`."""
        nodes = np.array([*trail, belief.node], np.int64)
        scene = Scene(belief, nodes, detected=np.array(detected, np.int64), time=belief.rounds)
        return self._view.draw(scene, layers_for(self._mission, scene)[0]).to_rgb()
