"""Floors for tests, the files that hold them, and their geometry according to Shapely."""

import numpy as np
import shapely
import yaml
from PIL import Image

from robot_gb.base.arrays import row_of_entries
from robot_gb.graph.floor import FREE, WALL, Floor
from robot_gb.maps.load import load_map
from robot_gb.maps.settings import MapSettings


def load(path, start=None, **settings):
    return load_map(MapSettings(file=str(path), **settings), start)[0]


def floor_of(walls, resolution=0.05, origin=(0.0, 0.0, 0.0)):
    """`walls` is a mask whose row 0 is the bottom."""
    return Floor(np.where(walls, WALL, FREE).astype(np.uint8), resolution, origin)


def cluttered(rng, height=64, width=80):
    """Boxes, specks, and walls one pixel thick at any angle."""
    walls = rng.random((height, width)) < 0.001
    for _ in range(rng.integers(4)):
        row, column = rng.integers(height), rng.integers(width)
        walls[row : row + rng.integers(1, 20), column : column + rng.integers(1, 20)] = True
    for _ in range(rng.integers(1, 5)):
        ends = rng.integers((height, width), size=(2, 2))
        steps = np.abs(ends[1] - ends[0]).max() + 1
        walls[tuple(np.linspace(*ends, steps).round().astype(int).T)] = True
    return walls


def squares(mask):
    """The union of the mask's pixels, in pixels."""
    rows, columns = np.nonzero(mask)
    return shapely.union_all(shapely.box(columns, rows, columns + 1, rows + 1))


def edge_lines(world):
    ends = world.points[np.column_stack((row_of_entries(world.moves), world.moves.indices))]
    return shapely.linestrings(ends)


def greys(walls):
    return np.where(walls, 0, 254).astype(np.uint8)[::-1]


def save_ros_map(folder, picture, name="map.png", **keys):
    picture = Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture
    picture.save(folder / name)
    usual = {"image": name, "resolution": 0.05, "origin": [0, 0, 0], "negate": 0}
    usual |= {"occupied_thresh": 0.65, "free_thresh": 0.196}
    path = (folder / name).with_suffix(".yaml")
    path.write_text(yaml.safe_dump(usual | keys))
    return path


def assert_same_world(world, other):
    assert list(world.ids) == list(other.ids)
    np.testing.assert_allclose(world.xy, other.xy, atol=1e-8)
    assert (world.moves != other.moves).nnz == 0
