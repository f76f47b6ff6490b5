"""Bags whose samples and poses are in other frames than the map's."""

import math

import numpy as np
import pytest
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore

from robot_gb import InputError
from robot_gb.runs.known.bags import read_bag
from robot_gb_sim.launch_file import load_launch
from robot_gb_sim.launch_file.building import load_site

STORE = get_typestore(Stores.ROS2_JAZZY)
NORTH = math.pi / 2


def new(name, *fields):
    return STORE.types[name.replace("/", "/msg/")](*fields)


def header(second, frame):
    time = new("builtin_interfaces/Time", *divmod(round(second * 1e9), 10**9))
    return new("std_msgs/Header", time, frame)


def turn(yaw):
    return new("geometry_msgs/Quaternion", 0, 0, math.sin(yaw / 2), math.cos(yaw / 2))


def tf(second, parent, child, x, y, yaw=0, topic="/tf"):
    move = new("geometry_msgs/Transform", new("geometry_msgs/Vector3", x, y, 0), turn(yaw))
    stamped = new("geometry_msgs/TransformStamped", header(second, parent), child, move)
    return second, topic, new("tf2_msgs/TFMessage", [stamped])


def pose(second, x, y, yaw=0, frame="map"):
    place = new("geometry_msgs/Pose", new("geometry_msgs/Point", x, y, 0), turn(yaw))
    return second, "/pose", new("geometry_msgs/PoseStamped", header(second, frame), place)


def value(second, number, robot=""):
    return second, f"{robot}/robot_gb/sample", new("std_msgs/Float32", number)


def cloud(second, frame, *row, late=0):
    fields = [
        new("sensor_msgs/PointField", name, 4 * at, 7, 1)
        for at, name in enumerate(("x", "y", "value"))
    ]
    layout = 1, 1, fields, False, 12, 12, np.array(row, "<f4").view(np.uint8), True
    message = new("sensor_msgs/PointCloud2", header(second, frame), *layout)
    return second + late, "/robot_gb/samples", message


PROBE = tf(1, "base_link", "probe", 1, 0, topic="/tf_static")  # a metre ahead


@pytest.fixture
def read(tmp_path):
    """The node of each value, on a grid where node 6 y + x is at (x, y)."""

    def nodes(*messages):
        with Writer(tmp_path / "bag", version=8) as writer:
            connections = {}
            for second, topic, message in sorted(messages, key=lambda each: each[0]):
                kind = message.__msgtype__
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, kind, typestore=STORE)
                # The recorder's clock is not the one in the stamps.
                recorded = round((1000 + second) * 1e9)
                writer.write(connections[topic], recorded, STORE.serialize_cdr(message, kind))
        world = load_site(load_launch(None, {"map": {"file": "grid", "size": 6}})).world
        readings = read_bag(tmp_path / "bag", world).readings
        return dict(readings[~np.isnan(readings["value"])][["value", "node"]].tolist())

    return nodes


def test_a_cloud_is_placed_by_where_its_sensor_was_at_its_stamp(read, caplog):
    caplog.set_level("INFO")
    drive = [tf(10 + x / 2, "odom", "base_link", 2 * x, 0, NORTH) for x in range(3)]
    clouds = cloud(10.25, "probe", 0, 0, 7), cloud(10, "probe", 1, -1, 8, late=3)
    untold = cloud(2, "probe", 0, 0, 5), cloud(60, "probe", 0, 0, 6)
    assert read(PROBE, tf(1, "map", "odom", 0, 1), *drive, *clouds, *untold) == {7: 13, 8: 19}
    assert "left out 2 points in the frame 'probe'" in caplog.text


def test_a_pose_stands_in_for_missing_tf(read):
    assert read(PROBE, pose(2, 3, 3, NORTH), cloud(9, "probe", 0, 1, 7)) == {7: 26}


def test_a_lone_sample_goes_by_tf_while_there_is_any(read):
    poses = pose(1, 0, 0), pose(4, 1, 0), pose(30, 0, 2, frame="odom")
    drive = tf(3, "map", "odom", 0, 1), *(tf(t, "odom", "base_link", t, 0) for t in (3, 4.95, 5))
    values = value(2, 1), value(5.01, 2), value(20, 3), value(31, 4)
    assert read(*poses, *drive, tf(29, "map", "odom", 0, 1), *values) == {1: 0, 2: 11, 4: 18}


@pytest.mark.parametrize(("topic", "body"), [("/{}/tf", "base_link"), ("/tf", "{}/base_link")])
def test_each_robot_of_a_team_goes_by_its_own_tf(read, topic, body):
    places = [tf(1, "map", body.format(r), x, 0, 0, topic.format(r)) for x, r in enumerate("ab")]
    assert read(*places, value(2, 7, "/a"), value(2, 8, "/b")) == {7: 0, 8: 1}


@pytest.mark.parametrize(
    ("message", "cause"),
    [(cloud(2, "probe", 0, 0, 1), "from the frame 'probe' to 'map'"), (value(2, 1), "lacks poses")],
)
def test_tf_that_does_not_reach_the_map_is_named(read, message, cause):
    with pytest.raises(InputError, match=cause):
        read(PROBE, tf(1, "odom", "base_link", 0, 0), message)
