"""Each format is read back by a library that did not write it."""

import json
import math
import tracemalloc
from xml.etree import ElementTree

import gpxpy
import numpy as np
import pandas as pd
import pytest
import yaml
from pyproj import CRS, Proj
from shapely.geometry import shape

from robot_gb import InputError
from robot_gb.exports import export

pytestmark = pytest.mark.usefixtures("small_batches")


def read_table(path):
    if path.suffix == ".csv":
        return pd.read_csv(path, dtype={"node": str})
    return pd.read_json(path, lines=True, dtype={"node": str}, precise_float=True)


@pytest.mark.parametrize("name", ["route.csv", "route.jsonl"])
def test_a_row_for_each_leg(stored, tmp_path, name):
    assert read_table(export(stored(), tmp_path / name)).to_dict("list") == {
        "round": [1, 2, 6, 8],
        "node": ["a<b&c", "a<b&c", "007", 'say "hi", Zoë'],
        "x": [2, 2, 2, 0],
        "y": [0, 0, 1, 1],
        "rounds": [1, 4, 2, 1],
        "reward": [0.5, 3, 1.5, -0.25],
        "regret": [1, 1, 2, 3],
    }


@pytest.mark.parametrize("name", ["rounds.csv", "rounds.jsonl"])
def test_every_round_has_its_legs_average(stored, tmp_path, name):
    table = read_table(export(stored(), tmp_path / name, every_round=True))
    assert table["round"].tolist() == [1, 2, 3, 4, 5, 6, 7, 8]
    assert table["y"].tolist() == [0, 0, 0, 0, 0, 1, 1, 1]
    assert table["average_reward"].tolist() == [0.5, *[0.75] * 6, -0.25]
    assert table["average_regret"].tolist() == [1, 0.25, 0.25, 0.25, 0.25, 1, 1, 3]
    assert "reward" not in table


@pytest.mark.parametrize("name", ["route.csv", "route.jsonl"])
def test_what_is_unknown_is_left_empty(stored, tmp_path, name):
    table = read_table(export(stored("graph", real=True), tmp_path / name))
    assert table[["x", "y", "regret"]].isna().all(axis=None)
    assert table["reward"].sum() == 4.75


def test_csv_holds_no_formula_and_equals_the_runs_own(stored, tmp_path):
    run = stored(legs=[(0, 1, 0.5), (1, 1, 0.5)])
    path = export(run, tmp_path / "ROUTE.CSV")
    assert pd.read_csv(path)["node"][0] == "'=1+1"
    assert path.read_bytes() == (run.folder / "route.csv").read_bytes()


def test_geojson_has_the_line_and_a_point_for_each_leg(stored, tmp_path):
    collection = json.loads(export(stored(), tmp_path / "route.geojson").read_bytes())
    line, *legs = collection["features"]
    assert shape(line["geometry"]).wkt == "LINESTRING (0 0, 2 0, 2 1, 0 1)"
    assert line["properties"]["distance"] == shape(line["geometry"]).length
    assert [shape(leg["geometry"]).coords[0] for leg in legs] == [(2, 0), (2, 0), (2, 1), (0, 1)]
    assert legs[1]["properties"] == {
        "kind": "leg",
        "round": 2,
        "node": "a<b&c",
        "room": "$\\oops$ <hall>",
        "rounds": 4,
        "reward": 3,
        "regret": 1,
    }
    assert CRS(collection["crs"]["properties"]["name"]).is_engineering


def test_geojson_of_a_geographic_map_is_in_degrees(stored, tmp_path):
    collection = json.loads(export(stored("roads"), tmp_path / "route.geojson").read_bytes())
    bounds = shape(collection["features"][0]["geometry"]).bounds
    assert bounds == pytest.approx((-121.5, 38.5, -121.48, 38.51))
    assert "crs" not in collection


def test_geojson_has_no_line_if_the_robot_never_moved(stored, tmp_path):
    path = export(stored(legs=[(0, 5, 1.0)]), tmp_path / "route.geojson")
    [feature] = json.loads(path.read_bytes())["features"]
    assert shape(feature["geometry"]).wkt == "POINT (0 0)"


def test_gpx_has_a_track_and_its_landmarks(stored, tmp_path):
    run = stored("roads")
    gpx = gpxpy.parse(export(run, tmp_path / "route.gpx").read_text("utf-8"))
    points = gpx.tracks[0].segments[0].points
    assert [[at.longitude, at.latitude] for at in points] == run.world.xy[[1, 1, 2, 3]].tolist()
    assert [at.name for at in points] == ["a<b&c", "a<b&c", "007", 'say "hi", Zoë']
    assert [at.description for at in points[1:]] == ["$\\oops$ <hall>", None, "bell\ufffd"]
    assert [float(element.text) for element in points[1].extensions] == [2, 4, 3, 1]
    assert [(at.type, at.name) for at in gpx.waypoints] == [
        ("start", "=1+1"),
        ("best place", "007"),
    ]


@pytest.mark.parametrize(("kind", "longitude"), [("greenwich", "0.000002"), ("pacific", "-179.0")])
def test_gpx_longitudes_keep_to_its_schema(stored, tmp_path, kind, longitude):
    root = ElementTree.parse(export(stored(kind), tmp_path / "route.gpx"))
    assert root.find(".//{*}trkpt").get("lon") == longitude


def test_waypoints_are_as_nav2s_panel_reads_them(stored, tmp_path):
    loaded = yaml.safe_load(export(stored(), tmp_path / "route.yaml").read_text())
    half = pytest.approx(math.sqrt(0.5))
    assert loaded == {
        "waypoints": {  # an orientation is w, x, y, z
            "waypoint0": {"pose": [2, 0, 0], "orientation": [1, 0, 0, 0]},
            "waypoint1": {"pose": [2, 1, 0], "orientation": [half, 0, 0, half]},
            "waypoint2": {"pose": [0, 1, 0], "orientation": [0, 0, 0, 1]},
        }
    }


def test_waypoints_on_a_geographic_map_are_metres_in_the_named_projection(stored, tmp_path):
    text = export(stored("roads"), tmp_path / "route.yaml").read_text()
    x, y, _ = yaml.safe_load(text)["waypoints"]["waypoint0"]["pose"]
    projection = Proj(text.splitlines()[0].partition(" in ")[2])
    assert projection(x, y, inverse=True) == pytest.approx((-121.48, 38.5), abs=1e-9)


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("route.csv", lambda text: text.splitlines()[1:]),
        ("route.jsonl", str.splitlines),
        ("route.geojson", lambda text: json.loads(text)["features"]),
        ("route.gpx", lambda text: gpxpy.parse(text).tracks[0].segments[0].points),
        ("route.yaml", lambda text: yaml.safe_load(text)["waypoints"]),
    ],
)
def test_a_run_of_no_rounds_gives_a_valid_empty_file(stored, tmp_path, name, rows):
    assert len(rows(export(stored("roads", legs=[]), tmp_path / name).read_text())) == 0


@pytest.mark.parametrize(
    ("kind", "name", "options", "cause"),
    [
        ("floor", "a.gpx", {}, "needs a geographic map"),
        *[
            ("graph", name, {}, "no coordinates")
            for name in ["a.gpx", "a.geojson", "a.yaml", "a.mcap", "a"]
        ],
        ("graph", "a.geojson", {"belief": True}, "no coordinates"),
        ("floor", "a.json", {}, "did you mean '.jsonl'"),
        ("floor", "a.gpx", {"belief": True}, ".csv, .geojson, .png"),
        ("floor", "a.png", {"every_round": True}, "leave it out"),
        ("floor", "a.csv", {"every_round": True, "belief": True}, "leave out --every-round"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(stored, tmp_path, kind, name, options, cause):
    with pytest.raises(InputError, match=cause):
        export(stored(kind), tmp_path / "out" / name, **options)
    assert not (tmp_path / "out").exists()


def test_more_rounds_than_the_disk_holds_are_refused(stored, tmp_path):
    with pytest.raises(InputError, match="do not fit"):
        export(stored(legs=[(0, 10**15, 1.0)]), tmp_path / "a.csv", every_round=True)


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.geojson", "a.gpx", "a.yaml"])
def test_memory_does_not_grow_with_the_legs(stored, tmp_path, monkeypatch, name):
    monkeypatch.setattr("robot_gb.exports.batches.BATCH", 500)
    peaks = []
    for count in 4, 2000, 20_000:
        legs = np.c_[np.arange(count) % 4, np.ones((count, 2))].tolist()
        run = stored("roads", legs, per_frame=500)
        tracemalloc.start()
        export(run, tmp_path / name, force=True)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]
