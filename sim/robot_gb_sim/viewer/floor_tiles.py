"""A floor's raster, with each free pixel given to the node whose colour it takes."""

import math

import numpy as np

from robot_gb.base.arrays import Floats, Indices, Ints
from robot_gb.base.jit import kernel
from robot_gb.graph.floor import WALL, Floor
from robot_gb.graph.floor_shares import share_floor
from robot_gb_sim.viewer.camera import Camera
from robot_gb_sim.viewer.style import BACKGROUND, BARE_FLOOR, KEPT_OUT, WALLS, Colours

# The colours of FREE, WALL, UNKNOWN and KEEP_OUT. Node n has the tile number after these, plus n.
PLAIN_TILES = np.array([BARE_FLOOR, WALLS, BACKGROUND, KEPT_OUT], np.uint32)


class FloorTiles:
    def __init__(self, floor: Floor, points: Floats, cell: float | None) -> None:
        """Without a `cell`, the floor is only a background."""
        self._floor = floor
        places = floor.to_pixels(points if cell else points[:0])
        reach = math.ceil(1.5 * (cell or 0) / floor.resolution)
        self._tiles = share_floor(floor.pixels, places, reach)
        self._coarse = 1, self._tiles

    def seen_by(self, camera: Camera) -> Indices:
        """The tile number of each pixel of the pane."""
        floor = self._floor
        corner, right, below = floor.to_pixels(camera.to_map([(0.5, 0.5), (1.5, 0.5), (0.5, 1.5)]))
        step = max(1, math.ceil(1 / (camera.scale * floor.resolution) - 0.05))
        tiles = self._with_thick_walls(step)
        across, down = np.arange(camera.size[0]), np.arange(camera.size[1])[:, None]

        def indices(axis: int, slanted: bool) -> Ints:
            sideways, downwards = across * (right - corner)[axis], down * (below - corner)[axis]
            offsets = sideways + downwards if slanted else (sideways, downwards[:, 0])[axis]
            places = (corner[axis] + 1 + offsets).clip(0, tiles.shape[1 - axis] - 1)
            return np.asarray(places, np.int64)

        if floor.origin[2]:
            return tiles[indices(1, True), indices(0, True)]
        return tiles.take(indices(1, False), 0).take(indices(0, False), 1)

    def _with_thick_walls(self, pixels: int) -> Indices:
        """From afar, a wall thinner than a screen pixel would come and go."""
        pixels = min(pixels, 16)
        if self._coarse[0] != pixels:
            walls = self._tiles == WALL
            for _ in range(pixels - 1):
                walls[1:-1] |= walls[2:]
                walls[:, 1:-1] |= walls[:, 2:]
            self._coarse = pixels, np.where(walls, np.int32(WALL), self._tiles)
        return self._coarse[1]


@kernel
def paint_tiles(pixels: Colours, tiles: Indices, colours: Colours) -> None:
    """`colours[tiles]`, in two thirds of the time that NumPy takes."""
    for row in range(len(tiles)):
        for column in range(tiles.shape[1]):
            pixels[row, column] = colours[np.uint32(tiles[row, column])]
