import time

import numpy as np
import pytest
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore

from robot_gb import InputError
from robot_gb.runs.known import read_known
from robot_gb_sim.launch_file import load_map_launch
from robot_gb_sim.launch_file.building import build_ground, build_mission

GRID = {"file": "grid", "size": 3}
TIMED = {"robot": {"period": 60}, "begin": "2027-03-02 08:00"}


@pytest.fixture
def known(tmp_path):
    def read(*texts, map=GRID, **settings):
        launch = load_map_launch(map, settings)[0]
        mission, paths = build_mission(launch, build_ground(launch)), []
        for number, text in enumerate(texts):
            paths.append(tmp_path / f"{number}.csv" if isinstance(text, str) else text)
            if isinstance(text, str):
                paths[-1].write_text(text)
        read_known(paths, mission, belief := mission.new_belief(0))
        return belief

    return read


@pytest.mark.parametrize(
    "texts",
    [
        ["x,y,value\n1.1,0,0.2\n0.9,0.1,0.6\n2,2,0.9\n50,50,1\n0,0,\n,,0.3\n"],
        ["node,value\n1,0.2\n1,0.6\n", "Flight 2\n\nY;X;PM10\n2;2;0,9\n0;0;NaN\n"],
    ],
)
def test_each_reading_is_a_sample_at_its_node(known, texts):
    belief = known(*texts)
    assert belief.count.tolist() == [0, 2, 0, 0, 0, 0, 0, 0, 1]
    assert belief.estimates()[[1, 8]] == pytest.approx([0.4, 0.9])
    assert belief.knowledge.spreads()[1] == pytest.approx(np.std([0.2, 0.6], ddof=1))
    assert (belief.rounds, belief.last_visit.any()) == (0, False)


def test_degrees_are_placed_on_a_geographic_map(known):
    belief = known("Latitude,Longitude,value\n38.581,-121.49,0.7\n", map="california")
    assert belief.count.sum() == belief.count[0] == 1  # Sacramento


@pytest.mark.parametrize(
    ("times", "settings", "rounds"),
    [
        (("2027-03-02 06:00", "2027-03-02 07:30"), TIMED, [-120, -30]),
        (("2027-03-09 06:00", "2027-03-09 07:30"), TIMED, [-120, -30]),
        (("06:00", "07:30"), TIMED | {"begin": "08:00"}, [-120, -30]),
        ((100, 700), TIMED, [-10, 0]),
        ((100, 700), {}, [-600, 0]),
    ],
)
def test_times_become_waits(known, times, settings, rounds):
    text = "time,node,value\n{1},4,0.5\n{0},2,0.25\n".format(*times)
    belief = known(text, rewards={"dynamics": "regrow"}, **settings)
    assert belief.last_visit[[2, 4]].tolist() == rounds
    assert belief.last_visit[0] < rounds[0]
    assert belief.knowledge.last_seen.tolist() == belief.last_visit.tolist()
    assert belief.estimates()[[2, 4]] == pytest.approx([0.25, 0.5])


def test_times_in_utc_are_not_taken_for_local_ones(known, monkeypatch):
    # 14:00 UTC on 2 March 2027, which is 06:00 in Los Angeles.
    text, dirt = "time,node,value\n1803996000,4,0.5\n", {"rewards": {"dynamics": "regrow"}}
    with pytest.raises(InputError, match="2027-03-02 08:00 has no time zone"):
        known(text, **TIMED | dirt)
    assert known(text, **TIMED).count[4] == 1
    zoned = {"begin": "2027-03-02 08:00 America/Los_Angeles"}
    assert known(text, **TIMED | dirt | zoned).last_visit[4] == -120
    try:
        with monkeypatch.context() as patch:
            patch.setenv("TZ", "PST8")
            time.tzset()
            assert known(text, **TIMED | dirt | {"begin": "08:00"}).last_visit[4] == -120
    finally:
        time.tzset()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2\n", "'x' and 'y', or 'node', and a column 'value'"),
        ("x,y,no2,pm\n1,2,3,4\n", r"lacks a column 'value' \(rename one of no2, pm\)"),
        ("node,estimate\n1,2\n", "'count', 'spread', 'visits', 'own_estimate', 'own_count', 'mo"),
        ("x,y,value\n70,70,1\n", "none of its readings is on the map"),
        ("x,y,value\n", "holds no readings"),
        ("node,value\n77,1\n", "line 2: the map has no node '77'"),
        ("node,value\n1,1\n1,high\n", "line 3: 'value'"),
    ],
)
def test_one_message_says_what_is_wrong(known, text, cause):
    with pytest.raises(InputError, match=cause):
        known(text)


def bag(path, *messages):
    """Each message is its second, its topic, and a position, a value or a cloud's rows."""
    store, connections = get_typestore(Stores.ROS2_JAZZY), {}

    def new(name, *fields):
        return store.types[name.replace("/", "/msg/")](*fields)

    header = new("std_msgs/Header", new("builtin_interfaces/Time", 0, 0), "map")
    with Writer(path, version=8) as writer:
        for second, topic, content in messages:
            if topic.endswith("pose"):
                point = new("geometry_msgs/Point", *content, 0)
                pose = new("geometry_msgs/Pose", point, new("geometry_msgs/Quaternion", 0, 0, 0, 1))
                message = new("geometry_msgs/PoseStamped", header, pose)
            elif topic.endswith("sample"):
                message = new("std_msgs/Float32", content)
            else:
                names = enumerate(("x", "y", "value"))
                fields = [new("sensor_msgs/PointField", name, 4 * at, 7, 1) for at, name in names]
                data = np.array(content, "<f4").view(np.uint8).ravel()
                layout = 1, len(content), fields, False, 12, len(data)
                message = new("sensor_msgs/PointCloud2", header, *layout, data, True)
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=store)
            writer.write(connections[topic], second * 10**9, store.serialize_cdr(message, kind))
    return path


def test_a_bag_gives_samples_where_each_robot_was(known, tmp_path):
    path = bag(
        tmp_path / "bag",
        (1, "/a/pose", (1, 0)),
        (1, "/b/pose", (0, 1)),
        (2, "/a/goal_pose", (2, 2)),
        (3, "/a/robot_gb/sample", 0.5),
        (4, "/b/robot_gb/sample", 0.25),
        (9, "/a/robot_gb/samples", [(1, 0, 1.0), (2, 1, 0.75)]),
    )
    belief = known(path)
    assert belief.count.tolist() == [0, 2, 0, 1, 0, 1, 0, 0, 0]
    assert belief.estimates()[[1, 3, 5]].tolist() == [0.75, 0.25, 0.75]
    assert belief.last_visit[[1, 3]].tolist() == [-6, -5]


def test_a_cleaners_bag_holds_dirt_and_not_rates(known, tmp_path):
    path = bag(
        tmp_path / "bag",
        (0, "/pose", (1, 0)),
        (1, "/robot_gb/sample", 99),
        (1, "/robot_gb/samples", [(2, 0, 10)]),
        (21, "/robot_gb/sample", 5),
        (21, "/robot_gb/samples", [(2, 0, 12)]),
    )
    belief = known(path, rewards={"dynamics": "regrow"})
    assert belief.estimates()[[1, 2]] == pytest.approx([5 / 20, 2 / 20])
    assert belief.knowledge.lying[[1, 2]].tolist() == [0, 12]


def test_a_bag_without_either_says_so_at_once(known, tmp_path):
    with pytest.raises(
        InputError, match=r"lacks poses on .*, and samples on .*; it has /goal_pose"
    ):
        known(bag(tmp_path / "bag", (1, "/goal_pose", (1, 0))))
    (broken := tmp_path / "a.mcap").write_bytes(b"\x89MCAP0\r\n")
    with pytest.raises(InputError, match="cannot be read as a ROS bag"):
        known(broken)
