"""What a bag holds: each robot's topics, under a namespace of its own in a team."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from robot_gb.base.arrays import Floats
from robot_gb.exports import batches, ros_messages
from robot_gb.exports.batches import Track, evenly, tracks_of
from robot_gb.exports.rounds import places_in, single_rounds
from robot_gb.exports.stretches import Tracer
from robot_gb.graph.geography import to_lonlat
from robot_gb.runs.reader import Run

LATCHED = ("/map", "/roads", "/path")

Entry = tuple[int, str, str, memoryview]
"""Nanoseconds, the topic, the message's type and its bytes."""


def messages_of(run: Run, begin: int, period: int, every_round: bool) -> list[Iterator[Entry]]:
    """Streams that are each in order of time. `begin` and `period` are in nanoseconds."""
    world = run.world
    tracer = Tracer(world, to_lonlat) if world.projection else Tracer(world)
    # Round r is at r periods, since a stamp of zero means "the latest" to tf.
    first = begin + period
    ground = _entries(
        "/map" if world.floor else "/roads", [first], [ros_messages.ground(world, first)]
    )
    own = partial(_robot_messages, run, tracer, begin, period, every_round)
    return [ground, *map(own, tracks_of(run))]


def _robot_messages(
    run: Run, tracer: Tracer, begin: int, period: int, every_round: bool, track: Track
) -> Iterator[Entry]:
    space = f"/{track.name}" if track.name else ""
    body = f"{track.name}/base_link".removeprefix("/")
    heading, regret, route = _Heading(tracer.metres.points[track.start]), 0.0, track.route()
    if every_round:
        route = single_rounds(run, route, range(track.robot, track.robot + 1))
    for legs, regrets in evenly(route, -(-batches.BATCH // run.mission.fleet.count)):
        points, lonlat = (
            places_in(legs, frame, tracer.metres) if every_round else frame.points[legs["node"]]
            for frame in (tracer.metres, tracer.courses)
        )
        times = begin + legs["round"] * period
        arrivals, ends = times.tolist(), (times + (legs["rounds"] - 1).clip(0) * period).tolist()
        poses = ros_messages.stamped_poses(times, points, heading.follow(points))
        yield from _entries(f"{space}/path", arrivals[:1], [ros_messages.path(poses)])
        series = [
            _entries(f"{space}/pose", arrivals, poses),
            _entries("/tf", arrivals, ros_messages.transforms(body, poses)),
        ]
        if run.world.projection:
            fixes = ros_messages.fixes(body, poses, lonlat)
            series.append(_entries(f"{space}/fix", arrivals, fixes))
        series.append(_entries(f"{space}/reward", ends, ros_messages.numbers(legs["reward"])))
        if not np.isnan(regrets).any():
            totals = np.cumsum(np.r_[regret, regrets])[1:]
            series.append(_entries(f"{space}/total_regret", ends, ros_messages.numbers(totals)))
            regret = totals[-1]
        if run.mission.fleet.battery:
            states = ros_messages.battery_states(body, ends, legs)
            series.append(_entries(f"{space}/battery_state", ends, states))
        yield from chain.from_iterable(zip(*series, strict=True))


def _entries(topic: str, times: Iterable[int], messages: Iterable[Any]) -> Iterator[Entry]:
    serialised = ros_messages.STORE.serialize_cdr
    for time, message in zip(times, messages, strict=True):
        yield time, topic, (kind := message.__msgtype__), serialised(message, kind)


class _Heading:
    def __init__(self, start: Floats) -> None:
        self._point, self._yaw = start, 0.0

    def follow(self, points: Floats) -> Floats:
        """At each of the robot's next points, the direction of its last move."""
        across, up = np.diff(points, axis=0, prepend=[self._point]).T
        moved = (across != 0) | (up != 0)
        yaws = np.r_[self._yaw, np.arctan2(up[moved], across[moved])][np.cumsum(moved)]
        self._point, self._yaw = points[-1], yaws[-1]
        return np.asarray(yaws)
