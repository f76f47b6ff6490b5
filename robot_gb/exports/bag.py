"""The run as ROS 2 topics, in a rosbag2 folder or a single MCAP file."""

from pathlib import Path

import numpy as np

from robot_gb.base.errors import InputError
from robot_gb.base.extras import require
from robot_gb.exports.batches import Driver, leg_batches
from robot_gb.exports.rosbag import new_bag
from robot_gb.runs.reader import Run

_LAST_SECOND = 2**31 - 1  # of a ROS stamp


def write_mcap(run: Run, path: Path, every_round: bool) -> None:
    folder = path.with_suffix(".folder")
    write_bag(run, folder, every_round)
    next(folder.glob("*.mcap")).rename(path)


def write_bag(run: Run, path: Path, every_round: bool) -> None:
    for library in ("rosbags", "foxglove"):
        require(library, "bags", "Exporting a bag")
    from robot_gb.exports import ros_messages as messages

    period = run.summary["settings"].get("ros", {}).get("period", 1.0)
    if run.totals.rounds * period > _LAST_SECOND:
        raise InputError(
            f"{run.folder}: {run.totals.rounds:,} rounds of {period:g} s outlast ROS's clock; "
            "export .csv, or run with a shorter ros.period"
        )
    world, driver, regret, round_ns = run.world, Driver(run), 0.0, max(1, round(period * 1e9))
    assert world.points is not None
    assert world.xy is not None
    with new_bag(path, messages.topics()) as bag:
        # Round r is at r periods, since a stamp of zero means "the latest" to tf.
        ground = np.array([round_ns]), [messages.ground(world, round_ns)]
        bag.write({"/map" if world.floor else "/roads": ground})
        for legs, regrets in leg_batches(run, every_round):
            nodes = legs["node"]
            arrivals = legs["round"] * round_ns
            ends = arrivals + (legs["rounds"] - 1) * round_ns
            poses = messages.poses(world.points[nodes], driver.follow(nodes)[1])
            stamped = messages.stamped_poses(arrivals, poses)
            bag.write({"/path": (arrivals[:1], [messages.path(stamped)])})
            series = {"/pose": (arrivals, stamped)}
            series["/tf"] = arrivals, messages.transforms(arrivals, poses)
            if world.projection:
                series["/fix"] = arrivals, messages.fixes(arrivals, world.xy[nodes])
            series["/reward"] = ends, messages.numbers(legs["reward"])
            if not np.isnan(run.totals.regret):
                totals = np.cumsum(np.r_[regret, regrets])[1:]
                series["/total_regret"], regret = (ends, messages.numbers(totals)), totals[-1]
            bag.write({name: (times, rows.tolist()) for name, (times, rows) in series.items()})
