"""A robot in plain rclpy, with a map of its own and a best-effort sensor of one number.

The floor is 2 m by 1.2 m, and best at its far corner. Nothing of robot-gb is imported.
"""

import math
import sys

import rclpy
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import OccupancyGrid
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from std_msgs.msg import Float32

scale = float(sys.argv[1])
rclpy.init()
node = rclpy.create_node("bare_robot")
grid = OccupancyGrid(data=[0] * (40 * 24))
grid.header.frame_id = "map"
grid.info.resolution, grid.info.width, grid.info.height = 0.05, 40, 24
grid.info.origin.position.x, grid.info.origin.position.y = -1.0, 3.0
latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
maps = node.create_publisher(OccupancyGrid, "map", latched)
maps.publish(grid)
poses = node.create_publisher(PoseWithCovarianceStamped, "amcl_pose", qos_profile_sensor_data)
sensor = node.create_publisher(Float32, "robot_gb/sample", qos_profile_sensor_data)
here = goal = complex(-0.8, 3.2)


def hear_goal(message):
    global goal
    goal = complex(message.pose.position.x, message.pose.position.y)


def step():
    global here
    here += (goal - here) * min(1, 0.2 / max(abs(goal - here), 1e-9))
    pose = PoseWithCovarianceStamped()
    pose.header.frame_id, pose.header.stamp = "map", node.get_clock().now().to_msg()
    pose.pose.pose.position.x, pose.pose.pose.position.y = here.real, here.imag
    poses.publish(pose)
    sensor.publish(Float32(data=scale * math.exp(-2 * abs(here - complex(0.8, 4.0)))))


node.create_subscription(PoseStamped, "goal_pose", hear_goal, 10)
node.create_timer(0.2, step)
rclpy.spin(node)
