"""The raster of a floor: what blocks the robot and its sensor, and what pictures are drawn on."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from robot_gb.base.arrays import Floats

# Only FREE is drivable. WALL and UNKNOWN also block the sensor; KEEP_OUT does not.
FREE, WALL, UNKNOWN, KEEP_OUT = range(4)


@dataclass(frozen=True, eq=False)
class Floor:
    """Row 0 is the bottom, as in a ROS `OccupancyGrid`."""

    pixels: NDArray[np.uint8]
    resolution: float
    origin: tuple[float, float, float]
    """x, y and yaw of the outer corner of pixel (0, 0), in the frame of `World.points`."""

    def to_points(self, pixels: Floats) -> Floats:
        """Metres from (column, row) pairs, in which a pixel's centre is at +0.5."""
        return np.asarray(pixels * self.resolution @ self._rotation().T + self.origin[:2])

    def to_pixels(self, points: Floats) -> Floats:
        """The inverse of `to_points`."""
        return np.asarray((points - self.origin[:2]) @ self._rotation() / self.resolution)

    def _rotation(self) -> Floats:
        cos, sin = np.cos(self.origin[2]), np.sin(self.origin[2])
        return np.array([[cos, -sin], [sin, cos]])
