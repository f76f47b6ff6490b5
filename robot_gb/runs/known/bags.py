"""A ROS bag's poses and samples, on the topics that the controller node listens to."""

import logging
from collections import defaultdict
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

import numpy as np

from robot_gb.base.errors import InputError
from robot_gb.base.extras import require
from robot_gb.base.wording import counted
from robot_gb.files.point_clouds import sample_rows
from robot_gb.files.tf import Frames, Pose
from robot_gb.graph.geography import from_lonlat, to_points
from robot_gb.graph.world import OFF_MAP, World
from robot_gb.rewards.readings import READING, VISIT
from robot_gb.runs.known.bag_robot import BagRobot
from robot_gb.runs.known.logs import Log, nearest_nodes, usable

_POSES = ("PoseWithCovarianceStamped", "PoseStamped", "NavSatFix")
# The best first. Other topics of these types hold goals and guesses.
_POSE_TOPICS = ("amcl_pose", "pose", "fix", "global")
_SAMPLES = {"samples": ("PointCloud2",), "sample": ("Float32", "Float64")}
_TRANSFORMS = ("TFMessage", "tfMessage")  # the second is of old ROS 1
_LEAST_EPOCH = 1e8  # a simulator's clock counts from 0


def is_bag(path: Path) -> bool:
    return path.suffix.lower() in (".mcap", ".db3", ".bag") or path.is_dir()


def read_bag(path: Path, world: World) -> Log:
    """A lone sample is of the place where its robot last was. Robots go by their namespace."""
    if world.points is None:
        raise InputError(f"{path}: the map has no coordinates; give a table of node,value")
    if path.is_dir() and not (path / "metadata.yaml").is_file():
        raise InputError(
            f"{path}: is a folder, and no ROS bag; name its files, as in {path / '*.csv'}, or "
            "export a run's with --belief"
        )
    require("rosbags", "bags", f"Reading {path}")
    robots = _read_robots(path, world)
    for robot in robots:
        robot.place_clouds()
        _report_unplaced(path, robot)
    table = np.concatenate([np.empty((0, 5)), *(rows for each in robots for rows in each.rows)])
    nodes, is_visit = nearest_nodes(table[:, 1:3], world), table[:, 4] == VISIT
    samples = np.flatnonzero(~is_visit)
    samples = samples[usable(path, nodes[samples], table[samples, 3])]
    kept = np.r_[samples, np.flatnonzero(is_visit & (nodes != OFF_MAP))]
    readings = np.zeros(len(kept), READING)
    readings["node"], readings["value"], readings["kind"] = nodes[kept], *table[kept, 3:].T
    first = float(table[kept, 0].min())
    moment = datetime.fromtimestamp(first, timezone.utc) if first > _LEAST_EPOCH else None
    return Log(readings, table[kept, 0] - first, moment)


def _read_robots(path: Path, world: World) -> list[BagRobot]:
    from rosbags.highlevel import AnyReader
    from rosbags.typesys import Stores, get_typestore

    try:
        with AnyReader([path], default_typestore=get_typestore(Stores.LATEST)) as reader:
            return _play(path, reader, world)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each storage has errors of its own
        raise InputError(
            f"{path}: cannot be read as a ROS bag ({error}); get a whole copy"
        ) from None


def _play(path: Path, reader: Any, world: World) -> list[BagRobot]:
    """Hand each message to the robots that it concerns."""
    types = {each.topic: str(each.msgtype).rpartition("/")[2] for each in reader.connections}
    trees: dict[str, Frames] = defaultdict(Frames)
    robots: dict[str, BagRobot] = {}
    hearers: dict[str, list[BagRobot]] = defaultdict(list)
    for namespace, topics in _topics(path, types, world).items():
        moving = next((topic for topic in topics if _name(topic) == "tf"), "")
        has_fixes = any(types[topic] == "NavSatFix" for topic in topics)
        robots[namespace] = BagRobot(namespace, trees[moving or namespace], has_fixes)
        for topic in topics:
            hearers[topic].append(robots[namespace])
    wanted = [each for each in reader.connections if each.topic in hearers]
    for connection, stamp, data in reader.messages(wanted):
        topic, seconds = connection.topic, stamp / 1e9
        message, kind = reader.deserialize(data, connection.msgtype), types[topic]
        if kind in _TRANSFORMS:
            for frames in {robot.frames for robot in hearers[topic]}:
                frames.add_message(message, _name(topic) == "tf_static")
        for robot in hearers[topic]:
            robot.place_clouds(seconds)
            if kind in _TRANSFORMS:
                robot.hear_transforms(seconds)
            elif kind == "PointCloud2":
                robot.hear_cloud(seconds, message, sample_rows(message))
            elif kind == "NavSatFix":
                robot.visit(seconds, _fix(message, world))
            elif kind in _POSES:
                robot.hear_pose(seconds, message)
            else:
                robot.hear_value(seconds, message.data)
    for namespace, robot in robots.items():
        has_values = any(types[x] in _SAMPLES["sample"] and robot in hearers[x] for x in hearers)
        if has_values and not (robot.was_located or robot.unplaced):
            raise _lacking(path, types, _poses_of(namespace))
    return list(robots.values())


def _topics(path: Path, types: dict[str, str], world: World) -> dict[str, list[str]]:
    """The topics to read for each robot, by its namespace."""
    chosen: dict[str, list[str]] = defaultdict(list)
    for topic, kind in sorted(types.items()):
        if kind in _SAMPLES.get(_name(topic), ()):
            namespace = topic.rpartition("/")[0].removesuffix("/robot_gb").removesuffix("robot_gb")
            chosen[namespace].append(topic)
    kinds = _POSES if world.projection else _POSES[:2]
    poses = [
        topic
        for name in _POSE_TOPICS
        for topic in sorted(types, key=len)
        if _name(topic) == name and types[topic] in kinds
    ]
    poses.sort(key=lambda topic: types[topic] != "NavSatFix")
    transforms = [topic for topic, kind in sorted(types.items()) if kind in _TRANSFORMS]
    if not chosen:
        lacks = "samples on /robot_gb/samples (PointCloud2) or /robot_gb/sample (Float32)"
        raise _lacking(
            path, types, lacks if poses or transforms else f"{_poses_of('')}, and {lacks}"
        )
    for namespace, topics in chosen.items():
        if own := next((topic for topic in poses if topic.startswith(f"{namespace}/")), None):
            topics.append(own)
            poses.remove(own)
        for name in "tf", "tf_static":  # a team's robots have TF of their own, or share the root's
            topics += [x for x in (f"{namespace}/{name}", f"/{name}") if x in transforms][:1]
    return chosen


def _name(topic: str) -> str:
    return topic.rpartition("/")[2]


def _poses_of(namespace: str) -> str:
    topics = f"{namespace}/amcl_pose, {namespace}/pose or {namespace}/fix"
    return f"poses on {topics}, or TF from map to base_link"


def _lacking(path: Path, types: dict[str, str], what: str) -> InputError:
    has = ", ".join(sorted(types)) or "no topic"
    return InputError(f"{path}: the bag lacks {what}; it has {has:.300}")


def _report_unplaced(path: Path, robot: BagRobot) -> None:
    """Some may be older than the first transform. If it is all of a frame's, TF is missing."""
    for frame, points in robot.unplaced.items():
        if not robot.placed[frame]:
            raise InputError(
                f"{path}: nothing in it leads from the frame {frame!r:.40} to 'map'; record tf "
                "and tf_static too"
            )
        left_out = f"{counted(points, 'point')} in the frame {frame!r:.40}"
        logging.getLogger("robot_gb").info(f"{path}: left out {left_out}, from times without TF.")


def _fix(message: Any, world: World) -> Pose:
    """In metres. NaN without a fix."""
    if message.status.status < 0:
        return Pose(np.nan, np.nan)
    return Pose(*to_points(world, from_lonlat(world, [message.longitude, message.latitude])))
