"""The run as a rosbag2 folder or a single MCAP file."""

from itertools import chain, repeat
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from robot_gb.errors import InputError
from robot_gb.exports.batches import Driver, leg_batches
from robot_gb.extras import require
from robot_gb.runs.reader import Run

if TYPE_CHECKING:
    from rosbags.rosbag2 import Writer

_MARK = "exported_by", "robot-gb"
_LAST_SECOND = 2**31 - 1  # of a ROS stamp


def write_mcap(run: Run, path: Path, every_round: bool) -> None:
    folder = path.with_suffix(".folder")
    write_bag(run, folder, every_round)
    next(folder.glob("*.mcap")).rename(path)


def write_bag(run: Run, path: Path, every_round: bool) -> None:
    require("rosbags", "bags", "Exporting a bag")
    from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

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
    with writer:
        _write_topics(writer, run, max(1, round(period * 1e9)), every_round)


def is_our_bag(folder: Path) -> bool:
    """Whether a folder is empty, or holds an exported bag and no more. A recording is neither."""
    names = {path.name for path in folder.iterdir()}
    if len(names) != 2 or "metadata.yaml" not in names:
        return not names
    metadata = (folder / "metadata.yaml").read_text("utf-8", "replace")
    return ": ".join(_MARK) in metadata and any(name.endswith(".mcap") for name in names)


def _write_topics(writer: "Writer", run: Run, round_ns: int, every_round: bool) -> None:
    from robot_gb.exports import ros_messages as messages

    world, driver, regret = run.world, Driver(run), 0.0
    assert world.points is not None
    assert world.xy is not None
    kinds = ["/map" if world.floor else "/roads", "/path", "/pose", "/tf"]
    kinds += ["/fix"] * bool(world.projection) + ["/reward"]
    kinds += ["/total_regret"] * (not np.isnan(run.totals.regret))
    topics = {name: messages.connect(writer, name) for name in kinds}
    # Round r is at r periods, since a stamp of zero means "the latest" to tf.
    writer.write(topics[kinds[0]], round_ns, messages.ground(world, round_ns))
    for legs, regrets in leg_batches(run, every_round):
        nodes = legs["node"]
        arrivals = legs["round"] * round_ns
        ends = arrivals + (legs["rounds"] - 1) * round_ns
        poses = messages.poses(world.points[nodes], driver.follow(nodes)[1])
        totals = np.cumsum(np.r_[regret, regrets])[1:]
        regret = totals[-1]
        stamped = messages.stamped_poses(arrivals, poses)
        writer.write(topics["/path"], int(arrivals[0]), messages.path(stamped))
        series = {
            "/pose": (arrivals, stamped),
            "/tf": (arrivals, messages.transforms(arrivals, poses)),
            "/fix": (arrivals, messages.fixes(arrivals, world.xy[nodes])),
            "/reward": (ends, messages.numbers(legs["reward"])),
            "/total_regret": (ends, messages.numbers(totals)),
        }
        columns = [
            zip(repeat(topics[name]), times.tolist(), rows.tolist())
            for name, (times, rows) in series.items()
            if name in topics
        ]
        for message in chain.from_iterable(zip(*columns, strict=True)):  # in order of time
            writer.write(*message)
