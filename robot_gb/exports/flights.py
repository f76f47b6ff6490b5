"""A run's sorties as a drone flies them: corners, holds and a geofence."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely

from robot_gb.base.arrays import Floats, Ints, Records
from robot_gb.base.errors import InputError
from robot_gb.control.homing import NEVER, Homing
from robot_gb.exports.batches import Track, tracks_of
from robot_gb.exports.corners import EXACT, corners_of
from robot_gb.exports.landmarks import wrapped
from robot_gb.exports.stretches import Tracer
from robot_gb.graph.geography import to_lonlat, to_points
from robot_gb.graph.lines import straight_lengths
from robot_gb.rewards.observation import DOCK, LEG, joined
from robot_gb.runs.reader import Run

_STRAIGHT = 1.0  # metres, which is less than a plain GPS receiver's error


class Fence(NamedTuple):
    corners: Floats
    stay_inside: bool


class Flight(NamedTuple):
    """Positions are latitude and longitude."""

    robot: int
    name: str
    seconds: float
    """As the run counts them, so without climbing and landing."""
    waypoints: Floats
    """From the place of take-off to that of landing."""
    holds: Floats
    """The seconds to wait at each."""
    fences: list[Fence]


def flights_of(run: Run) -> Iterator[Flight]:
    """Each robot's sorties. One that did not end at the dock is led there along the map."""
    charts, mission = _Charts(run), run.mission
    period = mission.fleet.clock.period or 1.0
    for track in tracks_of(run):
        homing = mission.homing(track.robot) if mission.fleet.docks else None
        homing = homing or Homing.of(run.world.moves, mission.move_rounds, track.start)
        for number, (start, legs) in enumerate(_sorties(track), 1):
            name = f"{track.name}-sortie{number:03}".removeprefix("-")
            nodes = np.r_[start, legs["node"]]
            if homing.to_dock[nodes[-1]] >= NEVER:
                raise InputError(f"{name} ends where the map has no way home; set robot.dock")
            way_home = np.array(homing.way_home(nodes[-1]), np.int64)
            # A move's last round is spent on the way, though the run counts it at the node.
            holds = np.r_[0, legs["rounds"] - (nodes[1:] != nodes[:-1]), np.zeros(len(way_home))]
            rounds = (legs["travel"] + legs["rounds"]).sum() + homing.to_dock[nodes[-1]]
            course = charts.course(name, np.r_[nodes, way_home], holds * period)
            yield Flight(track.robot, name, float(rounds * period), *course)


def _sorties(track: Track) -> Iterator[tuple[int, Records]]:
    """Where each begins, and its legs."""
    start = track.start
    held: list[Records] = []
    for legs, _ in track.route():
        for piece in np.split(legs, np.flatnonzero(np.diff(legs["state"] >= DOCK)) + 1):
            if piece["state"][0] < DOCK:
                held.append(piece)
                continue
            if held:
                yield start, joined(held, LEG)
            start, held = int(piece["node"][-1]), []
    if held:
        yield start, joined(held, LEG)


class _Charts:
    def __init__(self, run: Run) -> None:
        self._world = world = run.world
        self._tracer = Tracer(world, to_lonlat)
        rings = [[to_points(world, ring) for ring in zone] for zone in world.keepouts]
        self._zones = [shapely.Polygon(outline, holes) for outline, *holes in rings]

    def course(self, name: str, nodes: Ints, holds: Floats) -> tuple[Floats, Floats, list[Fence]]:
        """The waypoints, holds and fences of a `Flight`."""
        line, places = self._tracer.metres.path(nodes)
        is_new = np.r_[True, straight_lengths(line[:-1], line[1:]) > EXACT]
        holds = np.bincount(is_new.cumsum()[places] - 1, holds, is_new.sum()).astype(float)
        line = line[is_new]
        flown = shapely.linestrings(np.r_[line, line[-1:]])
        clearance = float(
            shapely.distance(flown, np.array(self._zones, object)).min(initial=np.inf)
        )
        if not clearance:
            raise InputError(f"{name} crosses a keep-out zone; plan it anew with robot-gb plan")
        # A floor's obstacles are pixels, to which the distance is not known here.
        tolerance = min(EXACT if self._world.floor else _STRAIGHT, clearance / 2)
        kept = corners_of(line, tolerance, holds > 0)
        waypoints = _latlon(self._tracer.courses.path(nodes)[0][is_new][kept])
        return waypoints, holds[kept], list(self._fences(line[0]))

    def _fences(self, home: Floats) -> Iterator[Fence]:
        """A fence has no holes, so a flight within a zone's hole is fenced into that."""
        for zone, rings in zip(self._zones, self._world.keepouts, strict=True):
            holes = enumerate(map(shapely.Polygon, zone.interiors), 1)
            ring = next((index for index, hole in holes if shapely.contains_xy(hole, *home)), 0)
            yield Fence(_latlon(to_lonlat(self._world, rings[ring][:-1])), ring > 0)


def _latlon(lonlat: Floats) -> Floats:
    return np.column_stack([lonlat[:, 1], wrapped(lonlat[:, 0])]).round(8)
