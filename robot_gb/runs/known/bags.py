"""A ROS bag's poses and samples, on the topics that the controller node listens to."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

import numpy as np

from robot_gb.base.arrays import Floats
from robot_gb.base.errors import InputError
from robot_gb.base.extras import require
from robot_gb.files.clouds import sample_rows
from robot_gb.graph.geography import from_lonlat, to_points
from robot_gb.graph.world import World
from robot_gb.rewards.readings import COLLECTED, READING, SEEN, VISIT
from robot_gb.runs.known.logs import OFF_MAP, Log, nearest_nodes, usable

_POSES = ("PoseWithCovarianceStamped", "PoseStamped", "NavSatFix")
# The best first. Other topics of these types hold goals and guesses.
_POSE_TOPICS = ("amcl_pose", "pose", "fix", "global")
_SAMPLES = {"samples": ("PointCloud2",), "sample": ("Float32", "Float64")}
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
    poses: dict[str, list[tuple[float, ...]]] = defaultdict(list)
    lone: dict[str, list[tuple[float, float]]] = defaultdict(list)
    rows = [np.empty((0, 5))]  # time, x, y, value, kind
    for robot, kind, seconds, message in _messages(path, world):
        if kind == "PointCloud2":
            x, y, _, value = message.T
            rows.append(np.column_stack(np.broadcast_arrays(seconds, x, y, value, SEEN)))
        elif kind in _POSES:
            poses[robot].append((seconds, *_position(kind, message, world)))
        else:
            lone[robot].append((seconds, message.data))
    tracks = {robot: np.array(sorted(track)) for robot, track in poses.items()}
    for robot, samples in lone.items():
        times, values = np.array(samples).T
        track = tracks.get(robot, np.full((1, 3), np.nan))
        last = np.asarray(np.searchsorted(track[:, 0], times, "right")) - 1
        where = np.where(last[:, None] >= 0, track[last, 1:], np.nan)
        rows.append(np.column_stack([times, where, values, np.full(len(times), COLLECTED)]))
    sampled = sum(map(len, rows))
    rows += [np.c_[track, np.full((len(track), 2), (np.nan, VISIT))] for track in tracks.values()]
    table = np.concatenate(rows)
    nodes = nearest_nodes(table[:, 1:3], world)
    visits = sampled + np.flatnonzero(nodes[sampled:] != OFF_MAP)
    kept = np.r_[usable(path, nodes[:sampled], table[:sampled, 3]), visits]
    readings = np.zeros(len(kept), READING)
    readings["node"], readings["value"], readings["kind"] = nodes[kept], *table[kept, 3:].T
    first = float(table[kept, 0].min())
    moment = datetime.fromtimestamp(first, timezone.utc) if first > _LEAST_EPOCH else None
    return Log(readings, table[kept, 0] - first, moment)


def _messages(path: Path, world: World) -> Iterator[tuple[str, str, float, Any]]:
    """Each with its robot's namespace, its type and the time at which it was recorded.

    A cloud comes as its rows.
    """
    from rosbags.highlevel import AnyReader
    from rosbags.typesys import Stores, get_typestore

    try:
        with AnyReader([path], default_typestore=get_typestore(Stores.LATEST)) as reader:
            robots = _topics(path, reader.connections, world)
            wanted = [each for each in reader.connections if each.topic in robots]
            for connection, stamp, data in reader.messages(wanted):
                message = reader.deserialize(data, connection.msgtype)
                if (kind := _type_of(connection)) in ("PointCloud2", *_POSES[:2]):
                    _refuse_moving_frame(path, connection.topic, message)
                content = sample_rows(message) if kind == "PointCloud2" else message
                yield robots[connection.topic], kind, stamp / 1e9, content
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each storage has errors of its own
        raise InputError(
            f"{path}: cannot be read as a ROS bag ({error}); get a whole copy"
        ) from None


def _topics(path: Path, connections: Any, world: World) -> dict[str, str]:
    """The topics to read, and the namespace of each."""
    types = {each.topic: _type_of(each) for each in connections}
    samples = {
        topic: topic.rpartition("/")[0].removesuffix("/robot_gb").removesuffix("robot_gb")
        for topic, kind in types.items()
        if kind in _SAMPLES.get(topic.rpartition("/")[2], ())
    }
    kinds = _POSES if world.projection else _POSES[:2]
    poses = [
        topic
        for name in _POSE_TOPICS
        for topic, kind in sorted(types.items(), key=lambda item: len(item[0]))
        if topic.rpartition("/")[2] == name and kind in kinds
    ]
    if world.projection:
        poses.sort(key=lambda topic: types[topic] != "NavSatFix")
    chosen, lacks = dict(samples), []
    for robot in sorted(set(samples.values()) or {""}):
        own = next(
            (topic for topic in poses if topic.startswith(robot) and topic not in chosen), ""
        )
        if own:
            chosen[own] = robot
        elif "PointCloud2" not in {types[x] for x in samples if samples[x] == robot}:
            lacks.append(f"poses on {robot}/amcl_pose, {robot}/pose or {robot}/fix")
    if not samples:
        lacks.append("samples on /robot_gb/samples (PointCloud2) or /robot_gb/sample (Float32)")
    if lacks:
        has = ", ".join(sorted(types)) or "no topic"
        raise InputError(f"{path}: the bag lacks {', and '.join(lacks)}; it has {has:.300}")
    return chosen


def _type_of(connection: Any) -> str:
    return str(connection.msgtype).rpartition("/")[2]


def _refuse_moving_frame(path: Path, topic: str, message: Any) -> None:
    """No transforms are applied, and a position in the robot's own frame would be misread."""
    if (frame := message.header.frame_id).rpartition("/")[2] not in ("map", "world", ""):
        raise InputError(
            f"{path}: {topic} is in the frame {frame!r:.40}; record it in the frame 'map', or "
            "play the bag to `robot-gb ros controller` and export what that learns"
        )


def _position(kind: str, message: Any, world: World) -> Floats:
    """In metres. NaN without a fix."""
    if kind == "NavSatFix":
        if message.status.status < 0:
            return np.full(2, np.nan)
        return to_points(world, from_lonlat(world, [message.longitude, message.latitude]))
    position = (message.pose if kind == "PoseStamped" else message.pose.pose).position
    return np.array([position.x, position.y])
