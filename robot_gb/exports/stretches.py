"""The line that a robot drove, a stretch at a time, with the round at each of its points."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from robot_gb.base.arrays import Floats, Ints, Records
from robot_gb.exports.batches import Track, evenly
from robot_gb.graph.courses import Courses
from robot_gb.graph.geography import to_points
from robot_gb.graph.lines import straight_lengths
from robot_gb.graph.world import World
from robot_gb.runs.totals import last_rounds

BEND = -1


class Stretch(NamedTuple):
    """Its first point is where the stretch before it ended, or else the robot's start."""

    legs: Records
    regrets: Floats
    points: Floats
    nodes: Ints
    """The node at each point, or `BEND`."""
    rounds: Floats
    """The rounds that are over when the robot is at each point."""
    arrivals: Ints
    """Each leg's first point."""


class Tracer:
    """Gives lines in the frame to which `convert` takes the map's own."""

    def __init__(
        self, world: World, convert: Callable[[World, Floats], Floats] = to_points
    ) -> None:
        assert world.xy is not None
        assert world.points is not None
        self._bent, self.metres = world.bends is not None, Courses(world, world.points)
        self.courses = self.metres
        if convert is not to_points:
            self.courses = Courses(world, convert(world, world.xy), convert)

    def moves(self, track: Track) -> Iterator[Floats]:
        """Just the points, with none for stays."""
        here = track.start
        for legs, _ in evenly(track.route()):
            nodes = np.r_[here, legs["node"]]
            nodes, here = nodes[np.r_[True, nodes[1:] != nodes[:-1]]], nodes[-1]
            if len(nodes) > 1:
                yield self.courses.path(nodes)[0]

    def stretches(self, track: Track, departures: bool = True) -> Iterator[Stretch]:
        """With `departures`, a leg of several rounds has a second point, where it ends."""
        here = track.start
        for legs, regrets in evenly(track.route()):
            repeats = 1 + departures * (legs["rounds"] > 1)
            stops = np.r_[here, legs["node"].repeat(repeats)]
            arrivals = 1 + repeats.cumsum() - repeats
            rounds = np.r_[0, last_rounds(legs).repeat(repeats)].astype(float)
            rounds[0], rounds[arrivals] = legs["round"][0] - legs["travel"][0] - 1, legs["round"]
            points, places = self.courses.path(stops)
            nodes = np.full(len(points), BEND)
            nodes[places], here = stops, stops[-1]
            if self._bent:
                line = self.metres.path(stops)[0]
                along = np.r_[0, (straight_lengths(line[:-1], line[1:]) + 1e-6).cumsum()]
                rounds = np.interp(along, along[places], rounds)
            yield Stretch(legs, regrets, points, nodes, rounds, places[arrivals])
