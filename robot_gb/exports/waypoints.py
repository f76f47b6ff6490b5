"""The route as the waypoint file that Nav2's RViz panel loads."""

from pathlib import Path

import numpy as np

from robot_gb.exports.batches import Driver, leg_batches
from robot_gb.exports.text import NodeText, fill
from robot_gb.runs.reader import Run

# The panel reads an orientation as w, x, y, z, unlike a ROS message.
_WAYPOINT = b"  waypoint%b:\n    pose: [%b, 0.0]\n    orientation: [%b, 0.0, 0.0, %b]\n"


def write_waypoints(run: Run, path: Path) -> None:
    """A waypoint for the first leg and each move after it, facing the way the robot came."""
    points, driver, count = run.world.points, Driver(run), 0
    assert points is not None
    # No exponents: YAML 1.1 takes 1e-5 for text.
    positions = NodeText(run.world.size, lambda node: b"%.6f, %.6f" % tuple(points[node]))
    with path.open("wb") as file:
        if run.world.projection:
            file.write(f"# Metres east and north, in {run.world.projection}\n".encode())
        file.write(b"waypoints:\n" if run.totals.rounds else b"waypoints: {}\n")
        for legs, _ in leg_batches(run):
            moved, yaws = driver.follow(legs["node"])
            moved[0] |= count == 0
            angles, which = np.unique(yaws[moved] / 2, return_inverse=True)
            w, z = (
                np.array([b"%.9f" % value for value in part.tolist()], object)[which].tolist()
                for part in (np.cos(angles), np.sin(angles))
            )
            numbers = np.arange(count, count := count + len(which))
            file.write(fill(_WAYPOINT, numbers, positions(legs["node"][moved]), w, z))
