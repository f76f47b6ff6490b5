import runpy
from pathlib import Path

import gymnasium
import networkx as nx
import numpy as np
import pandas as pd
import pytest

from robot_gb import Controller, InputError, Plan
from robot_gb_sim import compare, run

FILE = Path(__file__).with_name("own_plugins.py")
ID = "robot_gb_sim.gym:RobotGb-v0"
LINE = {"map": {"file": "line", "size": 8}, "horizon": 60}


def settings(way):
    own = runpy.run_path(str(FILE))  # as in a notebook: no other process can import these
    return LINE | {
        "start": "random",
        **{
            "files": {
                "sensor": f"{FILE}:Patchy",
                "rewards": {"dynamics": f"{FILE}:Grazed", "field": f"{FILE}:Squared", "bite": 0.1},
            },
            "classes": {
                "sensor": own["Patchy"](share=0.5),
                "rewards": {"dynamics": own["Grazed"], "field": own["Squared"]},
            },
            "data": {
                "sensor": np.full((8, 8), 0.5),
                "rewards": {"means": lambda rng, world: rng.random(8), "sigma": np.arange(8) / 9},
            },
        }[way],
    }


@pytest.mark.parametrize("way", ["files", "classes", "data"])
def test_other_processes_make_the_run_of_each_seed(way, tmp_path, untimed):
    options = {"controllers": "ucb-gg,g-ucb", "runs": 3}
    found = compare(settings(way), jobs=2, out=tmp_path / "out", plots=False, **options)
    assert (len(found), untimed(found)) == (6, untimed(compare(settings(way), jobs=1, **options)))
    rest = settings(way)
    alone = run(rest.pop("map"), **rest, controller="g-ucb", seed=2, out=tmp_path / "run")
    assert found.results[-1]["regret"] == alone.totals.regret
    again = compare(settings(way), jobs=1, out=tmp_path / "out", plots=False, **options)
    assert again.results == found.results  # the seconds too, so no run was made again


@pytest.mark.parametrize("way", ["files", "classes", "data"])
def test_a_gymnasium_episode_is_the_run_of_that_seed(way):
    class Sit(Controller):
        def plans(self, mission, belief):
            while True:
                yield Plan.stay(belief.node)

    env = gymnasium.make(ID, **settings(way), seed=3)
    env.unwrapped.mission.detection.data = np.zeros(1)
    env.reset(seed=3)
    steps = [env.step(0) for _ in range(60)]
    (row,) = compare(settings(way), controllers=[Sit], runs=1, seed=3)
    assert steps[-1][4]["regret"] == row["regret"]
    assert sum(step[1] for step in steps) == pytest.approx(row["reward"])
    assert len({env.reset(seed=seed)[0]["node"] for seed in range(8)}) > 3


def test_a_random_start_is_the_same_for_every_controller_of_a_seed(tables):
    class Sit(Controller):
        def plans(self, mission, belief):
            yield Plan.stay(belief.node, mission.horizon)

    controllers = [Sit, {"name": Sit, "label": "twin"}]
    found = compare(tables, controllers=controllers, start="random", horizon=10, runs=15, jobs=1)
    regrets = [round(row["regret"]) for row in found]
    assert (regrets[::2], set(regrets)) == (regrets[1::2], {8, 4, 6, 0})
    assert "made up" not in str(found)


def test_objects_can_be_swept_and_a_model_s_figures_are_columns(tmp_path):
    own = runpy.run_path(str(FILE))
    means = [{"A": 0.1, "B": 0.2}, np.array([0.7, 0.3]), lambda rng, world: [0.5, 0.9]]
    sweep = {"rewards.means": means, "sensor.model": [own["Patchy"], "none"]}
    options = {"controllers": "ucb-gg", "runs": 1, "horizon": 9, "out": tmp_path, "plots": False}
    compare(nx.path_graph("AB"), rewards=own["Grazed"], sweep=sweep, jobs=1, **options)
    results = pd.read_csv(tmp_path / "results.csv")
    assert results.top.tolist() == [0.2, 0.2, 0.7, 0.7, 0.9, 0.9]
    assert results["sensor.model"].tolist() == ["Patchy", "none"] * 3


def test_only_models_with_one_score_can_be_swept():
    options = {"controllers": "random", "runs": 1, "jobs": 1}
    found = compare(LINE, sweep={"rewards.dynamics": ["fixed", f"{FILE}:Counting"]}, **options)
    assert (len(found), str(found).splitlines()[-1]) == (2, "The rewards are made up.")
    with pytest.raises(InputError, match="different scores"):
        compare(LINE, sweep={"rewards.dynamics": ["fixed", "regrow"]}, **options)


def test_an_edited_plugin_does_not_go_on_in_the_old_folder(tmp_path):
    (copy := tmp_path / "mine.py").write_text(FILE.read_text())
    options = {"controllers": "ucb-gg", "runs": 1, "out": tmp_path / "out", "plots": False}
    compare(LINE, sensor=f"{copy}:Patchy", **options)
    copy.write_text(FILE.read_text().replace("0.8", "0.7"))
    with pytest.raises(InputError, match=r"mine\.py has changed"):
        compare(LINE, sensor=f"{copy}:Patchy", **options)


def test_no_run_reaches_the_data_of_another(untimed):
    base = {"map": "grid", "horizon": 300, "switching.per_metre": 0.1, "runs": 2, "jobs": 1}
    gentle = {"sensor": f"{FILE}:Patchy", "rewards": f"{FILE}:Squared"}
    rough = {"sensor": f"{FILE}:RoughSensor", "rewards": f"{FILE}:RoughField"}
    expected = untimed(compare(controllers="ucb-ggmax", **base, **gentle))
    found = compare(controllers=f"{FILE}:Assigner,{FILE}:Unlocker,ucb-ggmax", **base, **rough)
    assert (found.failures, untimed(found)[2::3]) == ([], expected)


def test_each_run_has_a_reward_model_of_its_own():
    rewards = {"dynamics": f"{FILE}:Counting"}
    found = compare(LINE, controllers="ucb-gg,g-ucb", rewards=rewards, runs=2, jobs=1)
    assert [row["regret"] for row in found] == [60 * 61 / 2] * 4


def test_a_tuple_that_is_a_node_is_the_start():
    graph, means = nx.grid_2d_graph(2, 2), [0, 0, 0, 1]
    options = {"controllers": "ucb-gg", "runs": 1, "horizon": 1}
    assert compare(graph, rewards=means, start=(1, 1), **options).results[0]["regret"] == 0
