"""Tables of measurements as surveys and earlier runs leave them."""

import json
from pathlib import Path

import numpy as np
import pytest

from maps.floors.drawing import load, save_ros_map
from robot_gb.base.errors import InputError
from robot_gb.runs.reader import Run
from robot_gb_sim.truth.measurements import read_means


def means(tmp_path, text, world, value_range=None, column=None, name="m.csv"):
    (tmp_path / name).write_text(text, "utf-8")
    return read_means(tmp_path / name, world, value_range, column).tolist()


@pytest.mark.parametrize("seed", range(8))
def test_points_behind_a_wall_yield(tmp_path, seed):
    rng = np.random.default_rng(seed)
    pixels = np.full((80, 120), 254, np.uint8)
    pixels[:, 80], pixels[:, 81:] = 0, rng.choice([205, 254])
    pixels[20:22, 50:80] = 0  # round this corner, no point indoors is in sight
    behind = np.c_[rng.uniform(4.06, 4.3, 30), rng.uniform(0, 4, 30)][: rng.integers(2, 30)]
    rows = "x,y,value\n3.8,2.2,0.1\n1,1,0.1\n" + "".join(f"{x},{y},0.9\n" for x, y in behind)
    assert set(means(tmp_path, rows, load(save_ros_map(tmp_path, pixels)))) == {0.1}


def test_a_sensor_on_a_wall_speaks_for_a_room_without_another(tmp_path):
    pixels = np.pad(np.full((76, 156), 254, np.uint8), 2)
    pixels[20:, 79:81] = 0
    world = load(save_ros_map(tmp_path, pixels))
    found = np.array(means(tmp_path, "x,y,value\n3,0.5,0.1\n7.95,1,0.9\n", world))
    assert set(found[world.xy[:, 0] < 4]) == {0.1}
    assert set(found[world.xy[:, 0] > 6]) == {0.9}


SURVEY = "Survey\nid,x,y,CO2 (ppm),CO2 (raw),Temp\n1,0,0,400,4,20\n2,1,1,800,8,21\n3,1,1,,9,\n"


@pytest.mark.parametrize(("column", "ends"), [("temp", [20, 21]), ("co2 (PPM)", [400, 800])])
def test_a_column_is_chosen(tmp_path, column, ends):
    assert means(tmp_path, SURVEY, load("grid", size=2), (0, 900), column)[::3] == ends


@pytest.mark.parametrize("column", [None, "co2", "humidity"])
def test_a_survey_of_several_columns_names_them(tmp_path, column):
    with pytest.raises(InputError, match=r"rewards\.column to one of CO2 \(ppm\), .*, Temp$"):
        means(tmp_path, SURVEY, load("grid", size=2), (0, 900), column)


@pytest.mark.parametrize(
    "text",
    [
        "x,y,dust\n0,0,0.2\n1,1,0.4\n",
        "x (cm),y_cm,value\n0,0,0.2\n100,100,0.4\n",
        "x,y,value\n[cm],[cm],-\n0,0,0.2\n100,100,0.4\n",
    ],
)
def test_a_lone_column_needs_no_name_and_units_are_obeyed(tmp_path, text):
    assert means(tmp_path, text, load("grid", size=2))[::3] == [0.2, 0.4]


def test_geojson_points_in_any_system(tmp_path):
    from pyproj import Transformer

    world = load("california")
    xy = np.column_stack(Transformer.from_crs(4326, 3857, always_xy=True).transform(*world.xy.T))
    features = [
        {"geometry": {"type": "Point", "coordinates": spot}, "properties": {"pm": node, "rh": 0}}
        for node, spot in enumerate(xy.tolist())
    ]
    text = json.dumps({"crs": {"properties": {"name": "EPSG:3857"}}, "features": features})
    assert means(tmp_path, text, world, (0, 300), "pm", "m.geojson") == list(range(world.size))


@pytest.mark.parametrize(
    ("map", "name"),
    [("house", "b.csv"), ("house", "b.geojson"), ("california", "b.geojson"), ("line", "b.csv")],
)
def test_an_exported_belief_is_accepted(cli, map, name):
    quick = "--headless", "--horizon", "15", "--controller", "random", "rewards.sigma:=0.5"
    assert cli("run", map, *quick, "--out", "r")[0] == 0
    assert cli("export", "r", "--belief", "--to", name)[0] == 0
    estimates = Run(Path("r")).belief().estimates()
    seen = Run(Path("r")).belief().count > 0
    found = read_means(name, load(map), None)
    assert 0 < seen.sum() < len(seen)
    np.testing.assert_allclose(found[seen], estimates[seen].clip(0, 1))
    assert set(found) == set(found[seen])
    if map == "house":
        assert np.isfinite(read_means(name, load(map, cell=0.3), None)).all()
