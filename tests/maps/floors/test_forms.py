"""One floor, saved in every form."""

from contextlib import suppress

import numpy as np
import pytest
import shapely
from PIL import Image

from maps.floors.drawing import assert_same_world, cluttered, greys, load, save_ros_map, squares
from robot_gb.base.errors import InputError
from robot_gb.maps.load import load_map
from robot_gb.maps.settings import MapSettings


def every_form(folder, walls):
    """For each form: the file to open, the file that holds the floor, and the settings it needs."""
    grey = greys(walls)
    picture = Image.fromarray(grey)
    deep = Image.fromarray(grey.astype(np.uint16) * 257)
    images = {
        "grey.pgm": (picture, {}),
        "deep.pgm": (deep, {}),
        "deep-png.png": (deep, {}),
        "colour.bmp": (picture.convert("RGB"), {}),
        "palette-bmp.bmp": (picture.quantize(), {}),
        "palette.png": (picture.quantize(), {}),
        "bits.png": (Image.fromarray(grey > 0), {}),
        "alpha.png": (
            Image.merge("LA", (picture.point(lambda _: 255), picture.point(lambda v: 2 * v))),
            {},
        ),
        "negated.png": (255 - grey, {"negate": 1}),
        "scale.png": (picture.convert("RGBA"), {"mode": "scale"}),
        "raw.png": (np.where(grey, 0, 100).astype(np.uint8), {"mode": "raw"}),
    }
    for name, (image, keys) in images.items():
        yield save_ros_map(folder, image, name, **keys), folder / name, {}
    yield folder / "grey.yaml", folder / "grey.yaml", {}
    yield folder / "palette.png", folder / "palette.png", {"resolution": 0.05}
    area = shapely.transform(squares(~walls).simplify(0), lambda xy: xy * 0.05)
    rows = "".join("".join(row) + "\n" for row in np.where(walls[::-1], "#", "."))
    header = "type octile\nheight {}\nwidth {}\nmap\n".format(*walls.shape)
    scale = {"resolution": 0.05, "cell": 0.4, "robot_radius": 0.15}
    for name, text, settings in [
        ("plan.wkt", area.wkt, {}),
        ("plan.geojson", shapely.to_geojson(area), {}),
        ("typed.txt", rows, scale),
        ("benchmark.map", header + rows.replace("#", "@"), scale),
    ]:
        (folder / name).write_text(text)
        yield folder / name, folder / name, settings


@pytest.mark.parametrize("seed", range(2))
def test_every_form_gives_the_same_world(tmp_path, seed):
    forms = every_form(tmp_path, cluttered(np.random.default_rng(seed)))
    first, *others = (load(path, **settings) for path, _, settings in forms)
    assert first.size > 10
    for world in others:
        assert_same_world(world, first)


def test_a_cut_off_file_is_refused(tmp_path):
    rng = np.random.default_rng(0)
    for path, holder, settings in every_form(tmp_path, cluttered(rng)):
        whole = holder.read_bytes()
        # A typed grid may end after any row; the last bytes of other forms may hold no data.
        for length in rng.integers(len(whole) - 30, size=0 if path.name == "typed.txt" else 12):
            holder.write_bytes(whole[:length])
            with pytest.raises(InputError, match=holder.name):
                load(path, **settings)
        holder.write_bytes(whole)


def test_a_damaged_file_gives_a_world_or_a_message(tmp_path):
    rng = np.random.default_rng(0)
    refused = tried = 0
    for path, holder, settings in every_form(tmp_path, cluttered(rng, 32, 40)):
        whole = holder.read_bytes()
        for _ in range(15):
            damaged = bytearray(whole)
            at = rng.integers(len(whole) if rng.random() < 0.5 else min(len(whole), 60))
            damaged[at : at + rng.integers(3)] = rng.choice(
                list(b'\0\xff\n 019e-.,"[](){}#'), 2
            ).tolist()
            holder.write_bytes(damaged)
            tried, refused = tried + 1, refused + 1
            with suppress(InputError):
                assert np.isfinite(load(path, **settings).points).all()
                refused -= 1
        holder.write_bytes(whole)
    assert refused > tried / 2


@pytest.mark.parametrize(("hollow", "nodes"), [(True, 9), (False, 15 * 15 - 5 * 5)])
def test_a_margin_is_outdoors_only_round_a_building(tmp_path, hollow, nodes):
    walls = np.pad(np.ones((40, 40), bool), 40)
    walls[48:72, 48:72] = not hollow
    Image.fromarray(greys(walls)).save(tmp_path / "plan.png")
    settings = MapSettings(file=str(tmp_path / "plan.png"), resolution=0.05, cell=0.4)
    assert load_map(settings)[0].size == nodes
