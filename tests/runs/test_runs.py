import csv
import json
import signal
import subprocess
import sys
import time

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import robot_gb_sim
from robot_gb import Run
from robot_gb.runs import writer
from robot_gb.runs.record import Section
from robot_gb_sim.launch_file import load_launch
from robot_gb_sim.runner import play
from worlds import random_graph, session_on

NAMES = ["ucb-gg", "ucb-ggmax", "lp-gg", "g-ucb", "local-ucb", "q-learning", "random", "scout"]


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=8)
@given(st.integers(0, 10**6), st.integers(1, 25), st.booleans(), st.integers(1, 3000))
def test_a_route_is_legal_whole_and_adds_up(tmp_path_factory, name, seed, size, one_way, horizon):
    graph = random_graph(seed, size, one_way)
    rng = np.random.default_rng(seed)
    means, folder = rng.random(size), tmp_path_factory.mktemp("run")
    nx.set_edge_attributes(graph, {edge: rng.random() for edge in graph.edges}, "cost")
    pd.DataFrame({"node": range(size), "mean": means}).to_csv(folder / "means.csv", index=False)
    given = {
        "controller": name,
        "horizon": horizon,
        "seed": seed,
        "rewards.file": folder / "means.csv",
        "sensor.own": rng.choice([0.3, 1.0]),
        "switching.per_move": 0.125,
    }
    play(load_launch(None, given), graph=graph, out=folder / "run", picture=False)
    route = pd.read_csv(folder / "run/route.csv")
    summary = json.loads((folder / "run/run.json").read_text())
    moves = [(a, b) for a, b in zip([0, *route.node], route.node, strict=False) if a != b]
    assert all(graph.has_edge(*move) for move in moves)
    assert route["round"].tolist() == (route.rounds.cumsum() - route.rounds + 1).tolist()
    assert route.rounds.sum() == summary["rounds"] == horizon
    regret = route.rounds @ (means.max() - means[route.node])
    regret += sum(graph.edges[move]["cost"] + 0.125 for move in moves)
    assert summary["regret"] == pytest.approx(regret)
    assert route.regret.sum() == pytest.approx(regret)
    assert summary["reward"] == pytest.approx(route.reward.sum())
    assert (summary["switches"], summary["finished"], summary["format"]) == (len(moves), True, 2)


def test_the_stored_settings_give_the_run_again(tmp_path):
    first = robot_gb_sim.run("house", controller="lp-gg", horizon=3000, seed=5, out=tmp_path / "a")
    (tmp_path / "again.yaml").write_text(json.dumps(first.summary["settings"]))
    robot_gb_sim.launch(tmp_path / "again.yaml", out=tmp_path / "b")
    assert (tmp_path / "a/route.csv").read_bytes() == (tmp_path / "b/route.csv").read_bytes()
    route = pd.read_csv(tmp_path / "a/route.csv")
    places = np.vstack([first.world.xy[first.start], route[["x", "y"]]])
    assert first.totals.distance == pytest.approx(np.hypot(*np.diff(places, axis=0).T).sum())
    assert (tmp_path / "a/route.png").read_bytes().startswith(b"\x89PNG")


def test_a_seek_gives_the_belief_that_the_robot_had(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "CHECKPOINT_SIGHTINGS", 300)
    session = session_on(random_graph(3, 10), controller="ucb-ggmax", horizon=20_000)
    session.record(tmp_path)
    beliefs = {}
    for until in (0, 3, 40, 41, 200, 900, 5000, 20_000):
        session.advance(until)
        beliefs[until] = session.node.belief.snapshot()
        if until not in (3, 41):
            session.recorder.flush()
    session.close()
    run = Run(tmp_path)
    assert any(frame.sizes[Section.CHECKPOINT] for frame in run.frames)
    for until, snapshot in beliefs.items():
        np.testing.assert_equal(run.belief(until).snapshot(), snapshot)


def test_ids_stay_text_in_the_route(tmp_path):
    ids = ["007", "7", "-3", "=1+1", "@x", 'a,"b"', "'q", "né\nw"]
    robot_gb_sim.run(nx.path_graph(ids), controller="ucb-gg", horizon=8, out=tmp_path)
    with (tmp_path / "route.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert [row["node"] for row in rows] == [*ids[:3], "'=1+1", "'@x", ids[5], "''q", ids[7]]
    assert {row["x"] for row in rows} == {""}


def test_ctrl_c_leaves_a_whole_unfinished_run(tmp_path):
    command = [sys.executable, "-c", "from robot_gb_sim.cli import main; main()", "run", "line"]
    options = ["--headless", "--controller", "local-ucb", "--horizon", "1e11", "--out", tmp_path]
    with subprocess.Popen(
        [*command, *options],
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        route = tmp_path / "route.csv"
        while process.poll() is None and not (route.exists() and route.stat().st_size > 1000):
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        assert "Stopped after" in process.stdout.read()
    assert process.returncode == 130
    run = Run(tmp_path)
    assert not run.finished
    assert pd.read_csv(route).rounds.sum() == run.totals.rounds == run.summary["rounds"] > 0
