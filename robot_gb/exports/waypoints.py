"""The route as the waypoint file that Nav2's RViz panel loads."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from robot_gb.base.arrays import Floats
from robot_gb.exports.batches import leg_batches, passed_points
from robot_gb.files.rows import fill
from robot_gb.graph.courses import Courses
from robot_gb.runs.reader import Run

# The panel reads an orientation as w, x, y, z, unlike a ROS message.
_WAYPOINT = b"  waypoint%b:\n    pose: [%b, %b, 0.0]\n    orientation: [%b, 0.0, 0.0, %b]\n"


def write_waypoints(run: Run, path: Path) -> None:
    """A waypoint for the first leg, each move and each bend, facing the way the robot came."""
    count = 0
    with path.open("wb") as file:
        if run.caveat:
            file.write(f"# {' '.join(run.caveat.split())}\n".encode())
        if run.world.projection:
            frame = " ".join(run.world.projection.split())
            file.write(f"# Metres east and north, in {frame}\n".encode())
        file.write(b"waypoints:\n" if run.totals.rounds else b"waypoints: {}\n")
        for line in _stretches(run):
            across, up = np.diff(line, axis=0).T
            half = np.arctan2(up, across) / 2
            position = (_decimals(b"%.6f", axis) for axis in line[1:].T)
            turn = (_decimals(b"%.9f", part) for part in (np.cos(half), np.sin(half)))
            numbers = np.arange(count, count := count + len(half))
            file.write(fill(_WAYPOINT, numbers, *position, *turn))


def _stretches(run: Run) -> Iterator[Floats]:
    points = run.world.points
    assert points is not None
    first = next(leg_batches(run), None)
    if first is not None and first[0]["node"][0] == run.start:
        yield points[[run.start, run.start]]
    yield from passed_points(run, Courses(run.world, points))


def _decimals(form: bytes, values: Floats) -> list[bytes]:
    """Without exponents: YAML 1.1 takes 1e-5 for text."""
    distinct, which = np.unique(values, return_inverse=True)
    return list(np.array([form % value for value in distinct.tolist()], object)[which].tolist())
