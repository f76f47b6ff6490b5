import re
from pathlib import Path

import gymnasium
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test

from robot_gb import Controller, InputError, Plan
from robot_gb.rewards.observation import DOCK
from robot_gb_sim.gym import parallel_env
from robot_gb_sim.launch_file import load_launch
from robot_gb_sim.runner import play
from timed_runs import played, roads, rows_of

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


@pytest.mark.parametrize("opening", ["import gymnasium", "from robot_gb_sim.gym"])
def test_the_manual_s_examples_run(capsys, opening):
    manual = (Path(__file__).parents[2] / "docs/controllers.md").read_text()
    exec(re.search(f"```python\n({opening}.*?)```", manual, re.S)[1], {})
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


TIMED = {"speed": 2, "period": 1, "battery": 60, "recharge": 20}


@pytest.mark.filterwarnings("error:.*WARN")
def test_gymnasium_accepts_real_time_and_refuses_a_team():
    robot = {"speed": 0.3, "battery": "5min", "shift": "00:00-06:00"}
    check_env(gymnasium.make(ID, robot=robot, render_mode="rgb_array").unwrapped)
    with pytest.raises(InputError, match="parallel_env"):
        gymnasium.make(ID, robot={"count": 2})


@pytest.mark.parametrize("seed", range(4))
def test_whatever_the_agent_does_it_is_home_in_time(seed):
    graph = roads(seed, one_way=seed % 2 == 1)
    robot = {"speed": 0.02, "period": 100, "battery": 60, "dock": 3, "shift": "02:00-09:00"}
    env = gymnasium.make(ID, map=graph, robot=robot, begin="00:00", horizon="3d")
    env.action_space.seed(seed)
    (seen, info), truncated, rests = env.reset(seed=seed), False, 0
    while not truncated:
        before, action = seen, env.action_space.sample()
        docks_here = action == env.action_space.n - 1 and info["action_mask"][-1]
        seen, reward, _, truncated, info = env.step(action)
        assert seen in env.observation_space
        assert seen["time"][0] == before["time"][0] + info["rounds"]
        assert seen["charge"] >= 0.1 - 1e-9
        if before["state"] == DOCK or (docks_here and before["node"] == 3):
            rests += 1
            assert (seen["node"], reward, seen["detected"].max()) == (3, 0, -1)
        else:
            assert 72 <= before["time"][0] % 864 < seen["time"][0] % 864 <= 324
    assert (seen["node"], seen["time"][0], rests > 12) == (3, 3 * 864, True)


def test_the_last_action_docks():
    env = gymnasium.make(ID, map="grid", robot={"battery": 100, "recharge": 1000})
    assert env.reset()[1]["action_mask"][-1] == 0
    assert env.step(1)[4]["action_mask"][-1] == 1
    home, rested = env.step(env.action_space.n - 1)[0], env.step(1)[0]
    assert (home["node"], home["state"], home["charge"].item()) == (0, DOCK, 0.98)
    assert (rested["node"], rested["time"].tolist(), rested["charge"].item()) == (0, [22, 90], 1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "robot", [{}, {"count": 6}, TIMED | {"count": 3, "losses": {"robot": 1, "at": 40}}]
)
def test_pettingzoo_accepts_it(robot):
    def make():
        return parallel_env(map=roads(1), robot=robot, horizon=150, start="0")

    parallel_api_test(make(), 300)
    parallel_seed_test(make, 50)


@pytest.mark.parametrize("dynamics", ["fixed", "regrow", "drift"])
def test_a_team_s_episode_is_the_run_of_that_seed(tmp_path, dynamics):
    class Restless(Controller):
        def plans(self, mission, belief):
            while True:
                near = mission.world.neighbours(belief.node)
                node = int(mission.rng.choice(near))
                if belief.deadline - belief.rounds > 25:
                    yield Plan([node])
                elif belief.charge < 1:
                    yield Plan.dock()
                else:
                    yield Plan.stay(belief.node)

    Restless.dynamics = (dynamics,)
    robot = TIMED | {"count": 3, "docks": [0, 0, 4], "losses": {"robot": 1, "at": 130}}
    settings = {"robot": robot, "horizon": 300, "rewards": {"dynamics": dynamics}}
    run = played(tmp_path / "run", roads(2), controller=Restless, seed=7, **settings)
    env = parallel_env(map=roads(2), **settings)
    routes = {f"robot_{n}": [x for x in rows_of(run) if x["robot"] == n] for n in range(3)}
    (seen, infos), earned = env.reset(seed=7), 0.0
    while env.agents:
        actions = {}
        for agent in env.agents:
            view = seen[agent]
            assert view in env.observation_space(agent)
            row = next(x for x in routes[agent] if x["round"] + x["rounds"] > view["time"][0] + 1)
            near = [view["node"], *env.mission.world.neighbours(view["node"])]
            works = row["state"] == "work"
            actions[agent] = (
                near.index(int(row["node"])) if works else env.action_space(agent).n - 1
            )
        seen, rewards, _, _, infos = env.step(actions)
        earned += sum(rewards.values())
    assert list(infos) == ["robot_0", "robot_2"]
    assert (earned, infos["robot_0"]["regret"]) == pytest.approx(
        (run.totals.reward, run.totals.regret)
    )
