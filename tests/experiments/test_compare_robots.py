"""Comparisons in real time, with batteries and in teams."""

import pandas as pd
import pytest

from robot_gb import InputError
from robot_gb.runs.hindsight import hindsight_of
from robot_gb.runs.informed import informed_best
from robot_gb_sim import compare
from robot_gb_sim.experiments import case
from timed_runs import played, roads

ROBOT = {"speed": 2, "period": 1, "battery": 90, "recharge": 20}


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_swept_count_takes_the_docks_in_turn_and_a_row_is_that_run(tmp_path, jobs):
    graph, settings = roads(4), {"horizon": "10min", "controller": "multi-g-ucb"}
    robot = ROBOT | {"count": 2, "docks": [0, 5], "losses": [{"robot": 1, "at": 200}]}
    found = compare(
        graph, robot=robot, sweep={"robot.count": [1, 3]}, runs=1, jobs=jobs, **settings
    )
    teams = {"count": 1, "docks": [0], "losses": []}, {"count": 3, "docks": [0, 5, 0]}
    for row, team in zip(found, teams, strict=True):
        run = played(tmp_path / str(team["count"]), graph, robot=robot | team, **settings)
        for figure in ("regret", "reward", "switches", "distance"):
            assert row[figure] == getattr(run.totals, figure)
        assert row["informed_best"] == informed_best(run)
        assert 0.3 < row["informed_share"] < 1
    (axes,) = found.figure("sweep").axes
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("robots", "reward")
    assert found.figure().axes[0].get_xlabel() == "minutes"
    assert (found.curves[-1]["time"], found.curves[-1]["mean"]) == pytest.approx(
        (600, found.results[-1]["regret"])
    )


def test_cases_on_one_map_keep_their_own_dock_and_reach(caplog):
    caplog.set_level("INFO", "robot_gb")
    sweep = {"robot.battery": [10, 200], "robot.dock": ["0", "44"]}
    found = compare("grid", sweep=sweep, controllers="random", runs=2, horizon=50, jobs=1)
    assert [row["places"] for row in found.summary] == [15, 41, 100, 100]
    assert "different numbers of places" in str(found)
    assert caplog.text.count("Left out 85 places") == 1


def test_an_hour_is_worth_the_same_at_every_speed():
    sweep = {"robot.speed": [0.2, 0.3, 0.5]}
    found = compare("grid", sweep=sweep, controllers="ucb-gg", runs=1, horizon="1h", jobs=1)
    assert [row["period"] for row in found] == pytest.approx([0.5] * 3)
    rewards = [row["reward"] for row in found]
    assert rewards == sorted(rewards)


def test_more_cleaners_leave_less_dirt(cli, tmp_path):
    words = "house rewards.dynamics:=regrow robot.speed:=0.3 compare.sweep.robot.count:=[1,4]"
    more = "--controllers random --runs 1 --jobs 1 --horizon 1h --out found"
    assert cli("compare", *words.split(), *more.split())[0] == 0
    one, four = pd.read_csv("found/summary.csv").itertuples()
    assert (four.mean < one.mean, four.lower_bound) == (True, pytest.approx(one.lower_bound / 4))
    assert (tmp_path / "found/report.html").read_text().count("<img") == 2


def test_a_file_that_is_too_large_to_hold_is_still_watched(tables, tmp_path, monkeypatch, untimed):
    held = compare(tables, jobs=1)
    monkeypatch.setattr(case, "_MOST_HELD_BYTES", 0)
    found = compare(tables, jobs=1, out=tmp_path / "out", plots=False)
    assert untimed(found) == untimed(held)
    (tables.parent / "means.csv").write_text("node,mean\na,0.15\nb,0.5\nc,0.3\nd,0.9\n")
    with pytest.raises(InputError, match=r"means\.csv has changed"):
        compare(tables, jobs=1, out=tmp_path / "out")


def test_changing_means_are_set_beside_hindsight(tmp_path):
    graph, rewards = roads(1), {"dynamics": "drift", "field": "wandering"}
    settings = {"robot": ROBOT, "rewards": rewards, "horizon": 600, "controller": "discounted-ucb"}
    found = compare(graph, runs=2, jobs=1, **settings)
    run = played(tmp_path / "run", graph, seed=1, **settings)
    row, expected = found.results[1], hindsight_of(run)
    assert (row["regret"], row["best_fixed"], row["clairvoyant"]) == pytest.approx(
        (run.totals.regret, expected.fixed, expected.clairvoyant)
    )
    assert "best fixed place  clairvoyant" in str(found)


@pytest.mark.parametrize("name", ["logs/*.csv", ["logs/a.csv", "logs/b.csv"]])
def test_runs_start_from_readings_in_several_files(tmp_path, name):
    (tmp_path / "logs").mkdir()
    for file, nodes in ("a", [0, 1]), ("b", [2, 3]):
        rows = "".join(f"{node},{node / 4}\n" for node in nodes for _ in range(500))
        (tmp_path / f"logs/{file}.csv").write_text(f"node,value\n{rows}")
    settings = {"rewards": {"means": [0, 0.25, 0.5, 0.75]}, "horizon": 200, "runs": 1, "jobs": 1}
    settings |= {"map": {"file": "line", "size": 4}, "controllers": "ucb-gg", "start": "0"}
    name = [str(tmp_path / x) for x in name] if isinstance(name, list) else str(tmp_path / name)
    (taught,), (untaught,) = compare(belief=name, **settings), compare(**settings)
    assert taught["regret"] < 2 < untaught["regret"]


def test_dirt_out_of_a_batterys_reach_counts_against_it():
    rewards = {"dynamics": "regrow", "means": [0.5] * 100}
    settings = {"controllers": "sweep", "runs": 1, "horizon": 400, "jobs": 1, "rewards": rewards}
    short, long = compare("grid", sweep={"robot.battery": [10, 200]}, **settings)
    (alone,) = compare("grid", robot={"battery": 10}, **settings)
    assert short["mean_dirt"] == pytest.approx(alone["mean_dirt"] + 85 * 0.5 * 401 / 2)
    assert short["mean_dirt"] > long["mean_dirt"]
