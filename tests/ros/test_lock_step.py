"""Lock step's two sides, passing their arrays by hand."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from robot_gb.base.errors import InputError
from robot_gb.ros.lock_step import ROUND_NANOSECONDS, Codec, Turns
from robot_gb_sim.engine.scenario import build_scenario
from robot_gb_sim.launch_file import load_launch
from robot_gb_sim.ros.opening import new_run, resumed_run, stored_run
from robot_gb_sim.ros.played_world import PlayedWorld
from robot_gb_sim.runner import play

SWAPS = [{"round": 777, "controller": "lp-gg"}]
CASES = {
    "house": {"map": "house", "controller": "ucb-ggmax", "swaps": SWAPS},
    "no coordinates": {"map": "line", "controller": "q-learning", "rewards.noise": "bernoulli"},
    "geographic": {"map": "california", "controller": "scout", "map.keep": 200},
    "regrow": {"map": "house", "controller": "sweep", "rewards.dynamics": "regrow"},
}


def played_world(launch, folder):
    folder.mkdir()
    return PlayedWorld(build_scenario(launch), folder)


def take_turns(run, world, until):
    turns, codec = Turns(run), Codec(world.scenario.mission.world)
    while (done := run.node.belief.rounds) < until:
        asked, stamp = turns.ask(), done * ROUND_NANOSECONDS
        stamps = stamp + np.cumsum(asked.rounds) * ROUND_NANOSECONDS
        plan = codec.plan(stamp, stamps, turns.codec.positions[asked.nodes])
        rows = codec.rows(world.answer(done, plan))
        assert turns.hear(stamp, rows)
        if not run.finished:
            turns.ask()
        assert not turns.hear(stamp, rows)


@pytest.mark.parametrize("case", CASES)
def test_it_gives_the_route_of_one_process(tmp_path, case):
    launch = load_launch(None, CASES[case] | {"horizon": 1500, "seed": 3})
    world, run = played_world(launch, tmp_path / "sim"), new_run(launch, tmp_path / "controller")
    take_turns(run, world, 1500)
    world.recorder.close()
    run.close()
    alone = play(launch, out=tmp_path / "alone", picture=False)[0]
    assert (tmp_path / "sim/route.csv").read_bytes() == (alone.folder / "route.csv").read_bytes()
    assert run.node.belief.mean.tolist() == alone.belief().mean.tolist()


def test_a_controller_whose_record_fell_behind_catches_up(tmp_path):
    launch = load_launch(None, CASES["house"] | {"horizon": 3000})
    world, run = played_world(launch, tmp_path / "sim"), new_run(launch, tmp_path / "first")
    take_turns(run, world, 500)
    run.recorder.flush()
    folder = shutil.copytree(tmp_path / "first", tmp_path / "killed")
    take_turns(run, world, 1200)
    run.close()
    run = resumed_run(launch, stored_run(folder))
    take_turns(run, world, 3000)
    world.recorder.close()
    run.close()
    sim, ours = ((path / "route.csv").read_text().split() for path in (world.folder, folder))
    assert [row.rpartition(",")[0] for row in ours] == [row.rpartition(",")[0] for row in sim]
    assert run.node.choice.name == "lp-gg"


def test_nodes_at_one_position_are_told_apart_and_other_maps_are_refused():
    world = build_scenario(load_launch(None, {"map": "grid"})).mission.world
    codec = Codec(replace(world, points=world.points // 2))
    stamps = np.arange(1, 101) * ROUND_NANOSECONDS
    assert codec.plan(0, stamps, codec.positions).nodes.tolist() == list(range(100))
    with pytest.raises(InputError, match="same launch file"):
        codec.plan(0, stamps, codec.positions + 0.3)
