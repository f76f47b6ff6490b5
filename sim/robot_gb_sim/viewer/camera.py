"""Which part of the map a pane shows."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from robot_gb.base.arrays import Floats, Mask
from robot_gb_sim.viewer.canvas import Size


@dataclass(frozen=True)
class Camera:
    size: Size
    extent: tuple[float, float]
    """The width and height that fit the pane at a zoom of 1."""
    centre: tuple[float, float]
    zoom: float = 1.0

    @classmethod
    def fitting(cls, points: Floats, margin: float, size: Size) -> "Camera":
        low, high = points.min(axis=0), points.max(axis=0)
        width, height = ((high - low) * 1.07 + 2 * margin).tolist()
        x, y = ((low + high) / 2).tolist()
        return cls(size, (width, height), (x, y))

    @property
    def scale(self) -> float:
        """Pixels to a metre."""
        return self.zoom * min(self.size[0] / self.extent[0], self.size[1] / self.extent[1])

    def to_screen(self, points: Floats) -> Floats:
        scale, pixels = self.scale, np.empty(points.shape)
        pixels[..., 0] = (points[..., 0] - self.centre[0]) * scale + self.size[0] / 2
        pixels[..., 1] = (self.centre[1] - points[..., 1]) * scale + self.size[1] / 2
        return pixels

    def to_map(self, pixels: ArrayLike) -> Floats:
        offsets = np.asarray(pixels) - np.divide(self.size, 2)
        return np.asarray(offsets / (self.scale, -self.scale) + self.centre)

    def sees(self, one: Floats, other: Floats, margin: float = 0) -> Mask:
        """Whether the boxes with these corners, in pixels, reach into the pane."""
        low, high = np.minimum(one, other).T, np.maximum(one, other).T
        across = (high[0] >= -margin) & (low[0] < self.size[0] + margin)
        return np.asarray(across & (high[1] >= -margin) & (low[1] < self.size[1] + margin))

    def centred(self, point: Floats) -> "Camera":
        return replace(self, centre=(float(point[0]), float(point[1])))

    def panned(self, across: float, down: float) -> "Camera":
        return self.centred(self.to_map((self.size[0] / 2 - across, self.size[1] / 2 - down)))

    def zoomed(self, factor: float, pixel: ArrayLike) -> "Camera":
        """What is at `pixel` stays there."""
        closer = replace(self, zoom=min(max(self.zoom * factor, 0.25), 1e5))
        return closer.centred(self.to_map(pixel) - closer.to_map(pixel) + self.centre)
