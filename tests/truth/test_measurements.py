import numpy as np
import pytest
from PIL import Image

from maps.networks.graph_helpers import SAMPLES, load
from robot_gb.base.errors import InputError
from robot_gb.graph.floor import WALL, Floor
from robot_gb.graph.world import World
from robot_gb_sim.truth.measurements import read_means


def building(**options):
    return load(SAMPLES / "edges.csv", nodes=SAMPLES / "nodes.csv", **options)[0]


def means(tmp_path, text, world, value_range=None):
    (tmp_path / "m.csv").write_text(text, "utf-8")
    return read_means(tmp_path / "m.csv", world, value_range).tolist()


def test_rows_of_nodes_that_were_cut_away_are_skipped():
    assert read_means(SAMPLES / "means.csv", building(), None).tolist() == [
        0.1,
        0.25,
        0.9,
        0.5,
        0.75,
        0,
    ]
    assert read_means(SAMPLES / "means.csv", building(keep=2), None).tolist() == [0.1, 0.25]


def test_points_are_averaged_and_fill_the_rest():
    found = read_means(SAMPLES / "points.csv", building(), None)
    assert found.tolist() == [0.25, 0.75, 0.75, 0.75, 0.5, 0.5]


def test_numbered_measurements_are_not_taken_for_nodes(tmp_path):
    rows = ",x,y,value\n0,1,1,0.1\n1,0,1,0.2\n2,1,0,0.3\n3,\N{MINUS SIGN}0.1,0,0.4\n"
    world, _ = load("grid", size=2)
    assert means(tmp_path, "id" + rows, world) == [0.4, 0.3, 0.2, 0.1]
    assert means(tmp_path, "node" + rows, world) == [0.1, 0.2, 0.3, 0.4]


def test_ids_that_went_through_floats_find_their_nodes(tmp_path):
    world, _ = load("line", size=3, keep=2)
    assert means(tmp_path, "node,mean\n1.0,0.5\n0.0,0.25\n2.0,1\n", world) == [0.25, 0.5]
    with pytest.raises(InputError, match=r"no node '3\.0'"):
        means(tmp_path, "node,mean\n3.0,0.5\n", world)


def test_a_cut_changes_no_mean(tmp_path):
    whole, _ = load("california")
    rows = [f"{lat},{lon},{node}\n" for node, (lon, lat) in enumerate(whole.xy.tolist())]
    part, _ = load("california", around="fresno", keep=20)
    found = means(tmp_path, "Latitude,Longitude,Value\n" + "".join(rows), part, (0, 500))
    assert found == [whole.index[town] for town in part.ids]


def test_a_measurement_does_not_pass_through_a_wall(tmp_path):
    pixels = np.zeros((6, 9), np.uint8)
    pixels[:5, 4] = WALL
    xy = np.array([[0.5, 0.5], [3.5, 0.5], [3.5, 5.5], [5.5, 5.5], [5.5, 0.5]])
    world = World.from_edges(
        "abcde", range(4), range(1, 5), xy=xy, floor=Floor(pixels, 1, (0, 0, 0))
    )
    found = means(tmp_path, "x,y,value\n0.5,0.5,0.25\n5.2,0.5,1\n", world)
    assert found == [0.25, 0.25, 0.25, 1, 1]


def test_an_image_covers_the_floor_or_the_bounds(tmp_path):
    Image.fromarray(np.array([[255, 51], [0, 102]], np.uint8)).save(tmp_path / "m.png")
    assert read_means(tmp_path / "m.png", load("grid", size=2)[0], (10, 20)).tolist() == [
        10,
        14,
        20,
        12,
    ]
    turned = Floor(np.zeros((4, 4), np.uint8), 1, (0, 0, np.pi / 2))
    world = World.from_edges("ab", [0], [1], xy=np.array([[-3, 1], [-2.5, 3]]), floor=turned)
    assert read_means(tmp_path / "m.png", world, None).tolist() == [1, 0.2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("node,mean\ndock,1\nhall,40\n", r"line 3: 40 is outside.*rewards\.range"),
        ("node,mean\ndock,1\n", "no row for node 'hall'"),
        ("node,mean\ndock,1\nhall,1\nhal,1\n", "line 4: the map has no node 'hal'"),
        ("node,mean\ndock,1\nhall,1\ndock,0\n", "line 4: line 2 gives this node another value"),
        ("lon,lat,value\n0,0,1\n", "not geographic"),
        ("x,y,value\n900,0,1\n", "no point lies on the map"),
        ("x,y,value\n", "no point lies on the map"),
    ],
)
def test_bad_measurements(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        means(tmp_path, text, building(keep=2))
