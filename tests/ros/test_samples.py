"""Samples that are late, repeated, wrong or oddly packed, and runs that are taken up again."""

import csv
import json
import shutil
import struct
from types import SimpleNamespace

import numpy as np
import pytest

from robot_gb.base.errors import InputError
from robot_gb.control.choice import ControllerChoice
from robot_gb.files.point_clouds import sample_rows
from robot_gb.files.tf import Frames
from robot_gb.ros import samples
from robot_gb.ros.settings import SECOND
from robot_gb_sim.engine.scenario import build_scenario
from robot_gb_sim.engine.session import Session
from robot_gb_sim.launch_file import load_launch
from robot_gb_sim.ros.played_world import PlayedWorld
from ros.rig import Rig, go_and_stay

PARKED = go_and_stay(0, stay=1000)


def test_samples_go_to_the_nearest_node_with_their_spread(rig):
    robot = rig(controller=PARKED)
    robot.cloud((2.1, 0.9, 0.2), (1.8, 1.3, 0.6), (5, 5, 1.0))
    robot.value(0.25)
    robot.value(0.25)
    robot.rounds(1)
    assert robot.belief.count[[0, 8, 35]].tolist() == [2, 2, 1]
    assert robot.belief.mean[8] == pytest.approx(0.4)
    assert robot.belief.deviations[8] == pytest.approx(0.08)
    assert robot.stored().totals.reward == 0.25


def test_a_late_cloud_counts_and_a_repeated_one_does_not(rig):
    robot = rig(controller=PARKED)
    for stamp in 50, 50, 20, 50, 20:
        robot.cloud((1, 0, 0.5), stamp=stamp)
        robot.rounds(1)
    robot.cloud((2, 0, 0.5), stamp=50)  # a second sensor
    robot.cloud((3, 0, 0.5), stamp=0)
    robot.cloud((3, 0, 0.5), stamp=0)
    robot.rounds(1)
    assert robot.belief.count[1:4].tolist() == [2, 1, 2]
    assert robot.run.unused == {"samples that came twice": 3}


def test_a_cloud_older_than_the_memory_of_stamps_is_not_counted_again(rig, monkeypatch):
    monkeypatch.setattr(samples, "REMEMBERED_CLOUDS", 5)
    robot = rig(controller=PARKED)
    for stamp in [*range(1, 31)] * 2:
        robot.cloud((1, 0, 0.5), stamp=stamp)
    robot.rounds(1)
    assert robot.belief.count[1] == 30


def test_bad_samples_are_counted_reported_and_not_used(rig, caplog):
    robot = rig(controller=PARKED)
    robot.cloud((1, 1, np.nan), (np.nan, 1, 0.5), (1, 1, np.inf), (90, 0, 0.5), (1, 0, 0.5))
    robot.cloud((1, 1, 0.5), (1, 1, 0.5), frame="laser")
    robot.cloud()
    robot.value(np.nan)
    robot.rounds(1)
    assert robot.belief.count.sum() == robot.belief.count[1] == 1
    assert robot.stored().summary["unused"] == {
        "samples that are NaN or infinite": 4,
        "samples off the map": 1,
        "samples in another frame": 2,
    }
    assert "'laser', and ros.frame is 'map'" in caplog.text


@pytest.mark.parametrize("tf", [True, False])
def test_samples_in_the_sensor_s_frame_are_transformed(rig, tf):
    robot = rig(at=14, tf=tf, controller=go_and_stay(14, 99), **{"ros.pose_noise": 0})
    robot.robot.yaw = np.pi / 2
    robot.now += 1
    robot.tell(robot.robot.pose)
    # A metre ahead of the robot, and upside down.
    robot.track.frames.add("base_link", "probe", None, (1, 0, 0.3, 1, 0, 0, 0))
    robot.cloud((0, 0, 0.25), (1, 2, 0.75), frame="probe")
    robot.rounds(1)
    assert robot.belief.mean[[20, 28]].tolist() == [0.25, 0.75]


def test_a_late_cloud_is_placed_by_where_the_robot_was_at_its_stamp(rig):
    robot = rig(controller=go_and_stay(5, 99))
    robot.rounds(2)
    stamp, node = robot.now, robot.robot.node
    robot.rounds(5)
    robot.cloud((0, 0, 0.5), frame="base_link", stamp=stamp)
    robot.rounds(1)
    assert np.flatnonzero(robot.belief.count).tolist() == [node] != [robot.robot.node]


@pytest.mark.parametrize("is_cloud", [True, False])
def test_samples_that_queued_while_the_node_was_busy_keep_their_place_and_round(rig, is_cloud):
    robot = rig(controller=go_and_stay(5, 99), **{"ros.lookahead": 9, "ros.pose_noise": 0})
    robot.rounds(1)
    robot.wait(0.9)
    queued = []
    for _ in range(30):
        robot.now += SECOND // 10
        robot.robot.drive(0.1)
        queued.append((robot.now, robot.robot.pose, robot.robot.node))
    # A node works its queues off side by side, so the short one of samples is done first.
    for time, _, node in queued[9::10]:
        if is_cloud:
            robot.cloud((0, 0, node / 10), frame="base_link", stamp=time)
        else:
            robot.follower.intake.hear_value(node / 10, time)
    robot.crew.step(robot.now)
    for time, pose, _ in queued:
        robot.tell(pose, time)
    robot.wait(1)
    legs = np.concatenate([legs for legs, _ in robot.stored().route()])
    assert legs["node"][:5].tolist() == [1, 2, 3, 4, 5]
    assert legs["reward"][:5].tolist() == [0, 0, 0.3, 0.4, 0.5]


def test_transforms_agree_with_a_sum_by_hand():
    frames, quarter = Frames(), (0, 0, 0.5**0.5, 0.5**0.5)
    frames.add("earth", "map", None, (10, 0, 0, *quarter))
    frames.add("earth", "odom", None, (10, 5, 0, 0, 0, 0, 1))
    frames.add("odom", "/base", 300, (4, 0, 0, 0, 0, 0, -1))
    frames.add("odom", "base", 100, (2, 0, 0, 0, 0, 0, 1))
    frames.add("odom", "base", 400, (np.nan, 0, 0, 0, 0, 0, 1))
    assert frames.newest("map", "base") == 300
    assert frames.pose("map", "base", 200) == pytest.approx((5, -3, -np.pi / 2))
    frames.add("base", "earth", 1, (0, 0, 0, 0, 0, 0, 1))  # a loop
    assert frames.pose("map", "elsewhere", 0) is None


def test_collected_dirt_is_summed(rig):
    robot = rig(controller="sweep", **{"rewards.dynamics": "regrow"})
    robot.sense = lambda: [robot.value(amount) for amount in (1, 2)]
    robot.rounds(4)
    assert robot.stored().totals.reward == 12


def cloud(fields, data, **shape):
    fields = [SimpleNamespace(name=n, offset=at, datatype=kind) for n, at, kind in fields]
    return SimpleNamespace(fields=fields, data=data, **{"is_bigendian": False} | shape)


def test_a_padded_big_endian_cloud_of_mixed_types_is_read():
    row = struct.pack(">H2xdf4x", 7, 1.5, 2.5) * 2 + bytes(8)
    fields = [("intensity", 0, 4), ("x", 4, 8), ("y", 12, 7)]
    shape = {"height": 2, "width": 2, "point_step": 20, "row_step": 48, "is_bigendian": True}
    assert sample_rows(cloud(fields, row * 2, **shape)).tolist() == [[1.5, 2.5, 0, 7]] * 4


@pytest.mark.parametrize(("third", "width", "fault"), [("z", 1, "x, y, z"), ("value", 2, "fewer")])
def test_a_cloud_without_values_or_cut_short_is_refused(third, width, fault):
    fields = [("x", 0, 7), ("y", 4, 7), (third, 8, 7)]
    with pytest.raises(ValueError, match=fault):
        sample_rows(cloud(fields, bytes(12), height=1, width=width, point_step=12, row_step=12))


def test_a_killed_run_goes_on_with_its_belief_controller_and_stamps(rig, tmp_path):
    first = rig(controller="ucb-gg")
    first.sense = lambda: first.cloud((*first.robot.position, first.robot.position[0] / 6))
    first.rounds(10)
    first.run.swap(ControllerChoice(name="lp-gg"), 11)
    first.rounds(10)
    first.cloud((5, 5, 0.5), stamp=777)
    first.rounds(1)
    first.run.close()
    killed = shutil.copytree(tmp_path / "run", tmp_path / "killed")
    with (killed / "record.bin").open("ab") as record:
        record.write(b"half a frame")

    second = Rig(killed, at=30, controller="ucb-gg")
    assert second.node.choice.name == "lp-gg"
    assert second.belief.mean.tolist() == first.belief.mean.tolist()
    second.cloud((5, 5, 0.5), stamp=777)
    second.rounds(9)
    assert second.stored().belief().count.sum() == first.belief.count.sum() == 22
    rows = list(csv.DictReader((killed / "route.csv").read_text().splitlines()))
    assert [int(row["round"]) for row in rows] == list(range(1, 31))
    assert {row["regret"] for row in rows} == {""}
    assert json.loads((killed / "run.json").read_text())["regret"] is None


def test_a_run_goes_on_with_another_controller_but_not_another_map(rig):
    first = rig(controller="ucb-gg")
    first.rounds(3)
    with pytest.raises(InputError, match="another node is writing"):
        rig(controller="ucb-gg")
    first.run.close()
    with pytest.raises(InputError, match="another map"):
        rig(map="house")
    assert rig(controller="g-ucb").node.choice.name == "g-ucb"


def test_a_simulated_run_is_never_taken_up(rig, tmp_path):
    (tmp_path / "run").mkdir()
    scenario = build_scenario(load_launch(None, {"map": "grid"}))
    PlayedWorld(scenario, tmp_path / "run").recorder.close()
    with pytest.raises(InputError, match="never overwritten"):
        rig()


def test_a_run_moved_with_its_files_goes_on_and_launches(tmp_path, monkeypatch):
    def open_in(folder):
        monkeypatch.chdir(folder)
        return Rig(folder / "run", map=str(folder / "floor.txt"), controller="own.py:Own")

    (old := tmp_path / "old").mkdir()
    (old / "floor.txt").write_text("....\n.##.\n....\n")
    (old / "own.py").write_text("from ros.rig import GoAndStay\nclass Own(GoAndStay): pass")
    first = open_in(old)
    first.rounds(3)
    first.run.swap(ControllerChoice(name="own.py:Own", goal=3), 4)
    first.rounds(2)
    assert str(tmp_path) not in json.dumps(first.stored().summary)
    second = open_in(old.rename(tmp_path / "new"))
    second.rounds(1)
    run = second.stored()
    assert (run.totals.rounds, second.node.choice.goal) == (6, 3)
    monkeypatch.chdir(tmp_path)
    scenario = build_scenario(load_launch(run.folder / "run.json"))
    assert Session(scenario).node.mission.size == 10


def test_a_slash_before_the_frame_makes_no_difference():
    assert load_launch(None, {"ros.frame": "/map"}).ros.frame == "map"
    with pytest.raises(InputError, match=r"ros\.frame"):
        load_launch(None, {"ros.frame": "/"})
