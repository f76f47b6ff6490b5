"""The route as the waypoint file that Nav2's RViz panel loads."""

from collections.abc import Iterator

import numpy as np

from robot_gb.base.arrays import Floats
from robot_gb.exports.batches import Track, tracks_of
from robot_gb.exports.corners import corners_of
from robot_gb.exports.parts import Part
from robot_gb.exports.stretches import Tracer
from robot_gb.exports.text import decimals
from robot_gb.files.rows import fill
from robot_gb.runs.reader import Run

# The panel reads an orientation as w, x, y, z, unlike a ROS message.
_WAYPOINT = b"  waypoint%b:\n    pose: [%b, %b, 0.0]\n    orientation: [%b, 0.0, 0.0, %b]\n"


def nav2_files(run: Run) -> Iterator[Part]:
    """One for each robot."""
    tracer = Tracer(run.world)
    return (Part(track.name, _text(run, track, tracer)) for track in tracks_of(run))


def _text(run: Run, track: Track, tracer: Tracer) -> Iterator[bytes]:
    """A waypoint for each corner, facing the way the robot came."""
    if run.caveat:
        yield f"# {' '.join(run.caveat.split())}\n".encode()
    if run.world.projection:
        yield f"# Metres east and north, in {' '.join(run.world.projection.split())}\n".encode()
    yield b"waypoints:\n" if track.totals.rounds else b"waypoints: {}\n"
    count = 0
    for line in _merged(track, tracer):
        across, up = np.diff(line, axis=0).T
        half = np.arctan2(up, across) / 2
        position = (decimals(b"%.6f", axis) for axis in line[1:].T)
        turn = (decimals(b"%.9f", part) for part in (np.cos(half), np.sin(half)))
        yield fill(_WAYPOINT, np.arange(count, count := count + len(half)), *position, *turn)


def _merged(track: Track, tracer: Tracer) -> Iterator[Floats]:
    """Stretches that each start where the one before ended."""
    line = tracer.courses.points[[track.start]]
    first = next(track.route(), None)
    if first is not None and first[0]["node"][0] == track.start:
        yield line[[0, 0]]
    for points in tracer.moves(track):
        # The last straight run is held back, since the next stretch may lengthen it.
        line = np.r_[line[-2:], points[1:]]
        line = line.compress(corners_of(line), 0)
        yield line[:-1]
    yield line[-2:]
