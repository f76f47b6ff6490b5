"""`ros controller` with robots that know nothing of robot-gb."""

import signal
import struct
import sys
from pathlib import Path

import pytest
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import Float32

from robot_gb.runs.reader import Run

GRID = "map: {file: grid, size: 6}\ncontroller: ucb-gg\n"


def cloud(second, *points, frame="map", names="x y value"):
    fields = [
        PointField(name=name, offset=4 * index, datatype=PointField.FLOAT32, count=1)
        for index, name in enumerate(names.split())
    ]
    data = b"".join(struct.pack("<3f", *point) for point in points)
    message = PointCloud2(height=1, width=len(points), fields=fields, point_step=12, data=data)
    message.header.frame_id, message.header.stamp.sec = frame, second
    return message


def pose(x, y):
    message = PoseWithCovarianceStamped()
    message.header.frame_id = "map"
    message.pose.pose.position.x, message.pose.pose.position.y = x, y
    return message


def test_a_bare_robot_is_led_to_its_best_place(bench):
    Path("robot.yaml").write_text("controller: {name: ucb-gg, scale: 0.1}\nhorizon: 200\n")
    controller = bench.robot_gb("ros", "controller", "robot.yaml", "ros.period:=0.04", "--out", "r")
    bench.until(lambda: "waiting for one" in controller.output)
    bench.start(sys.executable, Path(__file__).with_name("bare_robot.py"))
    assert "(0.80, 4.00)" in controller.finish().partition("best place")[2]
    run = Run("r")
    assert (run.world.size, run.finished) == (15, True)
    assert run.world.xy[run.belief().visits.argmax()].tolist() == [0.8, 4.0]


def test_bad_samples_and_a_robot_that_never_moves(bench):
    Path("robot.yaml").write_text(GRID + "ros: {period: 0.05, goal_timeout: 1, retry: 2}\n")
    status, goals = bench.status(), bench.hear(PoseStamped, "goal_pose")
    poses = bench.publisher(PoseWithCovarianceStamped, "amcl_pose", latched=True)
    clouds = bench.publisher(PointCloud2, "robot_gb/samples")
    values = bench.publisher(Float32, "robot_gb/sample")
    poses.publish(pose(0.0, 0.0))
    controller = bench.robot_gb("ros", "controller", "robot.yaml", "--out", "r")
    bench.until(lambda: goals and clouds.get_subscription_count() and status("rounds") > 5)
    for message in [
        *[cloud(9, (3, 3, 0.5), (3, 3, float("nan")), (99, 3, 0.5))] * 2,
        cloud(4, (3, 3, 1.0)),
        cloud(10, (3, 3, 0.5), frame="odom"),
        cloud(11, (3, 3, 0.5), names="x y z"),
    ]:
        clouds.publish(message)
    for value in 0.25, 0.25, float("nan"):
        values.publish(Float32(data=value))
    bench.until(lambda: status("samples") == 4 and status("closed") == ["1", "6"])
    sent = len(goals)
    bench.until(lambda: any(goal.pose.position.x == 1 for goal in goals[sent:]))
    assert "not used: 3 samples that came twice" in controller.finish(by=signal.SIGINT)
    run = Run("r")
    assert run.belief().mean[[0, 21]].tolist() == [0.25, 0.75]
    assert run.summary["unused"] == {
        "samples that are NaN or infinite": 2,
        "samples off the map": 1,
        "samples that came twice": 3,
        "samples in another frame": 1,
        "clouds that cannot be read": 1,
    }


def test_namespace_remapping_parameter_file_and_simulated_time(bench):
    Path("robot.yaml").write_text(GRID)
    parameters = "{use_sim_time: true, period: 60, controller: lp-gg, frame: map, perod: 1}"
    Path("params.yaml").write_text(f"/tb1/robot_gb_controller:\n  ros__parameters: {parameters}\n")
    status, goals = bench.status("/tb1"), bench.hear(PoseStamped, "/tb1/goal_pose")
    poses = bench.publisher(PoseWithCovarianceStamped, "/tb1/slam_pose", latched=True)
    clock = bench.publisher(Clock, "/clock")
    poses.publish(pose(2.0, 2.0))
    ros_args = "-r", "__ns:=/tb1", "-r", "amcl_pose:=slam_pose", "--params-file", "params.yaml"
    words = "ros", "controller", "robot.yaml", "--ros-args", *ros_args, "--", "--out", "r"
    controller = bench.robot_gb(*words)
    bench.until(lambda: "/clock" in status("state", ""))
    assert not goals
    now = Clock()

    def a_minute_passes():
        now.clock.sec += 60
        clock.publish(now)
        bench.wait(0.1)
        return status("rounds") >= 3

    bench.until(a_minute_passes)
    assert goals[0].header.stamp.sec % 60 == goals[0].header.stamp.nanosec == 0
    assert "did you mean 'period'" in controller.finish(by=signal.SIGINT)
    run = Run("r")
    assert 3 <= run.totals.rounds <= now.clock.sec / 60
    assert run.summary["settings"]["controller"]["name"] == "lp-gg"


@pytest.mark.parametrize(
    ("words", "cause"),
    [(["-p", "period:=-1"], "period"), (["--params-file", "none.yaml"], "none.yaml")],
)
def test_bad_ros_arguments_are_named(bench, words, cause):
    assert cause in bench.robot_gb("ros", "controller", "house", "--ros-args", *words).finish(2)
    assert not Path("runs").exists()
