"""A scene at any instant, held against `route.csv` and a controller's known plans."""

import csv
from itertools import count, groupby

import numpy as np
import pytest

from robot_gb.runs.reader import Run
from robot_gb.runs.writer import RunWriter
from robot_gb_sim.viewer.live import Driven, Followed
from robot_gb_sim.viewer.notes import Notes
from robot_gb_sim.viewer.playback import Playback
from robot_gb_sim.viewer.playhead import Playhead
from robot_gb_sim.viewer.screen import Screen

SETTLES = """
from robot_gb import Controller, Plan

class Settles(Controller):
    def plans(self, mission, belief):
        while belief.rounds < 300:
            yield Plan.stay(int(mission.rng.choice(mission.world.neighbours(belief.node))))
        yield Plan.stay(belief.node, mission.horizon)
"""


def legs_of(run):
    with (run.folder / "route.csv").open() as file:
        rows = list(csv.DictReader(file))
    nodes = np.array([run.world.index[row["node"]] for row in rows])
    rounds = np.array([int(row["rounds"]) for row in rows])
    return nodes, rounds, np.array([float(row["regret"]) for row in rows])


@pytest.fixture
def crumbled(recording, monkeypatch):
    """A run in many small frames, with checkpoints among them, as watching leaves it."""
    monkeypatch.setattr("robot_gb.runs.writer.CHECKPOINT_SIGHTINGS", 0)
    session = recording("california", horizon=6000, swaps=[{"round": 2500, "controller": "lp-gg"}])
    for until in range(0, 6001, 40):
        session.advance(until)
        session.recorder.flush()
    session.close()
    return Run(session.recorder.writer.folder)


def test_a_seek_shows_what_the_route_log_says(crumbled):
    nodes, rounds, regrets = legs_of(crumbled)
    ends, each_round = np.cumsum(rounds), np.repeat(nodes, rounds)
    regret_by = np.cumsum(np.repeat(regrets / rounds, rounds))
    playback = Playback(crumbled)
    for round in [*np.random.default_rng(1).integers(1, 6000, 40).tolist(), 2499, 2500, 6000]:
        scene = playback.scene(round)
        leg, over = np.searchsorted(ends, round), ends <= round
        assert scene.node == each_round[round - 1]
        assert scene.regret == pytest.approx(regret_by[round - 1])
        assert scene.controller == ("lp-gg" if round >= 2500 else "ucb-ggmax")
        assert ("candidates" in scene.notes.marks) == (round >= 2500)
        visits = np.bincount(nodes[over], rounds[over], crumbled.world.size)
        assert np.array_equal(scene.belief.visits, visits)
        (trail,) = scene.robots.trails.tolist()
        assert trail == [crumbled.start, *nodes[: leg + 1]][-len(trail) :]
        assert len(trail) >= min(leg + 2, 30)
        if round < 2000:  # no swap cuts these plans
            assert np.array_equal(scene.route, nodes[leg + 1 :][: len(scene.route)])
        at, curve = playback.curve(scene)
        assert curve[1:] == pytest.approx(regret_by[at[1:].astype(int) - 1], rel=0.01)
    assert scene.distance == pytest.approx(crumbled.totals.distance)


def test_the_planned_route_ends_at_the_chosen_node(crumbled):
    playback = Playback(crumbled)
    driving = [s for time in range(700, 2400, 7) if len((s := playback.scene(time)).route)]
    assert len(driving) > 20
    assert all(scene.route[-1] == scene.notes.marks["chosen"][0] for scene in driving)


@pytest.mark.parametrize("controller", ["ucb-ggmax", "lp-gg", "random"])
def test_the_own_pace_fills_its_time_and_changes_no_route(recording, stored, controller):
    session = recording("california", controller=controller, horizon=20_000)
    playhead, ticks = Playhead([Driven(session)]), 0
    while not playhead.over:
        playhead.tick(0.25)
        ticks += 1
        assert ticks > 4 or playhead.time < 15  # the first moves can be followed
    session.close()
    assert ticks * 0.25 > 35
    headless = stored("california", controller=controller, horizon=20_000)
    watched = Run(session.recorder.writer.folder)
    assert watched.finished
    assert (watched.folder / "route.csv").read_text() == (headless.folder / "route.csv").read_text()


def test_a_real_robots_run_is_followed_and_shows_reward(recording, tmp_path):
    session = recording("california", horizon=1000)
    session.close()
    mission = session.scenario.mission
    writer = RunWriter.create(tmp_path, mission, mission.new_belief(session.scenario.start), {})
    running = [True]
    playhead = Playhead([Followed(Run(tmp_path), lambda: running[0])])
    screen = Screen(playhead, (400, 300))
    screen.draw()
    assert "Truth" not in [layer.name for layer in screen.layers]
    session.node.journal, session.listen = None, lambda seen: writer.append(seen, [])
    session.advance(50)
    for _ in range(60):
        playhead.tick(0.1)
    screen.draw()
    assert (playhead.time, playhead.over) == (50, False)
    lane = playhead.lanes[0]
    assert lane.curve(lane.scene(50))[1][-1] == pytest.approx(writer.totals.reward)
    running[0] = False
    playhead.tick(0.1)
    assert playhead.over


def test_any_note_is_a_mark_or_a_text():
    given = {"goal": 2, "few": [0, 1], "mask": [True, False, True], "big": 7, "flag": True}
    notes = Notes.sort(given | {"gain": 0.12345, "nested": {"a": [1]}, "nothing": None}, 3)
    marks = {name: nodes.tolist() for name, nodes in notes.marks.items()}
    assert marks == {"goal": [2], "few": [0, 1], "mask": [0, 2]}
    assert notes.texts == {"big": "7", "flag": "True", "gain": "0.123", "nested": "{'a': [1]}"}


def test_the_own_pace_hurries_through_a_long_stay(stored, tmp_path):
    (tmp_path / "own.py").write_text(SETTLES)
    run = stored("california", controller=f"{tmp_path}/own.py:Settles", horizon=100_000)
    lane, nodes = Playback(run), []
    playhead = Playhead([lane])
    while not playhead.over:
        playhead.tick(0.25)
        nodes.append(lane.scene(playhead.time).node)
    longest = max(len(list(same)) for _, same in groupby(nodes))
    assert longest < len(nodes) / 4


@pytest.mark.parametrize("steps_at_a_time", range(2, 8))
def test_a_slow_seek_to_the_end_records_the_last_stay(recording, monkeypatch, steps_at_a_time):
    monkeypatch.setattr("robot_gb_sim.viewer.live.perf_counter", count().__next__)
    monkeypatch.setattr("robot_gb_sim.viewer.live._SECONDS_AT_A_TIME", steps_at_a_time - 1)
    session = recording("line", horizon=50_000)
    playhead = Playhead([Driven(session)])
    playhead.seek(playhead.end)
    while not playhead.over:
        playhead.tick(0.1)
    session.close()
    assert Run(session.recorder.writer.folder).finished


def test_a_seek_finds_notes_that_many_plans_have_left_standing(recording):
    session = recording("california", controller="local-ucb", horizon=60_000)
    session.advance()
    session.close()
    playback = Playback(Run(session.recorder.writer.folder))
    assert playback.scene(60_000).notes.texts == {"phase": "climbing"}
    assert playback.scene(100).notes.texts == {"phase": "tour"}
