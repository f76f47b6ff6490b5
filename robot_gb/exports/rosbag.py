"""The run as ROS 2 topics, in a rosbag2 folder or a single MCAP file."""

from collections.abc import Iterator
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np

from robot_gb.base.errors import InputError
from robot_gb.base.extras import require
from robot_gb.exports.batches import Driver, leg_batches
from robot_gb.graph.geography import to_lonlat
from robot_gb.runs.reader import Run

_LAST_SECOND = 2**31 - 1  # of a ROS stamp
_LATCHED = ("/map", "/roads", "/path")
_MARK = "exported_by", "robot-gb"


def write_mcap(run: Run, path: Path, every_round: bool) -> None:
    folder = path.with_suffix(".folder")
    write_bag(run, folder, every_round)
    next(folder.glob("*.mcap")).rename(path)


def write_bag(run: Run, path: Path, every_round: bool) -> None:
    require("rosbags", "bags", "Exporting a bag")
    from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

    from robot_gb.exports.ros_messages import STORE

    period = run.summary["settings"].get("ros", {}).get("period", 1.0)
    if run.totals.rounds * period > _LAST_SECOND:
        raise InputError(
            f"{run.folder}: {run.totals.rounds:,} rounds of {period:g} s outlast ROS's clock; "
            "export .csv, or run with a shorter ros.period"
        )
    # Version 9 writes QoS in a way that Humble cannot read.
    writer = Writer(path, version=8, storage_plugin=StoragePlugin.MCAP)
    writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
    writer.set_custom_data(*_MARK)
    connections = {}
    with writer:
        for topic, time, message in _messages(run, max(1, round(period * 1e9)), every_round):
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(
                    topic, kind, typestore=STORE, offered_qos_profiles=[_qos(topic in _LATCHED)]
                )
            writer.write(connections[topic], time, STORE.serialize_cdr(message, kind))


def is_our_bag(folder: Path) -> bool:
    """Whether a folder is empty, or holds an exported bag and no more. A recording is neither."""
    names = {path.name for path in folder.iterdir()}
    if len(names) != 2 or "metadata.yaml" not in names:
        return not names
    metadata = (folder / "metadata.yaml").read_text("utf-8", "replace")
    return ": ".join(_MARK) in metadata and any(name.endswith(".mcap") for name in names)


def _messages(run: Run, round_ns: int, every_round: bool) -> Iterator[tuple[str, int, Any]]:
    """Topics, nanoseconds and messages, in order of time."""
    from robot_gb.exports import ros_messages as messages

    world, driver, regret = run.world, Driver(run), 0.0
    assert world.points is not None
    assert world.xy is not None
    # Round r is at r periods, since a stamp of zero means "the latest" to tf.
    yield "/map" if world.floor else "/roads", round_ns, messages.ground(world, round_ns)
    for legs, regrets in leg_batches(run, every_round):
        nodes, times = legs["node"], legs["round"] * round_ns
        arrivals, ends = times.tolist(), (times + (legs["rounds"] - 1) * round_ns).tolist()
        poses = messages.stamped_poses(times, world.points[nodes], driver.follow(nodes)[1])
        yield "/path", arrivals[0], messages.path(poses)
        series = [
            ("/pose", arrivals, iter(poses)),
            ("/tf", arrivals, map(messages.transform, poses)),
        ]
        if world.projection:
            lon_lat = to_lonlat(world, world.xy[nodes]).T.tolist()
            series.append(("/fix", arrivals, map(messages.fix, poses, *lon_lat)))
        series.append(("/reward", ends, messages.numbers(legs["reward"])))
        if not np.isnan(run.totals.regret):
            totals = np.cumsum(np.r_[regret, regrets])[1:]
            series.append(("/total_regret", ends, messages.numbers(totals)))
            regret = totals[-1]
        for of_leg in zip(*(zip(repeat(topic), *rest) for topic, *rest in series), strict=True):
            yield from of_leg


def _qos(latched: bool) -> Any:
    from rosbags import interfaces as ros

    unlimited, kept = ros.QosTime(0, 0), ros.QosDurability
    return ros.Qos(
        history=ros.QosHistory.KEEP_LAST,
        depth=1 if latched else 100,
        reliability=ros.QosReliability.RELIABLE,
        durability=kept.TRANSIENT_LOCAL if latched else kept.VOLATILE,
        deadline=unlimited,
        lifespan=unlimited,
        liveliness=ros.QosLiveliness.AUTOMATIC,
        liveliness_lease_duration=unlimited,
        avoid_ros_namespace_conventions=False,
    )
