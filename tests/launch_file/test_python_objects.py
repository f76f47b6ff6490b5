import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from robot_gb import Controller, InputError, Plan, Run
from robot_gb_controllers.ucb_gg import UcbGG
from robot_gb_sim import launch
from robot_gb_sim.launch_file import load_map_launch
from robot_gb_sim.runner import play
from worlds import session_on, sightings_of

PATH = nx.path_graph(["Aa", "b", "C"])
MEANS = {"C": 0.9, "Aa": 0.1, "b": 0.4}


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def played(graph=PATH, **settings):
        checked, graph = load_map_launch(graph, {"horizon": 50, "controller": "ucb-gg"} | settings)
        return play(checked, graph=graph, picture=False)[0]

    return played


@pytest.mark.parametrize(
    "rewards",
    [
        {"means": MEANS},
        {"means": pd.Series(MEANS)},
        {"field": MEANS},
        {"means": [0.1, 0.4, 0.9]},
        np.array([0.1, 0.4, 0.9]),
        lambda rng, world: [MEANS[name] for name in world.ids],
    ],
)
def test_means_in_any_form(run, rewards):
    stored = run(rewards=rewards)
    assert stored.truth["means"].tolist() == [0.1, 0.4, 0.9]
    assert not stored.caveat


def test_a_function_is_drawn_anew_for_each_seed(run):
    first, again, other = (
        run(rewards=lambda rng, world: rng.random(world.size), seed=seed).truth["means"].tolist()
        for seed in (1, 1, 2)
    )
    assert first == again != other


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"rewards": [0.1, 0.2]}, "3 nodes"),
        ({"rewards": [0.1, 0.2, 7]}, "set rewards.range"),
        ({"rewards": [0.1, 0.2, np.nan]}, "'C' has nan"),
        ({"rewards": {"means": {"Aa": 0.1, "b": 0.1}}}, "no numbers for node 'C'"),
        ({"rewards": {"means": MEANS | {"D": 0.5}}}, "no node 'D'"),
        ({"rewards": {"means": "means.csv"}}, "set `file`"),
        ({"rewards": {"sigma": [0.1, -1, 0]}}, "below 0"),
        ({"sensor": np.ones((2, 2))}, "3 nodes"),
        ({"sensor": np.full((3, 3), 2)}, "from 0 to 1"),
        ({"sensor": nx.path_graph(["Aa", "b"])}, "needs a chance"),
    ],
)
def test_a_wrong_object_is_named(run, tmp_path, settings, cause):
    with pytest.raises(InputError, match=cause):
        run(**settings)
    assert not list(tmp_path.iterdir())


def test_chances_in_any_form(run):
    wanted = [[1, 0, 0.25], [0, 0.5, 0], [0, 0, 1]]
    given = np.array([[0, 0, 0.25], [0, 0.5, 0], [0, 0, 0]])
    graph = nx.DiGraph([("Aa", "C", {"p": 0.25}), ("b", "b", {"p": 0.5})])
    for sensor in given, csr_array(given), graph, {"matrix": graph}:
        assert run(sensor=sensor).mission.detection.toarray().tolist() == wanted
    assert given[0, 0] == 0


def test_a_sigma_for_each_node():
    settings = {"rewards.sigma": [0, 0.3, 2], "sensor": np.ones((3, 3)), "controller": "ucb-gg"}
    session = session_on(nx.path_graph(3), horizon=20_000, **settings)
    sightings_of(session)
    assert session.node.belief.knowledge.spreads() == pytest.approx([0, 0.3, 2], 0.03, abs=1e-6)


def test_a_controller_as_a_class_or_an_instance(run):
    class Idle(Controller):
        def plans(self, mission, belief):
            yield Plan.stay(belief.node, mission.horizon)

    assert run(controller=Idle).controllers() == ["Idle"]
    named = run(controller={"name": "ucb-gg", "scale": 0.01})
    assert run(controller=UcbGG(scale=0.01)).totals == named.totals != run().totals
    assert run(swaps=[{"round": 9, "controller": Idle}]).controllers() == ["ucb-gg", "Idle"]


def test_a_run_of_objects_says_what_launching_it_again_needs(run):
    stored = run(rewards={"means": MEANS})
    with pytest.raises(InputError, match="give it again from Python"):
        launch(stored.folder / "run.json")


def test_a_tuple_is_a_node_and_a_random_start_follows_the_seed(run):
    stored = run(nx.grid_2d_graph(4, 4), start=(2, 3))
    assert stored.world.ids[stored.start] == "(2, 3)"
    starts = [session_on(map="grid", start="random", seed=n).scenario.start for n in (0, 1, 2, 0)]
    assert starts[0] == starts[3]
    assert len(set(starts)) == 3


def test_a_run_in_a_notebook(run):
    stored = run(nx.grid_2d_graph(3, 3))
    assert isinstance(stored, Run)
    assert "Finished 50 rounds of ucb-gg" in repr(stored)
    written = pd.read_csv(stored.folder / "route.csv")
    pd.testing.assert_frame_equal(stored.to_pandas(), written, check_dtype=False)
    assert stored.to_pandas("belief")["visits"].sum() == 50
    assert stored.figure().axes
    assert not (stored.folder / "route.png").exists()


def test_a_stored_run_has_its_defaults_and_notices_changed_files(cli, tmp_path):
    (tmp_path / "edges.csv").write_text("source,target\na,b\nb,c\n")
    (tmp_path / "means.csv").write_text("node,mean\na,0.1\nb,0.2\nc,0.3\n")
    words = "--headless", "--horizon=9", "--controller=random"
    assert "made up" in cli("run", "house", *words, "--out=flat")[1]
    settings = json.loads((tmp_path / "flat/run.json").read_text())["settings"]
    assert (settings["map"]["cell"], settings["rewards"]["range"]) == (0.4, [0, 1])
    assert settings["map"]["robot_radius"] > 0
    assert "made up" not in cli("run", "edges.csv", "rewards.file:=means.csv", *words, "--out=a")[1]
    assert cli("launch", "a/run.json", "--headless", "seed:=4")[0] == 0
    for name, section, old, new in (
        ("means", "rewards", "0.3", "0.4"),
        ("edges", "map", "b,c", "a,c"),
    ):
        path = tmp_path / f"{name}.csv"
        path.write_text(path.read_text().replace(old, new))
        status, _, error = cli("launch", "a/run.json", "--headless")
        assert (status, f"{section}: this no longer reads" in error) == (2, True)
    assert cli("launch", "a/run.json", "--headless", "checksums:=null")[0] == 0


def test_a_change_takes_an_object_too():
    rewards = {"dynamics": "regrow", "means": [1, 0], "changes": [{"round": 5, "means": [0, 1]}]}
    session = session_on(nx.path_graph(2), rewards=rewards, controller="random")
    assert session.scenario.truth["changed_means"].tolist() == [[0, 1]]
