"""Starts the controller node, and if asked the simulated robot and RViz.

ros2 launch launch/robot_gb.launch.py file:=house sim:=true
"""

import shlex
from pathlib import Path

from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction

from launch import LaunchDescription

ARGUMENTS = {
    "file": ("house", "A robot-gb launch file, or a bundled name."),
    "settings": ("", "Settings to lay over it, as in 'horizon:=5000 ros.period:=1.5'."),
    "out": ("", "The run's folder; by default a new one under runs/."),
    "namespace": ("", "The robot's namespace."),
    "params_file": ("", "A ROS parameter file."),
    "use_sim_time": ("false", "Follow /clock."),
    "sim": ("false", "Start robot-gb's simulated robot too."),
    "rviz": ("true", "Start RViz."),
}


def processes(context):
    given = context.launch_configurations
    launch_file = [given["file"], *shlex.split(given["settings"])]
    out = ["--out", given["out"]] if given["out"] else []
    ros_args = ["--ros-args", "-r", f"__ns:=/{given['namespace'].strip('/')}"]
    ros_args += ["-p", f"use_sim_time:={given['use_sim_time'].lower()}"]
    if given["params_file"]:
        ros_args += ["--params-file", given["params_file"]]
    commands = [["robot-gb", "ros", "controller", *launch_file, *out, *ros_args]]
    if given["sim"].lower() == "true":
        commands.append(["robot-gb", "ros", "sim", *launch_file, "--headless", *ros_args])
    if given["rviz"].lower() == "true":
        commands.append(["rviz2", "-d", str(Path(__file__).with_name("robot_gb.rviz")), *ros_args])
    # A node draws its route as it ends, which can outlast the usual five seconds.
    return [ExecuteProcess(cmd=words, output="screen", sigterm_timeout="30") for words in commands]


def generate_launch_description():
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=about)
        for name, (default, about) in ARGUMENTS.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=processes)])
