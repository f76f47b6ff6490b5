import re
from pathlib import Path

import gymnasium
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from gymnasium.utils.env_checker import check_env

from robot_gb import InputError
from robot_gb_sim.launch_file import load_launch
from robot_gb_sim.runner import play

ID = "robot_gb_sim.gym:RobotGb-v0"


@pytest.mark.filterwarnings("error:.*WARN")
@pytest.mark.parametrize(
    "settings",
    [{}, {"map": nx.star_graph(4)}, {"map": "grid", "rewards": {"dynamics": "regrow"}}],
)
def test_gymnasium_accepts_it(settings):
    check_env(gymnasium.make(ID, render_mode="rgb_array", **settings).unwrapped)


def test_an_episode_is_the_run_of_that_seed(tmp_path):
    settings = {"map": "grid", "horizon": 200, "switching": {"per_move": 0.25}}
    launch = load_launch(None, settings | {"controller": "random", "seed": 5})
    (stored,) = play(launch, out=tmp_path / "run", picture=False)
    env = gymnasium.make(ID, **settings)
    seen, _ = env.reset(seed=5)
    for leg in pd.read_csv(stored.folder / "route.csv").itertuples():
        choices = [seen["node"], *env.unwrapped.mission.world.neighbours(seen["node"])]
        moved = leg.node != seen["node"]
        seen, reward, _, truncated, info = env.step(choices.index(leg.node))
        assert (seen["node"], truncated) == (leg.node, leg.round == 200)
        assert reward == pytest.approx(leg.reward - 0.25 * moved)
        assert seen["samples"][seen["detected"] == leg.node] == pytest.approx([leg.reward])
    assert info["regret"] == stored.totals.regret
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)


def test_the_mask_shows_the_moves_and_a_masked_action_stays():
    env = gymnasium.make(ID, map=nx.star_graph(3))
    assert env.reset()[1]["action_mask"].tolist() == [1, 1, 1, 1]
    assert env.step(2)[4]["action_mask"].tolist() == [1, 1, 0, 0]
    assert env.step(3)[0]["node"] == 2
    with pytest.raises(ValueError, match="actions are 0 to 3"):
        env.step(-1)


def test_the_picture_follows_the_robot():
    env = gymnasium.make(ID, map="grid", render_mode="rgb_array")
    env.reset()
    before = env.render()
    env.step(1)
    assert (before.shape, before.dtype) == ((480, 640, 3), np.uint8)
    assert (env.render() != before).any()


def test_the_manual_s_example_runs(capsys):
    manual = (Path(__file__).parents[2] / "docs/controllers.md").read_text()
    exec(re.search("```python\n(import gymnasium.*?)```", manual, re.S)[1], {})
    assert float(capsys.readouterr().out) > 0


def test_unseeded_environments_differ_and_seeded_ones_repeat():
    def rewards(seed):
        envs = gymnasium.make_vec("RobotGb-v0", 3, map="line")
        envs.reset(seed=seed)
        return envs.step([0, 0, 0])[1].tolist()

    gymnasium.make(ID, map="line")  # registers it
    assert len({*rewards(None), *rewards(None)}) == 6
    assert rewards(4) == rewards(4)


def test_options_are_refused():
    env = gymnasium.make(ID, map="line")
    env.reset(options={})
    with pytest.raises(InputError, match="got start"):
        env.reset(options={"start": 3})
