import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from shapely.geometry import shape

from robot_gb import InputError
from robot_gb.exports import export
from robot_gb.runs.known import read_known
from robot_gb_sim.launch_file import load_map_launch
from robot_gb_sim.runner import play

KEPT = ("count", "mean", "deviations", "visits", "own_count", "own_mean")


@pytest.fixture
def simulate(tmp_path):
    def run(map, **settings):
        launch, graph = load_map_launch(map, {"horizon": 3000, **settings})
        out = tmp_path / f"sim-{len(list(tmp_path.glob('sim-*')))}"
        return play(launch, graph=graph, out=out, picture=False)[0]

    return run


def assert_restores(path, run):
    belief, learned = run.mission.new_belief(run.start), run.belief()
    read_known(path, run.mission, belief)
    for name in KEPT:
        assert getattr(belief, name) == pytest.approx(getattr(learned, name), abs=1e-7), name
    assert (belief.rounds, belief.node, belief.unobserved) == (0, run.start, learned.unobserved)
    assert (belief.last_visit == learned.last_visit - learned.rounds).all()


def test_the_table_agrees_with_the_samples(stored, tmp_path):
    samples = [0.2, 0.9, 0.4, 0.6]
    run = stored(legs=[*((0, 1, value) for value in samples), (1, 1, 0.3)])
    table = pd.read_csv(export(run, tmp_path / "learned.csv", belief=True))
    first = table.iloc[0]
    assert first[["node", "room", "count", "visits"]].tolist() == ["'=1+1", "'@home", 4, 4]
    assert first["estimate"] == pytest.approx(np.mean(samples))
    assert first["spread"] == pytest.approx(np.std(samples, ddof=1))
    interval = stats.ttest_1samp(samples, 0).confidence_interval(0.95)
    assert (first["low"], first["high"]) == pytest.approx(interval)
    assert table["high"][1] - table["low"][1] == pytest.approx(2 * (interval.high - interval.low))
    assert table.loc[2:, ["estimate", "low", "high", "spread"]].isna().all(axis=None)


def test_geojson_has_a_point_for_each_node(stored, tmp_path):
    run = stored("roads")
    features = json.loads(export(run, tmp_path / "a.geojson", belief=True).read_bytes())["features"]
    assert [list(shape(each["geometry"]).coords[0]) for each in features] == run.world.xy.tolist()
    assert [each["properties"]["node"] for each in features] == run.world.ids
    assert [each["properties"]["estimate"] for each in features] == [None, 0.7, 0.75, -0.25]


@pytest.mark.parametrize(
    "settings",
    [
        {"rewards": {"range": [100, 300]}},
        {"rewards": {"dynamics": "regrow"}},
    ],
)
def test_intervals_hold_the_truth_in_the_users_units(simulate, tmp_path, settings):
    run = simulate(nx.grid_2d_graph(15, 15), controller="random", **settings)
    path = export(run, tmp_path / "learned.csv", belief=True)
    table, truth = pd.read_csv(path), run.truth["means"]
    held = ((table["low"] <= truth) & (truth <= table["high"]))[table["count"] > 0]
    assert 0.9 <= held.mean() < 1
    assert_restores(path, run)


@pytest.mark.parametrize(
    ("kind", "name"), [("floor", "a.csv"), ("graph", "a.csv"), ("roads", "a.geojson")]
)
def test_a_belief_comes_back_whole(stored, tmp_path, kind, name):
    run = stored(kind, ids=["=1+1", "'quoted", " -x ", 'say "hi", Zoë'])
    assert_restores(export(run, tmp_path / name, belief=True), run)


@pytest.mark.parametrize("kind", ["floor", "roads", "graph"])
def test_it_survives_a_spreadsheet(stored, tmp_path, kind):
    run = stored(kind)
    table = pd.read_csv(path := export(run, tmp_path / "a.csv", belief=True), dtype={"node": str})
    table["node"] = table["node"].replace({"007": "7", "'=1+1": "=1+1"})
    table = table.sort_values("estimate").rename(columns=str.title).iloc[:, ::-1]
    saved = table.to_csv(index=False, sep=";", decimal=",", float_format="%.9g")
    path.write_text(f"What the robot learned\n\n{saved};;;\n", "utf-8-sig", newline="\r\n")
    assert_restores(path, run)


def test_a_robot_that_knows_the_map_does_not_learn_it_again(simulate, tmp_path):
    first = simulate(nx.path_graph(20), horizon=20_000, controller="ucb-ggmax")
    path = export(first, tmp_path / "learned.csv", belief=True)
    reordered = nx.Graph(list(nx.path_graph(20).edges)[::-1])
    assert simulate(reordered, belief=str(path), horizon=1).belief(0).count.sum() > 20_000
    second = simulate(nx.path_graph(20), horizon=20_000, controller="ucb-ggmax", belief=str(path))
    assert second.totals.regret < first.totals.regret / 3
    assert second.belief().visits.sum() == 40_000


@pytest.mark.parametrize(
    ("graph", "settings", "cause"),
    [
        (nx.star_graph(4), {}, "another map"),
        (nx.path_graph(5), {"rewards": {"dynamics": "regrow"}}, "reward model"),
    ],
)
def test_another_map_or_model_is_refused(simulate, tmp_path, graph, settings, cause):
    path = export(simulate(nx.path_graph(5), horizon=50), tmp_path / "learned.csv", belief=True)
    with pytest.raises(InputError, match=cause):
        simulate(graph, belief=str(path), controller="random", **settings)


@pytest.mark.parametrize(
    ("learned", "used", "name", "cause"),
    [
        ("roads", "floor", "a.csv", "another map"),
        ("floor", "roads", "a.geojson", "another map"),
        ("graph", "floor", "a.csv", "without coordinates"),
        ("floor", "graph", "a.csv", "with coordinates"),
    ],
)
def test_the_same_ids_elsewhere_are_another_map(stored, tmp_path, learned, used, name, cause):
    path, mission = export(stored(learned), tmp_path / name, belief=True), stored(used).mission
    with pytest.raises(InputError, match=cause):
        read_known(path, mission, mission.new_belief(0))


@pytest.mark.parametrize(
    ("name", "edit", "cause"),
    [
        ("a.csv", lambda text: text[:-30], "line 5"),
        ("a.csv", lambda text: text + text.splitlines()[2], "two rows"),
        ("a.csv", lambda text: text.replace(",0.7,5,", ",,5,", 1), "line 3: 'estimate' is empty"),
        ("a.csv", lambda text: text.replace(",0.7,5,", ",nan,5,", 1), "line 3: 'estimate'"),
        ("a.csv", lambda text: text.replace(",0.7,5,", ",0.7,-5,", 1), "line 3: 'count'"),
        ("a.csv", lambda text: text.replace(",0.7,5,", ",0.7,5.5,", 1), "whole number"),
        ("a.geojson", lambda text: text[:-30], "not JSON"),
        ("a.geojson", lambda text: "[1]", "FeatureCollection"),
    ],
)
def test_a_broken_file_is_refused_and_changes_nothing(stored, tmp_path, name, edit, cause):
    run = stored()
    path, belief = export(run, tmp_path / name, belief=True), run.mission.new_belief(0)
    path.write_text(edit(path.read_text("utf-8")), "utf-8")
    with pytest.raises(InputError, match=cause):
        read_known(path, run.mission, belief)
    assert not belief.visits.any()
