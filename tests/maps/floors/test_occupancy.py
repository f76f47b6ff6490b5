import struct

import numpy as np
import pytest
from PIL import Image

from maps.floors.drawing import load, save_ros_map
from robot_gb.base.errors import InputError
from robot_gb.graph.floor import FREE, KEEP_OUT, UNKNOWN, WALL
from robot_gb.maps.floors.images import read_greys
from robot_gb.maps.floors.ros_map import read_floor

F, W, U = FREE, WALL, UNKNOWN


@pytest.mark.parametrize(
    ("keys", "levels", "kinds"),
    [
        ({}, [0, 89, 90, 205, 206, 255], [W, W, U, U, F, F]),
        ({"negate": True}, [0, 49, 50, 165, 166], [F, F, U, U, W]),
        ({"mode": "Scale", "free_thresh": 0.2}, [0, 128, 203, 204], [W, U, U, F]),
        ({"mode": "raw", "negate": 1}, [0, 19, 20, 65, 100, 101, 255], [F, F, U, W, W, U, U]),
        ({"free_thresh": 0.25}, [0, 205, 254, 255], [W, U, F, F]),
        ({"free_thresh": 0.25}, [0, 205, 250], [W, U, F]),
        ({"free_thresh": 0.25}, [0, 205, 220, 235, 250], [W, F, F, F, F]),
        ({"free_thresh": 0.25, "mode": "scale"}, [0, 205, 254], [W, F, F]),
        ({"free_thresh": 0.25, "negate": 1}, [0, 205, 254], [F, W, W]),
    ],
)
def test_modes_and_thresholds(tmp_path, keys, levels, kinds):
    path = save_ros_map(tmp_path, np.array([levels], np.uint8), **keys)
    assert read_floor(path).pixels.tolist() == [kinds]


def test_colour_is_luma_and_only_opaque_pixels_are_free(tmp_path):
    colours = [(255, 255, 0, 255), (255, 0, 255, 255), (255, 0, 0, 255), (255, 255, 255, 254)]
    path = save_ros_map(tmp_path, np.array([colours], np.uint8))
    assert read_floor(path).pixels.tolist() == [[F, U, W, U]]


@pytest.mark.parametrize("kind", [np.uint8, np.uint16])
def test_a_transparent_grey_is_unknown(tmp_path, kind):
    white = np.iinfo(kind).max
    picture = Image.fromarray(np.array([[0, white - 1, white]], kind))
    path = save_ros_map(tmp_path, picture)
    picture.save(tmp_path / "map.png", transparency=white)
    assert read_floor(path).pixels.tolist() == [[W, F, U]]


@pytest.mark.parametrize(
    "content",
    [
        b"P2\n# typed\n3 1\n15\n0 8 15\n",
        b"P5 3 1 100\n" + bytes([0, 50, 100]),
        b"P5 3 1 1000\n" + struct.pack(">3H", 0, 500, 1000),
    ],
)
def test_a_pgm_has_its_own_maximum(tmp_path, content):
    path = save_ros_map(tmp_path, np.zeros((1, 1), np.uint8), "map.pgm")
    (tmp_path / "map.pgm").write_bytes(content)
    assert read_floor(path).pixels.tolist() == [[W, U, F]]


@pytest.mark.parametrize("brightest", [1, 100, 255, 1000])
@pytest.mark.parametrize("kind", ["P2", "P3", "P5", "P6"])
def test_every_kind_of_pgm_and_ppm_is_read_as_pillow_reads_it(tmp_path, kind, brightest):
    levels = np.random.default_rng(0).integers(
        brightest + 1, size=(5, 21 if kind[1] in "36" else 7)
    )
    rows = "".join(" ".join(map(str, row)) + " # row\r\n" for row in levels) + "\x1a"
    body = levels.astype(">u2" if brightest > 255 else "u1").tobytes()
    content = f"{kind} 7 5 {brightest}\n".encode() + (rows.encode() if kind < "P5" else body)
    (path := tmp_path / "map.pgm").write_bytes(content)
    with Image.open(path) as image:
        expected = np.asarray(image) / 257 if image.mode == "I" else np.asarray(image.convert("L"))
    np.testing.assert_allclose(np.asarray(read_greys(path)[0]), expected, atol=0.51)


@pytest.mark.parametrize("values", ["", "0 15", "0 16 3", "0 -1 3", "0 x 3", "0 1.5 3"])
def test_a_damaged_ascii_pgm_is_refused(tmp_path, values):
    (path := tmp_path / "map.pgm").write_text(f"P2 3 1 15\n{values}\n")
    with pytest.raises(InputError, match="3 values from 0 to 15"):
        read_greys(path)


@pytest.mark.parametrize(("yaw", "xy"), [(np.pi / 2, [8.5, 22.5]), ("-nan", [12.5, 21.5])])
def test_the_origin_places_and_turns_the_map(tmp_path, yaw, xy):
    picture = np.array([[0, 0, 254], [0, 0, 0]], np.uint8)
    world = load(save_ros_map(tmp_path, picture, resolution=1, origin=[10, 20, yaw]))
    assert world.xy.tolist() == [xy]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"resolution": 0}, "resolution"),
        ({"resolution": float("nan")}, "resolution"),
        ({"origin": [0, 0]}, "x, y, yaw"),
        ({"origin": ["nan", 0, 0]}, "origin"),
        ({"free_thresh": None}, "'free_thresh' is missing"),
        ({"free_thresh": 0.9}, "swap"),
        ({"mode": "binary"}, "mode"),
        ({"image": "Map.png "}, "did you mean 'map.png'"),
        ({"image": "map.yaml"}, "not an image"),
        ({"negate": 1}, "no part of the floor is free"),
    ],
)
def test_bad_keys(tmp_path, keys, cause):
    with pytest.raises(InputError, match=f"map.yaml: .*{cause}"):
        load(save_ros_map(tmp_path, np.full((16, 16), 254, np.uint8), **keys))


@pytest.mark.parametrize("side", [12_500, 100_000])
def test_too_many_pixels_are_refused_from_the_header(tmp_path, side):
    (path := tmp_path / "huge.pgm").write_text(f"P5 {side} {side} 255\n")
    with pytest.raises(InputError, match=r"limit of .* pixels"):
        load(path, resolution=0.05)


def test_a_picture_needs_its_scale(tmp_path):
    save_ros_map(tmp_path, np.zeros((1, 1), np.uint8))
    with pytest.raises(InputError, match=r"open map\.yaml, or .*map\.resolution"):
        load(tmp_path / "map.png")


@pytest.mark.parametrize(
    ("name", "counts"),
    [("house/map.yaml", [63_021, 3_442, 183_537]), ("depot/depot.yaml", [170_587, 5_947, 8_894])],
)
def test_public_maps(public_maps, name, counts):
    assert np.bincount(read_floor(public_maps / name).pixels.ravel()).tolist() == counts


def test_public_grids(public_maps):
    assert load(public_maps / "house/map.yaml").size == pytest.approx(875, rel=0.02)
    depot, mask = public_maps / "depot/depot.yaml", public_maps / "depot/depot_keepout.yaml"
    closed = (read_floor(mask).pixels == WALL) & (read_floor(depot).pixels == FREE)
    assert ((load(depot, keepout=str(mask)).floor.pixels == KEEP_OUT) == closed).all()
