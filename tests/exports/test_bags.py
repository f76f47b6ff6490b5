"""rosbags writes these, and the MCAP project's own libraries read them."""

import math

import pytest
import yaml
from rosbags.interfaces import QosDurability, QosReliability
from rosbags.rosbag2 import Reader

from bags import SECOND, read_mcap
from robot_gb import InputError
from robot_gb.exports import export


def yaw(turn):
    assert (turn.x, turn.y) == (0, 0)
    return round(math.degrees(2 * math.atan2(turn.z, turn.w)), 6)


def place(stamped):
    header, at = stamped.header, stamped.pose.position
    seconds = header.stamp.sec + header.stamp.nanosec / SECOND
    return seconds, header.frame_id, at.x, at.y, at.z, yaw(stamped.pose.orientation)


@pytest.mark.usefixtures("small_batches")
def test_a_floor_run_has_its_map_poses_path_transforms_and_rewards(stored, tmp_path):
    topics = read_mcap(export(stored(settings={"ros": {"period": 0.5}}), tmp_path / "run.mcap"))
    assert set(topics) == {"/map", "/path", "/pose", "/tf", "/reward", "/total_regret"}
    [(_, grid)] = topics["/map"]
    assert (grid.info.width, grid.info.height, grid.info.resolution) == (6, 4, 0.5)
    assert list(grid.data) == [100, -1, 100] + [0] * 21
    assert (grid.info.origin.position.x, yaw(grid.info.origin.orientation)) == (-0.5, 5.729578)
    route = [(0.5, 2, 0, 0), (1, 2, 0, 0), (3, 2, 1, 90), (4, 0, 1, 180)]
    expected = [(time, "map", x, y, 0, angle) for time, x, y, angle in route]
    assert [place(pose) for _, pose in topics["/pose"]] == expected
    assert [place(pose) for _, path in topics["/path"] for pose in path.poses] == expected
    for (time, message), (when, x, y, angle) in zip(topics["/tf"], route, strict=True):
        [link] = message.transforms
        shift, stamp = link.transform.translation, link.header.stamp
        assert (link.header.frame_id, link.child_frame_id) == ("map", "base_link")
        assert time == when == stamp.sec + stamp.nanosec / SECOND
        assert (shift.x, shift.y, yaw(link.transform.rotation)) == (x, y, angle)
    rewards = [(time, message.data) for time, message in topics["/reward"]]
    assert rewards == [(0.5, 0.5), (2.5, 3), (3.5, 1.5), (4, -0.25)]
    assert [message.data for _, message in topics["/total_regret"]] == [1, 2, 4, 7]


def test_a_real_run_on_roads_has_fixes_and_no_regret(stored, tmp_path):
    run = stored("roads", real=True)
    topics = read_mcap(export(run, tmp_path / "run.mcap", every_round=True))
    assert set(topics) == {"/roads", "/path", "/pose", "/tf", "/fix", "/reward"}
    fixes = [[fix.longitude, fix.latitude] for _, fix in topics["/fix"]]
    assert fixes == run.world.xy[[1, 1, 1, 1, 1, 2, 2, 3]].tolist()
    assert list(place(topics["/pose"][-1][1])[2:4]) == run.world.points[3].tolist()
    [(_, roads)] = topics["/roads"]
    ends = run.world.points[[0, 1, 0, 3, 1, 2, 2, 3]].tolist()
    assert [[end.x, end.y] for end in roads.points] == ends


def test_a_folder_is_a_rosbag2_with_a_latched_map(stored, tmp_path):
    folder = export(stored(), f"{tmp_path}/run.v2/")
    facts = yaml.safe_load((folder / "metadata.yaml").read_text())["rosbag2_bagfile_information"]
    [name] = facts["relative_file_paths"]
    topics = read_mcap(folder / name)
    for entry in facts["topics_with_message_count"]:
        topic = entry["topic_metadata"]
        assert entry["message_count"] == len(topics.pop(topic["name"]))
        [qos] = yaml.safe_load(topic["offered_qos_profiles"])
        assert (qos["durability"] == 1) == (topic["name"] in ("/map", "/path"))
    assert not topics
    with Reader(folder) as reader:
        times = [time for _, time, _ in reader.messages()]
        assert (reader.start_time, reader.end_time - 1) == (times[0], times[-1])
        assert reader.message_count == len(times)
        qos = {each.topic: each.ext.offered_qos_profiles[0] for each in reader.connections}
    assert qos["/map"].durability == QosDurability.TRANSIENT_LOCAL
    assert qos["/tf"].durability == QosDurability.VOLATILE
    assert qos["/tf"].reliability == QosReliability.RELIABLE


def test_force_replaces_an_exported_bag_and_no_other_folder(stored, tmp_path):
    run, bag = stored(), tmp_path / "bag"
    export(stored(legs=[]), bag)
    with pytest.raises(InputError, match="--force"):
        export(run, bag)
    assert len(read_mcap(export(run, bag, force=True) / "bag.mcap")["/pose"]) == 4
    (bag / "metadata.yaml").write_text("rosbag2_bagfile_information: {}  # a recording")
    for folder in bag, run.folder, tmp_path:
        before = sorted(folder.iterdir())
        with pytest.raises(InputError, match="never replaced"):
            export(run, folder, force=True)
        assert sorted(folder.iterdir()) == before


def test_a_run_longer_than_ros_stamps_is_refused(stored, tmp_path):
    with pytest.raises(InputError, match="outlast"):
        export(stored(legs=[(0, 2**31, 1.0)]), tmp_path / "run.mcap")
