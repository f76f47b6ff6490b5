"""The run as ROS 2 topics, in a rosbag2 folder or a single MCAP file."""

import heapq
import math
from datetime import timezone
from operator import itemgetter
from pathlib import Path
from typing import Any

from robot_gb.base.errors import InputError
from robot_gb.base.extras import require
from robot_gb.runs.reader import Run

_LAST_SECOND = 2**31 - 1  # of a ROS stamp
_MARK = "exported_by", "robot-gb"


def write_mcap(run: Run, path: Path, every_round: bool) -> None:
    folder = path.with_suffix(".folder")
    write_bag(run, folder, every_round)
    next(folder.glob("*.mcap")).rename(path)


def write_bag(run: Run, path: Path, every_round: bool) -> None:
    require("rosbags", "bags", "Exporting a bag")
    from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

    from robot_gb.exports.ros_messages import STORE
    from robot_gb.exports.topics import LATCHED, messages_of

    streams = messages_of(run, *_nanoseconds(run), every_round)
    # Version 9 writes QoS in a way that Humble cannot read.
    writer = Writer(path, version=8, storage_plugin=StoragePlugin.MCAP)
    writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
    writer.set_custom_data(*_MARK)
    connections = {}
    with writer:
        for time, topic, kind, data in heapq.merge(*streams, key=itemgetter(0)):
            if topic not in connections:
                connections[topic] = writer.add_connection(
                    topic,
                    kind,
                    typestore=STORE,
                    offered_qos_profiles=[_qos(topic.endswith(LATCHED))],
                )
            writer.write(connections[topic], time, data)


def is_our_bag(folder: Path) -> bool:
    """Whether a folder is empty, or holds an exported bag and no more. A recording is neither."""
    names = {path.name for path in folder.iterdir()}
    if len(names) != 2 or "metadata.yaml" not in names:
        return not names
    metadata = (folder / "metadata.yaml").read_text("utf-8", "replace")
    return ": ".join(_MARK) in metadata and any(name.endswith(".mcap") for name in names)


def _nanoseconds(run: Run) -> tuple[int, int]:
    """The stamp before round 1, and a round's length."""
    clock = run.mission.fleet.clock
    period = clock.period or run.summary["settings"].get("ros", {}).get("period", 1.0)
    begin = (
        clock.start.replace(tzinfo=clock.start.tzinfo or timezone.utc).timestamp()
        if clock.is_dated
        else 0
    )
    if begin < 0 or begin + run.totals.rounds * period > _LAST_SECOND:
        raise InputError(
            f"{run.folder}: {run.totals.rounds:,} rounds of {period:g} s outlast ROS's clock "
            "(1970 to 2038); export .csv, or run with another begin or a shorter period"
        )
    # Rounded up, so that no move looks faster than it was.
    return round(begin * 1e6) * 1000, math.ceil(period * 1e9 - 1e-3)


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
