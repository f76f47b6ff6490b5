"""Exports of a simulated team with batteries, checked against its `route.csv`."""

import json
from datetime import datetime, timedelta, timezone
from itertools import pairwise
from xml.etree import ElementTree

import gpxpy
import networkx as nx
import numpy as np
import pandas as pd
import pyogrio.raw
import pytest
import yaml
from dateutil.parser import isoparse
from pyproj import Geod
from shapely import LineString, from_wkb

from bags import read_mcap
from robot_gb import InputError
from robot_gb.exports import export
from timed_runs import played

BEGIN, SPEED, PERIOD = datetime(2027, 3, 1, 21, tzinfo=timezone.utc), 12, 2.5
pytestmark = pytest.mark.usefixtures("small_team_batches")


@pytest.fixture
def small_team_batches(monkeypatch):
    monkeypatch.setattr("robot_gb.exports.batches.BATCH", 30)


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    graph = nx.convert_node_labels_to_integers(nx.grid_2d_graph(3, 3))
    for node in graph:
        graph.add_node(node, lon=8 + node // 3 / 1000, lat=50 + node % 3 / 1000)
    graph.add_edge(0, 1, geometry=LineString([(8, 50), (7.9995, 50.0005), (8, 50.001)]))
    robot = {"count": 2, "speed": SPEED, "period": PERIOD, "battery": 50, "recharge": 10}
    robot |= {"docks": [0, 4], "losses": [{"robot": 1, "at": 110}]}
    settings = {"begin": "2027-03-01 22:00+01:00", "horizon": 150, "rewards": {"range": [1, 3]}}
    folder = tmp_path_factory.mktemp("team") / "run"
    return played(folder, graph, robot=robot, controller="random", **settings)


@pytest.fixture
def legs(team):
    return pd.read_csv(team.folder / "route.csv", float_precision="round_trip")


def speeds(points):
    """From (seconds, longitude, latitude) rows."""
    seconds, lon, lat = np.array(points).T
    assert (np.diff(seconds) > 0).all()
    return np.array(Geod(ellps="WGS84").line_lengths(lon, lat)) / np.diff(seconds)


def since_begin(text):
    return (isoparse(text) - BEGIN).total_seconds()


def test_tables_have_the_further_columns(team, legs, tmp_path):
    assert set(legs["state"]) == {"work", "return", "dock", "lost"}
    assert export(team, tmp_path / "a.csv").read_bytes() == (team.folder / "route.csv").read_bytes()
    lines = pd.read_json(export(team, tmp_path / "a.jsonl"), lines=True, precise_float=True)
    pd.testing.assert_frame_equal(lines, legs, check_dtype=False)


def test_every_round_has_those_under_way_and_the_charge(team, legs, tmp_path):
    rounds = pd.read_csv(export(team, tmp_path / "a.csv", every_round=True))
    lines = pd.read_json(export(team, tmp_path / "a.jsonl", every_round=True), lines=True)
    pd.testing.assert_frame_equal(lines, rounds, check_dtype=False)
    assert rounds[["round", "robot"]].to_numpy().tolist() == [
        [round, robot] for round in range(1, 151) for robot in (0, 1)
    ]
    for robot, own in rounds.groupby("robot"):
        whole = legs[legs["robot"] == robot]
        sums = own[["travel", "rounds", "average_reward", "average_regret"]].sum().tolist()
        assert sums == pytest.approx(whole[["travel", "rounds", "reward", "regret"]].sum().tolist())
        assert set(own[own["travel"] == 1]["average_reward"]) == {1}
        assert 0.8 * SPEED < speeds(own[["time", "x", "y"]]).max() <= SPEED
        charge = 1.0
        for state, stored in zip(own["state"], own["charge"], strict=True):
            charge = min(1, charge + {"dock": 1 / 10, "lost": 0}.get(state, -1 / 50))
            assert stored == pytest.approx(charge)


def test_geojson_has_a_line_for_each_robot_and_times(team, legs, tmp_path):
    features = json.loads(export(team, tmp_path / "a.geojson").read_bytes())["features"]
    for robot, line in enumerate(features[:2]):
        length = Geod(ellps="WGS84").line_length(*np.transpose(line["geometry"]["coordinates"]))
        assert line["properties"]["robot"] == robot
        assert line["properties"]["distance"] == pytest.approx(length)
    points = pd.DataFrame(feature["properties"] for feature in features[2:])
    further = ["robot", "travel", "time", "state", "charge"]
    pd.testing.assert_frame_equal(points[further], legs[further])
    assert points["arrival"].map(since_begin).tolist() == legs["time"].tolist()
    ends = legs["time"] + (legs["rounds"] - 1) * PERIOD
    assert points["departure"].map(since_begin).tolist() == ends.tolist()


def test_gpx_and_kml_have_a_timed_track_for_each_robot(team, legs, tmp_path):
    gpx = gpxpy.parse(export(team, tmp_path / "a.gpx").read_text())
    kml = ElementTree.parse(export(team, tmp_path / "a.kml")).findall(".//{*}Track")
    assert [track.name for track in gpx.tracks] == ["robot0", "robot1"]
    assert [at.name for at in gpx.waypoints if at.type == "dock"] == ["0", "4"]
    for robot, (track, twin) in enumerate(zip(gpx.tracks, kml, strict=True)):
        points = track.segments[0].points
        rows = [((at.time - BEGIN).total_seconds(), at.longitude, at.latitude) for at in points]
        assert (points[0].time, points[-1].time) == (BEGIN, BEGIN + timedelta(seconds=375))
        assert 0.8 * SPEED < speeds(rows).max() <= SPEED
        assert speeds(rows)[speeds(rows) > 0].min() > 0.7 * SPEED  # a stay is not a slow move
        arrivals = [row for row, at in zip(rows, points, strict=True) if at.name]
        own = legs[legs["robot"] == robot][["time", "x", "y"]]
        assert arrivals == list(own.itertuples(index=False, name=None))
        pairs = zip(twin.findall("{*}when"), twin.findall("{*}coord"), strict=True)
        others = [(since_begin(when.text), *map(float, at.text.split()[:2])) for when, at in pairs]
        assert np.array(others) == pytest.approx(np.array(rows), abs=1e-8)


def test_gdal_reads_the_kml_and_names_stay_text(stored, tmp_path):
    path = export(stored("roads"), tmp_path / "a.kml")
    names = [element.text for element in ElementTree.parse(path).iterfind(".//{*}name")]
    assert names[1:3] == ["start: @home", "best place: 007"]
    [line] = from_wkb(pyogrio.raw.read(path, layer="robot")[2])
    corners = [(-121.5, 38.5), (-121.48, 38.5), (-121.48, 38.51), (-121.5, 38.51)]
    assert list(line.geoms[0].coords) == corners


@pytest.mark.parametrize("every_round", [False, True])
def test_a_bag_has_a_namespace_for_each_robot(team, legs, tmp_path, every_round):
    topics = read_mcap(export(team, tmp_path / "a.mcap", every_round=every_round))
    frames = {message.transforms[0].child_frame_id for _, message in topics["/tf"]}
    assert frames == {"robot0/base_link", "robot1/base_link"}
    for robot, own in legs.groupby("robot"):
        fixes = [(time, at.longitude, at.latitude) for time, at in topics[f"/robot{robot}/fix"]]
        assert 0.8 * SPEED < speeds(fixes).max() <= SPEED
        assert set(own["time"]) <= {time - BEGIN.timestamp() for time, *_ in fixes}
        states = {t - BEGIN.timestamp(): m for t, m in topics[f"/robot{robot}/battery_state"]}
        for leg in own.itertuples():
            state = states[leg.time + (leg.rounds - 1) * PERIOD]
            assert state.percentage == pytest.approx(leg.charge)
            assert (state.power_supply_status == 2) == (leg.state != "dock")


def test_a_teams_waypoints_are_a_folder_that_replaces_only_its_like(team, tmp_path):
    folder = export(team, tmp_path / "a.yaml")
    assert sorted(tmp_path.rglob("*")) == [folder, folder / "robot0.yaml", folder / "robot1.yaml"]
    assert yaml.safe_load((folder / "robot1.yaml").read_text())["waypoints"]
    with pytest.raises(InputError, match="--force"):
        export(team, tmp_path / "a.yaml")
    (folder / "robot2.yaml").touch()
    assert len(list(export(team, tmp_path / "a.yaml", force=True).iterdir())) == 2
    (folder / "notes.txt").touch()
    with pytest.raises(InputError, match="never replaced"):
        export(team, tmp_path / "a.yaml", force=True)


def test_waypoints_are_just_the_corners(tmp_path):
    graph = nx.grid_2d_graph(12, 2)
    nx.set_node_attributes(graph, {node: (200 + node[0], 200 + node[1]) for node in graph}, "pos")
    run = played(tmp_path / "run", graph, controller="random", horizon=300, start=[200, 200])
    driven = [(200, 200), *pd.read_csv(run.folder / "route.csv")[["x", "y"]].to_numpy().tolist()]
    moves = [(np.subtract(b, a).tolist(), b) for a, b in pairwise(driven) if list(a) != b]
    corners = [end for (step, end), (after, _) in pairwise([*moves, (0, 0)]) if step != after]
    found = yaml.safe_load(export(run, tmp_path / "a.yaml").read_text())["waypoints"].values()
    assert [waypoint["pose"][:2] for waypoint in found][-len(corners) :] == corners
    assert len(found) <= len(corners) + 1 < len(moves) - 20


def test_a_comparison_exports_its_page(tmp_path):
    (tmp_path / "comparison.json").write_text("{}")
    with pytest.raises(InputError, match=r"has no report\.html"):
        export(tmp_path, tmp_path / "a.html")
    (tmp_path / "report.html").write_text("<p>page</p>")
    with pytest.raises(InputError, match=r"only as \.html"):
        export(tmp_path, tmp_path / "a.csv")
    assert export(tmp_path, tmp_path / "a.html").read_text() == "<p>page</p>"
