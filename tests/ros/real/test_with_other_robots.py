"""`ros controller` with robots that know nothing of robot-gb."""

import signal
import struct
from pathlib import Path
from time import sleep

import numpy as np
import pytest
import rclpy
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import OccupancyGrid
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import Float32

from robot_gb.ros.base import Endpoint
from robot_gb.ros.settings import SECOND, RosSettings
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
    Path("robot.yaml").write_text("controller: {name: ucb-gg, scale: 0.1}\nhorizon: 100\n")
    controller = bench.ros("controller", "robot.yaml", "ros.period:=0.8", "--out", "r")
    bench.until(lambda: "waiting for one" in controller.output)
    bench.bare_robot()
    bench.until(lambda: controller.popen.poll() is not None)
    assert "(0.80, 4.00)" in controller.finish().partition("best place")[2]
    run = Run("r")
    assert (run.world.size, run.finished) == (15, True)
    assert run.world.xy[run.belief().visits.argmax()].tolist() == [0.8, 4.0]


def test_bad_samples_and_a_subscriber_that_is_no_navigator(bench):
    Path("robot.yaml").write_text(GRID + "ros: {goal_timeout: 10, retry: 60}\n")
    status = bench.status()
    rviz = rclpy.create_node("rviz2")
    rviz.create_subscription(PoseStamped, "goal_pose", print, 10)
    poses = bench.publisher(PoseWithCovarianceStamped, "amcl_pose", latched=True)
    clouds = bench.publisher(PointCloud2, "robot_gb/samples")
    values = bench.publisher(Float32, "robot_gb/sample")
    poses.publish(pose(0.0, 0.0))
    controller = bench.ros("controller", "robot.yaml", "--out", "r")
    bench.until(lambda: "for a navigator" in status("state", ""))
    bench.wait(5)
    assert "for a navigator" in bench.fresh(status)("state")
    assert not Path("r").exists()
    goals = bench.hear(PoseStamped, "goal_pose")
    bench.until(lambda: len({goal.pose.position.x for goal in goals}) > 1)  # it has lost patience
    assert (status("rounds"), status("closed")) == (0, [])
    poses.publish(pose(0.3, 0.0))
    bench.until(lambda: clouds.get_subscription_count() and values.get_subscription_count())
    bench.wait(3)
    for message in [
        *[cloud(9, (3, 3, 0.5), (3, 3, float("nan")), (99, 3, 0.5))] * 2,
        cloud(4, (3, 3, 1.0)),
        cloud(10, (3, 3, 0.5), frame="odom"),
        cloud(11, (3, 3, 0.5), names="x y z"),
    ]:
        clouds.publish(message)
    for value in 0.25, 0.25, float("nan"):
        values.publish(Float32(data=value))
    bench.until(lambda: "node 1." in controller.output and "node 6." in controller.output)
    assert (bench.fresh(status)("samples"), status("closed")) == (4, ["1", "6"])
    sent = len(goals)
    bench.until(lambda: any(goal.pose.position.x == 1 for goal in goals[sent:]))
    assert "not used: 3 samples that came twice" in controller.finish(by=signal.SIGINT)
    rviz.destroy_node()
    run = Run("r")
    assert run.totals.switches == 0
    assert run.belief().mean[[0, 21]].tolist() == [0.25, 0.75]
    assert run.summary["unused"] == {
        "samples that are NaN or infinite": 2,
        "samples off the map": 1,
        "samples that came twice": 3,
        "samples in another frame": 1,
        "clouds that cannot be read": 1,
    }


def test_a_sample_that_had_to_queue_has_the_time_of_its_arrival(bench):
    point, times = Endpoint("busy", RosSettings()), []
    point.listen_with_time(Float32, "value", lambda _, time: times.append(time))
    values = bench.publisher(Float32, "value")
    bench.until(values.get_subscription_count)
    while not times:  # the first may be lost, since the subscription is best effort
        values.publish(Float32())
        sleep(0.3)
        woken = point.now()
        point.linger(lambda: times, 1)
    point.node.destroy_node()
    assert woken - 60 * SECOND < times[0] < woken


def grid(width, x):
    message = OccupancyGrid(data=[0] * (width * 24))
    message.header.frame_id = "map"
    message.info.resolution, message.info.width, message.info.height = 0.05, width, 24
    message.info.origin.position.x, message.info.origin.position.y = x, 3.0
    message.info.origin.orientation.z = 0.05  # a yaw of 0.1, which Nav2 ignores
    return message


def test_a_map_that_grows_and_readings_of_any_size(bench):
    Path("robot.yaml").write_text("controller: ucb-gg\nros: {period: 0.8}\n")
    status, maps = bench.status(), bench.publisher(OccupancyGrid, "slam", latched=True)
    maps.publish(grid(2, -1.0))
    controller = bench.ros(
        "controller", "robot.yaml", "--out", "r", "--ros-args", "-r", "map:=slam"
    )
    bench.bare_robot(500)
    bench.until(lambda: "Waiting for another map" in controller.output)
    maps.publish(grid(24, -1.0))
    bench.until(lambda: status("rounds") > 30)
    maps.publish(grid(49, -1.45))
    bench.until(lambda: "has changed" in controller.output)
    bench.wait(50)  # for a tour of it all, since the range may pass 400 beside the best place
    assert bench.fresh(status)("range")[1] > 400
    controller.finish(by=signal.SIGINT)
    run = Run("r")
    assert (run.world.size, run.world.xy[:9, 0].max()) == (18, 0.0)
    assert run.world.xy[np.nanargmax(run.belief().estimates())].tolist() == [0.8, 4.0]
    bench.robot_gb("export", "r", "--to", "r.geojson").finish()


def test_namespace_remapping_parameter_file_and_simulated_time(bench):
    Path("robot.yaml").write_text(GRID)
    parameters = "{use_sim_time: true, period: 60, controller: lp-gg, frame: map, perod: 1}"
    Path("params.yaml").write_text(f"/tb1/robot_gb_controller:\n  ros__parameters: {parameters}\n")
    status, goals = bench.status("/tb1"), bench.hear(PoseStamped, "/tb1/goal_pose")
    poses = bench.publisher(PoseWithCovarianceStamped, "/tb1/slam_pose", latched=True)
    poses.publish(pose(2.0, 2.0))
    ros_args = "-r", "__ns:=/tb1", "-r", "amcl_pose:=slam_pose", "--params-file", "params.yaml"
    words = "ros", "controller", "robot.yaml", "--ros-args", *ros_args, "--", "--out", "r"
    controller = bench.robot_gb(*words)
    bench.until(lambda: "/clock" in status("state", ""))
    assert not goals
    bench.clock.step = 60
    bench.clock.wait_for("/tb1/robot_gb_controller", controller.popen)
    bench.until(lambda: goals)
    poses.publish(pose(2.3, 2.0))
    bench.until(lambda: status("rounds") >= 3)
    assert (goals[0].header.stamp.sec % 60, goals[0].header.stamp.nanosec) == (1, 0)
    assert "did you mean 'period'" in controller.finish(by=signal.SIGINT)
    run = Run("r")
    assert 3 <= run.totals.rounds <= bench.clock.seconds / 60
    assert run.summary["settings"]["controller"]["name"] == "lp-gg"


@pytest.mark.parametrize(
    ("words", "cause"),
    [(["-p", "period:=-1"], "period"), (["--params-file", "none.yaml"], "none.yaml")],
)
def test_bad_ros_arguments_are_named(bench, words, cause):
    assert cause in bench.robot_gb("ros", "controller", "house", "--ros-args", *words).finish(2)
    assert not Path("runs").exists()
