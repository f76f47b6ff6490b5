"""A range that has to be learned, and a map that is turned, grows or comes again."""

import csv
import math
import shutil

import numpy as np
import pytest

from robot_gb.base.bundled import share
from robot_gb.exports import export
from robot_gb.graph.floor import FREE, UNKNOWN, WALL, Floor
from robot_gb.runs.carry import NEW, same_places
from ros.rig import Rig, go_and_stay

NO_SENSOR = {"sensor.model": "none"}


def searching(robot, low, high, rounds=200):
    """With a sensor that reads highest at node 27, and a twentieth of that far from it."""
    noise = np.random.default_rng(0)

    def sense():
        share = 0.05 + 0.95 * math.exp(-(math.dist(robot.robot.position, (3, 4)) ** 2) / 3)
        robot.value(low + (high - low) * noise.normal(share, 0.01))

    robot.sense = sense
    robot.rounds(rounds)
    return robot.stored()


@pytest.mark.parametrize(("low", "high"), [(0, 500), (0, 1.5), (0, 0.003), (20, 22), (-90, -30)])
def test_a_range_that_is_not_stated_is_learned(rig, low, high, caplog):
    robot = rig(horizon=2000, **NO_SENSOR)
    run = searching(robot, low, high)
    assert robot.belief.visits.argmax() == 27
    learned = run.mission.reward_range
    assert learned[0] < low + 0.3 * (high - low) < high - 0.1 * (high - low) < learned[1]
    assert learned[1] - learned[0] < 3 * (high - low)
    np.testing.assert_allclose(run.belief().estimates(), robot.belief.estimates())
    np.testing.assert_allclose(run.belief().deviations, robot.belief.deviations)
    assert not caplog.text


def test_a_stated_range_stands_until_the_samples_contradict_it(rig, tmp_path, caplog):
    right = searching(Rig(tmp_path / "right", **{"rewards.range": [0, 600]}), 0, 500)
    assert right.mission.reward_range == (0, 600)
    assert not caplog.text
    wrong = rig(horizon=2000, **NO_SENSOR, **{"rewards.range": [0, 10]})
    assert searching(wrong, 0, 500, 200).mission.reward_range[1] > 450
    assert wrong.belief.visits.argmax() == 27
    assert caplog.text.count("rewards.range is [0.0, 10.0], but places read") == 1


def test_what_was_learned_in_any_range_starts_or_resumes_a_run(rig, tmp_path):
    run = searching(rig(**NO_SENSOR), 0, 500)
    export(run, tmp_path / "learned.csv", belief=True)
    for again in rig(**NO_SENSOR), Rig(tmp_path / "next", belief=str(tmp_path / "learned.csv")):
        again.rounds(1)
        np.testing.assert_allclose(again.belief.estimates(), run.belief().estimates())
        assert again.stored().mission.reward_range[1] > 450


def room(left, right, yaw=0.0):
    """What SLAM has seen of a corridor that is 1.6 m wide, from x = `left` to `right`."""
    pixels = np.full((32, round((right - left) / 0.05)), FREE, np.uint8)
    return Floor(np.pad(pixels, 2, constant_values=UNKNOWN), 0.05, (left - 0.1, -0.1, yaw))


def test_the_yaw_of_a_map_s_origin_is_ignored_as_nav2_ignores_it(rig, tmp_path):
    shutil.copy(share() / "maps/house.png", tmp_path)
    text = (share() / "maps/house.yaml").read_text().partition("robot_gb_rooms")[0]
    lines = [line for line in text.splitlines() if not line.startswith("origin")]
    worlds = []
    for yaw in 0, 0.1:
        (tmp_path / "map.yaml").write_text("\n".join([*lines, f"origin: [1, 2, {yaw}]"]))
        worlds.append(rig(map=str(tmp_path / "map.yaml")).world)
    np.testing.assert_allclose(worlds[0].points, worlds[1].points, atol=1e-8)
    assert worlds[1].floor.origin == (1, 2, 0)
    from_topic = [rig(floor=room(0, 2, yaw)).world.points.tolist() for yaw in (0, 0.1)]
    assert from_topic[0] == from_topic[1]


@pytest.mark.parametrize("left", [-2.0, -1.85, -2.23])
def test_a_map_that_grows_keeps_the_belief_and_the_log(rig, tmp_path, left):
    settings = {"controller": "ucb-gg", "ros.speed": 0.4, **NO_SENSOR}
    robot = rig(floor=room(0, 2), **settings)
    robot.sense = lambda: robot.value(50 - 10 * robot.robot.position[0])
    robot.rounds(40)
    first, known = robot.world, robot.belief.estimates()
    robot.run.recorder.flush()
    logged = (tmp_path / "run/route.csv").read_text()

    robot.run.new_map = room(left, 3)
    robot.robot.__init__(
        Rig(tmp_path / "truth", floor=room(left, 3)).world, 0, robot.settings, robot.robot._rng
    )
    robot.carry(*first.points[robot.belief.node])
    robot.rounds(150)
    grown = robot.world
    assert grown.points[: first.size].tolist() == first.points.tolist()
    assert len(set(grown.ids)) == grown.size > 2 * first.size
    assert not robot.node.closed
    assert grown.points[robot.belief.best_place(), 0] < -1

    run = robot.stored()
    np.testing.assert_allclose(run.belief(40).estimates()[: first.size], known)
    np.testing.assert_allclose(run.belief().estimates(), robot.belief.estimates())
    text = (tmp_path / "run/route.csv").read_text()
    assert text.startswith(logged)
    assert [row["node"] for row in csv.DictReader(text.splitlines())] == [
        grown.ids[node] for node in robot.route
    ]
    export(run, tmp_path / "route.geojson")
    assert rig(floor=room(0, 2), **settings).world.size == grown.size


def test_places_that_a_new_map_takes_away_are_kept_out_of_until_they_return(rig):
    robot = rig(floor=room(0, 3), controller="ucb-gg", **{"ros.speed": 0.4}, **NO_SENSOR)
    robot.run.new_map = walled = room(0, 3)
    walled.pixels[:, 42:44] = WALL
    robot.rounds(80)
    beyond = np.flatnonzero(robot.world.points[:, 0] > 2)
    assert robot.node.closed >= set(beyond)
    assert not set(robot.route[-40:]) & set(beyond)
    robot.run.new_map = room(0, 3)
    robot.rounds(80)
    assert not robot.node.closed
    assert robot.belief.visits[beyond].all()


def test_the_same_map_or_a_useless_one_changes_nothing(rig, caplog):
    robot = rig(floor=room(0, 2), controller=go_and_stay(2, 1))
    robot.rounds(1)
    mission = robot.node.mission
    for floor in room(0, 2), room(0, 0.1):
        robot.run.new_map = floor
        robot.rounds(35)
        assert robot.run.new_map is None
    assert robot.node.mission is mission
    assert "Keeping the map as it was" in caplog.text


def test_no_place_stands_for_two():
    old, new = np.array([[0.0, 0], [5, 0]]), np.array([[0.2, 0], [0.1, 0], [6, 0]])
    assert same_places(old, new, 0.5).tolist() == [NEW, 0, NEW]
